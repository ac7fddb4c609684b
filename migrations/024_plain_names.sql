-- +goose Up

-- Three tables of the read models get names that say what they hold. Each keeps its rows, so nothing is rebuilt.
-- Their indexes get the names that a rebuild would give them. A table is missing if its read model has not begun yet.
alter table if exists stays rename to family_devices;
alter index if exists stays_pkey rename to family_devices_pkey;

alter table if exists roams rename to address_changes;
alter index if exists roams_network_user_id_idx rename to address_changes_network_user_id_idx;
alter index if exists roams_user_id_idx rename to address_changes_user_id_idx;
alter index if exists roams_occurred_at_idx rename to address_changes_occurred_at_idx;

alter table if exists signals rename to clues;
alter index if exists signals_pkey rename to clues_pkey;
alter index if exists signals_source_rule_occurred_at_idx rename to clues_source_rule_occurred_at_idx;
alter index if exists signals_occurred_at_idx rename to clues_occurred_at_idx;
alter index if exists signals_user_id_idx rename to clues_user_id_idx;
