SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE FUNCTION public.append_events(opens boolean[], streams text[], revisions bigint[], ids uuid[], types text[], metadatas text[], datas text[]) RETURNS SETOF text
    LANGUAGE plpgsql
    SET lock_timeout TO '3s'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
begin
    perform pg_advisory_xact_lock('events'::regclass::oid::bigint);
    return query
    with incoming as (
        select * from unnest(opens, streams, revisions, ids, types, metadatas, datas)
            with ordinality as i (opening, stream, revision, id, type, metadata, data, n)
    ), refused as materialized (
        select i.stream, i.revision, i.id from incoming i
        where i.opening and i.revision <> coalesce(
            (select e.revision + 1 from events e where e.stream = i.stream order by e.revision desc limit 1), 0)
    ), written as (
        insert into events (position, revision, id, stream, type, metadata, data)
        select (select coalesce(max(e.position), 0) from events e) + row_number() over (order by i.n),
               i.revision, i.id, i.stream, i.type, i.metadata, i.data
        from incoming i
        where i.stream not in (select r.stream from refused r)
    )
    -- An append that finds its own event in place is a repeat, not a conflict.
    select r.stream from refused r
    where r.id is distinct from (select e.id from events e where e.stream = r.stream and e.revision = r.revision);
end
$$;


CREATE FUNCTION public.append_events(opens boolean[], streams text[], revisions bigint[], ids uuid[], types text[], metadatas text[], datas text[], follows bytea[]) RETURNS SETOF text
    LANGUAGE plpgsql
    SET lock_timeout TO '3s'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
begin
    perform pg_advisory_xact_lock('events'::regclass::oid::bigint);

    return query
    with incoming as (
        select * from unnest(opens, streams, revisions, ids, types, metadatas, datas, follows)
            with ordinality as i (opening, stream, revision, id, type, metadata, data, previous, n)
    ), refused as materialized (
        select i.stream, i.revision, i.id from incoming i
        left join lateral (
            select e.revision, e.metadata from events e where e.stream = i.stream and e.revision >= 0 order by e.revision desc limit 1
        ) last on true
        where i.opening and (i.revision - 1 <> coalesce(last.revision, -1) or i.previous <> sha256(convert_to(last.metadata, 'UTF8')))
    ), written as (
        insert into events (position, revision, id, stream, type, metadata, data)
        select greatest((select max(e.position) from events e), (select s.highest_deleted from log_state s where s.singleton), 0)
                   + row_number() over (order by i.n),
               i.revision, i.id, i.stream, i.type, i.metadata, i.data
        from incoming i
        where i.stream not in (select r.stream from refused r)
        returning 1
    ), confirmed as (
        insert into log_state (singleton) select true where not exists (select from written)
        on conflict (singleton) do update set singleton = true
    )
    select r.stream from refused r
    where r.id is distinct from (select e.id from events e where e.stream = r.stream and e.revision = r.revision);
end
$$;


CREATE FUNCTION public.keep_outbox_from_release_1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    return case when exists (select from outbox) then null else new end;
end
$$;


CREATE FUNCTION public.remember_deleted_positions() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    insert into log_state (highest_deleted) select coalesce(max(position), 0) from deleted
    on conflict (singleton) do update set highest_deleted = greatest(log_state.highest_deleted, excluded.highest_deleted);
    return null;
end
$$;


CREATE FUNCTION public.share_release_1_checkpoint() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.account_statuses (
    user_id uuid NOT NULL,
    revision bigint NOT NULL,
    status text NOT NULL
);


CREATE TABLE public.accounts (
    user_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL
);


CREATE TABLE public.admin_actions (
    "position" bytea NOT NULL,
    event_id uuid NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    admin_id uuid NOT NULL,
    client_id text NOT NULL,
    operation text NOT NULL,
    user_id uuid,
    session_id uuid,
    refusal text,
    revoked_count integer NOT NULL,
    comment bytea,
    trace_id text
);


CREATE TABLE public.archive_files (
    number integer NOT NULL,
    after bytea NOT NULL,
    until bytea NOT NULL,
    events integer NOT NULL,
    newest_at timestamp with time zone NOT NULL,
    size bigint NOT NULL,
    sha256 bytea NOT NULL
);


CREATE TABLE public.archived_streams (
    stream text NOT NULL COLLATE pg_catalog."C",
    shelf integer NOT NULL,
    files integer[] NOT NULL
)
WITH (fillfactor='80');


CREATE TABLE public.audit_queue (
    number bigint NOT NULL,
    sealed bytea NOT NULL,
    taken_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
);


ALTER TABLE public.audit_queue ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_queue_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.bases (
    user_id uuid NOT NULL,
    length bigint NOT NULL,
    key integer NOT NULL,
    sealed bytea NOT NULL
);


CREATE TABLE public.clients (
    id text NOT NULL,
    scopes text[] NOT NULL,
    secret_mac bytea NOT NULL,
    secret_id text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    key integer DEFAULT 1 NOT NULL,
    previous_mac bytea,
    previous_id text,
    previous_until timestamp with time zone
);


CREATE TABLE public.damaged_streams (
    stream text NOT NULL,
    first_revision bigint NOT NULL,
    last_revision bigint NOT NULL,
    problem text NOT NULL,
    found_at timestamp with time zone DEFAULT now() NOT NULL,
    acknowledged boolean DEFAULT false NOT NULL
);


CREATE TABLE public.deployment (
    singleton boolean DEFAULT true NOT NULL,
    event_store text NOT NULL,
    CONSTRAINT deployment_singleton_check CHECK (singleton)
);


CREATE TABLE public.events (
    "position" bigint NOT NULL,
    revision bigint NOT NULL,
    id uuid NOT NULL,
    stream text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    metadata text NOT NULL,
    data text NOT NULL
);


CREATE TABLE public.families (
    id uuid NOT NULL,
    user_id uuid NOT NULL,
    "position" bytea NOT NULL,
    platform text NOT NULL
);


CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.idempotency_marks (
    key uuid NOT NULL,
    fingerprint bytea NOT NULL,
    created_at timestamp with time zone NOT NULL
);


CREATE TABLE public.key_generations (
    number integer NOT NULL,
    wrapped bytea NOT NULL
);


CREATE TABLE public.keyring (
    id text NOT NULL,
    purpose text NOT NULL,
    wrapped bytea NOT NULL,
    created_at timestamp with time zone NOT NULL,
    used_from timestamp with time zone NOT NULL,
    retires_at timestamp with time zone
);


CREATE TABLE public.log_state (
    singleton boolean DEFAULT true NOT NULL,
    highest_deleted bigint DEFAULT 0 NOT NULL,
    CONSTRAINT log_state_singleton_check CHECK (singleton)
);


CREATE TABLE public.outbox (
    topic text NOT NULL,
    user_id uuid NOT NULL,
    revision bigint NOT NULL,
    event_id uuid NOT NULL,
    queued_at timestamp with time zone NOT NULL,
    retry_at timestamp with time zone DEFAULT now() NOT NULL,
    refusals integer DEFAULT 0 NOT NULL,
    refusal text
);


CREATE UNLOGGED TABLE public.priority_claims (
    user_id uuid NOT NULL,
    claim uuid NOT NULL,
    expires timestamp with time zone NOT NULL
);


CREATE TABLE public.read_models (
    name text NOT NULL,
    "position" bytea NOT NULL,
    key integer DEFAULT 1 NOT NULL,
    pruned_before timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
);


CREATE TABLE public.readers (
    name text NOT NULL,
    "position" bytea DEFAULT '\x00000000000000000000000000000000'::bytea NOT NULL,
    holder text,
    renewed_at timestamp with time zone
);


CREATE TABLE public.revocations (
    "position" bytea NOT NULL,
    event_id uuid NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    user_id uuid NOT NULL,
    session_id uuid NOT NULL,
    family_id uuid NOT NULL,
    reason text NOT NULL,
    revoked_by uuid,
    client_id text,
    comment bytea,
    trace_id text,
    lost_events integer
);


CREATE TABLE public.sessions (
    family_id uuid NOT NULL,
    generation bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    device bytea
);


CREATE TABLE public.sightings (
    "position" bytea NOT NULL,
    event_id uuid NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    user_id uuid,
    family_id uuid,
    generation bigint,
    sign_ins integer NOT NULL,
    failures integer NOT NULL,
    changes integer NOT NULL,
    refusal text,
    address bytea,
    network bytea,
    device bytea,
    email bytea
);


CREATE TABLE public.sms_budget (
    window_start timestamp with time zone NOT NULL,
    sent bigint NOT NULL
);


CREATE TABLE public.snapshots (
    user_id uuid NOT NULL,
    sealed bytea NOT NULL
)
WITH (fillfactor='70');


CREATE TABLE public.tiles (
    tree integer NOT NULL,
    level smallint NOT NULL,
    n bigint NOT NULL,
    hashes bytea NOT NULL,
    hints bytea,
    last_position bytea
);
ALTER TABLE ONLY public.tiles ALTER COLUMN hashes SET STORAGE EXTERNAL;


CREATE TABLE public.trees (
    number integer NOT NULL,
    "position" bytea DEFAULT '\x00000000000000000000000000000000'::bytea NOT NULL,
    checkpoint text DEFAULT ''::text NOT NULL
);


CREATE TABLE public.vault (
    user_id uuid NOT NULL,
    phone_index bytea NOT NULL,
    wrapped_key bytea NOT NULL,
    key integer DEFAULT 1 NOT NULL
);


INSERT INTO public.accounts VALUES
	('38a7694a-13e6-416a-940f-22560cb1726b', '2026-12-25 20:48:52+00');


