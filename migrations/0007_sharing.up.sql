-- Replicas of 1.0.0 keep running on this schema, so each new column comes last and
-- has a default. The locks are taken as in the migrations before, and for the same reason.
DO $$
BEGIN
    SET LOCAL lock_timeout = '1500ms';
    FOR try IN 1..100 LOOP
        BEGIN
            LOCK TABLE lease, batches, attempts, runners, lanes IN ACCESS EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.5 + random());
        END;
    END LOOP;
    RAISE EXCEPTION 'another session, perhaps a backup, keeps the tables locked: try again once it has ended';
END $$;

-- A child batch's submitted_by names its parent job. This is the name of the caller that its owner stands for.
ALTER TABLE batches ADD COLUMN inherited_name text NOT NULL DEFAULT '';
CREATE INDEX batches_unfinished_by_parent ON batches (parent) WHERE parent <> '' AND ended IS NULL;

-- demand is what the pod requests. An attempt that 1.0.0 claims has none, and the next leader fills it in.
ALTER TABLE attempts
    ADD COLUMN demand json,
    ADD COLUMN owner text COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE runners ADD COLUMN demand json;

ALTER TABLE lanes ADD COLUMN owner text COLLATE "C" NOT NULL DEFAULT '';
UPDATE lanes l SET owner = b.owner FROM batches b WHERE b.key = l.batch AND b.owner <> '';

-- The condition is written so that no query can be served by both this index and lanes_open.
CREATE INDEX lanes_by_owner ON lanes (component, owner, shape, priority DESC, live, turn, batch) WHERE room + 0 > 0;

-- A replica of 1.0.0 may open a lane of a batch that has an owner. That owner's budget would not see the lane's jobs.
CREATE FUNCTION give_lane_its_owner() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.owner := coalesce((SELECT owner FROM batches WHERE key = NEW.batch), '');
    RETURN NEW;
END $$;

CREATE TRIGGER give_lane_its_owner BEFORE INSERT ON lanes FOR EACH ROW WHEN (NEW.owner = '')
EXECUTE FUNCTION give_lane_its_owner();

-- The room that is kept in the budgets for large jobs. Only the leader writes it, and always as a whole.
CREATE TABLE reservations (
    one  boolean PRIMARY KEY DEFAULT true CHECK (one),
    kept json
);
INSERT INTO reservations DEFAULT VALUES;

CREATE TABLE pauses (
    component text COLLATE "C" PRIMARY KEY,
    pause     json NOT NULL
);

-- A worker of 1.0.0 would start the jobs of a paused component.
CREATE OR REPLACE FUNCTION keep_lease_from_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM deferred_changes)
        OR EXISTS (SELECT FROM attempts WHERE ended IS NULL AND payload_secret <> '')
        OR EXISTS (SELECT FROM batches WHERE too_new_for_first_release)
        OR EXISTS (SELECT FROM pauses) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

UPDATE schema_migrations SET dirty = false;
