-- +goose Up

-- Which account a number is reserved for. An account may have several: its own, those it has left, and one that it is moving to.
create table numbers (
    phone_index   bytea primary key,
    user_id       uuid not null,
    key           integer not null,
    -- Until then a move may be under way, so the row stays whatever the account's stream says.
    claimed_until timestamptz not null default '-infinity'
);
insert into numbers select phone_index, user_id, key from vault;
create index on numbers (user_id);

alter table vault drop column phone_index;
