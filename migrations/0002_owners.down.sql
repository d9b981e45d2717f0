DROP TRIGGER remember_job_ids ON jobs;
DROP TRIGGER remember_batch_ids ON batches;
DROP FUNCTION remember_job_ids, remember_batch_ids;
DROP TABLE deleted_ids;
ALTER TABLE idempotency_keys DROP COLUMN owner, DROP COLUMN owned;
ALTER TABLE batches DROP COLUMN owner;
