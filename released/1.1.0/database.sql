--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: phase; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.phase AS ENUM (
    'Waiting',
    'Active',
    'Succeeded',
    'Failed',
    'Stopped'
);


--
-- Name: delete_attempts_of_jobs(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.delete_attempts_of_jobs() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM attempts
    WHERE ctid = ANY (ARRAY(
        SELECT a.ctid FROM gone j, LATERAL (SELECT ctid FROM attempts WHERE batch = j.batch AND seq = j.seq OFFSET 0) a));
    RETURN NULL;
END $$;


--
-- Name: give_lane_its_owner(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.give_lane_its_owner() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.owner := coalesce((SELECT owner FROM batches WHERE key = NEW.batch), '');
    RETURN NEW;
END $$;


--
-- Name: keep_lease_from_first_release(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.keep_lease_from_first_release() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: refuse_change(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '% (batch %, job %)', TG_NAME, OLD.batch, OLD.seq USING ERRCODE = 'check_violation';
END $$;


--
-- Name: release_blobs(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.release_blobs() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE blobs SET delete_at = now() WHERE id = ANY (ARRAY(SELECT blob FROM gone));
    RETURN NULL;
END $$;


--
-- Name: remember_batch_ids(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.remember_batch_ids() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO deleted_ids (component, id, owner, batch_name)
    SELECT DISTINCT ON (component, batch_id, owner) component, batch_id, owner, name
    FROM gone WHERE batch_id <> '' ORDER BY component, batch_id, owner, key DESC
    ON CONFLICT (component, id, owner) DO UPDATE SET batch_name = excluded.batch_name, seq = NULL, deleted = excluded.deleted;
    RETURN NULL;
END $$;


--
-- Name: remember_job_ids(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.remember_job_ids() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO deleted_ids (component, id, owner, batch_name, seq)
    SELECT DISTINCT ON (j.component, j.job_id, b.owner) j.component, j.job_id, b.owner, b.name, j.seq
    FROM gone j, LATERAL (SELECT name, owner FROM batches WHERE key = j.batch OFFSET 0) b
    WHERE j.job_id <> '' ORDER BY j.component, j.job_id, b.owner, j.batch DESC
    ON CONFLICT (component, id, owner) DO UPDATE SET batch_name = excluded.batch_name, seq = excluded.seq, deleted = excluded.deleted;
    RETURN NULL;
END $$;


--
-- Name: review_inputs(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.review_inputs() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE inputs SET review_at = now() WHERE key = ANY (ARRAY(SELECT input FROM gone));
    RETURN NULL;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: attempts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.attempts (
    batch bigint NOT NULL,
    seq integer NOT NULL,
    number integer NOT NULL,
    component text NOT NULL COLLATE pg_catalog."C",
    shape bigint NOT NULL,
    terms json,
    secret text NOT NULL COLLATE pg_catalog."C",
    epoch bigint NOT NULL,
    uid text NOT NULL,
    name_held_until timestamp with time zone,
    start_clock timestamp with time zone,
    gave_up json,
    phase public.phase NOT NULL,
    stage text NOT NULL,
    reason text NOT NULL,
    message text NOT NULL,
    failed integer NOT NULL,
    exit_code integer,
    pods json,
    report json,
    created timestamp with time zone,
    started timestamp with time zone,
    ended timestamp with time zone,
    released boolean NOT NULL,
    payload_secret text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    expendable boolean DEFAULT false NOT NULL,
    runner integer DEFAULT 0 NOT NULL,
    false_starts integer DEFAULT 0 NOT NULL,
    demand json,
    owner text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    cluster text DEFAULT 'default'::text NOT NULL COLLATE pg_catalog."C",
    moving boolean DEFAULT false NOT NULL,
    claimed timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT final_has_ended CHECK (((phase > 'Active'::public.phase) = (ended IS NOT NULL))),
    CONSTRAINT result_before_release CHECK (((NOT released) OR (ended IS NOT NULL)))
)
WITH (fillfactor='85', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000');


--
-- Name: batch_dependencies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.batch_dependencies (
    needed text NOT NULL COLLATE pg_catalog."C",
    dependant bigint NOT NULL,
    standing text NOT NULL,
    heard boolean NOT NULL,
    component text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    is_read boolean DEFAULT false NOT NULL
);


--
-- Name: batch_inputs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.batch_inputs (
    batch bigint NOT NULL,
    input bigint NOT NULL
);


--
-- Name: batch_keys; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.batch_keys
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: batches; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.batches (
    key bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    component text NOT NULL COLLATE pg_catalog."C",
    revision text NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    batch_id text NOT NULL COLLATE pg_catalog."C",
    labels jsonb,
    origin text NOT NULL,
    parent text NOT NULL COLLATE pg_catalog."C",
    submitted_by text NOT NULL,
    spec_count integer NOT NULL,
    has_dependencies boolean NOT NULL,
    tolerance text NOT NULL,
    until text NOT NULL,
    created timestamp with time zone NOT NULL,
    count integer NOT NULL,
    priority integer NOT NULL,
    max_parallel integer NOT NULL,
    suspended boolean NOT NULL,
    removed boolean NOT NULL,
    stop_reason text NOT NULL,
    pending json,
    last_request bigint NOT NULL,
    request_cursor integer NOT NULL,
    condition text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    counts json,
    live integer NOT NULL,
    next_index integer NOT NULL,
    next_seq integer NOT NULL,
    after json,
    metrics json,
    until_met boolean NOT NULL,
    new_failure boolean NOT NULL,
    untold integer NOT NULL,
    reopened boolean NOT NULL,
    started timestamp with time zone,
    ended timestamp with time zone,
    updated timestamp with time zone NOT NULL,
    restarted timestamp with time zone,
    owner text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    uneven boolean DEFAULT false NOT NULL,
    reuse_pods boolean DEFAULT false NOT NULL,
    runners_made integer DEFAULT 0 NOT NULL,
    crews json,
    has_crews boolean DEFAULT false NOT NULL,
    has_any_end boolean DEFAULT false NOT NULL,
    too_new_for_first_release boolean DEFAULT false NOT NULL,
    inherited_name text DEFAULT ''::text NOT NULL,
    submitter_limits json,
    start_at timestamp with time zone,
    not_before timestamp with time zone,
    open boolean DEFAULT false NOT NULL,
    closed_by_stop boolean DEFAULT false NOT NULL,
    shapes json,
    schedule text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT batches_live_check CHECK ((live >= 0)),
    CONSTRAINT completed_has_outcome CHECK ((((condition = 'Completed'::text) = (outcome <> ''::text)) AND ((outcome <> ''::text) = (ended IS NOT NULL))))
)
WITH (fillfactor='85');


--
-- Name: blob_chunks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.blob_chunks (
    blob uuid NOT NULL,
    number integer NOT NULL,
    data bytea NOT NULL
)
WITH (toast.autovacuum_vacuum_scale_factor='0.05');
ALTER TABLE ONLY public.blob_chunks ALTER COLUMN data SET STORAGE EXTERNAL;


--
-- Name: blobs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.blobs (
    id uuid NOT NULL,
    in_bucket boolean NOT NULL,
    chunk_bytes integer NOT NULL,
    size bigint NOT NULL,
    writing boolean NOT NULL,
    delete_at timestamp with time zone
);


--
-- Name: changes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.changes (
    "position" bigint NOT NULL,
    component text NOT NULL COLLATE pg_catalog."C",
    batch_name text NOT NULL COLLATE pg_catalog."C",
    change json NOT NULL,
    sequenced timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY public.changes ALTER COLUMN component SET STORAGE MAIN;
ALTER TABLE ONLY public.changes ALTER COLUMN batch_name SET STORAGE MAIN;
ALTER TABLE ONLY public.changes ALTER COLUMN change SET STORAGE MAIN;


--
-- Name: clusters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.clusters (
    name text NOT NULL COLLATE pg_catalog."C",
    namespace text DEFAULT ''::text NOT NULL,
    uid text,
    outage text DEFAULT ''::text NOT NULL,
    since timestamp with time zone
);


--
-- Name: component_counts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.component_counts (
    component text NOT NULL COLLATE pg_catalog."C",
    shard integer NOT NULL,
    waiting bigint NOT NULL,
    active bigint NOT NULL,
    running bigint NOT NULL,
    succeeded bigint NOT NULL,
    failed bigint NOT NULL,
    stopped bigint NOT NULL
)
WITH (fillfactor='30');


--
-- Name: cron_schedules; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cron_schedules (
    component text NOT NULL COLLATE pg_catalog."C",
    schedule text NOT NULL COLLATE pg_catalog."C",
    through timestamp with time zone NOT NULL
);


--
-- Name: deferred_changes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deferred_changes (
    batch bigint NOT NULL,
    "position" bigint NOT NULL,
    component text NOT NULL COLLATE pg_catalog."C",
    change json NOT NULL,
    next_seq integer NOT NULL
);


--
-- Name: deleted_ids; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deleted_ids (
    component text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    batch_name text NOT NULL,
    seq integer,
    deleted timestamp with time zone DEFAULT now() NOT NULL,
    owner text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: deliveries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deliveries (
    key bigint NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    component text NOT NULL COLLATE pg_catalog."C",
    batch_name text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL,
    body bytea NOT NULL,
    created timestamp with time zone NOT NULL,
    give_up timestamp with time zone NOT NULL,
    next_try timestamp with time zone,
    sealed boolean DEFAULT false NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    tries integer DEFAULT 0 NOT NULL,
    last_error text DEFAULT ''::text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='5000');
ALTER TABLE ONLY public.deliveries ALTER COLUMN component SET STORAGE MAIN;
ALTER TABLE ONLY public.deliveries ALTER COLUMN batch_name SET STORAGE MAIN;
ALTER TABLE ONLY public.deliveries ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY public.deliveries ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY public.deliveries ALTER COLUMN last_error SET STORAGE MAIN;


--
-- Name: deliveries_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.deliveries ALTER COLUMN key ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.deliveries_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: feed; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.feed (
    one boolean DEFAULT true NOT NULL,
    head bigint NOT NULL,
    trimmed bigint NOT NULL,
    CONSTRAINT feed_one_check CHECK (one)
);


--
-- Name: file_lists; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.file_lists (
    batch bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    files json NOT NULL
);


--
-- Name: idempotency_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.idempotency_keys (
    component text NOT NULL COLLATE pg_catalog."C",
    route text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    digest bytea NOT NULL,
    reply bytea NOT NULL,
    created timestamp with time zone NOT NULL,
    owner text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    owned timestamp with time zone
);


--
-- Name: inputs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.inputs (
    key bigint NOT NULL,
    component text NOT NULL COLLATE pg_catalog."C",
    sha256 text NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    blob uuid NOT NULL,
    review_at timestamp with time zone
);


--
-- Name: inputs_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.inputs ALTER COLUMN key ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.inputs_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: installation; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.installation (
    one boolean DEFAULT true NOT NULL,
    id text NOT NULL,
    token_key bytea NOT NULL,
    cluster text DEFAULT ''::text NOT NULL,
    namespace text DEFAULT ''::text NOT NULL,
    CONSTRAINT installation_one_check CHECK (one)
);


--
-- Name: job_dependencies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.job_dependencies (
    batch bigint NOT NULL,
    needed integer NOT NULL,
    dependant integer NOT NULL,
    heard text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: jobs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.jobs (
    batch bigint NOT NULL,
    seq integer NOT NULL,
    component text NOT NULL COLLATE pg_catalog."C",
    index integer NOT NULL,
    spec integer NOT NULL,
    job_id text NOT NULL COLLATE pg_catalog."C",
    labels jsonb,
    needed boolean NOT NULL,
    shape bigint NOT NULL,
    held boolean NOT NULL,
    removed boolean DEFAULT false NOT NULL,
    stop json,
    restart boolean DEFAULT false NOT NULL,
    overrides json,
    restarted timestamp with time zone,
    applied bigint NOT NULL,
    attempt integer DEFAULT 1 NOT NULL,
    phase public.phase DEFAULT 'Waiting'::public.phase NOT NULL,
    queued boolean NOT NULL,
    running boolean DEFAULT false NOT NULL,
    reason text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    message text DEFAULT ''::text NOT NULL,
    restarts integer DEFAULT 0 NOT NULL,
    not_before timestamp with time zone,
    ended timestamp with time zone,
    updated timestamp with time zone NOT NULL,
    unmet integer NOT NULL,
    broken integer DEFAULT 0 NOT NULL,
    untold boolean DEFAULT false NOT NULL,
    any_end boolean DEFAULT false NOT NULL,
    start_at timestamp with time zone,
    added timestamp with time zone,
    CONSTRAINT final_has_ended CHECK (((phase > 'Active'::public.phase) = (ended IS NOT NULL)))
)
WITH (autovacuum_vacuum_scale_factor='0.01', autovacuum_analyze_scale_factor='0.02');


--
-- Name: lanes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.lanes (
    batch bigint NOT NULL,
    shape bigint NOT NULL,
    component text NOT NULL COLLATE pg_catalog."C",
    room integer NOT NULL,
    priority integer NOT NULL,
    live integer NOT NULL,
    turn timestamp with time zone NOT NULL,
    owner text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


--
-- Name: lease; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.lease (
    epoch bigint NOT NULL,
    holder text NOT NULL,
    expires timestamp with time zone NOT NULL,
    cluster_outage text DEFAULT ''::text NOT NULL,
    epoch_with_runners bigint DEFAULT 0 NOT NULL,
    cluster_outage_since timestamp with time zone
);


--
-- Name: logs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.logs (
    batch bigint NOT NULL,
    seq integer NOT NULL,
    number integer NOT NULL,
    pod text NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    final boolean NOT NULL,
    whole boolean NOT NULL,
    tail bytea NOT NULL
);


--
-- Name: metrics; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.metrics (
    batch bigint NOT NULL,
    seq integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    value double precision NOT NULL
);


--
-- Name: notifier; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notifier (
    one boolean DEFAULT true NOT NULL,
    components text[] NOT NULL,
    "position" bigint NOT NULL,
    next_seq integer NOT NULL,
    CONSTRAINT notifier_one_check CHECK (one)
);


--
-- Name: outbox; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.outbox (
    id bigint NOT NULL,
    component text NOT NULL,
    batch_name text NOT NULL,
    change json NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');
ALTER TABLE ONLY public.outbox ALTER COLUMN component SET STORAGE MAIN;
ALTER TABLE ONLY public.outbox ALTER COLUMN batch_name SET STORAGE MAIN;
ALTER TABLE ONLY public.outbox ALTER COLUMN change SET STORAGE MAIN;
ALTER TABLE ONLY public.outbox ALTER COLUMN change SET COMPRESSION lz4;


--
-- Name: outbox_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: output_sets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.output_sets (
    batch bigint NOT NULL,
    seq integer NOT NULL,
    number integer NOT NULL,
    runs text[] NOT NULL,
    files integer DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL
);


--
-- Name: outputs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.outputs (
    batch bigint NOT NULL,
    seq integer NOT NULL,
    number integer NOT NULL,
    path text NOT NULL COLLATE pg_catalog."C",
    sha256 text NOT NULL,
    size bigint NOT NULL,
    blob uuid NOT NULL
);


--
-- Name: pauses; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pauses (
    component text NOT NULL COLLATE pg_catalog."C",
    pause json NOT NULL
);


--
-- Name: reservations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reservations (
    one boolean DEFAULT true NOT NULL,
    kept json,
    CONSTRAINT reservations_one_check CHECK (one)
);


--
-- Name: revisions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.revisions (
    name text NOT NULL,
    revision json NOT NULL
);


--
-- Name: runners; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.runners (
    batch bigint NOT NULL,
    seq integer NOT NULL,
    number integer DEFAULT 1 NOT NULL,
    shape bigint NOT NULL,
    settings json,
    claimed timestamp with time zone NOT NULL,
    process text NOT NULL,
    pod text NOT NULL,
    node text NOT NULL,
    image_id text NOT NULL,
    joined timestamp with time zone,
    deadline timestamp with time zone,
    exchanges bigint NOT NULL,
    job integer,
    runs integer NOT NULL,
    idle_since timestamp with time zone,
    stop_seen timestamp with time zone,
    retired timestamp with time zone,
    dismissed boolean NOT NULL,
    over boolean NOT NULL,
    log_wanted_until timestamp with time zone,
    log_sent timestamp with time zone,
    demand json,
    cluster text DEFAULT 'default'::text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT runners_number_check CHECK ((number = 1)),
    CONSTRAINT runners_seq_check CHECK ((seq < 0))
)
WITH (fillfactor='25', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


--
-- Name: schedule_inputs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.schedule_inputs (
    schedule bigint NOT NULL,
    input bigint NOT NULL
);


--
-- Name: schedule_keys; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.schedule_keys
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: schedules; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.schedules (
    key bigint DEFAULT nextval('public.schedule_keys'::regclass) NOT NULL,
    component text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    owner_name text DEFAULT ''::text NOT NULL,
    identity json,
    version bigint DEFAULT 0 NOT NULL,
    cron text DEFAULT ''::text NOT NULL,
    time_zone text DEFAULT ''::text NOT NULL,
    concurrency text DEFAULT ''::text NOT NULL,
    suspended boolean DEFAULT false NOT NULL,
    run_type text DEFAULT ''::text NOT NULL,
    request bytea,
    work integer DEFAULT 0 NOT NULL,
    through timestamp with time zone,
    next_tick timestamp with time zone,
    last_run json,
    last_skip json,
    skipping boolean DEFAULT false NOT NULL,
    created timestamp with time zone,
    updated timestamp with time zone
);


--
-- Name: schema_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.schema_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);


--
-- Name: TABLE schema_migrations; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.schema_migrations IS 'The version of the Batchyard schema';


--
-- Name: secrets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.secrets (
    name text NOT NULL COLLATE pg_catalog."C",
    batch bigint,
    "position" integer,
    cluster text DEFAULT 'default'::text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: set_aside; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.set_aside (
    batch bigint NOT NULL,
    action text NOT NULL
);


--
-- Name: specs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.specs (
    batch bigint NOT NULL,
    "position" integer NOT NULL,
    job_id text NOT NULL,
    labels json,
    settings json,
    payload_secret json,
    depends_on json,
    suspend boolean NOT NULL,
    shape bigint NOT NULL,
    payload bytea,
    any_end boolean DEFAULT false NOT NULL,
    start_at timestamp with time zone
);


--
-- Name: uploads; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.uploads (
    input bigint NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    unused integer NOT NULL,
    held_until timestamp with time zone NOT NULL
);


--
-- Name: usage_counters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage_counters (
    component text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C",
    resource text NOT NULL COLLATE pg_catalog."C",
    attempts bigint NOT NULL,
    seconds double precision NOT NULL,
    updated timestamp with time zone NOT NULL
)
WITH (fillfactor='50');


--
-- Name: usage_days; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage_days (
    component text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    day date NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C",
    listed text NOT NULL COLLATE pg_catalog."C",
    resource text NOT NULL COLLATE pg_catalog."C",
    attempts bigint NOT NULL,
    seconds double precision NOT NULL
)
WITH (fillfactor='85');


--
-- Name: usage_entries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage_entries (
    id bigint NOT NULL,
    component text NOT NULL COLLATE pg_catalog."C",
    entry json NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


--
-- Name: usage_entries_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.usage_entries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.usage_entries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: usage_owners; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage_owners (
    component text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    batch bigint NOT NULL
);


--
-- Data for Name: attempts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.attempts (batch, seq, number, component, shape, terms, secret, epoch, uid, name_held_until, start_clock, gave_up, phase, stage, reason, message, failed, exit_code, pods, report, created, started, ended, released, payload_secret, expendable, runner, false_starts, demand, owner, cluster, moving, claimed) FROM stdin;
1	1	2	compute	1925396950164861186	{"image":"registry.example/compute:1.5","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true,"overrides":{"imageTagName":"1.5"}}	batchyard-6454o3onh6rerak3eychksrtw4	1	batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24-2-uid	\N	\N	\N	Succeeded	Unplaced		The job succeeded.	0	0	[{"name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24-2-pod","node":"node-1","state":"Succeeded","exitCode":0,"done":true,"created":"2027-01-02T08:08:34.216963Z","started":"2027-01-02T08:08:34.216963Z","ended":"2027-01-02T08:08:34.216963Z"}]	\N	2027-01-02 08:08:34.216963+00	2027-01-02 08:08:34.216963+00	2027-01-02 08:08:34.216963+00	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.214391+00
1	0	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-fdio2lz4qp2qqx2d555uplh536	1	batch-computesru1hv8mz-20270102080834-29zx1m0x-862tnwen-uid	\N	\N	\N	Succeeded	Unplaced		The job succeeded.	0	0	[{"name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-862tnwen-pod","node":"node-1","state":"Succeeded","exitCode":0,"done":true,"created":"2027-01-02T08:08:34.200092Z","started":"2027-01-02T08:08:34.200092Z","ended":"2027-01-02T08:08:34.200092Z"}]	{"message":"converged","metrics":{"loss":0.004},"progress":1,"result":{"rate":[0.1,null]}}	2027-01-02 08:08:34.200092+00	2027-01-02 08:08:34.200092+00	2027-01-02 08:08:34.200092+00	t		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.187701+00
1	1	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-fdio2lz4qp2qqx2d555uplh536	1	batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24-uid	\N	\N	\N	Failed	Unplaced	NonZeroExitCode	The program exited with 3.	1	3	[{"name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24-pod","node":"node-1","state":"Failed","cause":{"reason":"NonZeroExitCode","message":"The program exited with 3."},"exitCode":3,"done":true,"created":"2027-01-02T08:08:34.205264Z","started":"2027-01-02T08:08:34.205264Z","ended":"2027-01-02T08:08:34.205264Z"}]	\N	2027-01-02 08:08:34.205264+00	2027-01-02 08:08:34.205264+00	2027-01-02 08:08:34.205264+00	t		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.187701+00
1	2	1	compute	7859101144393732388	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-fdio2lz4qp2qqx2d555uplh536	1	batch-computesru1hv8mz-20270102080834-29zx1m0x-go0t7rpl-uid	\N	\N	\N	Failed	Unplaced	NonZeroExitCode	The program exited with 4.	1	4	[{"name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-go0t7rpl-pod","node":"node-1","state":"Failed","cause":{"reason":"NonZeroExitCode","message":"The program exited with 4."},"exitCode":4,"done":true,"created":"2027-01-02T08:08:34.207531Z","started":"2027-01-02T08:08:34.207531Z","ended":"2027-01-02T08:08:34.207531Z"}]	\N	2027-01-02 08:08:34.207531+00	2027-01-02 08:08:34.207531+00	2027-01-02 08:08:34.207531+00	t		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.187701+00
2	0	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-nb6rufuyiwoxf5arxi7itmrufr	1	batch-computet4rx2uoid-20270102080834-ytq5flqn-wwvyuwsd-uid	\N	\N	\N	Succeeded	Unplaced		The job succeeded.	0	0	[{"name":"batch-computet4rx2uoid-20270102080834-ytq5flqn-wwvyuwsd-pod","node":"node-1","state":"Succeeded","exitCode":0,"done":true,"created":"2027-01-02T08:07:34.229669Z","started":"2027-01-02T08:07:34.229669Z","ended":"2027-01-02T08:08:34.229669Z"}]	\N	2027-01-02 08:07:34.229669+00	2027-01-02 08:07:34.229669+00	2027-01-02 08:08:34.229669+00	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token geo	default	f	2027-01-02 08:08:34.227496+00
3	0	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-un7qgurzt7fqtf6igh7i6jne7e	1	batch-computeitwortmjs-20270102080834-hmjb1xvx-bfkk3lwd-uid	\N	\N	\N	Succeeded	Unplaced		The job succeeded.	0	0	[{"name":"batch-computeitwortmjs-20270102080834-hmjb1xvx-bfkk3lwd-pod","node":"node-1","state":"Succeeded","exitCode":0,"done":true,"created":"2027-01-02T08:07:34.23821Z","started":"2027-01-02T08:07:34.23821Z","ended":"2027-01-02T08:08:34.23821Z"}]	\N	2027-01-02 08:07:34.23821+00	2027-01-02 08:07:34.23821+00	2027-01-02 08:08:34.23821+00	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token geo	default	f	2027-01-02 08:08:34.235902+00
4	2	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-janhuv6lo5yowdkyz35e25c64d	1		\N	\N	\N	Waiting	Unplaced	Starting	Kubernetes is starting the job.	0	\N	\N	\N	\N	\N	\N	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.244205+00
4	0	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-janhuv6lo5yowdkyz35e25c64d	1	batch-computerq5yc2l91-20270102080834-c1a90m5k-p17qw3ur-uid	\N	\N	\N	Active	Started			0	\N	[{"name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-p17qw3ur-pod","node":"node-1","state":"Running","created":"2027-01-02T08:08:34.2468Z","started":"2027-01-02T08:08:34.2468Z"}]	{"progress":0.5}	2027-01-02 08:08:34.2468+00	2027-01-02 08:08:34.2468+00	\N	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.244205+00
4	1	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-janhuv6lo5yowdkyz35e25c64d	1	batch-computerq5yc2l91-20270102080834-c1a90m5k-ba6qo1i8-uid	\N	\N	\N	Active	Started			0	\N	[{"name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-ba6qo1i8-pod","node":"node-1","state":"Running","created":"2027-01-02T08:08:34.251401Z","started":"2027-01-02T08:08:34.251401Z"}]	\N	2027-01-02 08:08:34.251401+00	2027-01-02 08:08:34.251401+00	\N	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.244205+00
4	3	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"restartPolicy":{"backoffSeconds":600,"when":"OnFailure"},"hasService":true}	batchyard-janhuv6lo5yowdkyz35e25c64d	1	batch-computerq5yc2l91-20270102080834-c1a90m5k-js4q7wt6-uid	\N	\N	\N	Failed	Unplaced	NonZeroExitCode	The program exited with 1.	1	1	[{"name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-js4q7wt6-pod","node":"node-1","state":"Failed","cause":{"reason":"NonZeroExitCode","message":"The program exited with 1."},"exitCode":1,"done":true,"created":"2027-01-02T08:08:34.261415Z","started":"2027-01-02T08:08:34.261415Z","ended":"2027-01-02T08:08:34.261415Z"}]	\N	2027-01-02 08:08:34.261415+00	2027-01-02 08:08:34.261415+00	2027-01-02 08:08:34.261415+00	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.244205+00
5	0	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-x62tbdkp3xuuoxzeuhml4eivjj	1	batch-computei1l0vl0ui-20270102080834-z58itw3e-o5yx6f9v-uid	\N	\N	\N	Succeeded	Unplaced		The job succeeded.	0	0	[{"name":"batch-computei1l0vl0ui-20270102080834-z58itw3e-o5yx6f9v-pod","node":"node-1","state":"Succeeded","exitCode":0,"done":true,"created":"2027-01-02T08:08:34.27883Z","started":"2027-01-02T08:08:34.27883Z","ended":"2027-01-02T08:08:34.27883Z"}]	{"metrics":{"loss":0.25}}	2027-01-02 08:08:34.27883+00	2027-01-02 08:08:34.27883+00	2027-01-02 08:08:34.27883+00	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.271023+00
5	1	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-bjnvtnm5gsprtc46iljnqszxg6	1		\N	\N	\N	Waiting	Unplaced	Starting	Kubernetes is starting the job.	0	\N	\N	\N	\N	\N	\N	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.362886+00
9	0	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-bjnvtnm5gsprtc46iljnqszxg6	1		\N	\N	\N	Waiting	Unplaced	Starting	Kubernetes is starting the job.	0	\N	\N	\N	\N	\N	\N	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.362886+00
15	1	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true,"files":true,"outputs":true}	batchyard-bjnvtnm5gsprtc46iljnqszxg6	1	batch-computevu9a70ty9-20270102080834-ah0ydlqg-7hz3ly3z-uid	\N	\N	\N	Active	Started			0	\N	[{"name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-7hz3ly3z-pod","node":"node-1","state":"Running","created":"2027-01-02T08:08:34.376341Z","started":"2027-01-02T08:08:34.376341Z"}]	\N	2027-01-02 08:08:34.376341+00	2027-01-02 08:08:34.376341+00	\N	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.362886+00
15	0	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true,"files":true,"outputs":true}	batchyard-bjnvtnm5gsprtc46iljnqszxg6	1	batch-computevu9a70ty9-20270102080834-ah0ydlqg-l903u0gi-uid	\N	\N	\N	Failed	Started	OutputsNotStored	The program succeeded, but outputs are missing. Its runner did not store them; check that runner.image is of the server's release.	1	74	[{"name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-l903u0gi-pod","node":"node-1","state":"Failed","cause":{"reason":"OutputsNotStored","message":"The program succeeded, but outputs are missing. Its runner did not store them; check that runner.image is of the server's release."},"exitCode":74,"done":true,"started":"2027-01-02T08:08:34.365965Z","ended":"2027-01-02T08:08:34.383071Z","outputs":{"error":"\\"large\\" was not stored."}}]	\N	2027-01-02 08:08:34.365965+00	2027-01-02 08:08:34.365965+00	2027-01-02 08:08:34.383071+00	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.362886+00
17	-1	1	compute	7859101141406098695	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}}}	batchyard-rhrwe2adbd3jcagv4i4qpxbad5	1		\N	\N	\N	Waiting	Unplaced	Starting	Kubernetes is starting the job.	0	\N	\N	\N	\N	\N	\N	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token ci	default	f	2027-01-02 08:08:34.400717+00
17	0	1	compute	7859101141406098695	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}}}		0	shared	\N	\N	\N	Succeeded	Started		The job succeeded.	0	0	[{"name":"shared-pod","node":"node-1","state":"Succeeded","shown":{"reason":"Completed"},"exitCode":0,"done":true,"started":"2027-01-02T08:08:34.404888Z","ended":"2027-01-02T08:08:34.408786Z","shared":{"runner":-1,"seconds":0.25,"cpuSeconds":0.125,"peakMemoryBytes":8388608}}]	\N	2027-01-02 08:08:34.404888+00	2027-01-02 08:08:34.404888+00	2027-01-02 08:08:34.408786+00	t		f	-1	0	{"cpu":500,"jobs":1,"memory":1073741824}		default	f	2027-01-02 08:08:34.404057+00
17	1	1	compute	7859101141406098695	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}}}		0	shared	\N	\N	\N	Active	Started	Retrying	The shared pod was ending before the program had started, so it waits for another.	0	\N	\N	\N	2027-01-02 08:08:34.408786+00	2027-01-02 08:08:34.408786+00	\N	f		f	-1	1	{"cpu":500,"jobs":1,"memory":1073741824}		default	f	2027-01-02 08:08:34.408238+00
17	2	1	compute	7859101141406098695	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}}}		0	shared	\N	\N	\N	Active	Started			0	\N	[{"name":"shared-pod","node":"node-1","state":"Running","started":"2027-01-02T08:08:34.413968Z","shared":{"runner":-1}}]	\N	2027-01-02 08:08:34.413968+00	2027-01-02 08:08:34.413968+00	\N	f		f	-1	0	{"cpu":500,"jobs":1,"memory":1073741824}		default	f	2027-01-02 08:08:34.413415+00
18	0	1	compute	7859101144393732387	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-b3irvyqjdn7pnikc3fi6dabvgn	1		\N	\N	\N	Waiting	Unplaced	Starting	Kubernetes is starting the job.	0	\N	\N	\N	\N	\N	\N	f		f	0	0	{"cpu":500,"jobs":1,"memory":1073741824}	token vision	default	f	2027-01-02 08:08:34.423284+00
\.


--
-- Data for Name: batch_dependencies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batch_dependencies (needed, dependant, standing, heard, component, is_read) FROM stdin;
batch-computerq5yc2l91-20270102080834-c1a90m5k	6	Pending	t		f
batch-computevu9a70ty9-20270102080834-ah0ydlqg	16	Pending	t		t
\.


--
-- Data for Name: batch_inputs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batch_inputs (batch, input) FROM stdin;
11	1
15	2
\.


--
-- Data for Name: batches; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batches (key, name, component, revision, type, batch_id, labels, origin, parent, submitted_by, spec_count, has_dependencies, tolerance, until, created, count, priority, max_parallel, suspended, removed, stop_reason, pending, last_request, request_cursor, condition, outcome, reason, counts, live, next_index, next_seq, after, metrics, until_met, new_failure, untold, reopened, started, ended, updated, restarted, owner, uneven, reuse_pods, runners_made, crews, has_crews, has_any_end, too_new_for_first_release, inherited_name, submitter_limits, start_at, not_before, open, closed_by_stop, shapes, schedule) FROM stdin;
4	batch-computerq5yc2l91-20270102080834-c1a90m5k	compute	compute-8e394e79ba3d09e1	batch	running	\N			ci	6	t			2027-01-02 08:08:34.240849+00	6	0	0	f	f		\N	0	0	Active			{"active":2,"failed":0,"running":2,"stopped":0,"succeeded":0,"total":6,"waiting":4}	3	6	6	\N	\N	f	f	0	f	2027-01-02 08:08:34.247354+00	\N	2027-01-02 08:08:34.261954+00	\N	token ci	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
1	batch-computesru1hv8mz-20270102080834-29zx1m0x	compute	compute-8e394e79ba3d09e1	batch	finished	{"run": "7"}			ci	3	f	1		2027-01-02 08:08:34.173193+00	3	0	0	f	f		\N	0	0	Completed	Succeeded	FailuresTolerated	{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":2,"total":3,"waiting":0}	0	3	3	\N	\N	f	f	0	f	2027-01-02 08:08:34.200608+00	2027-01-02 08:08:34.217831+00	2027-01-02 08:08:34.217831+00	\N	token ci	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
2	batch-computet4rx2uoid-20270102080834-ytq5flqn	compute	compute-8e394e79ba3d09e1	batch		{"team": "maps"}			geo	1	f			2027-01-02 08:08:34.224842+00	1	0	0	f	f		\N	0	0	Completed	Succeeded		{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":1,"waiting":0}	0	1	1	\N	\N	f	f	0	f	2027-01-02 08:08:34.230088+00	2027-01-02 08:08:34.230088+00	2027-01-02 08:08:34.230088+00	\N	token geo	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
3	batch-computeitwortmjs-20270102080834-hmjb1xvx	compute	compute-8e394e79ba3d09e1	batch		{"team": "maps"}			geo	1	f			2027-01-02 08:08:34.233187+00	1	0	0	f	f		\N	0	0	Completed	Succeeded		{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":1,"waiting":0}	0	1	1	\N	\N	f	f	0	f	2027-01-02 08:08:34.238651+00	2027-01-02 08:08:34.238651+00	2027-01-02 08:08:34.238651+00	\N	token geo	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
6	batch-computesvuh8rb5l-20270102080834-6fc22whp	compute	compute-8e394e79ba3d09e1	batch	after	\N			ci	1	f			2027-01-02 08:08:34.282279+00	1	5	0	f	f		\N	0	0	Waiting		WaitingForDependency	{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	[{"name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","standing":"Met"},{"name":"batch-computerq5yc2l91-20270102080834-c1a90m5k","standing":"Pending"}]	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.282279+00	\N	token ci	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
8	batch-computeav0t9exmd-20270102080834-mfpvey9h	compute	compute-8e394e79ba3d09e1	batch	removed	\N			ci	1	f			2027-01-02 08:08:34.308551+00	1	0	0	f	t		\N	0	0	Waiting		Removing	{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	\N	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.310141+00	\N	token ci	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
10	batch-computev6nsluz1g-20270102080834-2svdhb3b	compute	compute-8e394e79ba3d09e1	batch	troubled	\N			ci	1	f			2027-01-02 08:08:34.324443+00	1	0	0	t	f		\N	0	0	Waiting		Suspended	{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	\N	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.324443+00	\N	token ci	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
5	batch-computei1l0vl0ui-20270102080834-z58itw3e	compute	compute-8e394e79ba3d09e1	batch	until	\N			ci	1	f		metrics.loss.min < 0.001	2027-01-02 08:08:34.266367+00	3	0	1	f	f		\N	0	0	Active			{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":2,"waiting":1}	1	2	2	\N	{"loss":{"min":0.25,"max":0.25,"sum":0.25,"count":1,"peak":0.25}}	f	f	0	f	2027-01-02 08:08:34.279342+00	\N	2027-01-02 08:08:34.363372+00	\N	token ci	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
9	batch-computefwbbtejss-20270102080834-7201r0r0	compute	compute-8e394e79ba3d09e1	job		\N			ci	1	f			2027-01-02 08:08:34.311224+00	1	0	0	f	f		\N	0	0	Waiting			{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	1	1	1	\N	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.363372+00	\N	token ci	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
11	batch-computege7hepxi6-20270102080834-wc6zbol9	compute	compute-8e394e79ba3d09e1	batch	scheduled	\N	Cron		ci	1	f			2027-01-02 08:08:34.340916+00	1	0	0	t	f		\N	0	0	Waiting		Suspended	{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	\N	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.340916+00	\N	token ci	f	f	0	\N	f	f	t		{"maxPriority":3}	\N	\N	f	f	\N	nightly
12	batch-computexcy2i1476-20270102080834-c3rw18yg	compute	compute-8e394e79ba3d09e1	batch	later	\N			ci	1	f			2027-01-02 08:08:34.34937+00	1	0	0	f	f		\N	0	0	Waiting		Scheduled	{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	\N	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.34937+00	\N	token ci	f	f	0	\N	f	f	t		\N	2200-01-01 00:00:00+00	2200-01-01 00:00:00+00	f	f	\N	
13	batch-compute7388xbxfh-20270102080834-egr4lyae	compute	compute-8e394e79ba3d09e1	batch	later-job	\N			ci	1	f			2027-01-02 08:08:34.351073+00	1	0	0	f	f		\N	0	0	Waiting			{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	\N	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.351073+00	\N	token ci	f	f	0	\N	f	f	t		\N	\N	\N	f	f	\N	
14	batch-computec0swymg1f-20270102080834-ajfu2qkz	compute	compute-8e394e79ba3d09e1	batch	open	\N			ci	2	t			2027-01-02 08:08:34.3527+00	2	0	0	t	f		\N	0	0	Waiting		Suspended	{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":2,"waiting":2}	0	2	2	\N	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.355169+00	\N	token ci	f	f	0	\N	f	f	t		\N	\N	\N	t	f	[7859101144393732387]	
15	batch-computevu9a70ty9-20270102080834-ah0ydlqg	compute	compute-8e394e79ba3d09e1	batch	pipeline	\N			ci	3	t			2027-01-02 08:08:34.359494+00	3	0	0	f	f		\N	0	0	Active			{"active":1,"failed":1,"failedByReason":{"OutputsNotStored":1},"running":1,"stopped":0,"succeeded":0,"total":3,"waiting":1}	1	3	3	\N	\N	f	f	0	f	2027-01-02 08:08:34.366718+00	\N	2027-01-02 08:08:34.390842+00	\N	token ci	f	f	0	\N	f	t	t		\N	\N	\N	f	f	\N	
16	batch-computeybk19p83p-20270102080834-mdcucon0	compute	compute-8e394e79ba3d09e1	batch	last-step	\N			ci	1	f			2027-01-02 08:08:34.394169+00	1	0	0	f	f		\N	0	0	Waiting		WaitingForDependency	{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	[{"name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","standing":"Pending","anyEnd":true,"read":true}]	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.394169+00	\N	token ci	f	f	0	\N	f	f	t		\N	\N	\N	f	f	\N	
17	batch-computexk8wbgzxy-20270102080834-2fhbybxy	compute	compute-8e394e79ba3d09e1-without-ports	batch	shared	\N			ci	1	f			2027-01-02 08:08:34.39809+00	3	0	1	f	f		\N	0	0	Active			{"active":2,"failed":0,"running":1,"stopped":0,"succeeded":1,"total":3,"waiting":0}	1	3	3	\N	\N	f	f	0	f	2027-01-02 08:08:34.404888+00	\N	2027-01-02 08:08:34.413968+00	\N	token ci	f	t	1	{"byShape":[{"shape":7859101141406098695,"serving":1,"cause":{"reason":"Starting","message":"Kubernetes is starting a shared pod."},"lastJoined":"2027-01-02T08:08:34.404888Z"}],"runs":1,"seconds":0.25}	t	f	t		\N	\N	\N	f	f	\N	
18	batch-computegc36eouqn-20270102080834-8gwm993l	compute	compute-8e394e79ba3d09e1	batch	child	\N			a parent job	1	f			2027-01-02 08:08:34.418096+00	2	0	0	f	f		\N	0	0	Waiting			{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":2,"waiting":2}	1	2	2	\N	\N	f	f	0	f	\N	\N	2027-01-02 08:08:34.42369+00	\N	token vision	f	f	0	\N	f	f	f	vision	{"maxPriority":3,"ownOnly":true}	\N	\N	f	f	\N	
19	batch-compute9tbf20niw-20270102080834-rtdb1of9	compute	compute-8e394e79ba3d09e1	batch	pending	\N			ci	1	f			2027-01-02 08:08:34.428255+00	501	0	0	f	f		[{"number":1,"kind":"Restart","at":"2027-01-02T08:08:34.436823Z","phases":["Stopped"],"overrides":{"imageTagName":"1.6"},"reached":500}]	1	500	Active			{"active":0,"failed":0,"running":0,"stopped":1,"succeeded":0,"total":501,"waiting":500}	0	501	501	\N	\N	f	f	0	f	2027-01-02 08:08:34.435645+00	\N	2027-01-02 08:08:34.436823+00	2027-01-02 08:08:34.436823+00	token ci	f	f	0	\N	f	f	f		\N	\N	\N	f	f	\N	
\.


--
-- Data for Name: blob_chunks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.blob_chunks (blob, number, data) FROM stdin;
b3299dd6-dcfa-4f06-9e10-7a6ffab4dab6	0	\\x74686520736372697074206f662061207363686564756c65
9e502876-b62c-4306-8c24-3d5ba1f97e51	0	\\x23212f62696e2f73680a00ff0a
5404462c-bdd8-404a-913c-8d0657a4753a	0	\\x6e6f20726571756573742068617320666f6c6c6f77656420746869732075706c6f6164
f744fb0c-d098-48c9-97d7-4d2daf17dc54	0	\\x0062617463682d636f6d707574657675396137307479392d32303237303130323038303833342d61683079646c71672d6c39303375306769
7d010608-bf83-4e32-9be2-3344f42949fb	0	\\x0062617463682d636f6d707574657675396137307479392d32303237303130323038303833342d61683079646c71672d37687a336c79337a
195b20a7-7d82-4d03-b251-ab37a09e0ade	0	\\x23212f62696e2f73680a00ff0a
\.


--
-- Data for Name: blobs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.blobs (id, in_bucket, chunk_bytes, size, writing, delete_at) FROM stdin;
b3299dd6-dcfa-4f06-9e10-7a6ffab4dab6	f	524288	24	f	\N
9e502876-b62c-4306-8c24-3d5ba1f97e51	f	524288	13	f	\N
5404462c-bdd8-404a-913c-8d0657a4753a	f	524288	35	f	\N
f744fb0c-d098-48c9-97d7-4d2daf17dc54	f	524288	56	f	\N
b5d533a4-c75c-4338-8655-a7b022077234	f	524288	0	f	\N
7d010608-bf83-4e32-9be2-3344f42949fb	f	524288	56	f	\N
2ef52330-0fe6-448b-a007-c69fe53beb82	f	524288	0	f	\N
195b20a7-7d82-4d03-b251-ab37a09e0ade	f	524288	13	f	2027-01-02 08:08:34.397095+00
\.


--
-- Data for Name: changes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.changes ("position", component, batch_name, change, sequenced) FROM stdin;
1	compute	batch-computesru1hv8mz-20270102080834-29zx1m0x	{"time":"2027-01-02T08:08:34.173193Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":3,"waiting":3},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"run":"7"},"message":"0 of 3 succeeded, 3 waiting.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","started":null,"status":"Waiting","submittedBy":"ci","tolerateFailures":"1","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.305842+00
2	compute	batch-computesru1hv8mz-20270102080834-29zx1m0x	{"time":"2027-01-02T08:08:34.18966Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":3,"waiting":3},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"run":"7"},"message":"0 of 3 succeeded, 3 waiting.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","started":null,"status":"Waiting","submittedBy":"ci","tolerateFailures":"1","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","cluster":"default","created":null,"ended":null,"index":0,"jobId":"text","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-862tnwen","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","cluster":"default","created":null,"ended":null,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","cluster":"default","created":null,"ended":null,"index":2,"jobId":"secret","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-go0t7rpl","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
3	compute	batch-computesru1hv8mz-20270102080834-29zx1m0x	{"time":"2027-01-02T08:08:34.196297Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":3,"waiting":3},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"run":"7"},"message":"0 of 3 succeeded, 3 waiting.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","started":null,"status":"Waiting","submittedBy":"ci","tolerateFailures":"1","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","cluster":"default","created":null,"ended":null,"index":0,"jobId":"text","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-862tnwen","phase":"Waiting","reason":"Starting","report":{"message":"converged","metrics":{"loss":0.004},"progress":1,"result":{"rate":[0.1,null]}},"started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
4	compute	batch-computesru1hv8mz-20270102080834-29zx1m0x	{"time":"2027-01-02T08:08:34.200608Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Active","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":2},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"run":"7"},"message":"1 of 3 succeeded, 2 waiting.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","tolerateFailures":"1","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","cluster":"default","created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","exitCode":0,"index":0,"jobId":"text","labels":{"run":"7"},"message":"The job succeeded.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-862tnwen","phase":"Succeeded","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","endTime":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-862tnwen-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Succeeded"},"startTime":"2027-01-02T08:08:34Z"}],"report":{"message":"converged","metrics":{"loss":0.004},"progress":1,"result":{"rate":[0.1,null]}},"started":"2027-01-02T08:08:34Z","status":"Succeeded","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z","usage":{"seconds":0}}},{"type":"BatchChanged"}]}	2027-01-02 08:08:34.305842+00
5	compute	batch-computesru1hv8mz-20270102080834-29zx1m0x	{"time":"2027-01-02T08:08:34.20574Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Active","counts":{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"run":"7"},"message":"1 of 3 succeeded, 1 failed, 1 waiting.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","tolerateFailures":"1","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","cluster":"default","created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","exitCode":3,"failed":1,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"The program exited with 3.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24","phase":"Failed","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","endTime":"2027-01-02T08:08:34Z","exitCode":3,"image":"registry.example/compute:1.4","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Failed"},"startTime":"2027-01-02T08:08:34Z"}],"reason":"NonZeroExitCode","started":"2027-01-02T08:08:34Z","status":"Failed","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z","usage":{"seconds":0}}}]}	2027-01-02 08:08:34.305842+00
6	compute	batch-computesru1hv8mz-20270102080834-29zx1m0x	{"time":"2027-01-02T08:08:34.208153Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Completed","counts":{"active":0,"failed":2,"failedByReason":{"NonZeroExitCode":2},"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":0},"created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","labels":{"run":"7"},"message":"1 of 3 succeeded, 2 failed. Failures exceeded the 1 tolerated. To go on, restart the failed and stopped jobs.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","outcome":"Failed","reason":"FailureToleranceExceeded","started":"2027-01-02T08:08:34Z","status":"Completed","submittedBy":"ci","tolerateFailures":"1","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","cluster":"default","created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","exitCode":4,"failed":1,"index":2,"jobId":"secret","labels":{"run":"7"},"message":"The program exited with 4.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-go0t7rpl","phase":"Failed","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","endTime":"2027-01-02T08:08:34Z","exitCode":4,"image":"registry.example/compute:1.4","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-go0t7rpl-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Failed"},"startTime":"2027-01-02T08:08:34Z"}],"reason":"NonZeroExitCode","started":"2027-01-02T08:08:34Z","status":"Failed","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z","usage":{"seconds":0}}},{"type":"BatchChanged"}]}	2027-01-02 08:08:34.305842+00
7	compute	batch-computesru1hv8mz-20270102080834-29zx1m0x	{"time":"2027-01-02T08:08:34.210995Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Active","counts":{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"run":"7"},"message":"1 of 3 succeeded, 1 failed, 1 waiting.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","tolerateFailures":"1","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":2,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","created":null,"ended":null,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"The job is queued.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24","phase":"Waiting","reason":"Queued","restart":"2027-01-02T08:08:34Z","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"BatchChanged"}]}	2027-01-02 08:08:34.305842+00
8	compute	batch-computesru1hv8mz-20270102080834-29zx1m0x	{"time":"2027-01-02T08:08:34.214806Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Active","counts":{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"run":"7"},"message":"1 of 3 succeeded, 1 failed, 1 waiting.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","tolerateFailures":"1","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":2,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","cluster":"default","created":null,"ended":null,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24","phase":"Waiting","reason":"Starting","restart":"2027-01-02T08:08:34Z","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
9	compute	batch-computesru1hv8mz-20270102080834-29zx1m0x	{"time":"2027-01-02T08:08:34.217831Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Completed","counts":{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":2,"total":3,"waiting":0},"created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","labels":{"run":"7"},"message":"2 of 3 succeeded, 1 failed. The failures are within the tolerance.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x","outcome":"Succeeded","reason":"FailuresTolerated","started":"2027-01-02T08:08:34Z","status":"Completed","submittedBy":"ci","tolerateFailures":"1","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":2,"batchName":"batch-computesru1hv8mz-20270102080834-29zx1m0x","cluster":"default","created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","exitCode":0,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"The job succeeded.","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24","phase":"Succeeded","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","endTime":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.5","name":"batch-computesru1hv8mz-20270102080834-29zx1m0x-uf1tfu24-2-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Succeeded"},"startTime":"2027-01-02T08:08:34Z"}],"restart":"2027-01-02T08:08:34Z","started":"2027-01-02T08:08:34Z","status":"Succeeded","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z","usage":{"seconds":0}}},{"type":"BatchChanged"}]}	2027-01-02 08:08:34.305842+00
10	compute	batch-computet4rx2uoid-20270102080834-ytq5flqn	{"time":"2027-01-02T08:08:34.224842Z","component":"compute","actor":"geo","owner":"token geo","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"team":"maps"},"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computet4rx2uoid-20270102080834-ytq5flqn","started":null,"status":"Waiting","submittedBy":"geo","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.305842+00
11	compute	batch-computet4rx2uoid-20270102080834-ytq5flqn	{"time":"2027-01-02T08:08:34.227891Z","component":"compute","owner":"token geo","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"team":"maps"},"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computet4rx2uoid-20270102080834-ytq5flqn","started":null,"status":"Waiting","submittedBy":"geo","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computet4rx2uoid-20270102080834-ytq5flqn","cluster":"default","created":null,"ended":null,"index":0,"labels":{"team":"maps"},"message":"Kubernetes is starting the job.","name":"batch-computet4rx2uoid-20270102080834-ytq5flqn-wwvyuwsd","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"geo","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
12	compute	batch-computet4rx2uoid-20270102080834-ytq5flqn	{"time":"2027-01-02T08:08:34.230088Z","component":"compute","owner":"token geo","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchType":"batch","condition":"Completed","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":1,"waiting":0},"created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","labels":{"team":"maps"},"message":"1 of 1 succeeded.","name":"batch-computet4rx2uoid-20270102080834-ytq5flqn","outcome":"Succeeded","started":"2027-01-02T08:08:34Z","status":"Completed","submittedBy":"geo","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computet4rx2uoid-20270102080834-ytq5flqn","cluster":"default","created":"2027-01-02T08:07:34Z","ended":"2027-01-02T08:08:34Z","exitCode":0,"index":0,"labels":{"team":"maps"},"message":"The job succeeded.","name":"batch-computet4rx2uoid-20270102080834-ytq5flqn-wwvyuwsd","phase":"Succeeded","podStatuses":[{"containerStarted":"2027-01-02T08:07:34Z","created":"2027-01-02T08:07:34Z","endTime":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computet4rx2uoid-20270102080834-ytq5flqn-wwvyuwsd-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Succeeded"},"startTime":"2027-01-02T08:07:34Z"}],"started":"2027-01-02T08:07:34Z","status":"Succeeded","submitted":"2027-01-02T08:08:34Z","submittedBy":"geo","updated":"2027-01-02T08:08:34Z","usage":{"seconds":60}}},{"type":"BatchChanged"}]}	2027-01-02 08:08:34.305842+00
13	compute	batch-computeitwortmjs-20270102080834-hmjb1xvx	{"time":"2027-01-02T08:08:34.233187Z","component":"compute","actor":"geo","owner":"token geo","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"team":"maps"},"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computeitwortmjs-20270102080834-hmjb1xvx","started":null,"status":"Waiting","submittedBy":"geo","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.305842+00
14	compute	batch-computeitwortmjs-20270102080834-hmjb1xvx	{"time":"2027-01-02T08:08:34.236393Z","component":"compute","owner":"token geo","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"labels":{"team":"maps"},"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computeitwortmjs-20270102080834-hmjb1xvx","started":null,"status":"Waiting","submittedBy":"geo","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeitwortmjs-20270102080834-hmjb1xvx","cluster":"default","created":null,"ended":null,"index":0,"labels":{"team":"maps"},"message":"Kubernetes is starting the job.","name":"batch-computeitwortmjs-20270102080834-hmjb1xvx-bfkk3lwd","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"geo","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
15	compute	batch-computeitwortmjs-20270102080834-hmjb1xvx	{"time":"2027-01-02T08:08:34.238651Z","component":"compute","owner":"token geo","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchType":"batch","condition":"Completed","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":1,"waiting":0},"created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","labels":{"team":"maps"},"message":"1 of 1 succeeded.","name":"batch-computeitwortmjs-20270102080834-hmjb1xvx","outcome":"Succeeded","started":"2027-01-02T08:08:34Z","status":"Completed","submittedBy":"geo","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeitwortmjs-20270102080834-hmjb1xvx","cluster":"default","created":"2027-01-02T08:07:34Z","ended":"2027-01-02T08:08:34Z","exitCode":0,"index":0,"labels":{"team":"maps"},"message":"The job succeeded.","name":"batch-computeitwortmjs-20270102080834-hmjb1xvx-bfkk3lwd","phase":"Succeeded","podStatuses":[{"containerStarted":"2027-01-02T08:07:34Z","created":"2027-01-02T08:07:34Z","endTime":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computeitwortmjs-20270102080834-hmjb1xvx-bfkk3lwd-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Succeeded"},"startTime":"2027-01-02T08:07:34Z"}],"started":"2027-01-02T08:07:34Z","status":"Succeeded","submitted":"2027-01-02T08:08:34Z","submittedBy":"geo","updated":"2027-01-02T08:08:34Z","usage":{"seconds":60}}},{"type":"BatchChanged"}]}	2027-01-02 08:08:34.305842+00
16	compute	batch-computerq5yc2l91-20270102080834-c1a90m5k	{"time":"2027-01-02T08:08:34.240849Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":6,"waiting":6},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 6 succeeded, 6 waiting.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.305842+00
17	compute	batch-computerq5yc2l91-20270102080834-c1a90m5k	{"time":"2027-01-02T08:08:34.244633Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":6,"waiting":6},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 6 succeeded, 6 waiting.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computerq5yc2l91-20270102080834-c1a90m5k","cluster":"default","created":null,"ended":null,"index":0,"jobId":"live","message":"Kubernetes is starting the job.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-p17qw3ur","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computerq5yc2l91-20270102080834-c1a90m5k","cluster":"default","created":null,"ended":null,"index":1,"jobId":"stopping","message":"Kubernetes is starting the job.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-ba6qo1i8","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computerq5yc2l91-20270102080834-c1a90m5k","cluster":"default","created":null,"ended":null,"index":2,"jobId":"uncreated","message":"Kubernetes is starting the job.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-xj5qfz5p","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computerq5yc2l91-20270102080834-c1a90m5k","cluster":"default","created":null,"ended":null,"index":3,"jobId":"backing-off","message":"Kubernetes is starting the job.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-js4q7wt6","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
18	compute	batch-computerq5yc2l91-20270102080834-c1a90m5k	{"time":"2027-01-02T08:08:34.247354Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":1,"failed":0,"running":1,"stopped":0,"succeeded":0,"total":6,"waiting":5},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 6 succeeded, 1 active, 5 waiting.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computerq5yc2l91-20270102080834-c1a90m5k","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":0,"jobId":"live","message":"The job is running.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-p17qw3ur","phase":"Active","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-p17qw3ur-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2027-01-02T08:08:34Z"}],"started":"2027-01-02T08:08:34Z","status":"Running","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"BatchChanged"}]}	2027-01-02 08:08:34.305842+00
19	compute	batch-computerq5yc2l91-20270102080834-c1a90m5k	{"time":"2027-01-02T08:08:34.24979Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":1,"failed":0,"running":1,"stopped":0,"succeeded":0,"total":6,"waiting":5},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 6 succeeded, 1 active, 5 waiting.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computerq5yc2l91-20270102080834-c1a90m5k","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":0,"jobId":"live","message":"The job is running.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-p17qw3ur","phase":"Active","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-p17qw3ur-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2027-01-02T08:08:34Z"}],"report":{"progress":0.5},"started":"2027-01-02T08:08:34Z","status":"Running","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
20	compute	batch-computerq5yc2l91-20270102080834-c1a90m5k	{"time":"2027-01-02T08:08:34.254613Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":2,"failed":0,"running":2,"stopped":0,"succeeded":0,"total":6,"waiting":4},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 6 succeeded, 2 active, 4 waiting.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computerq5yc2l91-20270102080834-c1a90m5k","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":1,"jobId":"stopping","message":"The job is running.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-ba6qo1i8","phase":"Active","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-ba6qo1i8-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2027-01-02T08:08:34Z"}],"started":"2027-01-02T08:08:34Z","status":"Running","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
21	compute	batch-computerq5yc2l91-20270102080834-c1a90m5k	{"time":"2027-01-02T08:08:34.260185Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":2,"failed":0,"running":2,"stopped":0,"succeeded":0,"total":6,"waiting":4},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 6 succeeded, 2 active, 4 waiting.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computerq5yc2l91-20270102080834-c1a90m5k","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":1,"jobId":"stopping","message":"A request stopped the job. Waiting for Kubernetes to begin deleting its pod.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-ba6qo1i8","phase":"Active","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-ba6qo1i8-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2027-01-02T08:08:34Z"}],"reason":"StopRequested","started":"2027-01-02T08:08:34Z","status":"Stopping","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
22	compute	batch-computerq5yc2l91-20270102080834-c1a90m5k	{"time":"2027-01-02T08:08:34.261954Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":2,"failed":0,"running":2,"stopped":0,"succeeded":0,"total":6,"waiting":4},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 6 succeeded, 2 active, 4 waiting.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":2,"batchName":"batch-computerq5yc2l91-20270102080834-c1a90m5k","created":null,"ended":null,"index":3,"jobId":"backing-off","message":"The next attempt is due at 2027-01-02T08:18:34Z. Attempt 1 failed with NonZeroExitCode: The program exited with 1.","name":"batch-computerq5yc2l91-20270102080834-c1a90m5k-js4q7wt6","nextAttempt":"2027-01-02T08:18:34Z","phase":"Waiting","reason":"RestartBackoff","restarts":1,"started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
23	compute	batch-computei1l0vl0ui-20270102080834-z58itw3e	{"time":"2027-01-02T08:08:34.266367Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"until","batchType":"batch","condition":"Waiting","count":3,"counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"maxParallel":1,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e","started":null,"status":"Waiting","submittedBy":"ci","until":"metrics.loss.min \\u003c 0.001","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.305842+00
24	compute	batch-computei1l0vl0ui-20270102080834-z58itw3e	{"time":"2027-01-02T08:08:34.271537Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"until","batchType":"batch","condition":"Waiting","count":3,"counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"maxParallel":1,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e","started":null,"status":"Waiting","submittedBy":"ci","until":"metrics.loss.min \\u003c 0.001","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computei1l0vl0ui-20270102080834-z58itw3e","cluster":"default","created":null,"ended":null,"index":0,"message":"Kubernetes is starting the job.","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e-o5yx6f9v","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
25	compute	batch-computei1l0vl0ui-20270102080834-z58itw3e	{"time":"2027-01-02T08:08:34.275558Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"until","batchType":"batch","condition":"Waiting","count":3,"counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"maxParallel":1,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e","started":null,"status":"Waiting","submittedBy":"ci","until":"metrics.loss.min \\u003c 0.001","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computei1l0vl0ui-20270102080834-z58itw3e","cluster":"default","created":null,"ended":null,"index":0,"message":"Kubernetes is starting the job.","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e-o5yx6f9v","phase":"Waiting","reason":"Starting","report":{"metrics":{"loss":0.25}},"started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}	2027-01-02 08:08:34.305842+00
26	compute	batch-computei1l0vl0ui-20270102080834-z58itw3e	{"time":"2027-01-02T08:08:34.279342Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"until","batchType":"batch","condition":"Active","count":3,"counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":2,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"maxParallel":1,"message":"1 of 2 succeeded, 1 waiting.","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","until":"metrics.loss.min \\u003c 0.001","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computei1l0vl0ui-20270102080834-z58itw3e","cluster":"default","created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","exitCode":0,"index":0,"message":"The job succeeded.","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e-o5yx6f9v","phase":"Succeeded","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","endTime":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e-o5yx6f9v-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Succeeded"},"startTime":"2027-01-02T08:08:34Z"}],"report":{"metrics":{"loss":0.25}},"started":"2027-01-02T08:08:34Z","status":"Succeeded","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z","usage":{"seconds":0}}},{"type":"BatchChanged"}]}	2027-01-02 08:08:34.305842+00
27	compute	batch-computesvuh8rb5l-20270102080834-6fc22whp	{"time":"2027-01-02T08:08:34.282279Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","after":["batch-computesru1hv8mz-20270102080834-29zx1m0x","batch-computerq5yc2l91-20270102080834-c1a90m5k"],"batchId":"after","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. Waiting for batch batch-computerq5yc2l91-20270102080834-c1a90m5k to succeed.","name":"batch-computesvuh8rb5l-20270102080834-6fc22whp","priority":5,"reason":"WaitingForDependency","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.305842+00
28	compute	batch-compute1bvn9i0u2-20270102080834-814qvfk8	{"time":"2027-01-02T08:08:34.285785Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"gone","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-compute1bvn9i0u2-20270102080834-814qvfk8","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.305842+00
29	compute	batch-compute1bvn9i0u2-20270102080834-814qvfk8	{"time":"2027-01-02T08:08:34.287449Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"gone","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. The batch is being removed.","name":"batch-compute1bvn9i0u2-20270102080834-814qvfk8","reason":"Removing","removing":true,"started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchRemoved"}]}	2027-01-02 08:08:34.305842+00
30	compute	batch-computeav0t9exmd-20270102080834-mfpvey9h	{"time":"2027-01-02T08:08:34.308551Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"removed","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computeav0t9exmd-20270102080834-mfpvey9h","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.317066+00
31	compute	batch-computeav0t9exmd-20270102080834-mfpvey9h	{"time":"2027-01-02T08:08:34.310141Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"removed","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. The batch is being removed.","name":"batch-computeav0t9exmd-20270102080834-mfpvey9h","reason":"Removing","removing":true,"started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchRemoved"}]}	2027-01-02 08:08:34.317066+00
32	compute	batch-computefwbbtejss-20270102080834-7201r0r0	{"time":"2027-01-02T08:08:34.311224Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchType":"job","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computefwbbtejss-20270102080834-7201r0r0","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.317066+00
33	compute	batch-computev6nsluz1g-20270102080834-2svdhb3b	{"time":"2027-01-02T08:08:34.324443Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"troubled","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. The batch is suspended.","name":"batch-computev6nsluz1g-20270102080834-2svdhb3b","reason":"Suspended","started":null,"status":"Waiting","submittedBy":"ci","suspended":true,"updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	2027-01-02 08:08:34.325666+00
\.


--
-- Data for Name: clusters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.clusters (name, namespace, uid, outage, since) FROM stdin;
far	jobs	uid-of-far	no route to host	2027-01-02 08:08:34.427209+00
\.


--
-- Data for Name: component_counts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.component_counts (component, shard, waiting, active, running, succeeded, failed, stopped) FROM stdin;
compute	9	-3	2	2	1	1	0
compute	7	-7	1	1	4	2	0
compute	5	527	2	1	1	-1	1
\.


--
-- Data for Name: cron_schedules; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.cron_schedules (component, schedule, through) FROM stdin;
compute	@yearly in UTC	2027-01-02 08:08:34.315486+00
\.


--
-- Data for Name: deferred_changes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deferred_changes (batch, "position", component, change, next_seq) FROM stdin;
10	33	compute	{"time":"2027-01-02T08:08:34.324443Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"troubled","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. The batch is suspended.","name":"batch-computev6nsluz1g-20270102080834-2svdhb3b","reason":"Suspended","started":null,"status":"Waiting","submittedBy":"ci","suspended":true,"updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}	0
\.


--
-- Data for Name: deleted_ids; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deleted_ids (component, id, batch_name, seq, deleted, owner) FROM stdin;
compute	gone	batch-compute1bvn9i0u2-20270102080834-814qvfk8	\N	2027-01-02 08:08:34.293605+00	token ci
\.


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deliveries (key, id, component, batch_name, event, body, created, give_up, next_try, sealed, abandoned, tries, last_error) FROM stdin;
2	b1ce48f7-1db8-4fd1-9d14-1242676a8605	compute	batch-computeav0t9exmd-20270102080834-mfpvey9h	Delete	\\x7b224465706c6f796d656e744e616d65223a22222c2262617463684964223a2272656d6f766564222c22626174636854797065223a226261746368222c22636f6e646974696f6e223a2257616974696e67222c22636f756e7473223a7b22616374697665223a302c226661696c6564223a302c2272756e6e696e67223a302c2273746f70706564223a302c22737563636565646564223a302c22746f74616c223a312c2277616974696e67223a317d2c2263726561746564223a22323032372d30312d30325430383a30383a33345a222c22656e646564223a6e756c6c2c226d657373616765223a2230206f662031207375636365656465642c20312077616974696e672e20546865206261746368206973206265696e672072656d6f7665642e222c226e616d65223a2262617463682d636f6d70757465617630743965786d642d32303237303130323038303833342d6d66707665793968222c22726561736f6e223a2252656d6f76696e67222c2272656d6f76696e67223a747275652c2273746172746564223a6e756c6c2c22737461747573223a2257616974696e67222c227375626d69747465644279223a226369222c2275706461746564223a22323032372d30312d30325430383a30383a33342e3331303134315a222c226a6f625374617475736573223a5b7b224465706c6f796d656e744e616d65223a22222c22617474656d7074223a312c2262617463684e616d65223a2262617463682d636f6d70757465617630743965786d642d32303237303130323038303833342d6d66707665793968222c2263726561746564223a6e756c6c2c22656e646564223a6e756c6c2c22696e646578223a302c226d657373616765223a22546865206a6f62207761732064656c657465642e222c226e616d65223a2262617463682d636f6d70757465617630743965786d642d32303237303130323038303833342d6d667076657939682d697070346c336369222c227068617365223a2257616974696e67222c22726561736f6e223a2252656d6f76696e67222c2272656d6f76696e67223a747275652c2273746172746564223a6e756c6c2c22737461747573223a2257616974696e67222c227375626d6974746564223a22323032372d30312d30325430383a30383a33345a222c227375626d69747465644279223a226369222c2275706461746564223a22323032372d30312d30325430383a30383a33342e3331303134315a227d5d2c226576656e74223a2244656c657465227d	2027-01-02 08:08:34.317765+00	2027-01-03 08:08:34.317765+00	\N	f	f	0	
3	31428dde-33ca-406d-8723-a2f75c64cd23	compute	batch-computefwbbtejss-20270102080834-7201r0r0	Create	\\x7b224465706c6f796d656e744e616d65223a22222c22626174636854797065223a226a6f62222c22636f6e646974696f6e223a2257616974696e67222c22636f756e7473223a7b22616374697665223a302c226661696c6564223a302c2272756e6e696e67223a302c2273746f70706564223a302c22737563636565646564223a302c22746f74616c223a312c2277616974696e67223a317d2c2263726561746564223a22323032372d30312d30325430383a30383a33345a222c22656e646564223a6e756c6c2c226d657373616765223a2230206f662031207375636365656465642c20312077616974696e672e222c226e616d65223a2262617463682d636f6d707574656677626274656a73732d32303237303130323038303833342d3732303172307230222c2273746172746564223a6e756c6c2c22737461747573223a2257616974696e67222c227375626d69747465644279223a226369222c2275706461746564223a22323032372d30312d30325430383a30383a33342e3331313232345a222c226576656e74223a22437265617465227d	2027-01-02 08:08:34.317765+00	2027-01-03 08:08:34.317765+00	2027-01-02 08:08:34.317765+00	t	f	0	
1	b4d87888-d012-4f81-81fb-98aee52b6dcd	compute	batch-computeav0t9exmd-20270102080834-mfpvey9h	Create	\\x7b224465706c6f796d656e744e616d65223a22222c2262617463684964223a2272656d6f766564222c22626174636854797065223a226261746368222c22636f6e646974696f6e223a2257616974696e67222c22636f756e7473223a7b22616374697665223a302c226661696c6564223a302c2272756e6e696e67223a302c2273746f70706564223a302c22737563636565646564223a302c22746f74616c223a312c2277616974696e67223a317d2c2263726561746564223a22323032372d30312d30325430383a30383a33345a222c22656e646564223a6e756c6c2c226d657373616765223a2230206f662031207375636365656465642c20312077616974696e672e222c226e616d65223a2262617463682d636f6d70757465617630743965786d642d32303237303130323038303833342d6d66707665793968222c2273746172746564223a6e756c6c2c22737461747573223a2257616974696e67222c227375626d69747465644279223a226369222c2275706461746564223a22323032372d30312d30325430383a30383a33342e3330383535315a222c226576656e74223a22437265617465227d	2027-01-02 08:08:34.317765+00	2027-01-03 08:08:34.317765+00	2027-01-02 08:08:35.323393+00	t	f	1	503 Service Unavailable
\.


--
-- Data for Name: feed; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.feed (one, head, trimmed) FROM stdin;
t	33	0
\.


--
-- Data for Name: file_lists; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.file_lists (batch, name, files) FROM stdin;
15	/d8ac878726a80d69e85695284feda99bcfca1f4ba246ab46124adc32fb83ba8d	[{"id":"5116f724459001ff62dbcc278d6fd7116261c1d5f4479daec824681aa8178a95","path":"again.sh"}]
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.idempotency_keys (component, route, key, digest, reply, created, owner, owned) FROM stdin;
compute	POST /jobs	once	\\x01	\\x7b7d	2027-01-02 08:08:34.311438+00	token ci	2027-01-02 08:08:34.311438+00
\.


--
-- Data for Name: inputs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.inputs (key, component, sha256, size, blob, review_at) FROM stdin;
1	compute	0dfe4af694ee8991cdfa0437653408e3a48c298ffd5d5517dfe8224ae73cf9e9	24	b3299dd6-dcfa-4f06-9e10-7a6ffab4dab6	2027-01-03 08:08:34.331232+00
3	compute	a61999665bca3dd35b46890be8c13325500e37640497d81324c7a3b6741243a7	35	5404462c-bdd8-404a-913c-8d0657a4753a	2027-01-03 08:08:34.358895+00
2	compute	5116f724459001ff62dbcc278d6fd7116261c1d5f4479daec824681aa8178a95	13	9e502876-b62c-4306-8c24-3d5ba1f97e51	2027-01-03 08:08:34.357948+00
\.


--
-- Data for Name: installation; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.installation (one, id, token_key, cluster, namespace) FROM stdin;
t	fc8a472f-2b9c-43ad-9c43-182854a4b79c	\\x3e695e501de94d609335abb802bf52211fe4e463112b44e19d485ff3bc0c1cb9	namespace-uid	jobs
\.


--
-- Data for Name: job_dependencies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.job_dependencies (batch, needed, dependant, heard) FROM stdin;
4	0	4	Pending
14	0	1	Pending
15	1	2	Pending
15	0	2	Broken
\.


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.jobs (batch, seq, component, index, spec, job_id, labels, needed, shape, held, removed, stop, restart, overrides, restarted, applied, attempt, phase, queued, running, reason, message, restarts, not_before, ended, updated, unmet, broken, untold, any_end, start_at, added) FROM stdin;
14	0	compute	0	0	first	\N	t	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.3527+00	0	0	f	f	\N	\N
1	0	compute	0	0	text	{"run": "7"}	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Succeeded	f	f		The job succeeded.	0	\N	2027-01-02 08:08:34.200092+00	2027-01-02 08:08:34.200608+00	0	0	f	f	\N	\N
1	2	compute	2	2	secret	{"run": "7"}	f	7859101144393732388	f	f	\N	f	\N	\N	0	1	Failed	f	f	NonZeroExitCode	The program exited with 4.	0	\N	2027-01-02 08:08:34.207531+00	2027-01-02 08:08:34.208153+00	0	0	f	f	\N	\N
1	1	compute	1	1	bytes	{"run": "7"}	f	1925396950164861186	f	f	\N	f	{"imageTagName":"1.5"}	2027-01-02 08:08:34.210995+00	0	2	Succeeded	f	f		The job succeeded.	0	\N	2027-01-02 08:08:34.216963+00	2027-01-02 08:08:34.217831+00	0	0	f	f	\N	\N
2	0	compute	0	0		{"team": "maps"}	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Succeeded	f	f		The job succeeded.	0	\N	2027-01-02 08:08:34.229669+00	2027-01-02 08:08:34.230088+00	0	0	f	f	\N	\N
3	0	compute	0	0		{"team": "maps"}	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Succeeded	f	f		The job succeeded.	0	\N	2027-01-02 08:08:34.23821+00	2027-01-02 08:08:34.238651+00	0	0	f	f	\N	\N
4	4	compute	4	4	dependant	\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	f	f			0	\N	\N	2027-01-02 08:08:34.240849+00	1	0	f	f	\N	\N
4	5	compute	5	5	held	\N	f	7859101144393732387	t	f	\N	f	\N	\N	0	1	Waiting	f	f			0	\N	\N	2027-01-02 08:08:34.240849+00	0	0	f	f	\N	\N
4	2	compute	2	2	uncreated	\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	f	f	Starting	Kubernetes is starting the job.	0	\N	\N	2027-01-02 08:08:34.244633+00	0	0	f	f	\N	\N
4	0	compute	0	0	live	\N	t	7859101144393732387	f	f	\N	f	\N	\N	0	1	Active	f	t			0	\N	\N	2027-01-02 08:08:34.24979+00	0	0	f	f	\N	\N
4	1	compute	1	1	stopping	\N	f	7859101144393732387	f	f	{"reason":"StopRequested","message":"A request stopped the job."}	f	\N	\N	0	1	Active	f	t			0	\N	\N	2027-01-02 08:08:34.260185+00	0	0	f	f	\N	\N
4	3	compute	3	3	backing-off	\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	2	Waiting	f	f		Attempt 1 failed with NonZeroExitCode: The program exited with 1.	1	2027-01-02 08:18:34.262435+00	\N	2027-01-02 08:08:34.261954+00	0	0	f	f	\N	\N
14	1	compute	1	1	added	\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	f	f			0	\N	\N	2027-01-02 08:08:34.355169+00	1	0	f	f	\N	2027-01-02 08:08:34.355169+00
5	0	compute	0	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Succeeded	f	f		The job succeeded.	0	\N	2027-01-02 08:08:34.27883+00	2027-01-02 08:08:34.279342+00	0	0	f	f	\N	\N
6	0	compute	0	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.282279+00	0	0	f	f	\N	\N
8	0	compute	0	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.308551+00	0	0	f	f	\N	\N
10	0	compute	0	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.324443+00	0	0	f	f	\N	\N
11	0	compute	0	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.340916+00	0	0	f	f	\N	\N
12	0	compute	0	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.34937+00	0	0	f	f	\N	\N
13	0	compute	0	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	f	f			0	2200-01-02 00:00:00+00	\N	2027-01-02 08:08:34.351073+00	0	0	f	f	2200-01-02 00:00:00+00	\N
5	1	compute	1	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	f	f	Starting	Kubernetes is starting the job.	0	\N	\N	2027-01-02 08:08:34.363372+00	0	0	f	f	\N	\N
9	0	compute	0	0	single	\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	f	f	Starting	Kubernetes is starting the job.	0	\N	\N	2027-01-02 08:08:34.363372+00	0	0	f	f	\N	\N
15	1	compute	1	1	storing	\N	t	7859101144393732387	f	f	\N	f	\N	\N	0	1	Active	f	t			0	\N	\N	2027-01-02 08:08:34.376916+00	0	0	f	f	\N	\N
15	0	compute	0	0	failed	\N	t	7859101144393732387	f	f	\N	f	\N	\N	0	1	Failed	f	f	OutputsNotStored	The program succeeded, but outputs are missing. Its runner did not store them; check that runner.image is of the server's release.	0	\N	2027-01-02 08:08:34.383071+00	2027-01-02 08:08:34.387518+00	0	0	f	f	\N	\N
18	0	compute	0	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	f	f	Starting	Kubernetes is starting the job.	0	\N	\N	2027-01-02 08:08:34.42369+00	0	0	f	f	\N	\N
15	2	compute	2	2	gather	\N	f	1925396950164861186	f	f	\N	f	{"files":[{"id":"","path":"/d8ac878726a80d69e85695284feda99bcfca1f4ba246ab46124adc32fb83ba8d"}]}	2027-01-02 08:08:34.390842+00	0	1	Waiting	f	f			0	\N	\N	2027-01-02 08:08:34.390842+00	1	0	f	t	\N	\N
16	0	compute	0	0	gather	\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.394169+00	0	0	f	f	\N	\N
17	0	compute	0	0		\N	f	7859101141406098695	f	f	\N	f	\N	\N	0	1	Succeeded	f	f		The job succeeded.	0	\N	2027-01-02 08:08:34.408786+00	2027-01-02 08:08:34.408786+00	0	0	f	f	\N	\N
17	1	compute	1	0		\N	f	7859101141406098695	f	f	\N	f	\N	\N	0	1	Active	t	f	Retrying	The shared pod was ending before the program had started, so it waits for another.	0	\N	\N	2027-01-02 08:08:34.413968+00	0	0	f	f	\N	\N
17	2	compute	2	0		\N	f	7859101141406098695	f	f	\N	f	\N	\N	0	1	Active	f	t			0	\N	\N	2027-01-02 08:08:34.413968+00	0	0	f	f	\N	\N
18	1	compute	1	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.418096+00	0	0	f	f	\N	\N
19	0	compute	0	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	1	compute	1	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	2	compute	2	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	3	compute	3	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	4	compute	4	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	5	compute	5	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	6	compute	6	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	7	compute	7	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	8	compute	8	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	9	compute	9	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	10	compute	10	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	11	compute	11	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	12	compute	12	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	13	compute	13	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	14	compute	14	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	15	compute	15	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	16	compute	16	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	17	compute	17	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	18	compute	18	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	19	compute	19	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	20	compute	20	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	21	compute	21	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	22	compute	22	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	23	compute	23	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	24	compute	24	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	25	compute	25	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	26	compute	26	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	27	compute	27	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	28	compute	28	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	29	compute	29	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	30	compute	30	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	31	compute	31	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	32	compute	32	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	33	compute	33	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	34	compute	34	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	35	compute	35	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	36	compute	36	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	37	compute	37	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	38	compute	38	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	39	compute	39	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	40	compute	40	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	41	compute	41	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	42	compute	42	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	43	compute	43	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	44	compute	44	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	45	compute	45	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	46	compute	46	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	47	compute	47	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	48	compute	48	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	49	compute	49	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	50	compute	50	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	51	compute	51	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	52	compute	52	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	53	compute	53	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	54	compute	54	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	55	compute	55	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	56	compute	56	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	57	compute	57	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	58	compute	58	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	59	compute	59	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	60	compute	60	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	61	compute	61	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	62	compute	62	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	63	compute	63	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	64	compute	64	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	65	compute	65	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	66	compute	66	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	67	compute	67	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	68	compute	68	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	69	compute	69	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	70	compute	70	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	71	compute	71	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	72	compute	72	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	73	compute	73	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	74	compute	74	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	75	compute	75	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	76	compute	76	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	77	compute	77	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	78	compute	78	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	79	compute	79	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	80	compute	80	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	81	compute	81	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	82	compute	82	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	83	compute	83	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	84	compute	84	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	85	compute	85	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	86	compute	86	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	87	compute	87	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	88	compute	88	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	89	compute	89	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	90	compute	90	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	91	compute	91	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	92	compute	92	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	93	compute	93	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	94	compute	94	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	95	compute	95	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	96	compute	96	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	97	compute	97	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	98	compute	98	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	99	compute	99	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	100	compute	100	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	101	compute	101	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	102	compute	102	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	103	compute	103	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	104	compute	104	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	105	compute	105	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	106	compute	106	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	107	compute	107	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	108	compute	108	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	109	compute	109	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	110	compute	110	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	111	compute	111	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	112	compute	112	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	113	compute	113	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	114	compute	114	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	115	compute	115	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	116	compute	116	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	117	compute	117	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	118	compute	118	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	119	compute	119	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	120	compute	120	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	121	compute	121	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	122	compute	122	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	123	compute	123	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	124	compute	124	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	125	compute	125	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	126	compute	126	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	127	compute	127	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	128	compute	128	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	129	compute	129	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	130	compute	130	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	131	compute	131	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	132	compute	132	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	133	compute	133	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	134	compute	134	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	135	compute	135	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	136	compute	136	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	137	compute	137	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	138	compute	138	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	139	compute	139	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	140	compute	140	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	141	compute	141	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	142	compute	142	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	143	compute	143	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	144	compute	144	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	145	compute	145	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	146	compute	146	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	147	compute	147	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	148	compute	148	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	149	compute	149	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	150	compute	150	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	151	compute	151	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	152	compute	152	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	153	compute	153	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	154	compute	154	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	155	compute	155	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	156	compute	156	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	157	compute	157	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	158	compute	158	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	159	compute	159	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	160	compute	160	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	161	compute	161	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	162	compute	162	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	163	compute	163	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	164	compute	164	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	165	compute	165	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	166	compute	166	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	167	compute	167	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	168	compute	168	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	169	compute	169	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	170	compute	170	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	171	compute	171	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	172	compute	172	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	173	compute	173	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	174	compute	174	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	175	compute	175	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	176	compute	176	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	177	compute	177	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	178	compute	178	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	179	compute	179	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	180	compute	180	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	181	compute	181	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	182	compute	182	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	183	compute	183	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	184	compute	184	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	185	compute	185	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	186	compute	186	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	187	compute	187	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	188	compute	188	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	189	compute	189	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	190	compute	190	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	191	compute	191	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	192	compute	192	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	193	compute	193	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	194	compute	194	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	195	compute	195	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	196	compute	196	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	197	compute	197	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	198	compute	198	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	199	compute	199	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	200	compute	200	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	201	compute	201	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	202	compute	202	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	203	compute	203	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	204	compute	204	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	205	compute	205	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	206	compute	206	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	207	compute	207	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	208	compute	208	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	209	compute	209	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	210	compute	210	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	211	compute	211	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	212	compute	212	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	213	compute	213	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	214	compute	214	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	215	compute	215	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	216	compute	216	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	217	compute	217	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	218	compute	218	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	219	compute	219	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	220	compute	220	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	221	compute	221	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	222	compute	222	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	223	compute	223	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	224	compute	224	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	225	compute	225	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	226	compute	226	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	227	compute	227	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	228	compute	228	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	229	compute	229	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	230	compute	230	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	231	compute	231	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	232	compute	232	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	233	compute	233	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	234	compute	234	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	235	compute	235	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	236	compute	236	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	237	compute	237	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	238	compute	238	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	239	compute	239	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	240	compute	240	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	241	compute	241	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	242	compute	242	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	243	compute	243	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	244	compute	244	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	245	compute	245	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	246	compute	246	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	247	compute	247	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	248	compute	248	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	249	compute	249	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	250	compute	250	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	251	compute	251	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	252	compute	252	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	253	compute	253	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	254	compute	254	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	255	compute	255	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	256	compute	256	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	257	compute	257	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	258	compute	258	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	259	compute	259	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	260	compute	260	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	261	compute	261	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	262	compute	262	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	263	compute	263	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	264	compute	264	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	265	compute	265	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	266	compute	266	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	267	compute	267	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	268	compute	268	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	269	compute	269	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	270	compute	270	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	271	compute	271	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	272	compute	272	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	273	compute	273	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	274	compute	274	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	275	compute	275	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	276	compute	276	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	277	compute	277	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	278	compute	278	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	279	compute	279	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	280	compute	280	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	281	compute	281	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	282	compute	282	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	283	compute	283	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	284	compute	284	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	285	compute	285	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	286	compute	286	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	287	compute	287	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	288	compute	288	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	289	compute	289	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	290	compute	290	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	291	compute	291	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	292	compute	292	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	293	compute	293	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	294	compute	294	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	295	compute	295	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	296	compute	296	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	297	compute	297	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	298	compute	298	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	299	compute	299	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	300	compute	300	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	301	compute	301	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	302	compute	302	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	303	compute	303	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	304	compute	304	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	305	compute	305	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	306	compute	306	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	307	compute	307	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	308	compute	308	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	309	compute	309	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	310	compute	310	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	311	compute	311	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	312	compute	312	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	313	compute	313	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	314	compute	314	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	315	compute	315	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	316	compute	316	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	317	compute	317	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	318	compute	318	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	319	compute	319	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	320	compute	320	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	321	compute	321	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	322	compute	322	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	323	compute	323	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	324	compute	324	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	325	compute	325	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	326	compute	326	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	327	compute	327	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	328	compute	328	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	329	compute	329	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	330	compute	330	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	331	compute	331	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	332	compute	332	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	333	compute	333	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	334	compute	334	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	335	compute	335	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	336	compute	336	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	337	compute	337	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	338	compute	338	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	339	compute	339	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	340	compute	340	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	341	compute	341	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	342	compute	342	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	343	compute	343	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	344	compute	344	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	345	compute	345	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	346	compute	346	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	347	compute	347	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	348	compute	348	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	349	compute	349	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	350	compute	350	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	351	compute	351	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	352	compute	352	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	353	compute	353	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	354	compute	354	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	355	compute	355	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	356	compute	356	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	357	compute	357	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	358	compute	358	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	359	compute	359	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	360	compute	360	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	361	compute	361	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	362	compute	362	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	363	compute	363	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	364	compute	364	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	365	compute	365	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	366	compute	366	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	367	compute	367	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	368	compute	368	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	369	compute	369	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	370	compute	370	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	371	compute	371	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	372	compute	372	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	373	compute	373	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	374	compute	374	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	375	compute	375	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	376	compute	376	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	377	compute	377	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	378	compute	378	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	379	compute	379	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	380	compute	380	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	381	compute	381	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	382	compute	382	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	383	compute	383	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	384	compute	384	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	385	compute	385	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	386	compute	386	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	387	compute	387	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	388	compute	388	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	389	compute	389	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	390	compute	390	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	391	compute	391	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	392	compute	392	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	393	compute	393	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	394	compute	394	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	395	compute	395	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	396	compute	396	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	397	compute	397	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	398	compute	398	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	399	compute	399	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	400	compute	400	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	401	compute	401	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	402	compute	402	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	403	compute	403	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	404	compute	404	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	405	compute	405	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	406	compute	406	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	407	compute	407	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	408	compute	408	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	409	compute	409	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	410	compute	410	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	411	compute	411	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	412	compute	412	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	413	compute	413	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	414	compute	414	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	415	compute	415	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	416	compute	416	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	417	compute	417	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	418	compute	418	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	419	compute	419	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	420	compute	420	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	421	compute	421	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	422	compute	422	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	423	compute	423	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	424	compute	424	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	425	compute	425	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	426	compute	426	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	427	compute	427	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	428	compute	428	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	429	compute	429	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	430	compute	430	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	431	compute	431	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	432	compute	432	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	433	compute	433	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	434	compute	434	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	435	compute	435	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	436	compute	436	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	437	compute	437	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	438	compute	438	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	439	compute	439	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	440	compute	440	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	441	compute	441	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	442	compute	442	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	443	compute	443	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	444	compute	444	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	445	compute	445	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	446	compute	446	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	447	compute	447	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	448	compute	448	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	449	compute	449	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	450	compute	450	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	451	compute	451	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	452	compute	452	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	453	compute	453	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	454	compute	454	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	455	compute	455	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	456	compute	456	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	457	compute	457	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	458	compute	458	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	459	compute	459	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	460	compute	460	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	461	compute	461	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	462	compute	462	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	463	compute	463	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	464	compute	464	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	465	compute	465	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	466	compute	466	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	467	compute	467	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	468	compute	468	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	469	compute	469	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	470	compute	470	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	471	compute	471	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	472	compute	472	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	473	compute	473	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	474	compute	474	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	475	compute	475	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	476	compute	476	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	477	compute	477	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	478	compute	478	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	479	compute	479	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	480	compute	480	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	481	compute	481	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	482	compute	482	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	483	compute	483	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	484	compute	484	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	485	compute	485	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	486	compute	486	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	487	compute	487	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	488	compute	488	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	489	compute	489	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	490	compute	490	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	491	compute	491	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	492	compute	492	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	493	compute	493	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	494	compute	494	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	495	compute	495	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	496	compute	496	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	497	compute	497	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	498	compute	498	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	499	compute	499	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2027-01-02 08:08:34.428255+00	0	0	f	f	\N	\N
19	500	compute	500	0		\N	f	7859101144393732387	f	f	\N	f	\N	\N	0	1	Stopped	f	f	StopRequested	A request stopped the job.	0	\N	2027-01-02 08:08:34.435645+00	2027-01-02 08:08:34.435645+00	0	0	f	f	\N	\N
\.


--
-- Data for Name: lanes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.lanes (batch, shape, component, room, priority, live, turn, owner) FROM stdin;
6	7859101144393732387	compute	0	5	0	2027-01-02 08:08:34.282397+00	token ci
10	7859101144393732387	compute	0	0	0	2027-01-02 08:08:34.324573+00	token ci
11	7859101144393732387	compute	0	0	0	2027-01-02 08:08:34.341044+00	token ci
12	7859101144393732387	compute	0	0	0	2027-01-02 08:08:34.349513+00	token ci
14	7859101144393732387	compute	0	0	0	2027-01-02 08:08:34.352825+00	token ci
16	7859101144393732387	compute	0	0	0	2027-01-02 08:08:34.394273+00	token ci
17	7859101141406098695	compute	0	0	1	2027-01-02 08:08:34.40112+00	token ci
18	7859101144393732387	compute	2	0	1	2027-01-02 08:08:34.42369+00	token vision
19	7859101144393732387	compute	0	0	0	2027-01-02 08:08:34.42838+00	token ci
\.


--
-- Data for Name: lease; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.lease (epoch, holder, expires, cluster_outage, epoch_with_runners, cluster_outage_since) FROM stdin;
1	snapshot	-infinity		1	\N
\.


--
-- Data for Name: logs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.logs (batch, seq, number, pod, size, final, whole, tail) FROM stdin;
1	0	1	batch-computesru1hv8mz-20270102080834-29zx1m0x-862tnwen-pod	13	t	t	\\x646f6e65000a
17	0	1	0	7	t	t	\\x776f726b65640a
\.


--
-- Data for Name: metrics; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.metrics (batch, seq, name, value) FROM stdin;
5	0	loss	0.25
\.


--
-- Data for Name: notifier; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.notifier (one, components, "position", next_seq) FROM stdin;
t	{compute}	33	0
\.


--
-- Data for Name: outbox; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.outbox (id, component, batch_name, change) FROM stdin;
40	compute	batch-computei1l0vl0ui-20270102080834-z58itw3e	{"time":"2027-01-02T08:08:34.363372Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"until","batchType":"batch","condition":"Active","count":3,"counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":2,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"maxParallel":1,"message":"1 of 2 succeeded, 1 waiting.","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","until":"metrics.loss.min \\u003c 0.001","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computei1l0vl0ui-20270102080834-z58itw3e","cluster":"default","created":null,"ended":null,"index":1,"message":"Kubernetes is starting the job.","name":"batch-computei1l0vl0ui-20270102080834-z58itw3e-aexwycxc","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}
41	compute	batch-computefwbbtejss-20270102080834-7201r0r0	{"time":"2027-01-02T08:08:34.363372Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchType":"job","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computefwbbtejss-20270102080834-7201r0r0","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"cluster":"default","created":null,"ended":null,"jobId":"single","message":"Kubernetes is starting the job.","name":"batch-computefwbbtejss-20270102080834-7201r0r0-2t7ieuq8","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}
42	compute	batch-computevu9a70ty9-20270102080834-ah0ydlqg	{"time":"2027-01-02T08:08:34.363372Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pipeline","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":3,"waiting":3},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 3 succeeded, 3 waiting.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","cluster":"default","created":null,"ended":null,"index":0,"jobId":"failed","message":"Kubernetes is starting the job.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-l903u0gi","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","cluster":"default","created":null,"ended":null,"index":1,"jobId":"storing","message":"Kubernetes is starting the job.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-7hz3ly3z","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}
43	compute	batch-computevu9a70ty9-20270102080834-ah0ydlqg	{"time":"2027-01-02T08:08:34.366718Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pipeline","batchType":"batch","condition":"Active","counts":{"active":1,"failed":0,"running":1,"stopped":0,"succeeded":0,"total":3,"waiting":2},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 3 succeeded, 1 active, 2 waiting.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":0,"jobId":"failed","message":"The job is running.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-l903u0gi","phase":"Active","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-l903u0gi-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2027-01-02T08:08:34Z"}],"started":"2027-01-02T08:08:34Z","status":"Running","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"BatchChanged"}]}
52	compute	batch-computegc36eouqn-20270102080834-8gwm993l	{"time":"2027-01-02T08:08:34.418096Z","component":"compute","actor":"a parent job","owner":"token vision","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"child","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":2,"waiting":2},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 2 succeeded, 2 waiting.","name":"batch-computegc36eouqn-20270102080834-8gwm993l","started":null,"status":"Waiting","submittedBy":"a parent job","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}
34	compute	batch-computege7hepxi6-20270102080834-wc6zbol9	{"time":"2027-01-02T08:08:34.340916Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"scheduled","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. The batch is suspended.","name":"batch-computege7hepxi6-20270102080834-wc6zbol9","origin":"Cron","reason":"Suspended","schedule":"nightly","started":null,"status":"Waiting","submittedBy":"ci","suspended":true,"updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}
35	compute	batch-computexcy2i1476-20270102080834-c3rw18yg	{"time":"2027-01-02T08:08:34.34937Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"later","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. The batch is set to start at 2200-01-01T00:00:00Z.","name":"batch-computexcy2i1476-20270102080834-c3rw18yg","reason":"Scheduled","startAt":"2200-01-01T00:00:00Z","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}
36	compute	batch-compute7388xbxfh-20270102080834-egr4lyae	{"time":"2027-01-02T08:08:34.351073Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"later-job","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-compute7388xbxfh-20270102080834-egr4lyae","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}
37	compute	batch-computec0swymg1f-20270102080834-ajfu2qkz	{"time":"2027-01-02T08:08:34.3527Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"open","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. The batch is suspended.","name":"batch-computec0swymg1f-20270102080834-ajfu2qkz","open":true,"reason":"Suspended","started":null,"status":"Waiting","submittedBy":"ci","suspended":true,"updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}
38	compute	batch-computec0swymg1f-20270102080834-ajfu2qkz	{"time":"2027-01-02T08:08:34.355169Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"open","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":2,"waiting":2},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 2 succeeded, 2 waiting. The batch is suspended.","name":"batch-computec0swymg1f-20270102080834-ajfu2qkz","open":true,"reason":"Suspended","started":null,"status":"Waiting","submittedBy":"ci","suspended":true,"updated":"2027-01-02T08:08:34Z"},"events":[{"type":"Requested","action":"AddJobs"},{"type":"BatchChanged"}]}
39	compute	batch-computevu9a70ty9-20270102080834-ah0ydlqg	{"time":"2027-01-02T08:08:34.359494Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pipeline","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":3,"waiting":3},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 3 succeeded, 3 waiting.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}
46	compute	batch-computevu9a70ty9-20270102080834-ah0ydlqg	{"time":"2027-01-02T08:08:34.390842Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pipeline","batchType":"batch","condition":"Active","counts":{"active":1,"failed":1,"failedByReason":{"OutputsNotStored":1},"running":1,"stopped":0,"succeeded":0,"total":3,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 3 succeeded, 1 failed, 1 active, 1 waiting.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","created":null,"dependencyRule":"Ended","ended":null,"index":2,"jobId":"gather","message":"Waiting for 1 of the jobs in dependsOn to end.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-tqy3dvrg","phase":"Waiting","reason":"WaitingForDependency","restart":"2027-01-02T08:08:34Z","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}
47	compute	batch-computeybk19p83p-20270102080834-mdcucon0	{"time":"2027-01-02T08:08:34.394169Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","after":["batch-computevu9a70ty9-20270102080834-ah0ydlqg"],"batchId":"last-step","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2027-01-02T08:08:34Z","dependencyRule":"Ended","ended":null,"message":"0 of 1 succeeded, 1 waiting. Waiting for batch batch-computevu9a70ty9-20270102080834-ah0ydlqg to end.","name":"batch-computeybk19p83p-20270102080834-mdcucon0","reason":"WaitingForDependency","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}
48	compute	batch-computexk8wbgzxy-20270102080834-2fhbybxy	{"time":"2027-01-02T08:08:34.39809Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1-without-ports","batchId":"shared","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":3,"waiting":3},"created":"2027-01-02T08:08:34Z","ended":null,"maxParallel":1,"message":"0 of 3 succeeded, 3 waiting.","name":"batch-computexk8wbgzxy-20270102080834-2fhbybxy","reusePods":true,"started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}
49	compute	batch-computexk8wbgzxy-20270102080834-2fhbybxy	{"time":"2027-01-02T08:08:34.404888Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1-without-ports","batchId":"shared","batchType":"batch","condition":"Active","counts":{"active":1,"failed":0,"running":1,"stopped":0,"succeeded":0,"total":3,"waiting":2},"created":"2027-01-02T08:08:34Z","ended":null,"maxParallel":1,"message":"0 of 3 succeeded, 1 active, 2 waiting.","name":"batch-computexk8wbgzxy-20270102080834-2fhbybxy","reusePods":true,"started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computexk8wbgzxy-20270102080834-2fhbybxy","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":0,"message":"The job is running.","name":"batch-computexk8wbgzxy-20270102080834-2fhbybxy-shkpv524","phase":"Active","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"shared-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2027-01-02T08:08:34Z"}],"started":"2027-01-02T08:08:34Z","status":"Running","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"BatchChanged"}]}
50	compute	batch-computexk8wbgzxy-20270102080834-2fhbybxy	{"time":"2027-01-02T08:08:34.408786Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1-without-ports","batchId":"shared","batchType":"batch","condition":"Active","counts":{"active":1,"failed":0,"running":1,"stopped":0,"succeeded":1,"total":3,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"maxParallel":1,"message":"1 of 3 succeeded, 1 active, 1 waiting.","name":"batch-computexk8wbgzxy-20270102080834-2fhbybxy","reusePods":true,"started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computexk8wbgzxy-20270102080834-2fhbybxy","cluster":"default","created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","exitCode":0,"index":0,"message":"The job succeeded.","name":"batch-computexk8wbgzxy-20270102080834-2fhbybxy-shkpv524","phase":"Succeeded","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","endTime":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"shared-pod","node":"node-1","podIndex":0,"reason":"Completed","replicaStatus":{"status":"Succeeded"},"startTime":"2027-01-02T08:08:34Z"}],"started":"2027-01-02T08:08:34Z","status":"Succeeded","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z","usage":{"cpuSeconds":0.125,"peakMemoryBytes":8388608,"seconds":0.25}}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computexk8wbgzxy-20270102080834-2fhbybxy","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":1,"message":"The job is running.","name":"batch-computexk8wbgzxy-20270102080834-2fhbybxy-eqjpn2pl","phase":"Active","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"shared-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2027-01-02T08:08:34Z"}],"started":"2027-01-02T08:08:34Z","status":"Running","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}
51	compute	batch-computexk8wbgzxy-20270102080834-2fhbybxy	{"time":"2027-01-02T08:08:34.413968Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1-without-ports","batchId":"shared","batchType":"batch","condition":"Active","counts":{"active":2,"failed":0,"running":1,"stopped":0,"succeeded":1,"total":3,"waiting":0},"created":"2027-01-02T08:08:34Z","ended":null,"maxParallel":1,"message":"1 of 3 succeeded, 2 active.","name":"batch-computexk8wbgzxy-20270102080834-2fhbybxy","reusePods":true,"started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computexk8wbgzxy-20270102080834-2fhbybxy","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":1,"message":"The shared pod was ending before the program had started, so it waits for another. The batch is at its maxParallel of 1.","name":"batch-computexk8wbgzxy-20270102080834-2fhbybxy-eqjpn2pl","phase":"Active","reason":"Retrying","started":"2027-01-02T08:08:34Z","status":"Active","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computexk8wbgzxy-20270102080834-2fhbybxy","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":2,"message":"The job is running.","name":"batch-computexk8wbgzxy-20270102080834-2fhbybxy-0zipf0d2","phase":"Active","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"shared-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2027-01-02T08:08:34Z"}],"started":"2027-01-02T08:08:34Z","status":"Running","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}
44	compute	batch-computevu9a70ty9-20270102080834-ah0ydlqg	{"time":"2027-01-02T08:08:34.376916Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pipeline","batchType":"batch","condition":"Active","counts":{"active":2,"failed":0,"running":2,"stopped":0,"succeeded":0,"total":3,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 3 succeeded, 2 active, 1 waiting.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","cluster":"default","created":"2027-01-02T08:08:34Z","ended":null,"index":1,"jobId":"storing","message":"The job is running.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-7hz3ly3z","phase":"Active","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-7hz3ly3z-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2027-01-02T08:08:34Z"}],"started":"2027-01-02T08:08:34Z","status":"Running","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}}]}
45	compute	batch-computevu9a70ty9-20270102080834-ah0ydlqg	{"time":"2027-01-02T08:08:34.383663Z","component":"compute","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pipeline","batchType":"batch","condition":"Active","counts":{"active":1,"failed":1,"failedByReason":{"OutputsNotStored":1},"running":1,"stopped":0,"succeeded":0,"total":3,"waiting":1},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 3 succeeded, 1 failed, 1 active, 1 waiting.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computevu9a70ty9-20270102080834-ah0ydlqg","cluster":"default","created":"2027-01-02T08:08:34Z","ended":"2027-01-02T08:08:34Z","exitCode":74,"failed":1,"index":0,"jobId":"failed","message":"The program succeeded, but outputs are missing. Its runner did not store them; check that runner.image is of the server's release.","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-l903u0gi","outputError":"\\"large\\" was not stored.","phase":"Failed","podStatuses":[{"containerStarted":"2027-01-02T08:08:34Z","created":"2027-01-02T08:08:34Z","endTime":"2027-01-02T08:08:34Z","exitCode":74,"image":"registry.example/compute:1.4","name":"batch-computevu9a70ty9-20270102080834-ah0ydlqg-l903u0gi-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Failed"},"startTime":"2027-01-02T08:08:34Z"}],"reason":"OutputsNotStored","started":"2027-01-02T08:08:34Z","status":"Failed","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z","usage":{"seconds":0.017106}}}]}
53	compute	batch-computegc36eouqn-20270102080834-8gwm993l	{"time":"2027-01-02T08:08:34.42369Z","component":"compute","owner":"token vision","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"child","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":2,"waiting":2},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 2 succeeded, 2 waiting.","name":"batch-computegc36eouqn-20270102080834-8gwm993l","started":null,"status":"Waiting","submittedBy":"a parent job","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computegc36eouqn-20270102080834-8gwm993l","cluster":"default","created":null,"ended":null,"index":0,"message":"Kubernetes is starting the job.","name":"batch-computegc36eouqn-20270102080834-8gwm993l-bu5xmirb","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2027-01-02T08:08:34Z","submittedBy":"a parent job","updated":"2027-01-02T08:08:34Z"}}]}
54	compute	batch-compute9tbf20niw-20270102080834-rtdb1of9	{"time":"2027-01-02T08:08:34.428255Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pending","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":501,"waiting":501},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 501 succeeded, 501 waiting.","name":"batch-compute9tbf20niw-20270102080834-rtdb1of9","started":null,"status":"Waiting","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"BatchCreated"}]}
55	compute	batch-compute9tbf20niw-20270102080834-rtdb1of9	{"time":"2027-01-02T08:08:34.435645Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pending","batchType":"batch","condition":"Active","counts":{"active":0,"failed":0,"running":0,"stopped":1,"succeeded":0,"total":501,"waiting":500},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 501 succeeded, 1 stopped, 500 waiting.","name":"batch-compute9tbf20niw-20270102080834-rtdb1of9","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-compute9tbf20niw-20270102080834-rtdb1of9","created":null,"ended":"2027-01-02T08:08:34Z","index":500,"message":"A request stopped the job.","name":"batch-compute9tbf20niw-20270102080834-rtdb1of9-392c8nro","phase":"Stopped","reason":"StopRequested","started":null,"status":"Stopped","submitted":"2027-01-02T08:08:34Z","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"}},{"type":"BatchChanged"}]}
56	compute	batch-compute9tbf20niw-20270102080834-rtdb1of9	{"time":"2027-01-02T08:08:34.436823Z","component":"compute","actor":"ci","owner":"token ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pending","batchType":"batch","condition":"Active","counts":{"active":0,"failed":0,"running":0,"stopped":1,"succeeded":0,"total":501,"waiting":500},"created":"2027-01-02T08:08:34Z","ended":null,"message":"0 of 501 succeeded, 1 stopped, 500 waiting.","name":"batch-compute9tbf20niw-20270102080834-rtdb1of9","restart":"2027-01-02T08:08:34Z","started":"2027-01-02T08:08:34Z","status":"Active","submittedBy":"ci","updated":"2027-01-02T08:08:34Z"},"events":[{"type":"Requested","action":"Restart"}]}
\.


