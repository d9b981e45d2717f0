-- What jobs requested, times how long they ran. No row here refers to a batch, so all outlive the jobs.

-- An edit that ends attempts appends their usage, so that writers share no row. The leader moves it to the sums.
CREATE TABLE usage_entries (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    component text COLLATE "C" NOT NULL,
    entry     json NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- The sums for each day in UTC. An attempt is added once with an empty label, and once for each label that
-- the configuration lists. A row with an empty label names those labels in listed, so that a sum by a label
-- that was listed later can include it. Its value is empty, or the submitter's name if there is no owner.
-- Attempts are counted in the rows of the resource 'jobs'.
CREATE TABLE usage_days (
    component text COLLATE "C" NOT NULL,
    label     text COLLATE "C" NOT NULL,
    day       date NOT NULL,
    owner     text COLLATE "C" NOT NULL,
    value     text COLLATE "C" NOT NULL,
    listed    text COLLATE "C" NOT NULL,
    resource  text COLLATE "C" NOT NULL,
    attempts  bigint NOT NULL,
    seconds   double precision NOT NULL,
    PRIMARY KEY (component, label, day, owner, value, listed, resource)
) WITH (fillfactor = 85);

-- Each owner's name, as the newest of its batches that has run gave it.
CREATE TABLE usage_owners (
    component text COLLATE "C" NOT NULL,
    owner     text COLLATE "C" NOT NULL,
    name      text NOT NULL,
    batch     bigint NOT NULL,
    PRIMARY KEY (component, owner)
);

-- The counters for Prometheus, so that a scrape need not add up the days. With an empty label, value is the owner.
CREATE TABLE usage_counters (
    component text COLLATE "C" NOT NULL,
    label     text COLLATE "C" NOT NULL,
    value     text COLLATE "C" NOT NULL,
    resource  text COLLATE "C" NOT NULL,
    attempts  bigint NOT NULL,
    seconds   double precision NOT NULL,
    updated   timestamptz NOT NULL,
    PRIMARY KEY (component, label, value, resource)
) WITH (fillfactor = 50);

UPDATE schema_migrations SET dirty = false;
