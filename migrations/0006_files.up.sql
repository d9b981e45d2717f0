-- Replicas of 1.0.0 keep running on this schema, so each new column comes last and
-- has a default. The locks are taken as in the migrations before, and for the same reason.
DO $$
BEGIN
    SET LOCAL lock_timeout = '1500ms';
    FOR try IN 1..100 LOOP
        BEGIN
            LOCK TABLE lease, batches, specs, jobs, attempts, batch_dependencies IN ACCESS EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.5 + random());
        END;
    END LOOP;
    RAISE EXCEPTION 'another session, perhaps a backup, keeps the tables locked: try again once it has ended';
END $$;

-- any_end is the dependencyRule Ended.
ALTER TABLE batches ADD COLUMN has_any_end boolean NOT NULL DEFAULT false;
ALTER TABLE specs ADD COLUMN any_end boolean NOT NULL DEFAULT false;
ALTER TABLE jobs ADD COLUMN any_end boolean NOT NULL DEFAULT false;

ALTER TABLE attempts ADD COLUMN false_starts integer NOT NULL DEFAULT 0;

-- is_read means that the dependant has jobs with upstream.
ALTER TABLE batch_dependencies ADD COLUMN is_read boolean NOT NULL DEFAULT false;

-- A worker of 1.0.0 would run the jobs of such a batch with no runner, no files, or by the wrong dependencyRule.
ALTER TABLE batches ADD COLUMN too_new_for_first_release boolean NOT NULL DEFAULT false;
CREATE INDEX batches_too_new_for_first_release ON batches (key) WHERE too_new_for_first_release;
UPDATE batches SET too_new_for_first_release = true WHERE reuse_pods;
DROP INDEX batches_reusing_pods;

CREATE OR REPLACE FUNCTION keep_lease_from_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM deferred_changes)
        OR EXISTS (SELECT FROM attempts WHERE ended IS NULL AND payload_secret <> '')
        OR EXISTS (SELECT FROM batches WHERE too_new_for_first_release) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

-- The bytes of one file, in chunks of chunk_bytes. The row is committed before the first chunk is written and deleted
-- after the last, so no chunk is ever unaccounted for. It has a delete_at while no row of inputs or outputs holds it.
CREATE TABLE blobs (
    id          uuid PRIMARY KEY,
    in_bucket   boolean NOT NULL,
    chunk_bytes integer NOT NULL,
    size        bigint NOT NULL,
    writing     boolean NOT NULL,
    delete_at   timestamptz
);
CREATE INDEX blobs_to_delete ON blobs (delete_at) WHERE delete_at IS NOT NULL;

-- Large files are mostly compressed already, so Postgres need not try.
CREATE TABLE blob_chunks (
    blob   uuid NOT NULL REFERENCES blobs ON DELETE CASCADE,
    number integer NOT NULL,
    data   bytea NOT NULL,
    PRIMARY KEY (blob, number)
) WITH (toast.autovacuum_vacuum_scale_factor = 0.05);
ALTER TABLE blob_chunks ALTER data SET STORAGE EXTERNAL;

-- An uploaded file. A component stores the same bytes once. review_at is when to see whether it is still needed.
CREATE TABLE inputs (
    key       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    component text COLLATE "C" NOT NULL,
    sha256    text COLLATE "C" NOT NULL,
    size      bigint NOT NULL,
    blob      uuid NOT NULL,
    review_at timestamptz,
    UNIQUE (component, sha256)
);
CREATE INDEX inputs_to_review ON inputs (review_at) WHERE review_at IS NOT NULL;

-- Who may use an input. unused counts that owner's uploads of it which no request has followed yet. They keep it until held_until.
CREATE TABLE uploads (
    input      bigint NOT NULL REFERENCES inputs ON DELETE CASCADE,
    owner      text COLLATE "C" NOT NULL,
    unused     integer NOT NULL,
    held_until timestamptz NOT NULL,
    PRIMARY KEY (input, owner)
);

-- The inputs that a batch's descriptions and restarts name.
CREATE TABLE batch_inputs (
    batch bigint NOT NULL,
    input bigint NOT NULL REFERENCES inputs,
    PRIMARY KEY (batch, input)
);
CREATE INDEX batch_inputs_by_input ON batch_inputs (input);

-- The files of a batch's restarts. Its jobs' overrides refer to them by name.
CREATE TABLE file_lists (
    batch bigint NOT NULL,
    name  text COLLATE "C" NOT NULL,
    files json NOT NULL,
    PRIMARY KEY (batch, name)
);

-- The totals of an attempt's outputs. They are of the last of the runs, which are named in the order in which they began.
CREATE TABLE output_sets (
    batch   bigint NOT NULL,
    seq     integer NOT NULL,
    number  integer NOT NULL,
    runs    text[] NOT NULL,
    files   integer NOT NULL DEFAULT 0,
    bytes   bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (batch, seq, number),
    FOREIGN KEY (batch, seq, number) REFERENCES attempts ON DELETE CASCADE
);

CREATE TABLE outputs (
    batch  bigint NOT NULL,
    seq    integer NOT NULL,
    number integer NOT NULL,
    path   text COLLATE "C" NOT NULL,
    sha256 text NOT NULL,
    size   bigint NOT NULL,
    blob   uuid NOT NULL,
    PRIMARY KEY (batch, seq, number, path),
    FOREIGN KEY (batch, seq, number) REFERENCES output_sets ON DELETE CASCADE
);

-- However a row goes, the space that it held is freed.
CREATE FUNCTION release_blobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE blobs SET delete_at = now() WHERE id = ANY (ARRAY(SELECT blob FROM gone));
    RETURN NULL;
END $$;

CREATE TRIGGER release_blobs AFTER DELETE ON inputs
REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION release_blobs();
CREATE TRIGGER release_blobs AFTER DELETE ON outputs
REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION release_blobs();

CREATE FUNCTION review_inputs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE inputs SET review_at = now() WHERE key = ANY (ARRAY(SELECT input FROM gone));
    RETURN NULL;
END $$;

CREATE TRIGGER review_inputs AFTER DELETE ON batch_inputs
REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION review_inputs();

UPDATE schema_migrations SET dirty = false;