--
-- Data for Name: output_sets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.output_sets (batch, seq, number, runs, files, bytes) FROM stdin;
15	0	1	{first}	2	56
15	1	1	{first}	2	56
\.


--
-- Data for Name: outputs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.outputs (batch, seq, number, path, sha256, size, blob) FROM stdin;
15	0	1	deep/ø.bin	e37b3be8fb63740151dc81f735c13ed364a3ed3cca87fa56874383d06b94df1c	56	f744fb0c-d098-48c9-97d7-4d2daf17dc54
15	0	1	empty	e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855	0	b5d533a4-c75c-4338-8655-a7b022077234
15	1	1	deep/ø.bin	02ba3fe9c1ba94397a8219ac30d6584f886730b75b683d19c4522e4f05d462bf	56	7d010608-bf83-4e32-9be2-3344f42949fb
15	1	1	empty	e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855	0	2ef52330-0fe6-448b-a007-c69fe53beb82
\.


--
-- Data for Name: pauses; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.pauses (component, pause) FROM stdin;
other	{"by":"ops","reason":"The nodes get a new driver.","since":"2027-01-02T08:08:34.417203Z"}
\.


--
-- Data for Name: reservations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reservations (one, kept) FROM stdin;
t	[{"batch":18,"shape":7859101144393732387,"component":"compute","owner":"token vision","demand":{"cpu":500,"jobs":1,"memory":1073741824},"scope":"Owner"}]
\.


