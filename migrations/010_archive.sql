-- +goose Up

-- The archive's files of events. Each holds the log after one position, up to and including another. All three tables are primary data.
create table archive_files (
    number    integer primary key,
    after     bytea not null unique,
    until     bytea not null unique,
    events    integer not null,
    newest_at timestamptz not null,
    size      bigint not null,
    sha256    bytea not null
);

-- Which files hold a stream. A row lists those whose number / 1024 is its shelf, so that no list grows long.
create table archived_streams (
    stream text collate "C" not null,
    shelf  integer not null,
    files  integer[] not null,
    primary key (stream, shelf)
) with (fillfactor = 80);

-- A user's sealed state after so many events, which stands in for the archived ones. It outlasts an erasure, without the personal part.
create table bases (
    user_id uuid primary key,
    length  bigint not null,
    key     integer not null,
    sealed  bytea not null
);

-- Before this time, a read model may lack the rows that it can make again from the log.
alter table read_models add column pruned_before timestamptz not null default '-infinity';

insert into readers (name) values ('archiver');
