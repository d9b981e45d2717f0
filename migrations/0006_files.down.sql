-- This leaves the objects in a bucket, which SQL cannot reach.
DROP TABLE outputs, output_sets, file_lists, batch_inputs, uploads, inputs, blob_chunks, blobs;
DROP FUNCTION release_blobs, review_inputs;

CREATE INDEX batches_reusing_pods ON batches (key) WHERE reuse_pods;
CREATE OR REPLACE FUNCTION keep_lease_from_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM deferred_changes)
        OR EXISTS (SELECT FROM attempts WHERE ended IS NULL AND payload_secret <> '')
        OR EXISTS (SELECT FROM batches WHERE reuse_pods) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

ALTER TABLE batches DROP COLUMN too_new_for_first_release, DROP COLUMN has_any_end;
ALTER TABLE jobs DROP COLUMN any_end;
ALTER TABLE specs DROP COLUMN any_end;
ALTER TABLE attempts DROP COLUMN false_starts;
ALTER TABLE batch_dependencies DROP COLUMN is_read;