--
-- Data for Name: revisions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.revisions (name, revision) FROM stdin;
compute-8e394e79ba3d09e1	{"component":"compute","settings":{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"variables":{"MODE":"fast"}},"payloadPath":"/batchyard/input","ports":[{"name":"http","port":9000}],"podTemplate":{"metadata":{},"spec":{"containers":null,"serviceAccountName":"compute"}},"jobLabels":{"team":"rocks"},"nodeLabels":{"architecture":"kubernetes.io/arch","nodeType":"radix-nodetype","gpu":"radix-node-gpu","gpuResource":"nvidia.com/gpu"},"restricted":true}
compute-8e394e79ba3d09e1-without-ports	{"component":"compute","settings":{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"variables":{"MODE":"fast"}},"payloadPath":"/batchyard/input","podTemplate":{"metadata":{},"spec":{"containers":null,"serviceAccountName":"compute"}},"jobLabels":{"team":"rocks"},"nodeLabels":{"architecture":"kubernetes.io/arch","nodeType":"radix-nodetype","gpu":"radix-node-gpu","gpuResource":"nvidia.com/gpu"},"restricted":true}
\.


--
-- Data for Name: runners; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.runners (batch, seq, number, shape, settings, claimed, process, pod, node, image_id, joined, deadline, exchanges, job, runs, idle_since, stop_seen, retired, dismissed, over, log_wanted_until, log_sent, demand, cluster) FROM stdin;
17	-1	1	7859101141406098695	{"backoffLimit":0,"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"safeToRestart":false,"timeLimitSeconds":44100}	2027-01-02 08:08:34.40112+00	first	shared-pod	node-1		2027-01-02 08:08:34.404888+00	2027-01-02 20:23:34.40112+00	3	2	3	\N	\N	\N	f	f	\N	\N	{"cpu":500,"jobs":1,"memory":1073741824}	default
\.


--
-- Data for Name: schedule_inputs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.schedule_inputs (schedule, input) FROM stdin;
2	1
\.


--
-- Data for Name: schedules; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.schedules (key, component, name, owner, owner_name, identity, version, cron, time_zone, concurrency, suspended, run_type, request, work, through, next_tick, last_run, last_skip, skipping, created, updated) FROM stdin;
1	compute	cron			\N	1				f		\N	0	\N	2028-01-01 00:00:00+00	\N	\N	f	\N	\N
2	compute	nightly	token ci	ci	{"token":"ci","limits":{"maxPriority":3}}	1	0 3 * * *	Europe/Oslo	Forbid	f	batch	\\x7b2262617463684964223a227363686564756c6564222c226a6f625363686564756c654465736372697074696f6e73223a5b7b22636f6d6d616e64223a5b222e2f61225d2c2266696c6573223a5b7b226964223a2230646665346166363934656538393931636466613034333736353334303865336134386332393866666435643535313764666538323234616537336366396539222c2270617468223a2261227d5d7d5d2c2273757370656e64223a747275657d	3	2027-01-02 08:08:34.348598+00	2027-01-02 08:08:34.348599+00	{"batchType":"batch","name":"batch-computege7hepxi6-20270102080834-wc6zbol9","submitted":"2027-01-02T08:08:34.340916Z"}	{"message":"The earlier run batch-computege7hepxi6-20270102080834-wc6zbol9 had not ended, and the concurrency is Forbid.","reason":"EarlierRunUnfinished","time":"2027-01-02T08:08:34.348598Z"}	t	2027-01-02 08:08:34.334565+00	2027-01-02 08:08:34.334565+00
\.


--
-- Data for Name: schema_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.schema_migrations (version, dirty) FROM stdin;
12	f
\.


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secrets (name, batch, "position", cluster) FROM stdin;
batchyard-fdio2lz4qp2qqx2d555uplh536	\N	\N	default
batchyard-6454o3onh6rerak3eychksrtw4	\N	\N	default
batchyard-nb6rufuyiwoxf5arxi7itmrufr	\N	\N	default
batchyard-un7qgurzt7fqtf6igh7i6jne7e	\N	\N	default
batchyard-janhuv6lo5yowdkyz35e25c64d	\N	\N	default
batchyard-x62tbdkp3xuuoxzeuhml4eivjj	\N	\N	default
batchyard-bjnvtnm5gsprtc46iljnqszxg6	\N	\N	default
batchyard-rhrwe2adbd3jcagv4i4qpxbad5	\N	\N	default
batchyard-b3irvyqjdn7pnikc3fi6dabvgn	\N	\N	default
\.


--
-- Data for Name: set_aside; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.set_aside (batch, action) FROM stdin;
10	make webhooks
\.


--
-- Data for Name: specs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.specs (batch, "position", job_id, labels, settings, payload_secret, depends_on, suspend, shape, payload, any_end, start_at) FROM stdin;
1	-1		\N	{"timeLimitSeconds":60}	\N	\N	f	0	\N	f	\N
1	0	text	\N	{"variables":{"MODE":"it's slow"}}	\N	\N	f	7859101144393732387	\\x746162092c206e65776c696e650a2c206261636b736c617368205c2e20616e6420c3b8	f	\N
1	1	bytes	\N	\N	\N	\N	f	7859101144393732387	\\x00ff000a	f	\N
1	2	secret	\N	\N	{"key":"a","name":"inputs"}	\N	f	7859101144393732388	\N	f	\N
2	-1		\N	\N	\N	\N	f	0	\N	f	\N
2	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
3	-1		\N	\N	\N	\N	f	0	\N	f	\N
3	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
4	-1		\N	\N	\N	\N	f	0	\N	f	\N
4	0	live	\N	\N	\N	\N	f	7859101144393732387	\\x61	f	\N
4	1	stopping	\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
4	2	uncreated	\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
4	3	backing-off	\N	{"restartPolicy":{"backoffSeconds":600,"when":"OnFailure"}}	\N	\N	f	7859101144393732387	\N	f	\N
4	4	dependant	\N	\N	\N	[0]	f	7859101144393732387	\N	f	\N
4	5	held	\N	\N	\N	\N	t	7859101144393732387	\N	f	\N
5	-1		\N	\N	\N	\N	f	0	\N	f	\N
5	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
6	-1		\N	\N	\N	\N	f	0	\N	f	\N
6	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
8	-1		\N	\N	\N	\N	f	0	\N	f	\N
8	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
9	0	single	\N	\N	\N	\N	f	7859101144393732387	\\x616c6f6e65	f	\N
10	-1		\N	\N	\N	\N	f	0	\N	f	\N
10	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
11	-1		\N	\N	\N	\N	f	0	\N	f	\N
11	0		\N	{"command":["./a"],"files":[{"id":"0dfe4af694ee8991cdfa0437653408e3a48c298ffd5d5517dfe8224ae73cf9e9","path":"a"}]}	\N	\N	f	7859101144393732387	\N	f	\N
12	-1		\N	\N	\N	\N	f	0	\N	f	\N
12	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
13	-1		\N	\N	\N	\N	f	0	\N	f	\N
13	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	2200-01-02 00:00:00+00
14	-1		\N	\N	\N	\N	f	0	\N	f	\N
14	0	first	\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
14	1	added	\N	\N	\N	[0]	f	7859101144393732387	\\x6d6f7265	f	\N
15	-1		\N	{"command":["./run.sh"],"files":[{"executable":true,"id":"5116f724459001ff62dbcc278d6fd7116261c1d5f4479daec824681aa8178a95","path":"run.sh"}],"outputs":true}	\N	\N	f	0	\N	f	\N
15	0	failed	\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
15	1	storing	\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
15	2	gather	\N	{"upstream":true}	\N	[0,1]	f	7859101144393732387	\N	t	\N
16	-1		\N	\N	\N	\N	f	0	\N	f	\N
16	0	gather	\N	{"command":["gather"],"upstream":true}	\N	\N	f	7859101144393732387	\N	f	\N
17	-1		\N	\N	\N	\N	f	0	\N	f	\N
17	0		\N	{"command":["work"]}	\N	\N	f	7859101141406098695	\\x696e707574	f	\N
18	-1		\N	\N	\N	\N	f	0	\N	f	\N
18	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
19	-1		\N	\N	\N	\N	f	0	\N	f	\N
19	0		\N	\N	\N	\N	f	7859101144393732387	\N	f	\N
\.


--
-- Data for Name: uploads; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.uploads (input, owner, unused, held_until) FROM stdin;
1	token ci	0	2027-01-03 08:08:34.331232+00
3	token ci	1	2027-01-03 08:08:34.358895+00
2	token ci	1	2027-01-03 08:08:34.397095+00
\.


--
-- Data for Name: usage_counters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.usage_counters (component, label, value, resource, attempts, seconds, updated) FROM stdin;
compute		token ci	cpu	0	0	2027-01-02 08:08:34.221664+00
compute	team		memory	0	0	2027-01-02 08:08:34.221664+00
compute	team		jobs	4	0	2027-01-02 08:08:34.221664+00
compute		token ci	jobs	4	0	2027-01-02 08:08:34.221664+00
compute	team		cpu	0	0	2027-01-02 08:08:34.221664+00
compute		token ci	memory	0	0	2027-01-02 08:08:34.221664+00
compute	team	maps	memory	0	64424509440	2027-01-02 08:08:34.231897+00
compute	team	maps	jobs	1	60	2027-01-02 08:08:34.231897+00
compute	team	maps	cpu	0	30	2027-01-02 08:08:34.231897+00
compute		token geo	cpu	0	30	2027-01-02 08:08:34.231897+00
compute		token geo	memory	0	64424509440	2027-01-02 08:08:34.231897+00
compute		token geo	jobs	1	60	2027-01-02 08:08:34.231897+00
\.


--
-- Data for Name: usage_days; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.usage_days (component, label, day, owner, value, listed, resource, attempts, seconds) FROM stdin;
compute		2027-01-02	token ci		team	jobs	4	0
compute	team	2027-01-02	token ci			jobs	4	0
compute		2027-01-02	token ci		team	memory	0	0
compute	team	2027-01-02	token ci			cpu	0	0
compute	team	2027-01-02	token ci			memory	0	0
compute		2027-01-02	token ci		team	cpu	0	0
compute		2027-01-02	token geo		team	cpu	0	30
compute	team	2027-01-02	token geo	maps		jobs	1	60
compute		2027-01-02	token geo		team	memory	0	64424509440
compute	team	2027-01-02	token geo	maps		cpu	0	30
compute	team	2027-01-02	token geo	maps		memory	0	64424509440
compute		2027-01-02	token geo		team	jobs	1	60
\.


--
-- Data for Name: usage_entries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.usage_entries (id, component, entry) FROM stdin;
6	compute	{"batch":3,"owner":"token geo","ownerName":"geo","day":"2027-01-02T00:00:00Z","labels":{"team":"maps"},"attempts":1,"seconds":{"cpu":30,"jobs":60,"memory":64424509440}}
7	compute	{"batch":4,"owner":"token ci","ownerName":"ci","day":"2027-01-02T00:00:00Z","labels":{"team":""},"attempts":1,"seconds":{"cpu":0,"jobs":0,"memory":0}}
8	compute	{"batch":5,"owner":"token ci","ownerName":"ci","day":"2027-01-02T00:00:00Z","labels":{"team":""},"attempts":1,"seconds":{"cpu":0,"jobs":0,"memory":0}}
9	compute	{"batch":15,"owner":"token ci","ownerName":"ci","day":"2027-01-02T00:00:00Z","labels":{"team":""},"attempts":1,"seconds":{"cpu":0.008553,"jobs":0.017106,"memory":18367427.641344}}
10	compute	{"batch":17,"owner":"token ci","ownerName":"ci","day":"2027-01-02T00:00:00Z","labels":{"team":""},"attempts":1,"seconds":{"cpu":0.125,"jobs":0.25,"memory":268435456}}
\.


--
-- Data for Name: usage_owners; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.usage_owners (component, owner, name, batch) FROM stdin;
compute	token ci	ci	1
compute	token geo	geo	2
\.


--
-- Name: batch_keys; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.batch_keys', 19, true);


--
-- Name: deliveries_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.deliveries_key_seq', 3, true);


--
-- Name: inputs_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.inputs_key_seq', 4, true);


--
-- Name: outbox_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.outbox_id_seq', 56, true);


--
-- Name: schedule_keys; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.schedule_keys', 2, true);


--
-- Name: usage_entries_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.usage_entries_id_seq', 10, true);


--
-- Name: attempts attempts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (batch, seq, number);


--
-- Name: batch_dependencies batch_dependencies_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_dependencies
    ADD CONSTRAINT batch_dependencies_pkey PRIMARY KEY (dependant, needed);


--
-- Name: batch_inputs batch_inputs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_inputs
    ADD CONSTRAINT batch_inputs_pkey PRIMARY KEY (batch, input);


--
-- Name: batches batches_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_name_key UNIQUE (name);


--
-- Name: batches batches_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (key);


--
-- Name: blob_chunks blob_chunks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.blob_chunks
    ADD CONSTRAINT blob_chunks_pkey PRIMARY KEY (blob, number);


--
-- Name: blobs blobs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (id);


--
-- Name: changes changes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY ("position");


--
-- Name: clusters clusters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_pkey PRIMARY KEY (name);


--
-- Name: clusters clusters_uid_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_uid_key UNIQUE (uid);


--
-- Name: component_counts component_counts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.component_counts
    ADD CONSTRAINT component_counts_pkey PRIMARY KEY (component, shard);


--
-- Name: cron_schedules cron_schedules_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cron_schedules
    ADD CONSTRAINT cron_schedules_pkey PRIMARY KEY (component, schedule);


--
-- Name: deferred_changes deferred_changes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deferred_changes
    ADD CONSTRAINT deferred_changes_pkey PRIMARY KEY (batch, "position");


--
-- Name: deleted_ids deleted_ids_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deleted_ids
    ADD CONSTRAINT deleted_ids_pkey PRIMARY KEY (component, id, owner);


--
-- Name: deliveries deliveries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (key);


--
-- Name: feed feed_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.feed
    ADD CONSTRAINT feed_pkey PRIMARY KEY (one);


--
-- Name: file_lists file_lists_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.file_lists
    ADD CONSTRAINT file_lists_pkey PRIMARY KEY (batch, name);


--
-- Name: idempotency_keys idempotency_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (component, route, key);


--
-- Name: inputs inputs_component_sha256_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inputs
    ADD CONSTRAINT inputs_component_sha256_key UNIQUE (component, sha256);


--
-- Name: inputs inputs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inputs
    ADD CONSTRAINT inputs_pkey PRIMARY KEY (key);


--
-- Name: installation installation_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (one);


--
-- Name: job_dependencies job_dependencies_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_dependencies
    ADD CONSTRAINT job_dependencies_pkey PRIMARY KEY (batch, dependant, needed);


--
-- Name: jobs jobs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (batch, seq);


--
-- Name: lanes lanes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.lanes
    ADD CONSTRAINT lanes_pkey PRIMARY KEY (batch, shape);


--
-- Name: lease lease_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.lease
    ADD CONSTRAINT lease_pkey PRIMARY KEY (epoch);


--
-- Name: logs logs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.logs
    ADD CONSTRAINT logs_pkey PRIMARY KEY (batch, seq, number, pod);


--
-- Name: metrics metrics_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.metrics
    ADD CONSTRAINT metrics_pkey PRIMARY KEY (batch, seq, name);


--
-- Name: notifier notifier_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notifier
    ADD CONSTRAINT notifier_pkey PRIMARY KEY (one);


--
-- Name: outbox outbox_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);


