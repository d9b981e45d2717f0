-- Replicas of 1.0.0 keep running on this schema, so each new column comes last and
-- has a default. The locks are taken as in the migrations before, and for the same reason.
DO $$
BEGIN
    SET LOCAL lock_timeout = '1500ms';
    FOR try IN 1..100 LOOP
        BEGIN
            LOCK TABLE batches, deleted_ids IN ACCESS EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.5 + random());
        END;
    END LOOP;
    RAISE EXCEPTION 'another session, perhaps a backup, keeps the tables locked: try again once it has ended';
END $$;

-- The scope and maxPriority of the caller that submitted it, which bind its jobs' tokens too. NULL if it had none.
ALTER TABLE batches ADD COLUMN submitter_limits json;

-- Lists by owner, and by the owner's name. Unlike batches_by_owner, these have child batches too.
-- Each keeps an owner's unfinished batches apart, so that a list of those need not pass the history.
-- They spell the component as no other index does, so that a query decides which kind of index it gets.
CREATE INDEX batches_listed_by_owner ON batches ((component || ''), owner, (ended IS NULL), key) WHERE owner <> '';
CREATE INDEX batches_listed_by_name
    ON batches ((component || ''), (coalesce(nullif(inherited_name, ''), submitted_by)), (ended IS NULL), key)
    WHERE submitted_by <> '';

-- Each owner has its own memory of an id, so that one neither sees nor replaces another's.
ALTER TABLE deleted_ids
    ADD COLUMN owner text COLLATE "C" NOT NULL DEFAULT '',
    DROP CONSTRAINT deleted_ids_pkey,
    ADD PRIMARY KEY (component, id, owner);

CREATE OR REPLACE FUNCTION remember_batch_ids() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deleted_ids (component, id, owner, batch_name)
    SELECT DISTINCT ON (component, batch_id, owner) component, batch_id, owner, name
    FROM gone WHERE batch_id <> '' ORDER BY component, batch_id, owner, key DESC
    ON CONFLICT (component, id, owner) DO UPDATE SET batch_name = excluded.batch_name, seq = NULL, deleted = excluded.deleted;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION remember_job_ids() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deleted_ids (component, id, owner, batch_name, seq)
    SELECT DISTINCT ON (j.component, j.job_id, b.owner) j.component, j.job_id, b.owner, b.name, j.seq
    FROM gone j, LATERAL (SELECT name, owner FROM batches WHERE key = j.batch OFFSET 0) b
    WHERE j.job_id <> '' ORDER BY j.component, j.job_id, b.owner, j.batch DESC
    ON CONFLICT (component, id, owner) DO UPDATE SET batch_name = excluded.batch_name, seq = excluded.seq, deleted = excluded.deleted;
    RETURN NULL;
END $$;

UPDATE schema_migrations SET dirty = false;
