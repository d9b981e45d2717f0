-- Text is compared bytewise (COLLATE "C"): it is faster, serves prefix searches,
-- and no system upgrade can change its order. Documents that SQL never looks
-- into are json, which keeps what a job reported as it was written.

CREATE TABLE installation (
    one       boolean PRIMARY KEY DEFAULT true CHECK (one),
    id        text NOT NULL,
    token_key bytea NOT NULL,
    cluster   text NOT NULL DEFAULT '',
    namespace text NOT NULL DEFAULT ''
);
INSERT INTO installation (id, token_key)
VALUES (gen_random_uuid(), uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));

-- The epoch is a key so that a takeover waits for the fenced writes in flight, and a renewal does not.
CREATE TABLE lease (
    epoch          bigint PRIMARY KEY,
    holder         text NOT NULL,
    expires        timestamptz NOT NULL,
    cluster_outage text NOT NULL DEFAULT ''
);
INSERT INTO lease (epoch, holder, expires) VALUES (0, '', '-infinity');

CREATE TABLE revisions (
    name     text PRIMARY KEY,
    revision json NOT NULL
);

CREATE TYPE phase AS ENUM ('Waiting', 'Active', 'Succeeded', 'Failed', 'Stopped');

-- Whoever changes a batch, its jobs or their attempts holds the lock on this row.
CREATE SEQUENCE batch_keys;
CREATE TABLE batches (
    key              bigint PRIMARY KEY,
    name             text COLLATE "C" NOT NULL UNIQUE,
    component        text COLLATE "C" NOT NULL,
    revision         text NOT NULL,
    type             text COLLATE "C" NOT NULL,
    batch_id         text COLLATE "C" NOT NULL,
    labels           jsonb,
    origin           text NOT NULL,
    parent           text COLLATE "C" NOT NULL,
    submitted_by     text NOT NULL,
    spec_count       integer NOT NULL,
    has_dependencies boolean NOT NULL,
    tolerance        text NOT NULL,
    until            text NOT NULL,
    created          timestamptz NOT NULL,

    count            integer NOT NULL,
    priority         integer NOT NULL,
    max_parallel     integer NOT NULL,
    suspended        boolean NOT NULL,
    removed          boolean NOT NULL,
    stop_reason      text NOT NULL,
    pending          json,
    last_request     bigint NOT NULL,
    request_cursor   integer NOT NULL,

    condition        text COLLATE "C" NOT NULL,
    outcome          text COLLATE "C" NOT NULL,
    reason           text COLLATE "C" NOT NULL,
    counts           json,
    live             integer NOT NULL CHECK (live >= 0),
    next_index       integer NOT NULL,
    next_seq         integer NOT NULL,
    after            json,
    metrics          json,
    until_met        boolean NOT NULL,
    new_failure      boolean NOT NULL,
    untold           integer NOT NULL,
    reopened         boolean NOT NULL,
    started          timestamptz,
    ended            timestamptz,
    updated          timestamptz NOT NULL,
    restarted        timestamptz,
    CONSTRAINT completed_has_outcome CHECK ((condition = 'Completed') = (outcome <> '') AND (outcome <> '') = (ended IS NOT NULL))
) WITH (fillfactor = 85);
CREATE INDEX batches_listed ON batches (component, type, condition, outcome, key);
CREATE INDEX batches_by_created ON batches (created);
CREATE INDEX batches_by_ended ON batches (ended) WHERE ended IS NOT NULL AND NOT removed;
CREATE INDEX batches_by_id ON batches (component, batch_id, key) WHERE batch_id <> '';
CREATE INDEX batches_by_reason ON batches (component, reason, key) WHERE reason <> '' AND type = 'batch';
CREATE INDEX batches_by_parent ON batches (parent) WHERE parent <> '';
CREATE INDEX batches_by_labels ON batches USING gin (labels) WHERE labels IS NOT NULL;
CREATE INDEX batches_pending ON batches (key) WHERE pending IS NOT NULL;
CREATE INDEX batches_cron_unfinished ON batches (component, key) WHERE origin = 'Cron' AND ended IS NULL;
CREATE INDEX batches_removed ON batches (key) WHERE removed;