INSERT INTO public.admin_actions VALUES
	('\x000000000000000f0000000000000000', '668a55eb-5ebe-45af-93ff-203116731e04', '2026-12-25 20:48:52+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'revoke-sessions', '38a7694a-13e6-416a-940f-22560cb1726b', '63128253-4447-4d24-8bb1-80d700000000', NULL, 1, '\x22358b31b2fe442d56ee535aad5ac7c44eec27fd17e2359caec43875042930f178baabdeca602ca2', '343b887c89ea8869ce1bfec35d8194da'),
	('\x00000000000000280000000000000000', '6da8abc7-0e44-4010-8ccd-ffd4d3a3eabe', '2026-12-25 20:48:52+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'erase-user', '32a216ab-91a1-45a6-a787-9f3c9a8e942a', NULL, NULL, 1, '\xe074c8fcb0c1c56b6cb917b06a7911031e2f599e6e2405c7935f0d269bcc5e36966f6aa4a49331a8fc0af8c79d', '2abf5388df4050a327f499114ea683e5'),
	('\x00000000000000290000000000000000', '79ec85af-7768-421c-8c22-c9562d3610d7', '2026-12-25 20:48:52+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'export-ledger', '32a216ab-91a1-45a6-a787-9f3c9a8e942a', NULL, NULL, 0, NULL, 'aa8273fbcaa1a1c239467dc3e25a8dd4'),
	('\x00000000000000300000000000000000', '0d448f4d-10f7-490f-88b4-14363f62226b', '2026-12-29 10:54:27.097511+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', '', 'rotate-keys', NULL, NULL, NULL, 0, NULL, NULL),
	('\x00000000000000340000000000000000', 'e0f1cdf2-d541-4062-867a-8574197e2a03', '2026-12-29 10:54:33.363458+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'revoke-sessions', '38a7694a-13e6-416a-940f-22560cb1726b', 'ed310539-90fd-43b3-b9ab-0b1e00000000', NULL, 1, '\x01ae01b08e27638479e94d70df2e456153bdd5d947c9efbc0df66902dc375913e3a4ac50c11730d2', '90783ab3ac7fa14256e336ce12064e9b'),
	('\x000000000000003a0000000000000000', '4e444546-4ff3-4e1b-9371-301eeec0fa03', '2026-12-29 10:54:33.369424+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'export-ledger', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, NULL, '9e310d2467cb78af612c2acb8ca8f24c'),
	('\x000000000000003b0000000000000000', 'ba43a220-de16-4ed5-9568-97fd5fa00aa9', '2026-12-29 10:54:33.248276+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', '', 'archive-log', NULL, NULL, NULL, 0, NULL, NULL),
	('\x000000000000003c0000000000000000', '83ab14c4-1504-4a12-b775-fd37ab111495', '2026-12-29 10:54:33.59103+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'mover', 'export-users', NULL, NULL, NULL, 0, NULL, 'e971c63ec07d1ec44bb0f33962d89099'),
	('\x000000000000003d0000000000000000', 'a94b1c2a-dd63-49df-85e3-6cbcbe978e9a', '2026-12-29 10:54:33.599833+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'list-sessions', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, NULL, '74d13dee1781e4f970413e85419ebcd3'),
	('\x000000000000003e0000000000000000', '6025bb90-bb6a-474d-93e6-2ca2a9bb614e', '2026-12-29 10:54:33.606591+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'read-revocations', NULL, NULL, NULL, 0, NULL, '2e2fe7b85f466a77fd64b8087c9ca013'),
	('\x000000000000003f0000000000000000', 'fe0a8557-d3cf-4a6b-9b84-5e9385f39471', '2026-12-29 10:54:33.620022+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'read-failed-sign-ins', NULL, NULL, NULL, 0, NULL, 'd74afe5647936b42ce55e9043a60b003'),
	('\x00000000000000400000000000000000', 'b27b53e0-adbd-4b35-8563-fd67696a2df2', '2026-12-29 10:54:33.631081+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'search-ledger', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, NULL, '71b60c079ac85a533e2b2d6d0b4cc54e'),
	('\x00000000000000410000000000000000', '5020650c-3f75-41a7-b85b-ea69aee99d1c', '2026-12-29 10:54:33.642388+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'search-ledger', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, NULL, '50e9a47eec1aac335a28103954ad9f9e'),
	('\x00000000000000420000000000000000', 'a66ad6ba-54a5-4f8b-acff-49c8dfb11c0f', '2026-12-29 10:54:33.653147+00', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', 'search-ledger', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, NULL, 'eb5ad2b139a3bda854bff78cbe846938');


INSERT INTO public.archive_files VALUES
	(1, '\x00000000000000000000000000000000', '\x00000000000000290000000000000000', 41, '2026-12-25 20:48:52+00', 8360, '\xdc941c18b1d3157c0b5c56d0c7787d44604976798319a7216bcda92a0ddae10c');


INSERT INTO public.archived_streams VALUES
	('admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 0, '{1}'),
	('user-32a216ab-91a1-45a6-a787-9f3c9a8e942a', 0, '{1}'),
	('user-38a7694a-13e6-416a-940f-22560cb1726b', 0, '{1}');


INSERT INTO public.audit_queue OVERRIDING SYSTEM VALUE VALUES
	(3, '\xd35d81cc1950d51f2d1642b52ff7950e72f548931a4bf8e51b9c83d7d2706e431c4ef147c6ec693bfe89460ac3461c8498526b7c764c82f479b0991721e01a5d91a900ab6521ca675a951a24a67de20ce424c66b6af67492b5254fa888cd2f74e76b890331cb69a66f48a351295162d6f621d4b439878607d7e9ba2b569397a4b0ff6647062a1e763676ec91c577e58ee839e668c161596660aaa3a4ac17df649068090ae2402215edcdd20328563ba41fd6e68f6dd6ff3cf0656a059e9291b581d3e3bb86f5191251e5c236b310a590e1f1c79990a24134fe61650ebfdf89f4caf57701c8d09eeeca3b63654ba657c40ecb7a97c5e99b330ffb8e51fc22759e51', '-infinity');


INSERT INTO public.bases VALUES
	('32a216ab-91a1-45a6-a787-9f3c9a8e942a', 6, 2, '\xe32e6d214a8af3359fddaa9d746d55d86e99eea6d3c48a01423e2120386e261bedf8467c92844de5a7ab599bf27c11d61df5c58558840a1bbf1afce1a38af09f7da8fc45718cdb1472a9df7bdcd0ffdb0cfed411a3d1701a84e2b301f6cd6e3b6e36dbdc6fe61d75323fd7f7f0c809d66a9478dc36b212a9d964748259ef0d6bcb011efc0886c75722593aead873db7109824019f38a4ac662eb3f363cd2c406532e2d073bad2dfe4792fa908f1bca12ae16fd2c73373d60ab6100fd6b07d34ead3cce59b047f81203ac0d489bec09b7fdf8ddb4fe7ff292f0dadd2f5d5ef1f5b989026c0415a805abd8c6913666aa8333510d557d57433300a8aa46118c1801f8899e8d3b373e43b7a6fc3c4c8800e9dd317d23ec54aa3e8db87607d51c74c23455dd509789cc0e8c1de9fa89a0b43aa007aa34fd6c60e525beb3aee8a1b62a3ef011ae64f96a35e01ee4d901ca64578038733a5359ba3c4421a0bfbc337c3f95fcde62ea13743a8109e2e98d67e2669f96a95dbf95cb8539472abc744e0586307d0bd0537938713b169822bf1c1dd1ecf5e4cd8584502341f615eb88fbddf9a137ce68d75b3263adda986c2955e357630627ba74a7835215fc7c1c9dce5f5bc05df7c492f6a6e03acbc020e2217e355c34074026e9a35c2404aab20c24d2c0f57b1fd12945684aa782ed1d8f8831c4b4856f8aeb6949b4c4dd1878685f2e2507e90ae0351531a2f928e61c54f2fb24fdee0d9078f41731e5a1fade4131f1ebda4ad01001c78e7a697a83b337afea329bd35a3e1f30320c37f4471355946825954643e5967746c0235a2ea893941b9d4f27cde25992f5aea546a10937b6159af4d2e451f8a692f3cdd590b57dd592407e94ff05cdea72d0a4825387c08d98e73407a05a5bfe415313a3'),
	('38a7694a-13e6-416a-940f-22560cb1726b', 40, 2, '\xb8de91ac5d4abc6c0366f922676181c5b414d2c081413b869d8174d72267c012fb9fd78aa16e3104857aa2e6e1a5d8a0f40661e12586cc3f50e304df2669ae1e4cebc07212da244afa95fb3efe57b09c00ae2733884743cf3811c5c37c3d3afdfef4649a5ccf0eadc90a1e38d428837647da62ad3b1e51808974b68588bd1bc5bdf8325e7163ec8a2b4ccfe600af120b1a97065e20e4b7436520c35dc4377a29be35b1770627d1281f0aee7a867203ba2b374c99e116ec258fdc6d3e77d971da0021fa9bb2e187bf12fcdd3f8d3a289e0ba2ca2cb10d940322daccf6476c69faaeb5a1c9b4581ebde5a055c44b87fb3e57e8859c0ccff03af15f493909741a78b3a5bb4c5d4f9ea2a62ade05e3577dbbb95020c01a581fd01e4172a5a88024f426ccfc8049c4580db3e95041711193f95e9076aaac1d3ba53a60a4f1c1c24dd45f8c8d04e0d5052e36042d91e7238ce5aedc7666bd912c72098bf2852c0f52ff3c14390ee06d35848a7fe1c8a69d06a1cf010885792d89f680e51fb9f92f5d27ccabd033c9c577a86bf3b891e2f6cd2120f478a066c0fc99d52fe22163c047624ffe73c22889f7ac50e2361c3b9c9d05d6abbc1382812265f4681e43286eea9a2e9b4f606f14a98ba5dd983c66be1415262c9c8ef6e70b6e9f461888632a6ec650330fd4505f2109b5e478c8d72587432858b0b1e323e2072fa4dd16bd37d088752bf3f1ee8e45d47b27baa88f4e76bd2d29283a418e2cda3e71e463b90942327d1d587268b6e818280ed9e4e85b1a8b2703a6c77774938fb433619cdd9f143de66d9f47f0c416c37ac9cdf522c3e1b9d90288d7dcb1a1f4d93df80606235cfcf9d127ecb15cfca578988641d9bb61ce8a52bf6c2bd01ae3baad374ac3b5552a609b33850402ff48f0b77b08b1398bd0be5c9ef755db69e156fa5a33672d4d12dfd05315ba187167175972a564eb82ed4e4d7bcfd5b0716e21262ac328dc2396c662863cac5ed8ba18f995342c2ea42dd92c4248228e83c8aeb388632ffa3d972f536dc9e9ee0c7c79d8f149c155080642821680399353981616808cb62760f5d39be439520429f43f38989663319e6f1fda513f439321df7b6f4da61ffa6b9e969d856c9be330101eb759ba049e2bc48ba435ddedbecbc1d2eb98e9144ca65ceac2a6f244b848f4f813a9526a88036e89293104362bb36c44951b35efe0e24c38943de53fd379cf5e9b90b78140359263553a20cd30f7de7f2799022e6ce2bf54b0d808329c2d9ffeed97d768064f960371a59fc8568e2a0b873ec9d8677cf215102ce44dc0705d631ec4a7dd2c035f6226f3f680692cdfc15c140d69162d1009d4dc9644947131c56ac3e6499aaa4c912fab11ca5089656610ef629d2f67f1a6ddd3f26d0c1c18ce49ec52a5479235cc1ad63f59ecff4a96fb0ae7c78dda70d8c8e3ea8f16afdd32f6e726f564d11d7a07c24f72b63489468c31f85453f5fba77ba60f468a2974d832df3032cc7acfcbb207721855543df3158407eddc9c39906734ea857c5bd191e6e47bdbe105fe4fd488382687f889daa06c42ec4cb926c1989306f476160ed4995ade12556a44fbdd1f1c407fca9fefef02742b8ebf256c294a328e921272a1d2e6c0bd0199acec2a51a83da8efc0d0416dc91897e558812c3d2efa01d9bfea07f2efc798fb532474fd6718b399f16447fea715b6b021984c580e825ed96a119a8de9cc20c6269921e7834fc6706b26cd87e790496ab247e312a8c14d64203d7b0ccd43816371093bb3416805ebdcec074928990d578fc1538fe232c2829e212175e7332370b0fe4886aed1d0216cc427237d8a2d93f13c6590ce4d8ca090103bf2ab436356bd38fc854f56c35ee452418d285e2d1e2cbff10346111b8e08c2486af14a2f749ccc5730a86bc0c04bcfed5f955b545327bcec0674147d9c24e60145cbcb4a6022a83541e0fcbb18114955d647b8fcd6ec245be7da35691e0d9b57a4786afbb218940a41fec20034e7d50b62eaac8522ba1985933a8171aaab3a3977051cb0895650657d9019c7ddbf626df40d59ca078c6e499bd730c8ff427e60d22a030242cc3f0af5f2d4857e5ff059591b959870f7262cc73c91cf99ee0e34766dae19b706554ba0279f3747e6592a9ee5e355fe5839641396a008d3573a9b4673a7a8e082ccd11497e16fda3f108a6922cedbe971f74497b96f287b1ab0a9f5fe5ecff595b5d19f7f1e6743da2608ad9ef22212c8c3574d946ae2294b4748a388c6bf0bba681a30b78207dc2702eff706f5069cfe2a1e31ce4099173551500b6728e10386eb277edb0d563b9a7099ad164d0490550121b04b662edc021ee7af27467801d705ccdcac8cbbae6f7b1a449ad398a0f6c62f86e01bcec8b4590f98bac1dcdfba4d42c82f03adbbe12aca862dbaaa2e1495217e24feb991e4c4d8ad134b69aa8b1de6d2c17eac4617412ed7e82be630f94cec09013acf4395a50e19a523725b4120219135a859eb8dedfff1a58a8c44dd1e9a2dfc08ed7f9317e8bfe3a46cf80dd69bd9badd046dc0e3d3c7284475e977c3ed76ee956bfc6c2eb5b0647ea4cf7dd706ab3b7c9cdbfeadc58eb47d59378c787f6ef35b3f14ca38af664436cd71d66e7cb4d4eebe78bec6d20dd75cb667f60f694699658acdd552f7f235f844d69972d768514f1582866e6cd93af1ced9311dc30439f5a39d58384c9da66d1f24550d2de2d5f600f19ce6d3895fe2185f6a6b2eb26f97c6648b6c45a17a6bd8d200edde9c1fbf55b1fe15c7bb33ead068210be0f39df2be600da715f3bc34e2cd582e717d9755cde09d5b6b8e3884c6c152b9f94d0f8406ff500b1cddb8576bb53eed2273de3be848add7399501ed71414c3dc76d8587328dedc4ff6204ac22166d263677184273ed3c9e2481213ddf5cafae32b15ad0996770d0b1af509994e6a08da316284389c6dce51889055e59d336a956334072a03f0366df55f7720ddc8e405624fde6a4e6f7ab2d0f795044432700222c1698c34baaebf1549b14a3a69ae233146263b730eddfb0d3a267e20ef7a9999d5488c64401119b9c60022fd904fe60733b6f74228ad1bc8f01853ce36764d2fc2bd6b164778c6283a8530e1d75c452a0359dbb1aa8f850b4faf58eade556847c3e72a39662e91419cd2793f2939cda2dda235755102a31bd31d4007d6b3154ee11084b0030345a2fc9904447d1d6c41f863143a629f30d2f6fae5980baf30613c4f75d63e15417821b77c63b7691201c8b94226df9227eefe78e199f23f9db0e32964af4b9853819054c8661e61f55ebaa3135e53f63d9b2996a08751f7ee4fba709f71ca19693df34d0c6e0d7ea145b4f9c47726bc9be3cdd336ede28f20bc3247dcd24384ef87393a486a13391055978ccab379c2df161154cbac1a23bce2d0ff6fe3b1512b9b28d5df29bf147a23d13cea7f48760155ec1ed2e081308d77c8b06d14fc8afcea0cd0393a469763281ae26decd62234a642aa71c7f67d1961bce1f59e84d6a157ea9e7ac275b595c57fa2c87ee2838625c0fdaed38d1c397faffcf1bf2aa3bd1d79b5025bc122e3e6d461501319ee7d7c59b4b7e2f6efd63fb2eb1fceab5c0bef77b7eaba04bf10bba5a37bb1deb5761a7c493783a102827437351603050ae13b8ca6c6db7581a7623ebb3428ca1b3566a91b31b0cc9008a9bc11fa4c93a4888b976aeab3557ce6564268551ecf35675086e1a166226dabc43d5adbf0bfb5675d0061edcd352b5ef8fae261c823583bacb82e1342285cd894a92f6002eb3be58d4c4ec084f1fcd1976f96fc56a49372f1fccb122463de44ecbe8b7ad27d1962c199c2b0e4b7bbab6ff15512a708c2b0779f1c15b8092af92cc122a258755e1a751732e8eb32525594aacb03ca28e65cf947c96db4da1a7e90813c003b3e5644d825aa4ab2d022dd32480fa76c3d6f729fce89eb21b31f272480c046361ba520e22deb47c74c93374fa8f5d31e62e00c2d5aa826aa2be2b7c2e2c50ea67d849228d403735c88a964c3ce4f8dafddd15fec1d8b635a14f683b43f7664c42d8705bb44cbc38f5d652477f11d48c76efa0b8f9edcd69068963dc30de9480a3778bab25e2761eb4b4c400a7476cf31f476acf15a866189cfd25ffe1fc86da00a9184538b213608e8a68ce7d046ee2efca1775c8d2c17dcf1e666c45aaa9ed1e2bb9196b8da45ee5e24fd738d23873a5a1659f85ddd363e4557ffa368179ee1456c33a83617f6df4499f82257d9bc5c672f61b80a64e791563069406dd6ba3e773503fdc0ef65c5f3d19741fd339f74d537018f9ce9e4170536e735620c5188ffa3bc0473c11743140b12b99b3af9d4f021f44304b29b401415db2e5d86a05932fe8c9513b0f10427b96bef2b82d1d5f5706b34a200c72e4fbf1118bb2af7699e5c7203a19623da4ae1f22e2c4970e1128202f5f81ec6713e5ee73f7e7e292');


INSERT INTO public.clients VALUES
	('pin-admin-system', '{admin}', '\x8d0f9948780656c6416cfac514079380f77af68792cbedff6bf10c5b7f8c38b5', '2NVQONCWNHPD5YCWAA7PONMJL6', '2026-12-25 20:48:52.546766+00', 2, '\xf7461f31ee38777b974307127036ca72bd25e29145ec09978917693367649a12', NULL, NULL),
	('mover', '{users:secrets}', '\x93b1a7b36fc26954c44bbf2f17aa9273f5f430056182f4d01a217758f9531225', 'OMUU7GLWKCWPZ325MXCMDFZMOL', '2026-12-29 10:54:33.582012+00', 2, NULL, NULL, NULL);


INSERT INTO public.deployment VALUES
	(true, 'postgres');


INSERT INTO public.events VALUES
	(40, 5, '6da8abc7-0e44-4010-8ccd-ffd4d3a3eabe', 'user-32a216ab-91a1-45a6-a787-9f3c9a8e942a', 'AdminActedEvent', '{"envelope":{"version":1,"at":"2026-12-25T20:48:52Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-2abf5388df4050a327f499114ea683e5-b8eb9375eadef84d-01"},"hash":"MIXZzQusYe8qzt+GYcTwotcLlgIsb5jTg9WQs6EMBhc="}', '{"operation":"erase-user","idempotencyKey":"a6bb4213-2cfb-4c3e-8ab8-857be2ddc9f6","fingerprint":"JQGslhRrYGbqfnVT6MWbwHD4Yp/I5rFZL5crLGCTqZc=","result":{"status":"Archived","revokedSessionIds":["f6adf164-48dc-497e-be7a-224f00000000"]},"comment":"4HTI/LDBxWtsuRewankRAx4vWZ5uJAXHk18NJpvMXjaWb2qkpJMxqPwK+Med"}'),
	(41, 0, '79ec85af-7768-421c-8c22-c9562d3610d7', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"version":1,"at":"2026-12-25T20:48:52Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-aa8273fbcaa1a1c239467dc3e25a8dd4-41f378f98b8843b1-01"},"hash":"b6abTur9kvNdXYlcFlKcl4a+t46boL7oHjG8j4ItAI0="}', '{"operation":"export-ledger","userId":"32a216ab-91a1-45a6-a787-9f3c9a8e942a"}'),
	(37, 33, 'b353f11c-0896-4660-9dd4-017c3eeff7b7', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'SessionRotatedEvent', '{"envelope":{"version":1,"at":"2026-12-25T20:48:52Z","actor":{"kind":"anonymous"},"traceparent":"00-7310f52de342516f2dfd2bd0e2c23746-b8ad6f707e25d213-01"},"hash":"I1bWiwnA3Gl+wK2gQojf/0nh5g0tcJf3u5Xvmn2Ei+w="}', '{"sessionId":"ecb5f5b3-71a0-488c-a5f3-fefb00000016","expiresAt":"2027-01-24T20:48:52Z"}'),
	(42, 34, '9761e52c-4f1a-4bba-9e5c-9719ca90765e', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'UserSignedInEvent', '{"envelope":{"version":1,"at":"2026-12-29T10:54:27.004182Z","actor":{"kind":"anonymous"},"traceparent":"00-e62f802b81640ad647d27adfd9ea5919-78ba80ff342c90f4-00"},"hash":"CSOyVmd1+kySZE1szLa28eewvjuzFIqfpO0hcpVdMCg="}', '{"sessionId":"a8ccb4d3-9be8-4cd7-a0bd-e03000000000","method":"PinCode","expiresAt":"2027-01-28T10:54:27.004182Z","platform":"unknown","device":"lAW+2qheu7lN4UMSOmn0X4te0PSjHRK9Yjod2AxGlAAmkWz7yBLHDHUNMNo3oO1Dhtoilay95I4j6oqKq/88n/MIn7ZZ4/t6XDsTITAATElWTkaDmeZgpphcRMUoENDj5Rs=","knownDevice":"8ca1f335-d2a4-add8-3fed-3fdb673a0029"}'),
	(43, 35, 'db6f492e-f9b0-475b-b7cf-b47786136800', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'PasskeyAddedEvent', '{"envelope":{"version":1,"at":"2026-12-29T10:54:27.011941Z","actor":{"kind":"user","id":"38a7694a-13e6-416a-940f-22560cb1726b"},"traceparent":"00-3936855bfe11a5eb92c6e4d1db0ea361-7a89e5eca94c50f4-00","from":"ft906Yw1qH/xF+THj7dVVeIsT3UZ4OxTsK5nnCDSQcVEeVqCWsGAKwMChf4SavmzKC7h1gAChQHfxOKrdYsB0pe2bmLcz94a2ZWD8L56Uj6Vg3MA5ws=","bySession":"a8ccb4d3-9be8-4cd7-a0bd-e03000000000"},"hash":"8PT2cHjYqLttMEr1bPZY6NXTFI/RLdUg9RRVSa2xDF0="}', '{"id":"9624ab75-afd4-160d-2fcd-8c8cde2e9f0b","credential":"iPlcpe9oyvxNAOrTGTvBudR79clZlRxmUYLCGbZdQru8PEx7qJeaDDBtC5ip7+g/qRYrfbP4GWzVWedSWC4AS0VC+LiHj631O75alKNKUiqm583dQtNiEVq1mUCz4DCY8HCxR5REy43fDB00Gohx5PNDG5bsBHwv1Dd6QfmgQXw9lp64CG3A0HPj81amc3wTI+mAbyaNBg9XzWqEKaBRGYoaS9Pw9yYQLC1SdNbON0kB0HqFBeCS/JIQyVueodfkbDRv/ZAhTT4Jnwzg","challenge":{"id":"05a47996-5a1c-4f37-97fb-1e438e628e10","expiresAt":"2026-12-29T10:59:27.010601Z"}}'),
	(44, 36, '56e13dfe-16ad-4005-b24b-ea4285f8743a', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'TotpOfferedEvent', '{"envelope":{"version":1,"at":"2026-12-29T10:54:27.01475Z","actor":{"kind":"user","id":"38a7694a-13e6-416a-940f-22560cb1726b"},"traceparent":"00-0d099c16cfeebdfc0f408d121eb00b55-743da7e67ed2e263-00","from":"zK18G7Ll0fJFeXdYgTIj/nTuGdgfZNhDBpCDtRIjEQFMS6fXbdAFb6Z/i0PIB2+do0lKjjYdbicWNMDeUIgfmvhVKrnQRA3jbGM9CMDQhEpR3CnfaUw=","bySession":"a8ccb4d3-9be8-4cd7-a0bd-e03000000000"},"hash":"sxNmP1E/baa4BApvb9hT/1SL2fd0D62BTfnjfllqFCE="}', '{"authenticator":"0pHzlmCB5BMdV+u1m64P6r+55kmBVDhwqMgIwghFMDKba+IXLWT8wkUUAaAbWj9JGmwtz6hdU86pZVqn25bYTT73ihe/mXnpfg=="}'),
	(45, 37, '0c159b29-cd55-42fa-a21a-21aa1b5b8115', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'TotpSetEvent', '{"envelope":{"version":1,"at":"2026-12-29T10:54:27.018481Z","actor":{"kind":"user","id":"38a7694a-13e6-416a-940f-22560cb1726b"},"traceparent":"00-2235088c17551e009bbe9a20cdac529d-1c1010f400f7ec74-00","from":"ySBg3rk7b9RgGydZVfnZbsHnjZfLHpgfRhOHsY3oVWTFb70fErTxGTFfoYRNymLQ99ocFMiU06qf+W0cYwK3xhpLUd77CYmL7aQjWrP3VzOLooevdZI=","bySession":"a8ccb4d3-9be8-4cd7-a0bd-e03000000000"},"hash":"GgoFsjGslPem2okxFMTkvInk/ABLb4yDfYF6EBWsfJY="}', '{"authenticator":"tYxsGO5BOsUGLP3Wk8iIerEJGckNZygtEMPgqOUbQU4MhOeBz/zrtVlPUUeVzdX9VEVHywR1SrH4VGjPRc2Fa5Eje4mbX7mDzQ==","step":59951388}'),
	(49, 40, '1952b728-e56f-486b-8cc1-a02c5481822d', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'FirstFactorPassedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.34784Z","actor":{"kind":"anonymous"},"traceparent":"00-dce7a0a1e51a00d3a067b5b150a03f31-597480f4489b98e6-00","from":"SZ73PEhgw5a6v1tzBi97vnbzm91orcAeeoW2/rt8T/zTx14NuTQuSfcyHEGbjUBwMZnNNiEVTzzW+EPCT8OD5oRP5mX/fNGK88zzjM16IjbQDZyNNn+qwLpcmEUumqdA2YZJP4eapTg="},"hash":"VIDp8Rb/wzyeLGjhTLP3lUw4BaN15XzZiqAdzWbLFHU="}', '{"proof":{"method":"PinCode"}}'),
	(50, 41, '9b43de7f-7c40-443a-9325-2715d8cf07ab', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'UserSignedInEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.350461Z","actor":{"kind":"anonymous"},"traceparent":"00-e3ee1ef05db2fdbe21aae9b98d63a48c-9f4047b11814af58-00"},"hash":"UaapAL3xBUNVYwI+KPBAVXDg9IdQTsC44lsescztShE="}', '{"sessionId":"ed310539-90fd-43b3-b9ab-0b1e00000000","method":"PinCode","expiresAt":"2027-01-28T10:54:33.350461Z","platform":"unknown","device":"mM9u/+8BpeCKY8yVOd7YBazxDk6cNRiu5c79/rMaejVLGbXS+HFnwPftoCxGRt73ve3vGe/2ZyrlrjiPrnZxJR3jd5D7OdGRAB5AuUYCKscanoYwgvg=","strong":{"method":"RecoveryCode","ticket":{"id":"3e873716-bc50-4453-85e3-ae144d8dc6c8","expiresAt":"2026-12-29T10:59:33.34784Z"},"recoveryCode":1},"knownDevice":"0b1ca6b9-4f81-e637-2acf-88b60529d97e"}'),
	(51, 42, '24207e80-524d-4b0c-b893-a5a99ea43652', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'SessionRevokedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.363458Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-90783ab3ac7fa14256e336ce12064e9b-2662ec80415f8fcb-00","from":"u/NsjDSB70+wDDaug2vCVTNotURSvk23VHoAtUrwQJ/Fh3EGDL3Ufk3kSy/n8zOM68zvvowIyyrcbHX+wW7lBiNxT5nSWrF5MafYCJArhKroJBPCONg="},"hash":"wbmsXHmZNeIDehb6EHNPFLwe8sk2e/yxheGKHYal46M="}', '{"sessionId":"ed310539-90fd-43b3-b9ab-0b1e00000000","userId":"38a7694a-13e6-416a-940f-22560cb1726b","revokedReason":"AdminBlock","revokedByUserId":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","comment":"i9mPQBIcCqhDUoo0XfHVOHPwKstEuSSMDYgbH6A/WpTD0/TwTG1lmA==","forgets":true}'),
	(52, 43, 'e0f1cdf2-d541-4062-867a-8574197e2a03', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'AdminActedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.363458Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-90783ab3ac7fa14256e336ce12064e9b-2662ec80415f8fcb-00","from":"xWS2eAct2wJY0CFFMTwQJCXLHsqsA2GuY7ZCpOjG+APElNCtairrSjDnZ7YeqQz52IHnaZODxPAjTU2SP5UGJ9oOkw3Se4tbjfxMrAaVD2pFo8+GruA="},"hash":"JxnnuXOxwf7//qaoxX2LyT2eujCCveRS6wgqhetbw0A="}', '{"operation":"revoke-sessions","sessionId":"ed310539-90fd-43b3-b9ab-0b1e00000000","idempotencyKey":"17e0410c-4a0a-434f-af36-490d9a188572","fingerprint":"DgJIn8RCNKP1TXLs26lo1dS0toeCjsUX5SFPggG4OP4=","result":{"status":"Active","revokedSessionIds":["ed310539-90fd-43b3-b9ab-0b1e00000000"]},"comment":"Aa4BsI4nY4R56U1w3y5FYVO91dlHye+8DfZpAtw3WRPjpKxQwRcw0g=="}'),
	(53, 44, 'b1d9d1c7-d2fc-4eb5-8a8b-f4273c520cb8', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'SessionRotatedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.364446Z","actor":{"kind":"anonymous"},"traceparent":"00-57d4b09e9a2e0129a90041fc8cb5c9d0-b4c23466afa6e65c-00"},"hash":"9qKA3rYgZ1ETLbgbJ6zFm/sKzxezyXTcpadqf0eKn6U="}', '{"sessionId":"a8ccb4d3-9be8-4cd7-a0bd-e03000000001","expiresAt":"2027-01-28T10:54:33.364446Z"}'),
	(54, 45, '84cd1809-d645-4d90-900a-bc1317232a77', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'SessionRotatedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.365262Z","actor":{"kind":"anonymous"},"traceparent":"00-42b377a4ef1c6e4f198551413e722498-ddca45e57c30c7e5-00"},"hash":"kO1H2P7ovNMQVmbqRqrWDIQO6QxTAx4yFU7Ww6wXrpw="}', '{"sessionId":"a8ccb4d3-9be8-4cd7-a0bd-e03000000002","expiresAt":"2027-01-28T10:54:33.365262Z"}'),
	(55, 46, '6ffde0e8-8f2c-4096-b40f-4d7c209be00f', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'SessionRotatedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.366334Z","actor":{"kind":"anonymous"},"traceparent":"00-984e87f59c9b1859c92826226f6b11d1-e71264fb7da7b3af-00"},"hash":"oavsVjNxbMP/c+apw/XSc2cUmnAGH3L0DobB/dU40PY="}', '{"sessionId":"a8ccb4d3-9be8-4cd7-a0bd-e03000000003","expiresAt":"2027-01-28T10:54:33.366334Z","device":"xT/chYKPQuZGSiFxhSDvZGhDpa+6BDgn/Es9xJ6eKA3vQ9nEbscwNSSoEq0zWFJ7U07FUwuPTMuvON0TEZM4/0U145GRUjn//tTqQWH2/p6VlsmUh2KRvVphm0/4L2GW0je8SQ=="}'),
	(46, 38, '88954cf8-bcc4-45d0-8864-c7c2da96b1da', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'StrongSignInSetEvent', '{"envelope":{"version":1,"at":"2026-12-29T10:54:27.018481Z","actor":{"kind":"user","id":"38a7694a-13e6-416a-940f-22560cb1726b"},"traceparent":"00-2235088c17551e009bbe9a20cdac529d-1c1010f400f7ec74-00","from":"+apqVUB/9v6e+aegyZ1H6n2iD8I3beW4GNVPVrSReETKy0aeJ/ZBn8msV+jJR4I7u0ePaUrbojV5GNXTNuRPZ8336hN92/Eid8svTFwxMQlyrOxRa+I=","bySession":"a8ccb4d3-9be8-4cd7-a0bd-e03000000000"},"hash":"6b530XRljvK27Z5FRWRK+pt4tQjmGrm0tU6ORcazqYk="}', '{"enabled":true,"recoveryCodes":"F6g9/uuoaacoQhlnbX+a/TiLHzW6DWgwcxCdc0bSnWnnovQ1AcT+BfIe3nIQh+44Jtf2IE98/0LETlW/0Yu9Mz6s1OI3NCNtdOcH9EkGyb8zzde7xHz92XEdRkkPb8zQR8/eIH9bRhCOvj9MVcNubxoR6n+QZhkLNP7s/5pnufMlx39JFSPWF+F8YYlKoim5H6dkwe1DUjTfURJxT8LcOK3w1nK1D9AwvYLo9ZchL4NEVKmZWFQtjMjXKePZWQxONj2gatRo9xL6uXy34vIC4NB78YG9WcwGs+birOzdiNlyr/ht7m5a0DCNWaHQl+zAC27NLQ6CbE5yLhlCRxV0vf1TbysZ+bgjn/fq1WP1AqywjF+zYVvtdCYQGfx4FsHBm/0jd6pWHaEGHthARhHiTGqHE1RshoFj1JGesHpcTYSXfII0gx0MD37A5NNUAk/QiyKHY9Qz0faG0fdwCRDIE4N9m/qqOvgGfdqBGUENDqditdTUYo+1bm0f1uJMpG+sPFcfBgkIOJ+qmxfQZ/WpdZHspndX7shECum+DlRrCyc5Jqg="}'),
	(47, 39, '5ee31d98-83ee-4a1a-bdc3-64522a35088a', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'SessionRevokedEvent', '{"envelope":{"version":1,"at":"2026-12-29T10:54:27.018481Z","actor":{"kind":"user","id":"38a7694a-13e6-416a-940f-22560cb1726b"},"traceparent":"00-2235088c17551e009bbe9a20cdac529d-1c1010f400f7ec74-00","from":"qok4FzoeVMwWqi1dAn2/J4M3pqz+HzxEziCropDXHGOcCheKb6kOQTkBGtrdMFT76vbLJ6Zhyn9XWPV2zgNnjCa7ZsocELxTxSOvtpm2id4rhXaeWko=","bySession":"a8ccb4d3-9be8-4cd7-a0bd-e03000000000"},"hash":"CCWdBHorRAKjeONGeW8Ktbphtp2N7Da08gkAZYQrnMM="}', '{"sessionId":"ecb5f5b3-71a0-488c-a5f3-fefb00000016","userId":"38a7694a-13e6-416a-940f-22560cb1726b","revokedReason":"CredentialsChanged","revokedByUserId":"38a7694a-13e6-416a-940f-22560cb1726b"}'),
	(48, 1, '0d448f4d-10f7-490f-88b4-14363f62226b', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"version":1,"at":"2026-12-29T10:54:27.097511Z","actor":{"kind":"operator","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e"},"from":"I+rcTxX9iqGSJ1BGDO4tqwd5j97nllbL11HDwHjOarERRgomTmU11sSD+uipFiDw"},"hash":"fV8/bxEGdz3XgAxnQPCBngLISMjUQrnmnshuEftcjkk="}', '{"operation":"rotate-keys","parameters":{"all":"true","wait":"0s"}}'),
	(60, 4, '83ab14c4-1504-4a12-b775-fd37ab111495', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.59103Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"mover"},"traceparent":"00-e971c63ec07d1ec44bb0f33962d89099-8dc1eaa327d1ec0c-00","from":"CKCagLMHT0xF6mMwbD+6FMgP9HyntrKCvUgRTr+OBdtEM5e3V6iLDU2doY13P0ybukOSGOM/SPreyz3Xsc3Xy7F25IF/5OamLI7QKAccq0hTFIWWbEY="},"hash":"JKIQy/YuNjk0SaTSnUP7Mi5mNyTVhMWMWpOZlfFWzYk="}', '{"operation":"export-users","parameters":{"secrets":"true"}}'),
	(61, 5, 'a94b1c2a-dd63-49df-85e3-6cbcbe978e9a', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.599833Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-74d13dee1781e4f970413e85419ebcd3-344772953efd7453-00","from":"+XHbSA7o9oV7+nOhaS+6x1BKB0G3tKarojFwxRSJkkDr8nrRSLWe1PAmIJpdRaCp+ce0jYFnvB9gthdF/kLga3tx/AwYQ8bMo0uCvuclM/iDcr7ngEU="},"hash":"jOf1EW2iHHGHpuAhHYkMbwcZdk3Ng3p2qz55mPHwWnc="}', '{"operation":"list-sessions","userId":"38a7694a-13e6-416a-940f-22560cb1726b"}'),
	(62, 6, '6025bb90-bb6a-474d-93e6-2ca2a9bb614e', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.606591Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-2e2fe7b85f466a77fd64b8087c9ca013-2b7cc5d0ce48e9a6-00","from":"o8rTPvrVDZ1QNf13WCrGdwNXDp/Qfp9qENohDLINBiOb7YPDov48MZ2+I8ipoi4Yy3jylnbv+MIGd1ujq2u4wKpj65MREKRS8vi89ma53bDwiZpYXDE="},"hash":"ynU0ihz3F13vQde/gNi9BMAoIXBPC17/8Jbvs6kJQ+c="}', '{"operation":"read-revocations"}'),
	(63, 7, 'fe0a8557-d3cf-4a6b-9b84-5e9385f39471', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.620022Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-d74afe5647936b42ce55e9043a60b003-b35c7c5028e54487-00","from":"4PdS9BACsK5z3AMIkApkdIVcPtUUdR8rVKMU1UbhziKatfiPxwTrHS8jC3nqRqqu8UwtMZ85TD2gEKhwKtCHp7a6N2E+Dx6tFgQX9htZLsu2LQmNBKo="},"hash":"IoripQ52onFuU32pPZ6py+Z/9yA+3Fw/RLEmq+pHCn4="}', '{"operation":"read-failed-sign-ins"}'),
	(65, 9, '5020650c-3f75-41a7-b85b-ea69aee99d1c', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.642388Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-50e9a47eec1aac335a28103954ad9f9e-8414effdb1926b31-00","from":"kK0bCTDobledmxfRcujG2puXa4M6gx6lMhquyqqUvfnwjspoCUH9UH+Su0rKJ/DqgT+Lr7ylQ76bT5uCaY15+jglgXvCkuuJZYdTp6a0xYtfyOKIh0Y="},"hash":"Pnzrc2iDIhsp6p4p/77x3LLkmYOIsvOx2uut9KO0m2k="}', '{"operation":"search-ledger","userId":"38a7694a-13e6-416a-940f-22560cb1726b","parameters":{"by":"device"},"sought":"LWMquyGJ8dD5k1jDjIL16Mvjx41JMooPq2zB/qZBDPc8w9nX"}'),
	(56, 47, '71748233-c6f8-44bd-be54-f9dbcb703b56', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'SessionRotatedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.367179Z","actor":{"kind":"anonymous"},"traceparent":"00-c5c0fa872607c7d8520506295cb489da-cd4d6caace197c83-00"},"hash":"TrJY0MsXeGtrUrSivCWvjxClsgHAjmpl7Zzo664vyVY="}', '{"sessionId":"a8ccb4d3-9be8-4cd7-a0bd-e03000000004","expiresAt":"2027-01-28T10:54:33.367179Z"}'),
	(57, 48, 'b71743fa-cb04-4d1c-8f40-084d6802a1a5', 'user-38a7694a-13e6-416a-940f-22560cb1726b', 'SessionRotatedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.367954Z","actor":{"kind":"anonymous"},"traceparent":"00-4f85ff1f0e1b97ce93b897879fcb9983-53ed22e24a150ff6-00"},"hash":"JT2ugMgrP1haRtDBx1Czv8OfuOj0rmneUYelz1jp4Ko="}', '{"sessionId":"a8ccb4d3-9be8-4cd7-a0bd-e03000000005","expiresAt":"2027-01-28T10:54:33.367954Z","device":"7VhhEtHqY2u7K/6qAn8Zyd7bZlOItBtcqDVXKIPLuEYQwPcOHmXdXFJ4WOMmwLhD747yQIeqPLU6Sp5tj/1bihqIwjz7D6Q+kVjY6F0i4FfNFo6g/0Jiux3ip15pxFlSTLY="}'),
	(58, 2, '4e444546-4ff3-4e1b-9371-301eeec0fa03', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.369424Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-9e310d2467cb78af612c2acb8ca8f24c-97dd779e73ef4dde-00","from":"3shuFgDbnSBXnSKTdRGvvJx8JbRv1n9wy+JMPdxP+mygrWugnTmUQlFgrU+ZuPOmvBdtx94V9M37YAAjRhafw29Stcsw5tEv2TAfhgExjbfwwmlBHso="},"hash":"Mz1o8YtmmdcZWKD4AAd4XHfnfhQo02QRDeFvt2x6is0="}', '{"operation":"export-ledger","userId":"38a7694a-13e6-416a-940f-22560cb1726b"}'),
	(59, 3, 'ba43a220-de16-4ed5-9568-97fd5fa00aa9', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.248276Z","actor":{"kind":"operator","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e"},"from":"ek7RRDAvNgzd8e/ByAnuq6uutEJ4+9ZgD8w8cp3IaraPIaYqSwig2xQnZ21dMfc7"},"hash":"7t4S3O5JIQqooT4WesMYU2mpg7VbMkgCGP8ohL1B+Pk="}', '{"operation":"archive-log","parameters":{"olderThan":"2d"}}'),
	(64, 8, 'b27b53e0-adbd-4b35-8563-fd67696a2df2', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.631081Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-71b60c079ac85a533e2b2d6d0b4cc54e-22cc0949bd8389f0-00","from":"xJOqP9kvlc6i3vuM5kZidS/n1TE4bveQYESVjppiXhswUKrmXTCiBcLqC+M8yXTunmRLhip5PV+yzChLHxDtGXEbXKpkzCLOBh8INQ+TX8jIsh0kIQw="},"hash":"C2z7piPGgkV3bsOPcoa6v+2lcMA+nTj+dkLHfh6GG3c="}', '{"operation":"search-ledger","userId":"38a7694a-13e6-416a-940f-22560cb1726b","parameters":{"by":"address"},"sought":"OjIAmPZjHWOyRWx/DpNO/nlhytF6cFd1woEWxJoVX9w1Z2RWGdMs9bPC"}'),
	(66, 10, 'a66ad6ba-54a5-4f8b-acff-49c8dfb11c0f', 'admin-bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'AdminAccessedEvent', '{"envelope":{"key":2,"version":1,"at":"2026-12-29T10:54:33.653147Z","actor":{"kind":"admin","id":"bf43ae09-ac2f-43f8-8209-252c87f2a86e","clientId":"pin-admin-system"},"traceparent":"00-eb5ad2b139a3bda854bff78cbe846938-d7cafd5053332aff-00","from":"E1YUgaLCcib4CPeHZ5UIcKKgtESmvQ5dzAVzA5GybB9acxDoldTyYqz2zOiTL82HrwGFaIUwGxuVCJRpNRo8J7Tq6YM8w1Qm42zOKsO+d8nW056pvTM="},"hash":"K4S8uZj0AUmWnEGExA1CFan9bRjDLmus4T1joGSqncc="}', '{"operation":"search-ledger","userId":"38a7694a-13e6-416a-940f-22560cb1726b","parameters":{"by":"address"},"sought":"MgfeibPccebzPjoBSE8JI9iRp2wtVFvxdoCtvaqo3QKGy48BJWCw"}');


INSERT INTO public.families VALUES
	('ecb5f5b3-71a0-488c-a5f3-fefb00000000', '38a7694a-13e6-416a-940f-22560cb1726b', '\x00000000000000030000000000000000', 'unknown'),
	('f6adf164-48dc-497e-be7a-224f00000000', '32a216ab-91a1-45a6-a787-9f3c9a8e942a', '\x00000000000000080000000000000000', 'unknown'),
	('63128253-4447-4d24-8bb1-80d700000000', '38a7694a-13e6-416a-940f-22560cb1726b', '\x000000000000000d0000000000000000', 'unknown'),
	('a8ccb4d3-9be8-4cd7-a0bd-e03000000000', '38a7694a-13e6-416a-940f-22560cb1726b', '\x000000000000002a0000000000000000', 'unknown'),
	('ed310539-90fd-43b3-b9ab-0b1e00000000', '38a7694a-13e6-416a-940f-22560cb1726b', '\x00000000000000320000000000000000', 'unknown');


INSERT INTO public.goose_db_version VALUES
	(1, 0, true, '2026-12-25 20:48:52.50909'),
	(2, 1, true, '2026-12-25 20:48:52.51431'),
	(3, 2, true, '2026-12-25 20:48:52.519441'),
	(4, 3, true, '2026-12-25 20:48:52.527575'),
	(5, 4, true, '2026-12-29 10:54:26.847438'),
	(6, 5, true, '2026-12-29 10:54:26.851765'),
	(7, 6, true, '2026-12-29 10:54:26.856385'),
	(8, 7, true, '2026-12-29 10:54:26.857649'),
	(9, 8, true, '2026-12-29 10:54:26.859457'),
	(10, 9, true, '2026-12-29 10:54:26.862157'),
	(11, 10, true, '2026-12-29 10:54:26.862367'),
	(12, 11, true, '2026-12-29 10:54:26.865182');


INSERT INTO public.idempotency_marks VALUES
	('17e0410c-4a0a-434f-af36-490d9a188572', '\x0e02489fc44234a3f54d72ecdba968d5d4b4b687828ec517e5214f8201b838fe', '2026-12-29 10:54:33.363458+00');


INSERT INTO public.key_generations VALUES
	(2, '\x3a69c2c2afd5deb91ed507fcf8fd79ae997280d42bf4b7661e06fc9339e15d616428a96466a40f01cfafdf2e1e5846344b2d314cbcb52319234b0af27a1f4e1bac7facfdefc080943c9d6fcc17c560282d29f9b1fecc22c9fe027be7986578a7b18b5aa868d731b68ab2612ab4e8db840ec46afc1fda7af2823ad2f772d31fe527b3523e0d065e89d9e3a696485a9169e36e16db17');


INSERT INTO public.keyring VALUES
	('ulefk6g22zmjndcs', 'refresh-tokens', '\x681783e7e9f233cd5447360ce751c27c79023cfa624a669ad8154779317c07581b107dd6ca94f05a983908f525f7cd0497f175678d0c94f9d5708746', '2026-12-25 20:48:52+00', '2026-12-25 20:48:52+00', NULL),
	('sguuhzu5llngueb5', 'codes', '\xb277d92ef7ec4d52e1bac1540576c312f2a7cc705d2f7bbaaf192b049b0abe7831014aa039cfd8faed5941b0a6c09c8bcf9642037a57d25e9f968f01', '2026-12-25 20:48:52+00', '2026-12-25 20:48:52+00', NULL),
	('5cm5zm3hrar2xfyb', 'phone-index', '\x795e9568e77c22a9faedbeed780754ed64bc6d8baf27267852ac1f3e0b3671d026d9753b9ecd27acee86cede310a90fbbc17d964dea25ebf821993b1', '2026-12-25 20:48:52+00', '2026-12-25 20:48:52+00', NULL),
	('c2wu62xrfosdsirk', 'chain', '\x8ae7576c450c5190960c6f232a3253dd8fc0d5b87d29ec36991ea080dd97c35d842cdc365d770b01ed698b271b182213793d383b813bca29dd7325af', '2026-12-25 20:48:52+00', '2026-12-25 20:48:52+00', NULL),
	('zzwwhzy7sp27kjdn', 'fingerprints', '\xe1f7c3504d4109ae5b4b4dae837ba594fb9d7f634b3eae9fe5746709e8cf22d8262466d578002e42dd39cee6f62cdc8f4c678ca0e16913faef41b71c', '2026-12-25 20:48:52+00', '2026-12-25 20:48:52+00', NULL),
	('fvbi3leyxdmaenko', 'client-secrets', '\xb3654c8e8b2f83374f804e44d9fed5fe2a40726511afb5803c6fdd9815a9125f5f7e1229c5221aade4967c9a48967f855aa8d75428433a21943f4903', '2026-12-25 20:48:52+00', '2026-12-25 20:48:52+00', NULL),
	('5zbhp5jy7fawk6c2', 'vault', '\xf2c42f27523e74aba9d660d683fe9de9bcf48ac25f4e21e2d06dd0ce76c00da41185e01ce568c7de4c249f57e40418134c20b8cb2a242f1d9e8b09e6', '2026-12-25 20:48:52+00', '2026-12-25 20:48:52+00', NULL),
	('leix4p6jo4hktxjg', 'exports', '\x4bd19f52e8867b3ba751d4272b391105a3660da675b388965e7c5659b704a124e0d39bdca5e0a57ffd9fb1904d260a6bda99bfe31645c72d3f1cc5ef', '2026-12-25 20:48:52+00', '2026-12-25 20:48:52+00', NULL),
	('rzeq2pu7qdvbept7', 'signing', '\x72352cd3c396d05c799e2bb4c3fb42f1d14cbde78b8b078e5f7e5c2811bc54d227697340a968e49bf51e62e9bf1e29bb1d4e639cf7ac2c9a9518460a', '2026-12-25 20:48:52+00', '2026-12-25 20:48:52+00', '2026-12-29 11:10:31.103979+00'),
	('tk4tplwrnrgeefzd', 'signing', '\xb6f800cc8d916218715f1b31686f3d284ad107f60332e8b0d174a7fcf4cbfbf9f461d301abde2fffb1735a4b3911572660b5d659cd2be315dfcb8aee', '2026-12-29 10:54:31.104517+00', '2026-12-29 10:54:31.103979+00', NULL);


INSERT INTO public.log_state VALUES
	(true, 39);


INSERT INTO public.read_models VALUES
	('erasures', '\x00000000000000420000000000000000', 2, '-infinity'),
	('idempotency', '\x00000000000000420000000000000000', 2, '-infinity'),
	('sessions', '\x00000000000000420000000000000000', 2, '2026-12-25 20:48:52.000001+00'),
	('sightings', '\x00000000000000420000000000000000', 2, '-infinity'),
	('admin_actions', '\x00000000000000420000000000000000', 2, '-infinity'),
	('users', '\x00000000000000420000000000000000', 2, '-infinity');


INSERT INTO public.readers VALUES
	('forgetter', '\x00000000000000000000000000000000', NULL, NULL),
	('archiver', '\x00000000000000000000000000000000', NULL, NULL),
	('tree', '\x00000000000000000000000000000000', '77bf870a-41b4-4405-8d0c-726bbec7975d', '2026-12-29 10:54:32.911388+00'),
	('relay', '\x00000000000000420000000000000000', '700dc2ce-9ffb-4964-82e7-bb09e0e19668', '2026-12-29 10:54:32.909011+00'),
	('projector', '\x00000000000000420000000000000000', 'f259dd69-8e0c-454c-90c3-25934bd551e0', '2026-12-29 10:54:32.901281+00');


INSERT INTO public.revocations VALUES
	('\x000000000000000e0000000000000000', '60110a7a-0660-4e4d-af30-502ef15f9f8f', '2026-12-25 20:48:52+00', '38a7694a-13e6-416a-940f-22560cb1726b', '63128253-4447-4d24-8bb1-80d700000000', '63128253-4447-4d24-8bb1-80d700000000', 'AdminBlock', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', '\x57f946a03c0370a1157464a488c83899bf1e162b753c18be4eee7f8812a50883548500eb99e6060c', '343b887c89ea8869ce1bfec35d8194da', NULL),
	('\x00000000000000260000000000000000', 'dafe7ac0-2517-44e5-81c0-478438402132', '2026-12-25 20:48:52+00', '32a216ab-91a1-45a6-a787-9f3c9a8e942a', 'f6adf164-48dc-497e-be7a-224f00000000', 'f6adf164-48dc-497e-be7a-224f00000000', 'UserDeleted', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', '\x5bf06b45f269e6d2760cda6c7c12796692119df1d4cdc87404094e4d90053ebdaa903e75156c6c8364ae9160b7', '2abf5388df4050a327f499114ea683e5', NULL),
	('\x000000000000002f0000000000000000', '5ee31d98-83ee-4a1a-bdc3-64522a35088a', '2026-12-29 10:54:27.018481+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'ecb5f5b3-71a0-488c-a5f3-fefb00000016', 'ecb5f5b3-71a0-488c-a5f3-fefb00000000', 'CredentialsChanged', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, '2235088c17551e009bbe9a20cdac529d', NULL),
	('\x00000000000000330000000000000000', '24207e80-524d-4b0c-b893-a5a99ea43652', '2026-12-29 10:54:33.363458+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'ed310539-90fd-43b3-b9ab-0b1e00000000', 'ed310539-90fd-43b3-b9ab-0b1e00000000', 'AdminBlock', 'bf43ae09-ac2f-43f8-8209-252c87f2a86e', 'pin-admin-system', '\x8bd98f40121c0aa843528a345df1d53873f02acb44b9248c0d881b1fa03f5a94c3d3f4f04c6d6598', '90783ab3ac7fa14256e336ce12064e9b', NULL);


INSERT INTO public.sessions VALUES
	('ecb5f5b3-71a0-488c-a5f3-fefb00000000', 0, '2026-12-25 20:48:52+00', '2027-01-24 20:48:52+00', '\x7996239d96a24489efe11ab6cabcf181029719866c21658404a1fd6b56d2c030c87da5adf06610544cb936a3f174170bcda0d74f389d8c2402edd0df40412f3fe463bb299c466ea831aad9a63cf4a5710c53ba880279'),
	('f6adf164-48dc-497e-be7a-224f00000000', 0, '2026-12-25 20:48:52+00', '2027-01-24 20:48:52+00', '\xbde87ddb89c87287ea9035e15a488e16cd6ebb70521e956e3a18cd638a9ad4a5eb6a0f0eb3943698c8e99961c1dc09c1a66842a6b24ee60038d35b3132d3666f718c9709558a73a9ea1209d6f6d1eb12416430e05b53'),
	('63128253-4447-4d24-8bb1-80d700000000', 0, '2026-12-25 20:48:52+00', '2027-01-24 20:48:52+00', '\xdc2d33fab9c03cd24e8f11e3a51d04f0e636e87e2fef5903930007b2ace648ab92ca9e50283ddcf3af175316d55dd036a8d57e7e50271dde305c819cce6fa19742087c9f3c1a6fe2ec9ef22c97c5075a951a80ef99a5'),
	('ecb5f5b3-71a0-488c-a5f3-fefb00000000', 22, '2026-12-25 20:48:52+00', '2027-01-24 20:48:52+00', NULL),
	('a8ccb4d3-9be8-4cd7-a0bd-e03000000000', 0, '2026-12-29 10:54:27.004182+00', '2027-01-28 10:54:27.004182+00', '\x9405bedaa85ebbb94de143123a69f45f8b5ed0f4a31d12bd623a1dd80c46940026916cfbc812c70c750d30da37a0ed4386da2295acbde48e23ea8a8aabff3c9ff3089fb659e3fb7a5c3b132130004c49564e468399e660a6985c44c52810d0e3e51b'),
	('ed310539-90fd-43b3-b9ab-0b1e00000000', 0, '2026-12-29 10:54:33.350461+00', '2027-01-28 10:54:33.350461+00', '\x98cf6effef01a5e08a63cc9539ded805acf10e4e9c3518aee5cefdfeb31a7a354b19b5d2f87167c0f7eda02c4646def7bdedef19eff6672ae5ae388fae7671251de37790fb39d191001e40b946022ac71a9e863082f8'),
	('a8ccb4d3-9be8-4cd7-a0bd-e03000000000', 1, '2026-12-29 10:54:33.364446+00', '2027-01-28 10:54:33.364446+00', NULL),
	('a8ccb4d3-9be8-4cd7-a0bd-e03000000000', 2, '2026-12-29 10:54:33.365262+00', '2027-01-28 10:54:33.365262+00', NULL),
	('a8ccb4d3-9be8-4cd7-a0bd-e03000000000', 3, '2026-12-29 10:54:33.366334+00', '2027-01-28 10:54:33.366334+00', '\xc53fdc85828f42e6464a21718520ef646843a5afba043827fc4b3dc49e9e280def43d9c46ec7303524a812ad3358527b534ec5530b8f4ccbaf38dd13119338ff4535e391915239fffed4ea4161f6fe9e9596c994876291bd5a619b4ff82f6196d237bc49'),
	('a8ccb4d3-9be8-4cd7-a0bd-e03000000000', 4, '2026-12-29 10:54:33.367179+00', '2027-01-28 10:54:33.367179+00', NULL),
	('a8ccb4d3-9be8-4cd7-a0bd-e03000000000', 5, '2026-12-29 10:54:33.367954+00', '2027-01-28 10:54:33.367954+00', '\xed586112d1ea636bbb2bfeaa027f19c9dedb665388b41b5ca835572883cbb84610c0f70e1e65dd5c527858e326c0b843ef8ef24087aa3cb53a4a9e6d8ffd5b8a1a88c23cfb0fa43e9158d8e85d22e057cd168ea0ff4262bb1de2a75e69c459524cb6');


INSERT INTO public.sightings VALUES
	('\x00000000000000020000000000000000', '14eceb48-ac73-40d3-ba83-f6602c4c3de6', '2026-12-25 20:48:52+00', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, 0, 0, NULL, '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x00000000000000030000000000000000', '58af4b45-a73b-48d8-a402-18c7a80facb6', '2026-12-25 20:48:52+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'ecb5f5b3-71a0-488c-a5f3-fefb00000000', 0, 1, 0, 0, NULL, '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x000000000000000a0000000000000000', 'c2f7eb10-457e-4e17-aa30-2701686c79c8', '2026-12-25 20:48:52+00', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, 0, 1, NULL, NULL, NULL, NULL, '\x6f469e92e010e0a8e95b97f09c709d72'),
	('\x000000000000000b0000000000000000', 'ec95794c-b624-40ef-81bb-6bf3a9369bc6', '2026-12-25 20:48:52+00', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, 1, 0, 'IDENTITY_SIGN_IN_FAILED', '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x000000000000000c0000000000000000', 'ea5302e1-fe8a-4afa-8b6a-8b00dcc6b7a6', '2026-12-25 20:48:52+00', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, 0, 0, NULL, '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x000000000000000d0000000000000000', '10735928-b10b-4eb5-9f80-928877f7fe81', '2026-12-25 20:48:52+00', '38a7694a-13e6-416a-940f-22560cb1726b', '63128253-4447-4d24-8bb1-80d700000000', 0, 1, 0, 0, NULL, '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x000000000000002a0000000000000000', '9761e52c-4f1a-4bba-9e5c-9719ca90765e', '2026-12-29 10:54:27.004182+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'a8ccb4d3-9be8-4cd7-a0bd-e03000000000', 0, 1, 0, 0, NULL, '\x81f6e700b1f64bad414155d1a189ac3d', '\xcdfcc194987f0c908a582a0c528cd134', '\xe75e60b9e81002164ebcb20008eb48af', NULL),
	('\x000000000000002b0000000000000000', 'db6f492e-f9b0-475b-b7cf-b47786136800', '2026-12-29 10:54:27.011941+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'a8ccb4d3-9be8-4cd7-a0bd-e03000000000', NULL, 0, 0, 1, NULL, '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x000000000000002c0000000000000000', '56e13dfe-16ad-4005-b24b-ea4285f8743a', '2026-12-29 10:54:27.01475+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'a8ccb4d3-9be8-4cd7-a0bd-e03000000000', NULL, 0, 0, 0, NULL, '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x000000000000002e0000000000000000', '88954cf8-bcc4-45d0-8864-c7c2da96b1da', '2026-12-29 10:54:27.018481+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'a8ccb4d3-9be8-4cd7-a0bd-e03000000000', NULL, 0, 0, 1, NULL, '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x000000000000002f0000000000000000', '5ee31d98-83ee-4a1a-bdc3-64522a35088a', '2026-12-29 10:54:27.018481+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'a8ccb4d3-9be8-4cd7-a0bd-e03000000000', NULL, 0, 0, 0, NULL, '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x00000000000000310000000000000000', '1952b728-e56f-486b-8cc1-a02c5481822d', '2026-12-29 10:54:33.34784+00', '38a7694a-13e6-416a-940f-22560cb1726b', NULL, NULL, 0, 0, 0, NULL, '\x4215f20ed40ade00c4c6d4ab2c06ce86', '\x453aa3931559f1bb6e09595e1cc1bd18', '\x45107845b93998c0ad11faef7de37da5', NULL),
	('\x00000000000000320000000000000000', '9b43de7f-7c40-443a-9325-2715d8cf07ab', '2026-12-29 10:54:33.350461+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'ed310539-90fd-43b3-b9ab-0b1e00000000', 0, 1, 0, 0, NULL, '\xae59bf091ac33e48f6ee417ffe28d22d', '\xb738426e4315ef78cd859d2b0b0825fd', NULL, NULL),
	('\x00000000000000370000000000000000', '6ffde0e8-8f2c-4096-b40f-4d7c209be00f', '2026-12-29 10:54:33.366334+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'a8ccb4d3-9be8-4cd7-a0bd-e03000000000', 3, 0, 0, 0, NULL, '\x26e6d7ad6ffd233f1604b55e729fbd4d', '\x2d9520c4284818f3fd4b2fb75e22c928', '\xe75e60b9e81002164ebcb20008eb48af', NULL),
	('\x00000000000000390000000000000000', 'b71743fa-cb04-4d1c-8f40-084d6802a1a5', '2026-12-29 10:54:33.367954+00', '38a7694a-13e6-416a-940f-22560cb1726b', 'a8ccb4d3-9be8-4cd7-a0bd-e03000000000', 5, 0, 0, 0, NULL, '\x81f6e700b1f64bad414155d1a189ac3d', '\xcdfcc194987f0c908a582a0c528cd134', '\xe75e60b9e81002164ebcb20008eb48af', NULL);


INSERT INTO public.sms_budget VALUES
	('-infinity', 0);


INSERT INTO public.tiles VALUES
	(1, 0, 0, '\x4dd2952f6dccebe8fbe7b8220f6ab59657e649c90d87738301bec962a4d4067592ec8d601401f6694d7fd5b1f033fdb760e943ef2b68e1412f126dff7df004e2508c3e70bda918d6dc67a5a450b8c1647093551c2bb24efcc30fc11867ec3987657f680b0d6693110179a2fe84d0c98e839e04006904517d3ec4c75ce3308d57724d5da2a701748c6e96039e9c21f16c34de4da2dfb247d42fca5b00483599f2881e5ee5d1c66bea232bf6ed528b6384309723d8370e48939e90c47082dd6ae8f7ff88d558be5a161f005ebd1e7fde5409e8764930553c8c1ea466523e92daf16c16a46fd103946f3f329596465721244b32a33c18d70d92aa8c6bc93eee703f84209e1a759eaeb85a1efabff3e6008d12901e42066cb8a8dffef69469976abfa07e0e272209f411f208c4a523476a018a92b485d94116bcdf3774b8970188b87f52df46196949af9ddfc58e02af3199c1ffc9f58d366e1fe795c51741c4171713281416133326be932f29ef2938944b44d9e39fcf8486b4dce92050f8815b9fef502d6ff687dfcaf948ddb5e22b80daa1b502baa5743fd330f9acd0fc4f83cda322a4405c79b2db4dbaf092c0dffab09f5c607177f1677e647a46842307b399413fafaa404a5d758e7c3ee929f1147d1ea32f8ca1b4619b55c1956ec70e58f5a55e4b0e2e763e072f488054f5af94935fa9bcbbe5b3d3814486bbe937e337d2a23f0974034eac4d48ca5b95e398d0a7a97a79ab2570abdc05004db7566f185ae714f4e108df8f9b0fd57f7b1eef133ec2d7f312b81aa36c4c6673c70ddb0c912f51eb879ba2dd74940833741a86ccbe50fd30cf65a317a35b28c81de54fceb0e10392ce9cb2fb0601f980f50c87545a94d46e8cfed5f8e3ddee6c8e3799ded71af072565c61e1386427684238c0eb69c9d436682f1cd207eac84a60484a5312b81e611213bce03c934963fa37de39924bbea603c41a3bae55ecf7eb57a6b9800db8c8cac67faca43d65b19f5cb8ecabd12bd6da37cdf46145b4057ebacd8149d532424db2d8c183c731ae683c069b4d142dc63684c258a50c348c67ea7dc212b2beb32df3e542ae19aa672bb9e9b3c826d4d062acf4988ef2ccb379452c7c8efc21fb8762c2ec816c9ad4206a5cd87037c8b9eaf95248e6c6c8e5a5996dafdcf5efd6d8703322a0df41b97268d2587c4bb8b9d0d9616066f287a42b00777ac3e92ffa3f85cd316fc2bb71899a9ec3da2bc74cd2362ba712cab28e614e0482f949ac93d8e8c570c325f05b531e01206d24bf5214a51b5cd238bea627a52ae3915f0c9e63ba70a1566dd196d9d20ffbec20f2a9baf4dce41ff331dcd948d2de688dd136ab4b61dd731a7daa16e4e09a3557ee795155b37bf3189d457c4ad9e8ac468def9325814091da2b2a06ddafe1fdc52587a422ea3fe89e430f333e1cab0408b3eeab47f6064ceb30f3eccf93febed3de0cd67020d9606dbbab9056d98d5e9bbe2d678522a65353e993ed4725b63f316c28d70d5f153555846a05d531611746068f01f7c3b0b4bf086e7a7809db12204d0f24b81209cd5971bdb743d09ae0ac680b1442c1fecb95214f36294148baa1e54581dfafd42cb11defa427dea65cd8c411cb4604c8908adce6671b0250dade2a2c7ce4f0cabff226eb0a63eab2af4d89daa73e188cea260ea892e273cb0681301ff10deddcf3f8e7d429a9e314a154c07ea4a8769057fad3f00710c4c9a58cd59ece2673ade99a78246f641b41086aae59fddf993c3e612f06853791bdd7350885defc2ce59763e93786aa3bfe6091a3842bd734ab04b6563a91255c98917dc36f820a240ac97eabb429859d0fc22ce53cf55151fe1d1c4efb6dcf4e8921a179b3fc572c93c2687360f4c50a5a8341cb90fd503a1acb1db482478b719f24ee29e9cf138f193b522e57e3cee866794ad8a2eacc099ec22e1f5deb0d688407748800962f0104486f5d1b4104dc4ab3ec90f2c42291606da8105dd2405693af0043bdb180c0758b4832c4e447f249547d773e9379fdaf8bbfc896a612f77c2838d05c77aaef5090a00b34e4a3ccc409a151facac78fb6dcd44ad88144347e77539f9bb4516cc07731a2ab417d68b61cca378df9986732c4bcaffbaff334527fffb42f7a90635cc37baf4cdf62da604fa779dcafeab98338b18f0503430d95cdb4a303d579af9e6972681efe20548f113ac06e87d0d23267b59b1177750a5ca8336c1616a43ed4df061e87c2dc6774979e19d81361410d51ad332e22830038c929f638bac6f9061035b78b9b2fa6fcee46ab009e1a92362673c9cbaecaa2fff75e2c1f0976fe395d3b981a923b632fe5663ada8dbb2041fbfae75ad15f707ea3d443c8bcba9754cadce01df4ec416380a07a7df247d14d3a45b24c4efe55d89213fd017b840649d26092102c113b24bfc5229373c4074366eee28819f1212e226bb3dfeb39047addae652d9d751e5a17ca634e190d5363d0e6dae5d000548ca08597f207fdb2cdde88a445a7cde233420a716d939c3caeb091b698ba46905d8864513c48fd35396530e114b5a2dd5734de770379b8c52b4eb2fcd2c060bac7f35c5d5a573819fd9404caf95b640c8eed70043c243db137826811d62a685c892c136cd2bff5c55488b2c08888c5e8118b', '\x010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010032a216ab010032a216ab010032a216ab010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010032a216ab010032a216ab010032a216ab0100bf43ae09010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a0100bf43ae09010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a010038a7694a0100bf43ae090100bf43ae09', '\x000000000000003b0000000000000000');


INSERT INTO public.trees VALUES
	(1, '\x000000000000003b0000000000000000', '127.0.0.1/ledger/20261229T105426Z-wfp3ze
59
QmB5VKJToiw14yFne1dBMg6ArCt+LRHhee9GeXvFb2U=

— 127.0.0.1/ledger/20261229T105426Z-wfp3ze vI650KKwR5SmUs6f2cvGKJ5T/yPvStkTo70jIVdHuBF13MuLYOWD7CEfZm2yatlZSWkON7UtsTdlv2R2JKYnmaKMUQY=
— 127.0.0.1/ledger/20261229T105426Z-wfp3ze cyamSl5qN+20hQevayo047BUyLWNB0YmA/EdyZ4LrfKoVZlllLnXJn1oH4qR9M5Z+6pJsn/gbk9ApfU0XwMIXYrZFAo=
');


INSERT INTO public.vault VALUES
	('38a7694a-13e6-416a-940f-22560cb1726b', '\xc292a798b958345767c83c38945e03e5c017c310de6ca96bae7b25a27126ea2f', '\x37a88e53a47ce5c77e875aa2e34f26beed938c3a10a16b09c4312002fca4907e7f4eeb4514ecce62afc0ca1da5ddc5aa708b3365800c8131991b650e', 2);


SELECT pg_catalog.setval('public.audit_queue_number_seq', 3, true);


SELECT pg_catalog.setval('public.goose_db_version_id_seq', 12, true);


ALTER TABLE ONLY public.account_statuses
    ADD CONSTRAINT account_statuses_pkey PRIMARY KEY (user_id, revision);


ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (user_id);


ALTER TABLE ONLY public.admin_actions
    ADD CONSTRAINT admin_actions_pkey PRIMARY KEY ("position");


ALTER TABLE ONLY public.archive_files
    ADD CONSTRAINT archive_files_after_key UNIQUE (after);


ALTER TABLE ONLY public.archive_files
    ADD CONSTRAINT archive_files_pkey PRIMARY KEY (number);


ALTER TABLE ONLY public.archive_files
    ADD CONSTRAINT archive_files_until_key UNIQUE (until);


ALTER TABLE ONLY public.archived_streams
    ADD CONSTRAINT archived_streams_pkey PRIMARY KEY (stream, shelf);


ALTER TABLE ONLY public.audit_queue
    ADD CONSTRAINT audit_queue_pkey PRIMARY KEY (number);


ALTER TABLE ONLY public.bases
    ADD CONSTRAINT bases_pkey PRIMARY KEY (user_id);


ALTER TABLE ONLY public.clients
    ADD CONSTRAINT clients_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.damaged_streams
    ADD CONSTRAINT damaged_streams_pkey PRIMARY KEY (stream);


ALTER TABLE ONLY public.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (singleton);


ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY ("position");


ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_stream_revision_key UNIQUE (stream, revision);


ALTER TABLE ONLY public.families
    ADD CONSTRAINT families_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.key_generations
    ADD CONSTRAINT key_generations_pkey PRIMARY KEY (number);


ALTER TABLE ONLY public.keyring
    ADD CONSTRAINT keyring_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.log_state
    ADD CONSTRAINT log_state_pkey PRIMARY KEY (singleton);


ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (topic, user_id, revision);


ALTER TABLE ONLY public.priority_claims
    ADD CONSTRAINT priority_claims_pkey PRIMARY KEY (user_id, claim);


ALTER TABLE ONLY public.read_models
    ADD CONSTRAINT read_models_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.readers
    ADD CONSTRAINT readers_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.revocations
    ADD CONSTRAINT revocations_pkey PRIMARY KEY ("position");


ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (family_id, generation);


ALTER TABLE ONLY public.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY ("position");


ALTER TABLE ONLY public.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (user_id);


ALTER TABLE ONLY public.tiles
    ADD CONSTRAINT tiles_pkey PRIMARY KEY (tree, level, n);


ALTER TABLE ONLY public.trees
    ADD CONSTRAINT trees_pkey PRIMARY KEY (number);


ALTER TABLE ONLY public.vault
    ADD CONSTRAINT vault_phone_index_key UNIQUE (phone_index);


ALTER TABLE ONLY public.vault
    ADD CONSTRAINT vault_pkey PRIMARY KEY (user_id);


CREATE INDEX account_statuses_status_idx ON public.account_statuses USING btree (status) WHERE (status = ANY (ARRAY['Blocked'::text, 'Archived'::text]));


CREATE INDEX accounts_created_at_user_id_idx ON public.accounts USING btree (created_at, user_id);


CREATE INDEX admin_actions_admin_id_occurred_at_position_idx ON public.admin_actions USING btree (admin_id, occurred_at, "position");


CREATE INDEX admin_actions_occurred_at_position_idx ON public.admin_actions USING btree (occurred_at, "position");


CREATE INDEX admin_actions_user_id_occurred_at_position_idx ON public.admin_actions USING btree (user_id, occurred_at, "position");


CREATE INDEX families_user_id_position_idx ON public.families USING btree (user_id, "position");


CREATE INDEX idempotency_marks_created_at_idx ON public.idempotency_marks USING btree (created_at);


CREATE INDEX idempotency_marks_key_idx ON public.idempotency_marks USING btree (key);


CREATE UNIQUE INDEX keyring_purpose_idx ON public.keyring USING btree (purpose) WHERE (purpose <> 'signing'::text);


CREATE INDEX outbox_topic_retry_at_idx ON public.outbox USING btree (topic, retry_at);


CREATE INDEX revocations_family_id_idx ON public.revocations USING btree (family_id);


CREATE INDEX revocations_occurred_at_position_idx ON public.revocations USING btree (occurred_at, "position");


CREATE INDEX revocations_reason_occurred_at_position_idx ON public.revocations USING btree (reason, occurred_at, "position");


CREATE INDEX revocations_revoked_by_occurred_at_position_idx ON public.revocations USING btree (revoked_by, occurred_at, "position");


CREATE INDEX revocations_user_id_occurred_at_position_idx ON public.revocations USING btree (user_id, occurred_at, "position");


CREATE INDEX sessions_family_id_generation_idx ON public.sessions USING btree (family_id, generation) WHERE (device IS NOT NULL);


CREATE INDEX sightings_address_user_id_idx ON public.sightings USING btree (address, user_id);


CREATE INDEX sightings_device_user_id_idx ON public.sightings USING btree (device, user_id) WHERE (device IS NOT NULL);


CREATE INDEX sightings_email_user_id_idx ON public.sightings USING btree (email, user_id) WHERE (email IS NOT NULL);


CREATE INDEX sightings_network_user_id_idx ON public.sightings USING btree (network, user_id);


CREATE INDEX sightings_occurred_at_idx ON public.sightings USING brin (occurred_at) WITH (autosummarize='on');


CREATE INDEX sightings_occurred_at_position_idx ON public.sightings USING btree (occurred_at, "position") WHERE (failures > 0);


CREATE INDEX sightings_user_id_idx ON public.sightings USING btree (user_id);


CREATE INDEX tiles_tree_last_position_idx ON public.tiles USING btree (tree, last_position) WHERE (level = 0);


CREATE TRIGGER keep_outbox_from_release_1 BEFORE UPDATE OF holder ON public.readers FOR EACH ROW WHEN (((new.name = 'relay'::text) AND (length(new.holder) = 26))) EXECUTE FUNCTION public.keep_outbox_from_release_1();


CREATE TRIGGER remember_deleted_positions AFTER DELETE ON public.events REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION public.remember_deleted_positions();


CREATE TRIGGER share_release_1_checkpoint AFTER UPDATE ON public.read_models FOR EACH STATEMENT WHEN ((pg_trigger_depth() = 0)) EXECUTE FUNCTION public.share_release_1_checkpoint();


CREATE TRIGGER share_release_1_checkpoint AFTER UPDATE OF "position" ON public.readers FOR EACH ROW WHEN (((new.name = 'projector'::text) AND (pg_trigger_depth() = 0))) EXECUTE FUNCTION public.share_release_1_checkpoint();


ALTER TABLE ONLY public.snapshots
    ADD CONSTRAINT snapshots_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.vault(user_id) ON DELETE CASCADE;


