-- +goose Up

-- metadata and data are JSON held as text: the hash chain covers their exact bytes.
create table events (
    position bigint primary key,
    revision bigint not null,
    id       uuid not null,
    stream   text collate "C" not null,
    type     text not null,
    metadata text not null,
    data     text not null,
    unique (stream, revision)
);
