-- +goose Up

-- Replicas serve nobody without the deny list, so its table is changed and not built again. No earlier denial took two people.
alter table if exists denials add column approved boolean not null default false;
alter table if exists denials alter column approved drop default;

alter table if exists findings add column staff jsonb;
