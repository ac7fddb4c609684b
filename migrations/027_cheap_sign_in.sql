-- +goose Up

-- With a snapshot's length in the open, one query reads it and the events that follow it.
truncate snapshots;
alter table snapshots add column length bigint not null;

-- A session that a sign-in displaces has no sighting, since the sign-in has one. The table is missing if its read model has not begun.
-- +goose StatementBegin
do $$
begin
    if (select position from read_models where name = 'sightings') > (select position from read_models where name = 'sessions') then
        -- Not all such revocations are listed yet, so the projector makes the sightings again.
        drop table if exists sightings, address_changes;
        delete from read_models where name = 'sightings';
    elsif to_regclass('sightings') is not null and to_regclass('revocations') is not null then
        delete from sightings s using revocations r where r.reason = 'SessionLimit' and s.position = r.position;
    end if;
end
$$;
-- +goose StatementEnd
