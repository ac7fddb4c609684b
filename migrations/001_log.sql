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

-- Appends to several streams, each at most once, and returns those that were
-- not at the expected revision. "opens" marks the first event of each append.
--
-- The lock is held until the commit, so positions are given out in commit
-- order and no reader can pass one that is still to appear. The function is
-- volatile, so the statement after the lock sees the last holder's commit.
-- +goose StatementBegin
create function append_events(
    opens boolean[], streams text[], revisions bigint[], ids uuid[], types text[], metadatas text[], datas text[]
) returns setof text
language plpgsql volatile
set lock_timeout = '3s'
-- One plan serves for ever, even if it was made while the table was empty.
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
begin
    perform pg_advisory_xact_lock('events'::regclass::oid::bigint);

    return query
    with incoming as (
        select * from unnest(opens, streams, revisions, ids, types, metadatas, datas)
            with ordinality as i (opening, stream, revision, id, type, metadata, data, n)
    ), refused as materialized (
        select i.stream, i.revision, i.id from incoming i
        where i.opening and i.revision <> coalesce(
            (select e.revision + 1 from events e where e.stream = i.stream order by e.revision desc limit 1), 0)
    ), written as (
        insert into events (position, revision, id, stream, type, metadata, data)
        select (select coalesce(max(e.position), 0) from events e) + row_number() over (order by i.n),
               i.revision, i.id, i.stream, i.type, i.metadata, i.data
        from incoming i
        where i.stream not in (select r.stream from refused r)
    )
    -- An append that finds its own event in place is a repeat, not a conflict.
    select r.stream from refused r
    where r.id is distinct from (select e.id from events e where e.stream = r.stream and e.revision = r.revision);
end
$$;
-- +goose StatementEnd
