SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA highwater;
CREATE SCHEMA shop;
CREATE TABLE highwater.checkpoints (
    consumer integer NOT NULL,
    stage text NOT NULL,
    queue text NOT NULL,
    next_offset bigint NOT NULL,
    state text NOT NULL
);
CREATE TABLE highwater.columns (
    table_id integer NOT NULL,
    name text NOT NULL,
    types text NOT NULL,
    retired text NOT NULL,
    state text NOT NULL,
    copied text NOT NULL
);
CREATE TABLE highwater.consumers (
    id integer NOT NULL,
    name text NOT NULL,
    target_id text NOT NULL
);
ALTER TABLE highwater.consumers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME highwater.consumers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE highwater.format (
    version integer NOT NULL
);
CREATE TABLE highwater.handled_rows (
    consumer integer NOT NULL,
    queue text NOT NULL,
    row_id uuid NOT NULL,
    "position" bytea NOT NULL
);
CREATE TABLE highwater.notes (
    consumer integer NOT NULL,
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE highwater.parked (
    consumer integer NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL,
    queue_offset bigint NOT NULL,
    source_table text,
    "position" bytea NOT NULL,
    handler text,
    row_id text,
    cause text NOT NULL,
    body bytea NOT NULL,
    parked_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE highwater.row_marks (
    table_id integer NOT NULL,
    row_key bytea NOT NULL,
    deleted_at bytea NOT NULL,
    row_version bytea NOT NULL,
    older_columns bytea NOT NULL
);
CREATE TABLE highwater.staged (
    table_id integer NOT NULL,
    snapshot bytea NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    body bytea NOT NULL
);
CREATE TABLE highwater.tables (
    id integer NOT NULL,
    consumer integer NOT NULL,
    source_table text NOT NULL,
    target_table text NOT NULL,
    floor bytea NOT NULL,
    swept_at bytea NOT NULL,
    revision integer NOT NULL,
    created boolean NOT NULL,
    left_out text NOT NULL,
    key_columns text NOT NULL,
    former_key text NOT NULL,
    keyed_at bytea NOT NULL,
    absent text NOT NULL,
    recalled text NOT NULL,
    copied_at bytea NOT NULL,
    tampered boolean NOT NULL
);
ALTER TABLE highwater.tables ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME highwater.tables_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE shop.items (
    id integer NOT NULL,
    n bigint,
    note text,
    _hw_version bytea
);
CREATE TABLE shop.journal (
    seen bigint
);
CREATE TABLE shop.totals (
    id integer NOT NULL,
    n bigint,
    _hw_version bytea,
    CONSTRAINT small CHECK ((n < 1000))
);
INSERT INTO highwater.checkpoints (consumer, stage, queue, next_offset, state) VALUES (1, 'mirror', 'memory/0', 14, '1/14 1/21/0 1/35/1 0/0/0 0/0/0 false 0');
INSERT INTO highwater.checkpoints (consumer, stage, queue, next_offset, state) VALUES (1, 'handlers', 'memory/0', 14, '1/14 1/21/0 1/35/1 1/10/0 0/0/0 false 0');
INSERT INTO highwater.columns (table_id, name, types, retired, state, copied) VALUES (1, 'note', 'text', '', 'PLAIN', '');
INSERT INTO highwater.columns (table_id, name, types, retired, state, copied) VALUES (1, 'id', 'integer', '', 'PLAIN', '');
INSERT INTO highwater.columns (table_id, name, types, retired, state, copied) VALUES (1, 'n', 'bigint', '', 'PLAIN', '');
INSERT INTO highwater.columns (table_id, name, types, retired, state, copied) VALUES (2, 'id', 'integer', '', 'PLAIN', '');
INSERT INTO highwater.columns (table_id, name, types, retired, state, copied) VALUES (2, 'n', 'bigint', '', 'PLAIN', '');
INSERT INTO highwater.consumers (id, name, target_id) OVERRIDING SYSTEM VALUE VALUES (1, 'stored', 'b318e84dea1b');
INSERT INTO highwater.format (version) VALUES (1);
INSERT INTO highwater.notes (consumer, name, value) VALUES (1, 'known handler journal', 'journal');
INSERT INTO highwater.notes (consumer, name, value) VALUES (1, 'mirror target  shop.items', '1');
INSERT INTO highwater.notes (consumer, name, value) VALUES (1, 'mirror target  shop.totals', '2');
INSERT INTO highwater.notes (consumer, name, value) VALUES (1, 'mirror seen memory%2F0 shop.items', '1 1 1/10/0');
INSERT INTO highwater.notes (consumer, name, value) VALUES (1, 'mirror seen memory%2F0 shop.totals', '2 1 1/10/0');
INSERT INTO highwater.notes (consumer, name, value) VALUES (1, 'mirror swept  shop.totals', '2');
INSERT INTO highwater.notes (consumer, name, value) VALUES (1, 'mirror swept  shop.items', '1');
INSERT INTO highwater.parked (consumer, id, queue, queue_offset, source_table, "position", handler, row_id, cause, body, parked_at) VALUES (1, '5372f713-cc05-3905-a287-a4452d6f7a3b', 'memory/0', 10, 'shop.totals', '\x000000000000000100000000000000190000000000000001', NULL, NULL, 'ERROR: new row for relation "totals" violates check constraint "small"
  Detail: Failing row contains (1, 3000000000, \x000000000000000100000000000000190000000000000001).', '\x7b22686967687761746572223a7b2276223a312c22736571223a5b312c31312c312c31302c315d2c22706f73223a5b312c32352c315d2c227461626c65223a7b226e616d65223a2273686f702e746f74616c73222c226469616c656374223a22706f737467726573716c222c226b6579223a5b226964225d2c22636f6c756d6e73223a7b226964223a22696e74333220696e7465676572222c226e223a22696e74363420626967696e74227d7d7d2c226265666f7265223a6e756c6c2c226166746572223a7b226964223a312c226e223a333030303030303030307d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a226d656d6f7279222c22736368656d61223a2273686f70222c227461626c65223a22746f74616c73222c2274735f6d73223a307d2c226f70223a2275222c2274735f6d73223a307d', '2027-01-01 01:53:00.753681+00');
INSERT INTO highwater.row_marks (table_id, row_key, deleted_at, row_version, older_columns) VALUES (1, '\x32', '\x0000000000000001000000000000001e0000000000000001', '\x000000000000000000000000000000000000000000000000', '\x');
INSERT INTO highwater.row_marks (table_id, row_key, deleted_at, row_version, older_columns) VALUES (1, '\x33', '\x000000000000000000000000000000000000000000000000', '\x000000000000000100000000000000230000000000000001', '\x00046e6f74650000000000000001000000000000000a0000000000000000');
INSERT INTO highwater.tables (id, consumer, source_table, target_table, floor, swept_at, revision, created, left_out, key_columns, former_key, keyed_at, absent, recalled, copied_at, tampered) OVERRIDING SYSTEM VALUE VALUES (2, 1, 'shop.totals', 'shop.totals', '\x0000000000000001000000000000000a0000000000000000', '\x0000000000000001000000000000000a0000000000000000', 0, false, '', 'id', '', '\x000000000000000000000000000000000000000000000000', '', '', '\x000000000000000000000000000000000000000000000000', false);
INSERT INTO highwater.tables (id, consumer, source_table, target_table, floor, swept_at, revision, created, left_out, key_columns, former_key, keyed_at, absent, recalled, copied_at, tampered) OVERRIDING SYSTEM VALUE VALUES (1, 1, 'shop.items', 'shop.items', '\x0000000000000001000000000000000a0000000000000000', '\x0000000000000001000000000000000a0000000000000000', 0, true, '', 'id', '', '\x000000000000000000000000000000000000000000000000', '', '', '\x000000000000000000000000000000000000000000000000', false);
INSERT INTO shop.items (id, n, note, _hw_version) VALUES (1, 32, 'b', '\x000000000000000100000000000000200000000000000001');
INSERT INTO shop.items (id, n, note, _hw_version) VALUES (3, 35, 'copied', '\x000000000000000100000000000000230000000000000001');
INSERT INTO shop.journal (seen) VALUES (20);
INSERT INTO shop.journal (seen) VALUES (30);
INSERT INTO shop.journal (seen) VALUES (32);
INSERT INTO shop.journal (seen) VALUES (35);
SELECT pg_catalog.setval('highwater.consumers_id_seq', 1, true);
SELECT pg_catalog.setval('highwater.tables_id_seq', 2, true);
ALTER TABLE ONLY highwater.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (consumer, stage, queue);
ALTER TABLE ONLY highwater.columns
    ADD CONSTRAINT columns_pkey PRIMARY KEY (table_id, name);
ALTER TABLE ONLY highwater.consumers
    ADD CONSTRAINT consumers_name_key UNIQUE (name);
ALTER TABLE ONLY highwater.consumers
    ADD CONSTRAINT consumers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY highwater.handled_rows
    ADD CONSTRAINT handled_rows_pkey PRIMARY KEY (consumer, queue, row_id);
ALTER TABLE ONLY highwater.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (consumer, name);
ALTER TABLE ONLY highwater.parked
    ADD CONSTRAINT parked_pkey PRIMARY KEY (consumer, id);
ALTER TABLE ONLY highwater.row_marks
    ADD CONSTRAINT row_marks_pkey PRIMARY KEY (table_id, row_key);
ALTER TABLE ONLY highwater.staged
    ADD CONSTRAINT staged_pkey PRIMARY KEY (table_id, snapshot, id);
ALTER TABLE ONLY highwater.tables
    ADD CONSTRAINT tables_consumer_source_table_key UNIQUE (consumer, source_table);
ALTER TABLE ONLY highwater.tables
    ADD CONSTRAINT tables_pkey PRIMARY KEY (id);
ALTER TABLE ONLY highwater.tables
    ADD CONSTRAINT tables_target_table_key UNIQUE (target_table);
ALTER TABLE ONLY shop.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (id);
ALTER TABLE ONLY shop.totals
    ADD CONSTRAINT totals_pkey PRIMARY KEY (id);
CREATE INDEX parked_consumer_position_id_idx ON highwater.parked USING btree (consumer, "position", id);
ALTER TABLE ONLY highwater.checkpoints
    ADD CONSTRAINT checkpoints_consumer_fkey FOREIGN KEY (consumer) REFERENCES highwater.consumers(id) ON DELETE CASCADE;
ALTER TABLE ONLY highwater.notes
    ADD CONSTRAINT notes_consumer_fkey FOREIGN KEY (consumer) REFERENCES highwater.consumers(id) ON DELETE CASCADE;
ALTER TABLE ONLY highwater.parked
    ADD CONSTRAINT parked_consumer_fkey FOREIGN KEY (consumer) REFERENCES highwater.consumers(id) ON DELETE CASCADE;
ALTER TABLE ONLY highwater.tables
    ADD CONSTRAINT tables_consumer_fkey FOREIGN KEY (consumer) REFERENCES highwater.consumers(id) ON DELETE CASCADE;
