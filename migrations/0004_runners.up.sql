-- Replicas of 1.0.0 keep running on this schema, so each new column comes last and
-- has a default. The locks are taken as in the migration before, and for the same reason.
DO $$
BEGIN
    SET LOCAL lock_timeout = '1500ms';
    FOR try IN 1..100 LOOP
        BEGIN
            LOCK TABLE lease, batches, jobs, attempts IN ACCESS EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.5 + random());
        END;
    END LOOP;
    RAISE EXCEPTION 'another session, perhaps a backup, keeps the tables locked: try again once it has ended';
END $$;

-- crews sums up the batch's runners, for each shape. It is NULL while there are none, and none has failed of late.
-- Every exchange changes it. An index that named it would make each such update add an entry to all of the table's indexes.
ALTER TABLE batches
    ADD COLUMN reuse_pods boolean NOT NULL DEFAULT false,
    ADD COLUMN runners_made integer NOT NULL DEFAULT 0,
    ADD COLUMN crews json,
    ADD COLUMN has_crews boolean NOT NULL DEFAULT false;
CREATE INDEX batches_reusing_pods ON batches (key) WHERE reuse_pods;
CREATE INDEX batches_with_crews ON batches (key) WHERE has_crews;

-- A runner's Kubernetes Job is an attempt with a negative seq, which has no row in jobs. So a trigger takes the
-- place of the foreign key. That also spares each new attempt a look-up and a lock of its job's row.
-- runner is the seq of the runner that last ran the attempt's program, or 0 if it has a Kubernetes Job of its own.
ALTER TABLE attempts
    DROP CONSTRAINT attempts_batch_seq_fkey,
    ADD COLUMN runner integer NOT NULL DEFAULT 0;

-- An attempt that awaits a retry in a shared pod is live and holds no slot, so there can be as many as there are jobs.
-- The first column lets a count of the slots pass them by. A job's attempts are all of one kind, so it still has one at most.
DROP INDEX one_live_attempt;
CREATE UNIQUE INDEX one_live_attempt ON attempts ((runner = 0), batch, seq) WHERE ended IS NULL;

CREATE FUNCTION delete_attempts_of_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM attempts
    WHERE ctid = ANY (ARRAY(
        SELECT a.ctid FROM gone j, LATERAL (SELECT ctid FROM attempts WHERE batch = j.batch AND seq = j.seq OFFSET 0) a));
    RETURN NULL;
END $$;

CREATE TRIGGER delete_attempts_of_jobs AFTER DELETE ON jobs
REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION delete_attempts_of_jobs();

-- What a runner has beside its attempt. Each exchange rewrites the row, so no index has a column that changes.
-- The two times of the log are the only columns that are written without the batch's lock.
CREATE TABLE runners (
    batch       bigint NOT NULL,
    seq         integer NOT NULL CHECK (seq < 0),
    number      integer NOT NULL DEFAULT 1 CHECK (number = 1),
    shape       bigint NOT NULL,
    settings    json,
    claimed     timestamptz NOT NULL,

    process     text NOT NULL,
    pod         text NOT NULL,
    node        text NOT NULL,
    image_id    text NOT NULL,
    joined      timestamptz,
    deadline    timestamptz,
    exchanges   bigint NOT NULL,
    job         integer,
    runs        integer NOT NULL,
    idle_since  timestamptz,
    stop_seen   timestamptz,
    retired     timestamptz,
    dismissed   boolean NOT NULL,
    over        boolean NOT NULL,

    log_wanted_until timestamptz,
    log_sent         timestamptz,
    PRIMARY KEY (batch, seq),
    FOREIGN KEY (batch, seq, number) REFERENCES attempts ON DELETE CASCADE
) WITH (fillfactor = 25, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- A replica that knows of runners sets this to the epoch that it takes. So they differ while 1.0.0 leads.
ALTER TABLE lease ADD COLUMN epoch_with_runners bigint NOT NULL DEFAULT 0;

-- A worker of 1.0.0 would also give each job of a batch that reuses pods a Kubernetes Job of its own.
CREATE OR REPLACE FUNCTION keep_lease_from_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM deferred_changes)
        OR EXISTS (SELECT FROM attempts WHERE ended IS NULL AND payload_secret <> '')
        OR EXISTS (SELECT FROM batches WHERE reuse_pods) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

UPDATE schema_migrations SET dirty = false;
