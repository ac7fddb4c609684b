-- +goose Up

-- An offset alone does not say which topic it is of. The mark is a hash of the message before "checked_until".
-- Until there is a mark, that message must at least be older than "unmarked_until", when the recorder or a restore last ran.
-- The other two say when, and in which database, the record was found not to reach back far enough.
alter table recovery add column checked_mark bytea, add column unmarked_until timestamptz,
    add column gap_seen_at timestamptz, add column gap_seen_in oid;
update recovery set unmarked_until = greatest(restored_at, (select renewed_at from readers where name = 'recorder'));

-- Earlier events now give more signals, so the projector builds this read model again.
drop table if exists signals, findings, finding_accounts, finding_closings;
delete from read_models where name = 'findings';
