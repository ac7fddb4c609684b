-- +goose Up

-- Databases of formats 1 and 2 have these, for replicas of two formats to run side by side.
drop function if exists share_release_1_checkpoint, keep_outbox_from_release_1 cascade;
drop function if exists append_events(boolean[], text[], bigint[], uuid[], text[], text[], text[]);
