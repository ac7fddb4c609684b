-- +goose Up

-- One row. An append that writes no event updates it, so that its commit still waits for a synchronous standby.
create table log_state (
    singleton       boolean primary key default true check (singleton),
    -- Readers may have passed a deleted event, so its position is never given out again.
    highest_deleted bigint not null default 0
);

-- +goose StatementBegin
create function remember_deleted_positions() returns trigger
language plpgsql
as $$
begin
    insert into log_state (highest_deleted) select coalesce(max(position), 0) from deleted
    on conflict (singleton) do update set highest_deleted = greatest(log_state.highest_deleted, excluded.highest_deleted);
    return null;
end
$$;
-- +goose StatementEnd
create trigger remember_deleted_positions after delete on events
    referencing old table as deleted for each statement execute function remember_deleted_positions();

-- Appends to several streams, each at most once, and returns those that were not as expected. "opens" marks the first event
-- of each append, and "follows" holds for it the SHA-256 of the metadata that the stream's last event must have.
-- An append that finds its own event in place is a repeat, not a conflict.
--
-- The lock is held until the commit, so positions are given out in commit order and no reader can pass one that is
-- still to appear. The function is volatile, so the statement after the lock sees the last holder's commit.
-- One plan serves for ever, even if it was made while the table was empty.
-- +goose StatementBegin
create function append_events(
    opens boolean[], streams text[], revisions bigint[], ids uuid[], types text[], metadatas text[], datas text[], follows bytea[]
) returns setof text
language plpgsql volatile
set lock_timeout = '3s'
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
begin
    perform pg_advisory_xact_lock('events'::regclass::oid::bigint);

    return query
    with incoming as (
        select * from unnest(opens, streams, revisions, ids, types, metadatas, datas, follows)
            with ordinality as i (opening, stream, revision, id, type, metadata, data, previous, n)
    ), refused as materialized (
        select i.stream, i.revision, i.id from incoming i
        left join lateral (
            select e.revision, e.metadata from events e where e.stream = i.stream and e.revision >= 0 order by e.revision desc limit 1
        ) last on true
        where i.opening and (i.revision - 1 <> coalesce(last.revision, -1) or i.previous <> sha256(convert_to(last.metadata, 'UTF8')))
    ), written as (
        insert into events (position, revision, id, stream, type, metadata, data)
        select greatest((select max(e.position) from events e), (select s.highest_deleted from log_state s where s.singleton), 0)
                   + row_number() over (order by i.n),
               i.revision, i.id, i.stream, i.type, i.metadata, i.data
        from incoming i
        where i.stream not in (select r.stream from refused r)
        returning 1
    ), confirmed as (
        insert into log_state (singleton) select true where not exists (select from written)
        on conflict (singleton) do update set singleton = true
    )
    select r.stream from refused r
    where r.id is distinct from (select e.id from events e where e.stream = r.stream and e.revision = r.revision);
end
$$;
-- +goose StatementEnd

-- A command that ends sessions and has lost a race asks the other replicas to hold back their writes to that user.
create unlogged table priority_claims (
    user_id uuid not null,
    claim   uuid not null,
    expires timestamptz not null,
    primary key (user_id, claim)
);

-- Streams in which a command or a reader met an event that is not authentic, or does not open.
create table damaged_streams (
    stream         text primary key,
    first_revision bigint not null,
    last_revision  bigint not null,
    problem        text not null,
    found_at       timestamptz not null default now(),
    acknowledged   boolean not null default false
);

-- Messages that the relay has passed in the log, and Kafka has yet to take. A row only points at its event.
create table outbox (
    topic     text not null,
    user_id   uuid not null,
    revision  bigint not null,
    event_id  uuid not null,
    queued_at timestamptz not null,
    retry_at  timestamptz not null default now(),
    -- How often Kafka refused this very message, and its last reason.
    refusals  integer not null default 0,
    refusal   text,
    primary key (topic, user_id, revision)
);
create index on outbox (topic, retry_at);

alter table if exists revocations add column lost_events integer;