--
-- Name: output_sets output_sets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.output_sets
    ADD CONSTRAINT output_sets_pkey PRIMARY KEY (batch, seq, number);


--
-- Name: outputs outputs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.outputs
    ADD CONSTRAINT outputs_pkey PRIMARY KEY (batch, seq, number, path);


--
-- Name: pauses pauses_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (component);


--
-- Name: reservations reservations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reservations
    ADD CONSTRAINT reservations_pkey PRIMARY KEY (one);


--
-- Name: revisions revisions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (name);


--
-- Name: runners runners_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runners
    ADD CONSTRAINT runners_pkey PRIMARY KEY (batch, seq);


--
-- Name: schedule_inputs schedule_inputs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schedule_inputs
    ADD CONSTRAINT schedule_inputs_pkey PRIMARY KEY (schedule, input);


--
-- Name: schedules schedules_component_name_owner_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_component_name_owner_key UNIQUE (component, name, owner);


--
-- Name: schedules schedules_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (key);


--
-- Name: schema_migrations schema_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);


--
-- Name: secrets secrets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (name);


--
-- Name: set_aside set_aside_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.set_aside
    ADD CONSTRAINT set_aside_pkey PRIMARY KEY (batch);


--
-- Name: specs specs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.specs
    ADD CONSTRAINT specs_pkey PRIMARY KEY (batch, "position");


