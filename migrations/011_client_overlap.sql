-- +goose Up

-- The secret before the present one, which works until a set time. Its hash is under the same generation of keys.
alter table clients add column previous_mac bytea, add column previous_id text, add column previous_until timestamptz;
