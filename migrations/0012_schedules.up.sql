-- Replicas of 1.0.0 keep running on this schema. The locks are taken as in the migrations before, and for the same reason.
DO $$
BEGIN
    SET LOCAL lock_timeout = '1500ms';
    FOR try IN 1..100 LOOP
        BEGIN
            LOCK TABLE lease, batches, inputs IN ACCESS EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.5 + random());
        END;
    END LOOP;
    RAISE EXCEPTION 'another session, perhaps a backup, keeps the tables locked: try again once it has ended';
END $$;

-- A component's cron has a row too, with an empty owner. The configuration defines that one, and
-- cron_schedules stands in for its column through, since that is where a leader of 1.0.0 looks.
CREATE SEQUENCE schedule_keys;
CREATE TABLE schedules (
    key         bigint PRIMARY KEY DEFAULT nextval('schedule_keys'),
    component   text COLLATE "C" NOT NULL,
    name        text COLLATE "C" NOT NULL,
    owner       text COLLATE "C" NOT NULL,
    owner_name  text NOT NULL DEFAULT '',
    identity    json,
    version     bigint NOT NULL DEFAULT 0,
    cron        text NOT NULL DEFAULT '',
    time_zone   text NOT NULL DEFAULT '',
    concurrency text NOT NULL DEFAULT '',
    suspended   boolean NOT NULL DEFAULT false,
    run_type    text NOT NULL DEFAULT '',
    request     bytea,
    work        integer NOT NULL DEFAULT 0,
    through     timestamptz, -- the ticks up to here have been dealt with
    next_tick   timestamptz, -- when the leader next looks at it
    last_run    json,
    last_skip   json,
    skipping    boolean NOT NULL DEFAULT false,
    created     timestamptz,
    updated     timestamptz,
    UNIQUE (component, name, owner)
);
CREATE INDEX schedules_by_next_tick ON schedules (next_tick) WHERE next_tick IS NOT NULL;

-- The inputs that a schedule's request names.
CREATE TABLE schedule_inputs (
    schedule bigint NOT NULL REFERENCES schedules ON DELETE CASCADE,
    input    bigint NOT NULL REFERENCES inputs,
    PRIMARY KEY (schedule, input)
);
CREATE INDEX schedule_inputs_by_input ON schedule_inputs (input);

CREATE TRIGGER review_inputs AFTER DELETE ON schedule_inputs
REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION review_inputs();

-- A schedule's runs. Those that 1.0.0 submits name no schedule, and belong to the component's cron.
CREATE INDEX batches_by_schedule
    ON batches ((component || ' ' || coalesce(nullif(schedule, ''), 'cron') || ' ' || owner), key)
    WHERE origin = 'Cron' AND NOT removed;
CREATE INDEX batches_unfinished_by_schedule
    ON batches ((component || ' ' || coalesce(nullif(schedule, ''), 'cron') || ' ' || owner), key)
    WHERE origin = 'Cron' AND ended IS NULL;

-- Under a worker of 1.0.0, users' schedules would not tick.
CREATE OR REPLACE FUNCTION keep_lease_from_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM deferred_changes)
        OR EXISTS (SELECT FROM attempts WHERE ended IS NULL AND payload_secret <> '')
        OR EXISTS (SELECT FROM batches WHERE too_new_for_first_release)
        OR EXISTS (SELECT FROM pauses)
        OR EXISTS (SELECT FROM attempts WHERE NOT released AND (cluster <> 'default' OR moving))
        OR EXISTS (SELECT FROM schedules WHERE owner <> '') THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

UPDATE schema_migrations SET dirty = false;
