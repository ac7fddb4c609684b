-- +goose Up

-- What each authorization code stands for, during its minute. Only the code holds the key to its row.
-- A crash or a failover empties the table, and those people's apps then start their sign-in again.
create unlogged table app_codes (
    family     uuid primary key,
    expires_at timestamptz not null,
    sealed     bytea not null
);

create index on app_codes (expires_at);

-- The public halves of signing keys, which outlive them so that an old ID token still works for a logout.
-- The id is bytes, since it is looked up by whatever a token's header says.
create table former_keys (
    id     bytea primary key,
    sealed bytea not null
);
