-- +goose Up

insert into readers (name) values ('forgetter');
