CREATE OR REPLACE FUNCTION keep_lease_from_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM deferred_changes)
        OR EXISTS (SELECT FROM attempts WHERE ended IS NULL AND payload_secret <> '')
        OR EXISTS (SELECT FROM batches WHERE too_new_for_first_release)
        OR EXISTS (SELECT FROM pauses)
        OR EXISTS (SELECT FROM attempts WHERE NOT released AND (cluster <> 'default' OR moving)) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

DROP INDEX batches_by_schedule, batches_unfinished_by_schedule;

-- The delete has the files reviewed, which a drop would not.
DELETE FROM schedule_inputs;
DROP TABLE schedule_inputs, schedules;
DROP SEQUENCE schedule_keys;
