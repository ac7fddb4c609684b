-- +goose Up

-- An offset alone does not say which topic it is of. The mark is a hash of the message before "checked_until".
-- "gap_seen_by" names the server and the database that found the record not to reach back to their time.
alter table recovery add column checked_mark bytea, add column gap_seen_by text;

-- Earlier events now give more signals, so the projector builds this read model again.
drop table if exists signals, findings, finding_accounts, finding_closings;
delete from read_models where name = 'findings';
