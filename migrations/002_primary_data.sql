-- +goose Up

-- Which event store this database belongs to.
create table deployment (
    singleton   boolean primary key default true check (singleton),
    event_store text not null
);

-- Working keys, wrapped by the master key. Only signing keys come in several.
create table keyring (
    id         text primary key,
    purpose    text not null,
    wrapped    bytea not null,
    created_at timestamptz not null,
    used_from  timestamptz not null,
    retires_at timestamptz
);
create unique index on keyring (purpose) where purpose <> 'signing';

-- One row per person. Deleting it makes all that was sealed for them unreadable.
create table vault (
    user_id     uuid primary key,
    phone_index bytea not null unique,
    wrapped_key bytea not null
);

create table clients (
    id          text primary key,
    scopes      text[] not null,
    secret_mac  bytea not null,
    -- Machine tokens carry it, so a new secret also ends the old one's tokens.
    secret_id   text not null,
    created_at  timestamptz not null
);

-- Each subscriber's checkpoint, and the lease of the replica that runs it.
create table readers (
    name       text primary key,
    position   bytea not null default '\x00000000000000000000000000000000',
    holder     text,
    renewed_at timestamptz
);
insert into readers (name) values ('projector'), ('relay');

-- How many messages all replicas have sent in the current window.
create table sms_budget (
    window_start timestamptz not null,
    sent         bigint not null
);
insert into sms_budget values ('-infinity', 0);
