-- +goose Up

-- The Merkle tree over the log. It is primary data. The row with the highest number is the live tree, and any others were given up.
create table trees (
    number     integer primary key,
    -- How far the tree has read the log.
    position   bytea not null default '\x00000000000000000000000000000000',
    -- The latest, as a signed note. It is empty until a replica has named the tree.
    checkpoint text not null default ''
);
insert into trees (number) values (1);

-- Up to 256 hashes. At level 0 they are leaves, and above it each is the root of a tile of the level below.
create table tiles (
    tree          integer not null,
    level         smallint not null,
    n             bigint not null,
    hashes        bytea not null,
    -- At level 0: where in the log each leaf's event is, and how its stream's id begins. No checkpoint covers these.
    hints         bytea,
    last_position bytea,
    primary key (tree, level, n)
);
alter table tiles alter hashes set storage external;
create index on tiles (tree, last_position) where level = 0;

insert into readers (name) values ('tree');