-- Job descriptions: wide and immutable. Position -1 holds the batch's defaults.
-- Neither this table nor jobs has a foreign key to batches, which would double the cost of COPY.
CREATE TABLE specs (
    batch          bigint NOT NULL,
    position       integer NOT NULL,
    job_id         text NOT NULL,
    labels         json,
    settings       json,
    payload_secret json,
    depends_on     json,
    suspend        boolean NOT NULL,
    shape          bigint NOT NULL,
    payload        bytea,
    PRIMARY KEY (batch, position)
);

CREATE TABLE jobs (
    batch        bigint NOT NULL,
    seq          integer NOT NULL,
    component    text COLLATE "C" NOT NULL,
    index        integer NOT NULL,
    spec         integer NOT NULL,
    job_id       text COLLATE "C" NOT NULL,
    labels       jsonb,
    needed       boolean NOT NULL,

    shape        bigint NOT NULL,
    held         boolean NOT NULL,
    removed      boolean NOT NULL,
    stop         json,
    restart      boolean NOT NULL,
    overrides    json,
    restarted    timestamptz,
    applied      bigint NOT NULL,

    attempt      integer NOT NULL,
    phase        phase NOT NULL,
    queued       boolean NOT NULL,
    running      boolean NOT NULL,
    reason       text COLLATE "C" NOT NULL,
    message      text NOT NULL,
    restarts     integer NOT NULL,
    not_before   timestamptz,
    ended        timestamptz,
    updated      timestamptz NOT NULL,
    unmet        integer NOT NULL,
    broken       integer NOT NULL,
    untold       boolean NOT NULL,
    PRIMARY KEY (batch, seq),
    CONSTRAINT final_has_ended CHECK ((phase > 'Active') = (ended IS NOT NULL))
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_analyze_scale_factor = 0.02);
-- Lists run newest batch first but in request order within it; negating the batch makes that one direction.
CREATE INDEX jobs_listed ON jobs (component, phase, (-batch), seq);
CREATE INDEX jobs_by_id ON jobs (component, job_id, (-batch), seq) WHERE job_id <> '';
CREATE INDEX jobs_by_reason ON jobs (component, reason, (-batch), seq) WHERE reason <> '';
CREATE INDEX jobs_by_labels ON jobs USING gin (labels) WHERE labels IS NOT NULL;
CREATE INDEX jobs_queued ON jobs (batch, shape, seq) WHERE queued;
CREATE INDEX jobs_backing_off ON jobs (not_before) WHERE not_before IS NOT NULL;
CREATE INDEX jobs_untold ON jobs (batch, seq) WHERE untold;
CREATE INDEX jobs_removed ON jobs (batch, seq) WHERE removed;

CREATE TABLE attempts (
    batch           bigint NOT NULL,
    seq             integer NOT NULL,
    number          integer NOT NULL,
    component       text COLLATE "C" NOT NULL,
    shape           bigint NOT NULL,
    terms           json,
    secret          text COLLATE "C" NOT NULL,

    epoch           bigint NOT NULL,
    uid             text NOT NULL,
    name_held_until timestamptz,
    start_clock     timestamptz,
    gave_up         json,
    phase           phase NOT NULL,
    stage           text NOT NULL,
    reason          text NOT NULL,
    message         text NOT NULL,
    failed          integer NOT NULL,
    exit_code       integer,
    pods            json,
    report          json,
    created         timestamptz,
    started         timestamptz,
    ended           timestamptz,
    released        boolean NOT NULL,
    PRIMARY KEY (batch, seq, number),
    FOREIGN KEY (batch, seq) REFERENCES jobs ON DELETE CASCADE,
    CONSTRAINT final_has_ended CHECK ((phase > 'Active') = (ended IS NOT NULL)),
    CONSTRAINT result_before_release CHECK (NOT released OR ended IS NOT NULL)
) WITH (fillfactor = 85, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);
CREATE UNIQUE INDEX one_live_attempt ON attempts (batch, seq) WHERE ended IS NULL;
CREATE INDEX attempts_unreleased ON attempts (batch, seq, number) WHERE NOT released;
CREATE INDEX attempts_by_ended ON attempts (component, ended) WHERE ended IS NOT NULL AND uid <> '';

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% (batch %, job %)', TG_NAME, OLD.batch, OLD.seq USING ERRCODE = 'check_violation';
END $$;

