-- +goose Up

-- How this database stands to the recovery record in Kafka.
create table recovery (
    singleton     boolean primary key default true check (singleton),
    -- Each restore begins a new epoch, and so settles the messages of the earlier ones.
    epoch         integer not null default 1,
    -- The log holds all that the messages before this offset name. It is null until the record has been seen.
    checked_until bigint,
    -- The log's position up to which messages may have been sent.
    sent_until    bytea not null,
    behind        boolean not null default false,
    restored_at   timestamptz not null default '1970-01-01Z'
);
insert into readers (name, position) select 'recorder', position from readers where name = 'relay';
insert into recovery (sent_until) select position from readers where name = 'relay';

-- The running replicas. Before archiving deletes events, it asks each to read the new file.
create unlogged table replicas (
    id       text primary key,
    seen_at  timestamptz not null,
    asked    text not null default '',
    answered text not null default '',
    problem  text not null default ''
);

-- A file without a name is named after its first position alone.
alter table archive_files add column name text;

-- The service seals the old rows when it has the keys, and then drops their table.
alter table clients rename to unsealed_clients;
alter index clients_pkey rename to unsealed_clients_pkey;
create table clients (
    id     text primary key,
    key    integer not null,
    sealed bytea not null
);

-- Far below the highest bigint, positions must follow one another. So no row can use the rest up.
-- +goose StatementBegin
create function refuse_a_leap() returns trigger
language plpgsql
as $$
begin
    if new.position - 1 > greatest((select max(position) from events), 1::bigint << 53) then
        raise check_violation using message = 'the position leaps too far ahead of the log';
    end if;
    return new;
end
$$;
-- +goose StatementEnd
create trigger refuse_a_leap before insert or update on events
    for each row when (new.position > 1::bigint << 53) execute function refuse_a_leap();

-- +goose StatementBegin
create function cap_highest_deleted() returns trigger
language plpgsql
as $$
begin
    new.highest_deleted := 1::bigint << 53;
    return new;
end
$$;
-- +goose StatementEnd
create trigger cap_highest_deleted before insert or update on log_state
    for each row when (new.highest_deleted > 1::bigint << 53) execute function cap_highest_deleted();
update log_state set highest_deleted = highest_deleted;
