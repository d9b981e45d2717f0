DROP TRIGGER keep_lease_from_first_release ON lease;
DROP FUNCTION keep_lease_from_first_release;
ALTER TABLE attempts DROP COLUMN payload_secret, DROP COLUMN expendable;
ALTER TABLE secrets DROP COLUMN batch, DROP COLUMN position;
ALTER TABLE batches DROP COLUMN uneven;
DROP TABLE set_aside, deferred_changes;

DROP INDEX batches_pending, batches_removed, batches_untold, batches_by_ended,
    jobs_removed, jobs_backing_off_by_batch, batch_dependencies_unheard;
ALTER TABLE batch_dependencies DROP COLUMN component;
CREATE INDEX batches_pending ON batches (key) WHERE pending IS NOT NULL;
CREATE INDEX batches_removed ON batches (key) WHERE removed;
CREATE INDEX batches_by_ended ON batches (ended) WHERE ended IS NOT NULL AND NOT removed;
CREATE INDEX jobs_removed ON jobs (batch, seq) WHERE removed;
CREATE INDEX batch_dependencies_unheard ON batch_dependencies (dependant) WHERE NOT heard;
