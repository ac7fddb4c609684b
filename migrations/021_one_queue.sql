-- +goose Up

-- A row is held while an earlier one of its user fails. It is overtaken once a later one has said that the account is disabled.
alter table deliveries add column held boolean not null default false, add column overtaken boolean not null default false;

-- Kafka's topics are receivers too, as "topic/NAME".
insert into deliveries (receiver, message_id, stream, revision, queued_at, failures, trouble, problem)
select 'topic/' || topic, event_id, 'user-' || user_id, revision, least(queued_at, now()), refusals,
    case when refusals > 1 then 'refusing' when refusals = 1 then 'unreachable' else '' end, coalesce(refusal, '')
from outbox on conflict do nothing;
drop table outbox;

drop index deliveries_receiver_stream_revision_idx, deliveries_receiver_retry_at_idx;
create index on deliveries (receiver, stream, revision, message_id);
create index on deliveries (receiver, retry_at) where not held;
create index on deliveries (receiver, (failures = 0), queued_at) where not held;

-- How many messages each receiver will never get, and why the latest was given up.
create table given_up (
    receiver text not null,
    why      text not null,
    messages bigint not null,
    last_at  timestamptz not null,
    problem  text not null,
    primary key (receiver, why)
);
