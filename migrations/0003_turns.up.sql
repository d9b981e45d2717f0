-- Replicas of 1.0.0 keep running on this schema, so each new column comes last and
-- has a default. The locks are taken as in the migration before, and for the same reason.
-- The lease comes first, because each of the worker's writes begins with it.
DO $$
BEGIN
    SET LOCAL lock_timeout = '1500ms';
    FOR try IN 1..100 LOOP
        BEGIN
            LOCK TABLE lease IN EXCLUSIVE MODE;
            LOCK TABLE batches, jobs, attempts, batch_dependencies, secrets IN ACCESS EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.5 + random());
        END;
    END LOOP;
    RAISE EXCEPTION 'another session, perhaps a backup, keeps the tables locked: try again once it has ended';
END $$;

-- The worker finds its work by component and then by batch, so that they take turns.
DROP INDEX batches_pending, batches_removed, batches_by_ended, jobs_removed, batch_dependencies_unheard;
CREATE INDEX batches_pending ON batches (component, key) WHERE pending IS NOT NULL;
CREATE INDEX batches_removed ON batches (component, key) WHERE removed;
CREATE INDEX batches_untold ON batches (component, key) WHERE untold > 0 AND NOT removed;
CREATE INDEX batches_by_ended ON batches (component, ended) WHERE ended IS NOT NULL AND NOT removed;
CREATE INDEX jobs_removed ON jobs (component, batch, seq) WHERE removed;
CREATE INDEX jobs_backing_off_by_batch ON jobs (component, batch, not_before) WHERE not_before IS NOT NULL;

-- It is set when a row becomes unheard. Rows that 1.0.0 marks have none, and share one turn.
ALTER TABLE batch_dependencies ADD COLUMN component text COLLATE "C" NOT NULL DEFAULT '';
CREATE INDEX batch_dependencies_unheard ON batch_dependencies (component, dependant) WHERE NOT heard;

-- The batches on which the worker keeps failing. This is a table of its own,
-- because the batch's row may be the very thing that cannot be written.
CREATE TABLE set_aside (
    batch  bigint PRIMARY KEY,
    action text NOT NULL
);

-- Changes that the notifier has passed, and that become webhooks in their batch's own turn.
-- batch is 0 if the batch is gone. next_seq is as in the table notifier.
CREATE TABLE deferred_changes (
    batch     bigint NOT NULL,
    position  bigint NOT NULL,
    component text COLLATE "C" NOT NULL,
    change    json NOT NULL,
    next_seq  integer NOT NULL,
    PRIMARY KEY (batch, position)
);
CREATE INDEX deferred_changes_by_component ON deferred_changes (component, batch);

-- An uneven batch's jobs do not simply cycle through its descriptions.
ALTER TABLE batches ADD COLUMN uneven boolean NOT NULL DEFAULT false;

-- A Secret with a batch and a position holds that description's payload, and new attempts may join it.
ALTER TABLE secrets ADD COLUMN batch bigint, ADD COLUMN position integer;
CREATE UNIQUE INDEX secrets_by_description ON secrets (batch, position) WHERE batch IS NOT NULL;

-- payload_secret is empty if the payload is beside the token. retention.attempts
-- cuts only expendable attempts, and so none that 1.0.0 stored.
ALTER TABLE attempts
    ADD COLUMN payload_secret text COLLATE "C" NOT NULL DEFAULT '',
    ADD COLUMN expendable boolean NOT NULL DEFAULT false;
CREATE INDEX attempts_expendable ON attempts (batch, seq, number) WHERE expendable AND released;

-- A worker of 1.0.0 would delete the Secrets of payloads, and never send deferred changes.
-- So it does not get the lease back while there are any. Later versions say who they are.
CREATE FUNCTION keep_lease_from_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM deferred_changes)
        OR EXISTS (SELECT FROM attempts WHERE ended IS NULL AND payload_secret <> '') THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER keep_lease_from_first_release BEFORE UPDATE OF epoch ON lease FOR EACH ROW
WHEN (coalesce(current_setting('batchyard.schema', true), '') = '')
EXECUTE FUNCTION keep_lease_from_first_release();

UPDATE schema_migrations SET dirty = false;