--
-- Name: uploads uploads_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT uploads_pkey PRIMARY KEY (input, owner);


--
-- Name: usage_counters usage_counters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_counters
    ADD CONSTRAINT usage_counters_pkey PRIMARY KEY (component, label, value, resource);


--
-- Name: usage_days usage_days_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_days
    ADD CONSTRAINT usage_days_pkey PRIMARY KEY (component, label, day, owner, value, listed, resource);


--
-- Name: usage_entries usage_entries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_entries
    ADD CONSTRAINT usage_entries_pkey PRIMARY KEY (id);


--
-- Name: usage_owners usage_owners_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_owners
    ADD CONSTRAINT usage_owners_pkey PRIMARY KEY (component, owner);


--
-- Name: attempts_by_ended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX attempts_by_ended ON public.attempts USING btree (component, ended) WHERE ((ended IS NOT NULL) AND (uid <> ''::text));


--
-- Name: attempts_expendable; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX attempts_expendable ON public.attempts USING btree (batch, seq, number) WHERE (expendable AND released);


--
-- Name: attempts_unreleased; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX attempts_unreleased ON public.attempts USING btree (batch, seq, number) WHERE (NOT released);


--
-- Name: batch_dependencies_by_needed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batch_dependencies_by_needed ON public.batch_dependencies USING btree (needed);


