-- +goose Up

-- Each read model's checkpoint. The projector adds the row and the tables of a model that has none.
create table read_models (
    name     text primary key,
    position bytea not null
);
insert into read_models
select unnest('{sessions,admin_actions,idempotency,erasures}'::text[]), position from readers where name = 'projector';

-- Release 1 has one checkpoint for these four models, in readers. The triggers keep
-- it equal to the slowest of them, so that both releases can run during an upgrade.
-- +goose StatementBegin
create function share_release_1_checkpoint() returns trigger
language plpgsql
as $$
declare
    models text[] := '{sessions,admin_actions,idempotency,erasures}';
begin
    if tg_table_name = 'readers' then
        update read_models set position = new.position where name = any (models);
    else
        -- After the lock, the next statement sees the checkpoints that others have just moved.
        perform from readers where name = 'projector' for no key update;
        update readers set position = slowest.position
        from (select position from read_models where name = any (models) order by position limit 1) slowest
        where name = 'projector' and readers.position <> slowest.position;
    end if;
    return null;
end
$$;
-- +goose StatementEnd
create trigger share_release_1_checkpoint after update of position on readers
    for each row when (new.name = 'projector' and pg_trigger_depth() = 0) execute function share_release_1_checkpoint();
create trigger share_release_1_checkpoint after update on read_models
    for each statement when (pg_trigger_depth() = 0) execute function share_release_1_checkpoint();
