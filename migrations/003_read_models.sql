-- +goose Up

-- The projector only ever inserts. A session's status follows from what else is
-- there: a later generation makes it Rotated, a revocation makes it Revoked.
-- Indexes are unnamed, so that a rebuilt copy of a table names them alike.

create table families (
    id       uuid primary key,
    user_id  uuid not null,
    position bytea not null,
    platform text not null
);
create index on families (user_id, position);

create table sessions (
    family_id  uuid not null,
    generation bigint not null,
    created_at timestamptz not null,
    expires_at timestamptz not null,
    device     bytea, -- sealed; null while it is the same as the parent's
    primary key (family_id, generation)
);
create index on sessions (family_id, generation) where device is not null;

create table revocations (
    position    bytea primary key,
    event_id    uuid not null,
    occurred_at timestamptz not null,
    user_id     uuid not null,
    session_id  uuid not null,
    family_id   uuid not null,
    reason      text not null,
    revoked_by  uuid,
    client_id   text,
    comment     bytea, -- sealed
    trace_id    text
);
create index on revocations (family_id);
create index on revocations (occurred_at, position);
create index on revocations (user_id, occurred_at, position);
create index on revocations (reason, occurred_at, position);
create index on revocations (revoked_by, occurred_at, position);

create table admin_actions (
    position      bytea primary key,
    event_id      uuid not null,
    occurred_at   timestamptz not null,
    admin_id      uuid not null,
    client_id     text not null,
    operation     text not null,
    user_id       uuid,
    session_id    uuid,
    refusal       text,
    revoked_count integer not null,
    comment       bytea, -- sealed
    trace_id      text
);
create index on admin_actions (occurred_at, position);
create index on admin_actions (user_id, occurred_at, position);
create index on admin_actions (admin_id, occurred_at, position);

create table idempotency_marks (
    key         uuid not null,
    fingerprint bytea not null,
    created_at  timestamptz not null
);
create index on idempotency_marks (key);
create index on idempotency_marks (created_at);

-- A user's folded state, sealed with their key. Any row may be deleted at any time.
create table snapshots (
    user_id uuid primary key references vault on delete cascade,
    sealed  bytea not null
) with (fillfactor = 70);