--
-- Name: batch_dependencies_unheard; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batch_dependencies_unheard ON public.batch_dependencies USING btree (component, dependant) WHERE (NOT heard);


--
-- Name: batch_inputs_by_input; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batch_inputs_by_input ON public.batch_inputs USING btree (input);


--
-- Name: batches_by_created; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_created ON public.batches USING btree (created);


--
-- Name: batches_by_ended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_ended ON public.batches USING btree (component, ended) WHERE ((ended IS NOT NULL) AND (NOT removed));


--
-- Name: batches_by_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_id ON public.batches USING btree (component, batch_id, key) WHERE (batch_id <> ''::text);


--
-- Name: batches_by_labels; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_labels ON public.batches USING gin (labels) WHERE (labels IS NOT NULL);


--
-- Name: batches_by_owner; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_owner ON public.batches USING btree (component, owner, key) WHERE ((owner <> ''::text) AND (origin = ''::text) AND (NOT removed));


--
-- Name: batches_by_parent; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_parent ON public.batches USING btree (parent) WHERE (parent <> ''::text);


--
-- Name: batches_by_reason; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_reason ON public.batches USING btree (component, reason, key) WHERE ((reason <> ''::text) AND (type = 'batch'::text));


--
-- Name: batches_by_schedule; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_schedule ON public.batches USING btree ((((((component || ' '::text) || COALESCE(NULLIF(schedule, ''::text), 'cron'::text)) || ' '::text) || owner)), key) WHERE ((origin = 'Cron'::text) AND (NOT removed));


