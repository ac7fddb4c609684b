-- +goose Up

-- Authorization codes, pushed requests and the ids of used client assertions. Only the holder of a code or a request can open its row.
-- A crash or a failover empties the table, and those people's apps then start their sign-in again.
create unlogged table short_lived (
    id         bytea primary key,
    expires_at timestamptz not null,
    sealed     bytea
);

create index on short_lived (expires_at);

alter table families add column bound boolean;
