-- +goose Up

-- A session now keeps its step-ups apart, so no snapshot is of use. An earlier replica would also give apps' tokens every power,
-- and while this is pending, `migrate` refuses to run beside one.
truncate snapshots;