--
-- Name: batches_cron_unfinished; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_cron_unfinished ON public.batches USING btree (component, key) WHERE ((origin = 'Cron'::text) AND (ended IS NULL));


--
-- Name: batches_listed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_listed ON public.batches USING btree (component, type, condition, outcome, key);


--
-- Name: batches_listed_by_name; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_listed_by_name ON public.batches USING btree (((component || ''::text)), COALESCE(NULLIF(inherited_name, ''::text), submitted_by), ((ended IS NULL)), key) WHERE (submitted_by <> ''::text);


--
-- Name: batches_listed_by_owner; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_listed_by_owner ON public.batches USING btree (((component || ''::text)), owner, ((ended IS NULL)), key) WHERE (owner <> ''::text);


--
-- Name: batches_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_open ON public.batches USING btree (component) WHERE open;


--
-- Name: batches_pending; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_pending ON public.batches USING btree (component, key) WHERE (pending IS NOT NULL);


--
-- Name: batches_removed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_removed ON public.batches USING btree (component, key) WHERE removed;


--
-- Name: batches_scheduled; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_scheduled ON public.batches USING btree (not_before) WHERE (not_before IS NOT NULL);


--
-- Name: batches_scheduled_by_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_scheduled_by_key ON public.batches USING btree (component, key, not_before) WHERE (not_before IS NOT NULL);


