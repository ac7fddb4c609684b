-- +goose Up

-- A refresh has its values in "packed", and no text. Older rows stay as they are.
alter table events add column packed bytea, alter metadata drop not null, alter data drop not null;

drop function append_events;

-- Appends to several streams, each at most once, and returns those that were not as expected. "opens" marks the first event
-- of each append, and "follows" holds for it the hash that the stream's last event must show.
-- An append that finds its own event in place is a repeat, not a conflict.
--
-- The lock is held until the commit, so positions are given out in commit order and no reader can pass one that is
-- still to appear. The function is volatile, so the statement after the lock sees the last holder's commit.
-- One plan serves for ever, even if it was made while the table was empty.
-- +goose StatementBegin
create function append_events(
    opens boolean[], streams text[], revisions bigint[], ids uuid[], types text[], metadatas text[], datas text[], packeds bytea[],
    follows bytea[]
) returns setof text
language plpgsql volatile
set lock_timeout = '3s'
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
    refused text[];
begin
    perform pg_advisory_xact_lock('events'::regclass::oid::bigint);

    refused := array(
        select i.stream from (select unnest(opens), unnest(streams), unnest(revisions), unnest(follows)) i (opening, stream, revision, previous)
        left join lateral (
            select e.revision, e.metadata, e.packed from events e
            where e.stream = i.stream and e.revision >= 0 order by e.revision desc limit 1
        ) last on true
        where i.opening and (i.revision - 1 <> coalesce(last.revision, -1) or
            coalesce(strpos(last.metadata, encode(i.previous, 'base64')), position(i.previous in last.packed)) = 0));

    insert into events (position, revision, id, stream, type, metadata, data, packed)
    select greatest((select max(e.position) from events e), (select s.highest_deleted from log_state s where s.singleton), 0)
               + row_number() over (), i.*
    from (select unnest(revisions), unnest(ids), unnest(streams) as stream, unnest(types), unnest(metadatas), unnest(datas), unnest(packeds)) i
    where i.stream <> all(refused);

    if not found then -- the answer must still wait for a commit
        insert into log_state (singleton) values (true) on conflict (singleton) do update set singleton = true;
    end if;
    if refused <> '{}' then
        return query select i.stream from unnest(opens, streams, revisions, ids) as i (opening, stream, revision, id)
        where i.opening and i.stream = any(refused)
            and i.id is distinct from (select e.id from events e where e.stream = i.stream and e.revision = i.revision);
    end if;
end
$$;
-- +goose StatementEnd

-- A device has one row, and a row of "stays" for its sign-in and for each change of its device. The sessions between are in the log.
create table stays (
    family_id   uuid not null,
    generation  bigint not null,
    created_at  timestamptz not null,
    previous_at timestamptz,
    device      bytea,
    primary key (family_id, generation)
);
insert into stays select * from (
    select family_id, generation, created_at, lag(created_at) over (partition by family_id order by generation), device from sessions
) every where generation = 0 or device is not null;

create table new_families as
select family_id as id, user_id, position, platform, generation, created_at, expires_at, coalesce(moved, 0) as moved, moves.device
from (select distinct on (family_id) * from sessions order by family_id desc, generation desc) newest
left join (
    select distinct on (family_id) family_id, generation as moved, device from stays where generation > 0
    order by family_id desc, generation desc
) moves using (family_id)
left join families on id = family_id;

truncate families;
alter table families set (fillfactor = 80),
    alter user_id drop not null, alter position drop not null, alter platform drop not null,
    add generation bigint not null, add created_at timestamptz not null, add expires_at timestamptz not null,
    add moved bigint not null, add device bytea;
insert into families select * from new_families order by position;
drop table new_families, sessions;

alter table read_models drop column pruned_before;
alter table revocations add column live_from bigint;

-- The projector adds these tables to a database that has neither.
-- +goose StatementBegin
do $$
begin
    if to_regclass('sightings') is not null then
        create index on sightings (family_id, generation) where generation is not null;
        create table roams (
            occurred_at timestamptz not null,
            left_at     timestamptz not null,
            user_id     uuid not null,
            generation  integer not null,
            family      bytea not null,
            network     bytea,
            address     bytea
        );
        create index on roams (network, user_id);
        create index on roams (user_id);
        create index on roams using brin (occurred_at) with (autosummarize = on);
    end if;
end
$$;
-- +goose StatementEnd
