-- +goose Up

-- With a snapshot's length in the open, one query reads it and the events that follow it.
truncate snapshots;
alter table snapshots add column length bigint not null;
