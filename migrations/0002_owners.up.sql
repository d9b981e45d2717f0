-- Replicas of 1.0.0 keep running on this schema. They name their columns, or
-- fill the first ones, so each new column comes last and has a default.

-- Those replicas lock these tables in several orders. Take all the locks at once,
-- and let go on a deadlock or a long wait, so that requests do not queue behind us.
-- The wait is longer than the second after which autovacuum gives way.
DO $$
BEGIN
    SET LOCAL lock_timeout = '1500ms';
    FOR try IN 1..100 LOOP
        BEGIN
            LOCK TABLE jobs IN SHARE ROW EXCLUSIVE MODE;
            LOCK TABLE idempotency_keys, batches IN ACCESS EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.5 + random());
        END;
    END LOOP;
    RAISE EXCEPTION 'another session, perhaps a backup, keeps the tables locked: try again once it has ended';
END $$;

-- The stable key of the caller that submitted it. Cron runs and batches from 1.0.0 have none.
ALTER TABLE batches ADD COLUMN owner text COLLATE "C" NOT NULL DEFAULT '';
CREATE INDEX batches_by_owner ON batches (component, owner, key) WHERE owner <> '' AND parent = '' AND NOT removed;

-- When 1.0.0 reuses an expired key it sets created and leaves these two as they
-- were. So the owner counts only while owned equals created.
ALTER TABLE idempotency_keys
    ADD COLUMN owner text COLLATE "C" NOT NULL DEFAULT '',
    ADD COLUMN owned timestamptz;

-- The batchIds and jobIds of rows that are gone, kept for a day. seq is NULL for a batch.
CREATE TABLE deleted_ids (
    component  text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    batch_name text NOT NULL,
    seq        integer,
    deleted    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (component, id)
);
CREATE INDEX deleted_ids_by_age ON deleted_ids (deleted);

-- Triggers fill it, so that nothing is missed while a 1.0.0 replica leads.
CREATE FUNCTION remember_batch_ids() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deleted_ids (component, id, batch_name)
    SELECT DISTINCT ON (component, batch_id) component, batch_id, name
    FROM gone WHERE batch_id <> '' ORDER BY component, batch_id, key DESC
    ON CONFLICT (component, id) DO UPDATE SET batch_name = excluded.batch_name, seq = NULL, deleted = excluded.deleted;
    RETURN NULL;
END $$;

CREATE TRIGGER remember_batch_ids AFTER DELETE ON batches
REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION remember_batch_ids();

-- A batch's row outlives those of its jobs.
CREATE FUNCTION remember_job_ids() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deleted_ids (component, id, batch_name, seq)
    SELECT DISTINCT ON (j.component, j.job_id) j.component, j.job_id, b.name, j.seq
    FROM gone j, LATERAL (SELECT name FROM batches WHERE key = j.batch OFFSET 0) b
    WHERE j.job_id <> '' ORDER BY j.component, j.job_id, j.batch DESC
    ON CONFLICT (component, id) DO UPDATE SET batch_name = excluded.batch_name, seq = excluded.seq, deleted = excluded.deleted;
    RETURN NULL;
END $$;

CREATE TRIGGER remember_job_ids AFTER DELETE ON jobs
REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION remember_job_ids();

UPDATE schema_migrations SET dirty = false;