--
-- Name: batches_too_new_for_first_release; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_too_new_for_first_release ON public.batches USING btree (key) WHERE too_new_for_first_release;


--
-- Name: batches_unfinished_by_parent; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_unfinished_by_parent ON public.batches USING btree (parent) WHERE ((parent <> ''::text) AND (ended IS NULL));


--
-- Name: batches_unfinished_by_schedule; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_unfinished_by_schedule ON public.batches USING btree ((((((component || ' '::text) || COALESCE(NULLIF(schedule, ''::text), 'cron'::text)) || ' '::text) || owner)), key) WHERE ((origin = 'Cron'::text) AND (ended IS NULL));


--
-- Name: batches_untold; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_untold ON public.batches USING btree (component, key) WHERE ((untold > 0) AND (NOT removed));


--
-- Name: batches_with_crews; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_with_crews ON public.batches USING btree (key) WHERE has_crews;


--
-- Name: blobs_to_delete; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX blobs_to_delete ON public.blobs USING btree (delete_at) WHERE (delete_at IS NOT NULL);


--
-- Name: changes_by_batch; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX changes_by_batch ON public.changes USING btree (batch_name, "position");


--
-- Name: deferred_changes_by_component; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deferred_changes_by_component ON public.deferred_changes USING btree (component, batch);


--
-- Name: deleted_ids_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deleted_ids_by_age ON public.deleted_ids USING btree (deleted);


--
-- Name: deliveries_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deliveries_by_age ON public.deliveries USING btree (give_up);


--
-- Name: deliveries_by_batch; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deliveries_by_batch ON public.deliveries USING btree (batch_name, key) WHERE (NOT abandoned);


--
-- Name: deliveries_by_state; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deliveries_by_state ON public.deliveries USING btree (component, abandoned, key);


--
-- Name: deliveries_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deliveries_due ON public.deliveries USING btree (component, next_try) WHERE (next_try IS NOT NULL);


--
-- Name: deliveries_failed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deliveries_failed ON public.deliveries USING btree (component, key) WHERE (tries > 0);


--
-- Name: idempotency_keys_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX idempotency_keys_by_age ON public.idempotency_keys USING btree (created);


--
-- Name: inputs_to_review; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX inputs_to_review ON public.inputs USING btree (review_at) WHERE (review_at IS NOT NULL);


--
-- Name: job_dependencies_by_needed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX job_dependencies_by_needed ON public.job_dependencies USING btree (batch, needed, heard);


--
-- Name: jobs_backing_off; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_backing_off ON public.jobs USING btree (not_before) WHERE (not_before IS NOT NULL);


--
-- Name: jobs_backing_off_by_batch; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_backing_off_by_batch ON public.jobs USING btree (component, batch, not_before) WHERE (not_before IS NOT NULL);


--
-- Name: jobs_by_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_id ON public.jobs USING btree (component, job_id, ((- batch)), seq) WITH (deduplicate_items=off) WHERE (job_id <> ''::text);


--
-- Name: jobs_by_labels; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_labels ON public.jobs USING gin (labels) WHERE (labels IS NOT NULL);


--
-- Name: jobs_by_reason; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_reason ON public.jobs USING btree (component, reason, ((- batch)), seq) WHERE (reason <> ''::text);


--
-- Name: jobs_listed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_listed ON public.jobs USING btree (component, phase, ((- batch)), seq) WITH (deduplicate_items=off);


--
-- Name: jobs_queued; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_queued ON public.jobs USING btree (batch, shape, seq) WITH (deduplicate_items=off) WHERE queued;


--
-- Name: jobs_removed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_removed ON public.jobs USING btree (component, batch, seq) WHERE removed;


--
-- Name: jobs_untold; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_untold ON public.jobs USING btree (batch, seq) WHERE untold;


--
-- Name: lanes_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX lanes_by_age ON public.lanes USING btree (component, batch) WHERE (room > 0);


--
-- Name: lanes_by_owner; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX lanes_by_owner ON public.lanes USING btree (component, owner, shape, priority DESC, live, turn, batch) WHERE ((room + 0) > 0);


--
-- Name: lanes_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX lanes_open ON public.lanes USING btree (component, shape, priority DESC, live, turn, batch) WHERE (room > 0);


--
-- Name: metrics_by_value; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX metrics_by_value ON public.metrics USING btree (batch, name, value);


--
-- Name: one_live_attempt; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX one_live_attempt ON public.attempts USING btree (((runner = 0)), batch, seq) WHERE (ended IS NULL);


--
-- Name: schedule_inputs_by_input; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX schedule_inputs_by_input ON public.schedule_inputs USING btree (input);


--
-- Name: schedules_by_next_tick; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX schedules_by_next_tick ON public.schedules USING btree (next_tick) WHERE (next_tick IS NOT NULL);


--
-- Name: secrets_by_description; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX secrets_by_description ON public.secrets USING btree (batch, "position", cluster) WHERE (batch IS NOT NULL);


--
-- Name: attempts attempt_only_moves_forward; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER attempt_only_moves_forward BEFORE UPDATE ON public.attempts FOR EACH ROW WHEN (((new.phase < old.phase) OR ((old.uid <> ''::text) AND (new.uid <> old.uid)) OR ((old.ended IS NOT NULL) AND (old.released OR (NOT new.released) OR (((((((((((new.uid IS DISTINCT FROM old.uid) OR (new.phase IS DISTINCT FROM old.phase)) OR (new.reason IS DISTINCT FROM old.reason)) OR (new.message IS DISTINCT FROM old.message)) OR (new.failed IS DISTINCT FROM old.failed)) OR (new.exit_code IS DISTINCT FROM old.exit_code)) OR ((new.pods)::text IS DISTINCT FROM (old.pods)::text)) OR ((new.report)::text IS DISTINCT FROM (old.report)::text)) OR (new.created IS DISTINCT FROM old.created)) OR (new.started IS DISTINCT FROM old.started)) OR (new.ended IS DISTINCT FROM old.ended)))))) EXECUTE FUNCTION public.refuse_change();


--
-- Name: attempts attempt_stays_in_its_cluster; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER attempt_stays_in_its_cluster BEFORE UPDATE ON public.attempts FOR EACH ROW WHEN (((new.cluster <> old.cluster) AND (old.runner = 0))) EXECUTE FUNCTION public.refuse_change();


--
-- Name: attempts attempt_stays_until_released; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER attempt_stays_until_released BEFORE DELETE ON public.attempts FOR EACH ROW WHEN ((((old.uid <> ''::text) OR (old.ended IS NOT NULL)) AND (NOT old.released))) EXECUTE FUNCTION public.refuse_change();


--
-- Name: jobs delete_attempts_of_jobs; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER delete_attempts_of_jobs AFTER DELETE ON public.jobs REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION public.delete_attempts_of_jobs();


--
-- Name: lanes give_lane_its_owner; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER give_lane_its_owner BEFORE INSERT ON public.lanes FOR EACH ROW WHEN ((new.owner = ''::text)) EXECUTE FUNCTION public.give_lane_its_owner();


--
-- Name: jobs job_only_moves_forward; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER job_only_moves_forward BEFORE UPDATE ON public.jobs FOR EACH ROW WHEN (((new.attempt < old.attempt) OR ((new.attempt = old.attempt) AND (new.phase <> old.phase) AND ((new.phase < old.phase) OR (old.phase > 'Active'::public.phase))))) EXECUTE FUNCTION public.refuse_change();


--
-- Name: lease keep_lease_from_first_release; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER keep_lease_from_first_release BEFORE UPDATE OF epoch ON public.lease FOR EACH ROW WHEN ((COALESCE(current_setting('batchyard.schema'::text, true), ''::text) = ''::text)) EXECUTE FUNCTION public.keep_lease_from_first_release();


--
-- Name: inputs release_blobs; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER release_blobs AFTER DELETE ON public.inputs REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION public.release_blobs();


--
-- Name: outputs release_blobs; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER release_blobs AFTER DELETE ON public.outputs REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION public.release_blobs();


--
-- Name: batches remember_batch_ids; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER remember_batch_ids AFTER DELETE ON public.batches REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION public.remember_batch_ids();


--
-- Name: jobs remember_job_ids; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER remember_job_ids AFTER DELETE ON public.jobs REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION public.remember_job_ids();


--
-- Name: batch_inputs review_inputs; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER review_inputs AFTER DELETE ON public.batch_inputs REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION public.review_inputs();


--
-- Name: schedule_inputs review_inputs; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER review_inputs AFTER DELETE ON public.schedule_inputs REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION public.review_inputs();


--
-- Name: batch_dependencies batch_dependencies_dependant_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_dependencies
    ADD CONSTRAINT batch_dependencies_dependant_fkey FOREIGN KEY (dependant) REFERENCES public.batches(key) ON DELETE CASCADE;


--
-- Name: batch_inputs batch_inputs_input_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_inputs
    ADD CONSTRAINT batch_inputs_input_fkey FOREIGN KEY (input) REFERENCES public.inputs(key);


--
-- Name: blob_chunks blob_chunks_blob_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.blob_chunks
    ADD CONSTRAINT blob_chunks_blob_fkey FOREIGN KEY (blob) REFERENCES public.blobs(id) ON DELETE CASCADE;


--
-- Name: logs logs_batch_seq_number_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.logs
    ADD CONSTRAINT logs_batch_seq_number_fkey FOREIGN KEY (batch, seq, number) REFERENCES public.attempts(batch, seq, number) ON DELETE CASCADE;


--
-- Name: metrics metrics_batch_seq_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.metrics
    ADD CONSTRAINT metrics_batch_seq_fkey FOREIGN KEY (batch, seq) REFERENCES public.jobs(batch, seq) ON DELETE CASCADE;


--
-- Name: output_sets output_sets_batch_seq_number_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.output_sets
    ADD CONSTRAINT output_sets_batch_seq_number_fkey FOREIGN KEY (batch, seq, number) REFERENCES public.attempts(batch, seq, number) ON DELETE CASCADE;


--
-- Name: outputs outputs_batch_seq_number_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.outputs
    ADD CONSTRAINT outputs_batch_seq_number_fkey FOREIGN KEY (batch, seq, number) REFERENCES public.output_sets(batch, seq, number) ON DELETE CASCADE;


--
-- Name: runners runners_batch_seq_number_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runners
    ADD CONSTRAINT runners_batch_seq_number_fkey FOREIGN KEY (batch, seq, number) REFERENCES public.attempts(batch, seq, number) ON DELETE CASCADE;


--
-- Name: schedule_inputs schedule_inputs_input_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schedule_inputs
    ADD CONSTRAINT schedule_inputs_input_fkey FOREIGN KEY (input) REFERENCES public.inputs(key);


--
-- Name: schedule_inputs schedule_inputs_schedule_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schedule_inputs
    ADD CONSTRAINT schedule_inputs_schedule_fkey FOREIGN KEY (schedule) REFERENCES public.schedules(key) ON DELETE CASCADE;


--
-- Name: uploads uploads_input_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT uploads_input_fkey FOREIGN KEY (input) REFERENCES public.inputs(key) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--


