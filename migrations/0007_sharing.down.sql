CREATE OR REPLACE FUNCTION keep_lease_from_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM deferred_changes)
        OR EXISTS (SELECT FROM attempts WHERE ended IS NULL AND payload_secret <> '')
        OR EXISTS (SELECT FROM batches WHERE too_new_for_first_release) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

DROP TABLE pauses, reservations;
DROP INDEX batches_unfinished_by_parent;
DROP FUNCTION give_lane_its_owner CASCADE;
ALTER TABLE lanes DROP COLUMN owner;
ALTER TABLE runners DROP COLUMN demand;
ALTER TABLE attempts DROP COLUMN demand, DROP COLUMN owner;
ALTER TABLE batches DROP COLUMN inherited_name;