CREATE TRIGGER job_only_moves_forward BEFORE UPDATE ON jobs FOR EACH ROW
WHEN (NEW.attempt < OLD.attempt
      OR NEW.attempt = OLD.attempt AND NEW.phase <> OLD.phase AND (NEW.phase < OLD.phase OR OLD.phase > 'Active'))
EXECUTE FUNCTION refuse_change();

-- An ended attempt's one change is its release.
CREATE TRIGGER attempt_only_moves_forward BEFORE UPDATE ON attempts FOR EACH ROW
WHEN (NEW.phase < OLD.phase OR OLD.uid <> '' AND NEW.uid <> OLD.uid
      OR OLD.ended IS NOT NULL AND (OLD.released OR NOT NEW.released
         OR (NEW.uid, NEW.phase, NEW.reason, NEW.message, NEW.failed, NEW.exit_code, NEW.pods::text, NEW.report::text, NEW.created, NEW.started, NEW.ended)
         IS DISTINCT FROM
            (OLD.uid, OLD.phase, OLD.reason, OLD.message, OLD.failed, OLD.exit_code, OLD.pods::text, OLD.report::text, OLD.created, OLD.started, OLD.ended)))
EXECUTE FUNCTION refuse_change();

-- Only a claim that came to nothing may be withdrawn.
CREATE TRIGGER attempt_stays_until_released BEFORE DELETE ON attempts FOR EACH ROW
WHEN ((OLD.uid <> '' OR OLD.ended IS NOT NULL) AND NOT OLD.released)
EXECUTE FUNCTION refuse_change();

-- The last bytes of a pod's log, of which size were read. A whole capture reached the log's end.
CREATE TABLE logs (
    batch  bigint NOT NULL,
    seq    integer NOT NULL,
    number integer NOT NULL,
    pod    text COLLATE "C" NOT NULL,
    size   bigint NOT NULL,
    final  boolean NOT NULL,
    whole  boolean NOT NULL,
    tail   bytea NOT NULL,
    PRIMARY KEY (batch, seq, number, pod),
    FOREIGN KEY (batch, seq, number) REFERENCES attempts ON DELETE CASCADE
);

