-- Replicas of 1.0.0 keep running on this schema, so each new column comes last and
-- has a default. The locks are taken as in the migrations before, and for the same reason.
DO $$
BEGIN
    SET LOCAL lock_timeout = '1500ms';
    FOR try IN 1..100 LOOP
        BEGIN
            LOCK TABLE batches, specs, jobs IN ACCESS EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.5 + random());
        END;
    END LOOP;
    RAISE EXCEPTION 'another session, perhaps a backup, keeps the tables locked: try again once it has ended';
END $$;

-- start_at is what was asked for. not_before has the same time until that has come, and is NULL from then on.
-- schedule names the schedule, of the batch's owner, that submitted it.
ALTER TABLE batches
    ADD COLUMN start_at timestamptz,
    ADD COLUMN not_before timestamptz,
    ADD COLUMN open boolean NOT NULL DEFAULT false,
    ADD COLUMN closed_by_stop boolean NOT NULL DEFAULT false,
    ADD COLUMN shapes json,
    ADD COLUMN schedule text COLLATE "C" NOT NULL DEFAULT '';
CREATE INDEX batches_scheduled ON batches (not_before) WHERE not_before IS NOT NULL;
CREATE INDEX batches_scheduled_by_key ON batches (component, key, not_before) WHERE not_before IS NOT NULL;
CREATE INDEX batches_open ON batches (component) WHERE open;

-- An owner's latest batch is none that a job or a schedule submitted.
DROP INDEX batches_by_owner;
CREATE INDEX batches_by_owner ON batches (component, owner, key) WHERE owner <> '' AND origin = '' AND NOT removed;

ALTER TABLE specs ADD COLUMN start_at timestamptz;
-- added is when a job joined its open batch. It is NULL for one that the batch was submitted with.
ALTER TABLE jobs ADD COLUMN start_at timestamptz, ADD COLUMN added timestamptz;

UPDATE schema_migrations SET dirty = false;
