-- +goose Up

-- Each read model's checkpoint. The projector adds the row and the tables of a model that has none.
create table read_models (
    name     text primary key,
    position bytea not null
);
insert into read_models
select unnest('{sessions,admin_actions,idempotency,erasures}'::text[]), position from readers where name = 'projector';
