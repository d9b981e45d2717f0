CREATE OR REPLACE FUNCTION keep_lease_from_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM deferred_changes)
        OR EXISTS (SELECT FROM attempts WHERE ended IS NULL AND payload_secret <> '') THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

ALTER TABLE lease DROP COLUMN epoch_with_runners;
DROP TABLE runners;
DROP TRIGGER delete_attempts_of_jobs ON jobs;
DROP FUNCTION delete_attempts_of_jobs;

-- This fails while a runner is unreleased, since the cluster may still have its pod.
DELETE FROM attempts WHERE seq < 0;
DROP INDEX one_live_attempt;
CREATE UNIQUE INDEX one_live_attempt ON attempts (batch, seq) WHERE ended IS NULL;
ALTER TABLE attempts DROP COLUMN runner, ADD FOREIGN KEY (batch, seq) REFERENCES jobs ON DELETE CASCADE;
ALTER TABLE batches DROP COLUMN reuse_pods, DROP COLUMN runners_made, DROP COLUMN crews, DROP COLUMN has_crews;