-- One row for each batch and shape that may have queued jobs, in the order of their claim on a slot.
CREATE TABLE lanes (
    batch     bigint NOT NULL,
    shape     bigint NOT NULL,
    component text COLLATE "C" NOT NULL,
    room      integer NOT NULL,
    priority  integer NOT NULL,
    live      integer NOT NULL,
    turn      timestamptz NOT NULL,
    PRIMARY KEY (batch, shape)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
CREATE INDEX lanes_open ON lanes (component, shape, priority DESC, live, turn, batch) WHERE room > 0;
CREATE INDEX lanes_by_age ON lanes (component, batch) WHERE room > 0;

-- Shared Secrets that may exist in the cluster.
CREATE TABLE secrets (
    name text COLLATE "C" PRIMARY KEY
);

-- heard is the standing of the needed job that the dependant has counted.
CREATE TABLE job_dependencies (
    batch     bigint NOT NULL,
    needed    integer NOT NULL,
    dependant integer NOT NULL,
    heard     text COLLATE "C" NOT NULL,
    PRIMARY KEY (batch, dependant, needed)
);
CREATE INDEX job_dependencies_by_needed ON job_dependencies (batch, needed, heard);

CREATE TABLE batch_dependencies (
    needed    text COLLATE "C" NOT NULL,
    dependant bigint NOT NULL REFERENCES batches ON DELETE CASCADE,
    standing  text NOT NULL,
    heard     boolean NOT NULL,
    PRIMARY KEY (dependant, needed)
);
CREATE INDEX batch_dependencies_by_needed ON batch_dependencies (needed);
CREATE INDEX batch_dependencies_unheard ON batch_dependencies (dependant) WHERE NOT heard;

-- Each job's latest value of each metric, in batches that have `until`.
CREATE TABLE metrics (
    batch bigint NOT NULL,
    seq   integer NOT NULL,
    name  text COLLATE "C" NOT NULL,
    value double precision NOT NULL,
    PRIMARY KEY (batch, seq, name),
    FOREIGN KEY (batch, seq) REFERENCES jobs ON DELETE CASCADE
);
CREATE INDEX metrics_by_value ON metrics (batch, name, value);

-- A component's counts are the sum of its shards, so that writers seldom share a row.
CREATE TABLE component_counts (
    component text COLLATE "C" NOT NULL,
    shard     integer NOT NULL,
    waiting   bigint NOT NULL,
    active    bigint NOT NULL,
    running   bigint NOT NULL,
    succeeded bigint NOT NULL,
    failed    bigint NOT NULL,
    stopped   bigint NOT NULL,
    PRIMARY KEY (component, shard)
) WITH (fillfactor = 30);

-- A schedule's ticks up to `through` have been dealt with.
CREATE TABLE cron_schedules (
    component text COLLATE "C" NOT NULL,
    schedule  text COLLATE "C" NOT NULL,
    through   timestamptz NOT NULL,
    PRIMARY KEY (component, schedule)
);

CREATE TABLE idempotency_keys (
    component text COLLATE "C" NOT NULL,
    route     text COLLATE "C" NOT NULL,
    key       text COLLATE "C" NOT NULL,
    digest    bytea NOT NULL,
    reply     bytea NOT NULL,
    created   timestamptz NOT NULL,
    PRIMARY KEY (component, route, key)
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created);

-- A change is one transaction's events for one batch. It is committed to the
-- outbox, and gets its position afterwards, because ids are not in commit order.
CREATE TABLE outbox (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    component  text NOT NULL,
    batch_name text NOT NULL,
    change     json NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

CREATE TABLE changes (
    position   bigint PRIMARY KEY,
    component  text COLLATE "C" NOT NULL,
    batch_name text COLLATE "C" NOT NULL,
    change     json NOT NULL,
    sequenced  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX changes_by_batch ON changes (batch_name, position);

-- Positions above trimmed and up to head are in changes, with no gaps.
CREATE TABLE feed (
    one     boolean PRIMARY KEY DEFAULT true CHECK (one),
    head    bigint NOT NULL,
    trimmed bigint NOT NULL
);
INSERT INTO feed (head, trimmed) VALUES (0, 0);

-- How far the changes of the components that have a webhook have become deliveries. next_seq is the
-- first job that the next change, if it is a removal, has yet to list. Whoever changes deliveries locks this row.
CREATE TABLE notifier (
    one        boolean PRIMARY KEY DEFAULT true CHECK (one),
    components text[] NOT NULL,
    position   bigint NOT NULL,
    next_seq   integer NOT NULL
);
INSERT INTO notifier (components, position, next_seq) VALUES ('{}', 0, 0);

-- Webhook bodies that have not arrived. Only a batch's first that is not abandoned has a next_try.
-- One that has ever had one is sealed: it may have been sent, so no later change joins it.
CREATE TABLE deliveries (
    key        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id         uuid NOT NULL DEFAULT gen_random_uuid(),
    component  text COLLATE "C" NOT NULL,
    batch_name text COLLATE "C" NOT NULL,
    event      text NOT NULL,
    body       bytea NOT NULL,
    created    timestamptz NOT NULL,
    give_up    timestamptz NOT NULL,
    next_try   timestamptz,
    sealed     boolean NOT NULL DEFAULT false,
    abandoned  boolean NOT NULL DEFAULT false,
    tries      integer NOT NULL DEFAULT 0,
    last_error text NOT NULL DEFAULT ''
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 5000);
CREATE INDEX deliveries_by_batch ON deliveries (batch_name, key) WHERE NOT abandoned;
CREATE INDEX deliveries_due ON deliveries (component, next_try) WHERE next_try IS NOT NULL;
CREATE INDEX deliveries_by_state ON deliveries (component, abandoned, key);
CREATE INDEX deliveries_failed ON deliveries (component, key) WHERE tries > 0;
CREATE INDEX deliveries_by_age ON deliveries (give_up);

UPDATE schema_migrations SET dirty = false;
