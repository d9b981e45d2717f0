ALTER TABLE jobs DROP COLUMN added, DROP COLUMN start_at;
ALTER TABLE specs DROP COLUMN start_at;
ALTER TABLE batches DROP COLUMN schedule, DROP COLUMN shapes, DROP COLUMN closed_by_stop, DROP COLUMN open, DROP COLUMN not_before, DROP COLUMN start_at;

DROP INDEX batches_by_owner;
CREATE INDEX batches_by_owner ON batches (component, owner, key) WHERE owner <> '' AND parent = '' AND NOT removed;
