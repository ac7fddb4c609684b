-- +goose Up

-- The public halves of signing keys, which outlive them so that an old ID token still works for a logout.
-- The id is bytes, since it is looked up by whatever a token's header says.
create table former_keys (
    id     bytea primary key,
    sealed bytea not null
);
