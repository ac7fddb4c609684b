-- +goose Up

-- What each authorization code stands for, during its minute. Only the code holds the key to its row.
-- A crash or a failover empties the table, and those people's apps then start their sign-in again.
create unlogged table app_codes (
    family     uuid primary key,
    expires_at timestamptz not null,
    sealed     bytea not null
);

create index on app_codes (expires_at);
