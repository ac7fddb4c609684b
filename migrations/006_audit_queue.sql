-- +goose Up

-- The audit of operators' commands, until a replica has moved it into the log.
create table audit_queue (
    number      bigint generated always as identity primary key,
    sealed      bytea not null,
    taken_until timestamptz not null default '-infinity'
);
