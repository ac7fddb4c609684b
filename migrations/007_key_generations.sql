-- +goose Up

-- The working keys after the first, which are in keyring. Each row is one secret and the state of its rotation, under the master key.
create table key_generations (
    number  integer primary key,
    wrapped bytea not null
);

-- The generation that a row's keyed hashes and wrapping are under.
alter table vault add column key integer not null default 1;
alter table clients add column key integer not null default 1;
alter table read_models add column key integer not null default 1;
