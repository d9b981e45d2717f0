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
-- Name: refuse_change(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '% (batch %, job %)', TG_NAME, OLD.batch, OLD.seq USING ERRCODE = 'check_violation';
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
    heard boolean NOT NULL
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
    CONSTRAINT batches_live_check CHECK ((live >= 0)),
    CONSTRAINT completed_has_outcome CHECK ((((condition = 'Completed'::text) = (outcome <> ''::text)) AND ((outcome <> ''::text) = (ended IS NOT NULL))))
)
WITH (fillfactor='85');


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
-- Name: idempotency_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.idempotency_keys (
    component text NOT NULL COLLATE pg_catalog."C",
    route text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    digest bytea NOT NULL,
    reply bytea NOT NULL,
    created timestamp with time zone NOT NULL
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
    removed boolean NOT NULL,
    stop json,
    restart boolean NOT NULL,
    overrides json,
    restarted timestamp with time zone,
    applied bigint NOT NULL,
    attempt integer NOT NULL,
    phase public.phase NOT NULL,
    queued boolean NOT NULL,
    running boolean NOT NULL,
    reason text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL,
    restarts integer NOT NULL,
    not_before timestamp with time zone,
    ended timestamp with time zone,
    updated timestamp with time zone NOT NULL,
    unmet integer NOT NULL,
    broken integer NOT NULL,
    untold boolean NOT NULL,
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
    turn timestamp with time zone NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


--
-- Name: lease; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.lease (
    epoch bigint NOT NULL,
    holder text NOT NULL,
    expires timestamp with time zone NOT NULL,
    cluster_outage text DEFAULT ''::text NOT NULL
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
-- Name: revisions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.revisions (
    name text NOT NULL,
    revision json NOT NULL
);


--
-- Name: schema_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.schema_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);


--
-- Name: secrets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.secrets (
    name text NOT NULL COLLATE pg_catalog."C"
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
    payload bytea
);


--
-- Data for Name: attempts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.attempts (batch, seq, number, component, shape, terms, secret, epoch, uid, name_held_until, start_clock, gave_up, phase, stage, reason, message, failed, exit_code, pods, report, created, started, ended, released) FROM stdin;
2	0	1	compute	359948470426643487	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-ebouaqa2ojiayirkg7stssl4g3	1	batch-computeft3zfc8a0-20261225162925-52f6uxln-145ekfdb-uid	\N	\N	\N	Active	Started			0	\N	[{"name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-145ekfdb-pod","node":"node-1","state":"Running","created":"2026-12-25T16:29:25.825343Z","started":"2026-12-25T16:29:25.825343Z"}]	{"progress":0.5}	2026-12-25 16:29:25.825343+00	2026-12-25 16:29:25.825343+00	\N	f
1	1	2	compute	-868105273245423930	{"image":"registry.example/compute:1.5","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true,"overrides":{"imageTagName":"1.5"}}	batchyard-o3xou4ajibuuyvzt6mlh7i56ag	1	batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk-2-uid	\N	\N	\N	Succeeded	Unplaced		The job succeeded.	0	0	[{"name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk-2-pod","node":"node-1","state":"Succeeded","exitCode":0,"done":true,"created":"2026-12-25T16:29:25.809912Z","started":"2026-12-25T16:29:25.809912Z","ended":"2026-12-25T16:29:25.809912Z"}]	\N	2026-12-25 16:29:25.809912+00	2026-12-25 16:29:25.809912+00	2026-12-25 16:29:25.809912+00	f
1	0	1	compute	359948470426643487	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-6iyadaopejauiwav3y7sk2mkma	1	batch-computeghetu6ecp-20261225162925-pt9qvqj5-hdcp2q63-uid	\N	\N	\N	Succeeded	Unplaced		The job succeeded.	0	0	[{"name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-hdcp2q63-pod","node":"node-1","state":"Succeeded","exitCode":0,"done":true,"created":"2026-12-25T16:29:25.782624Z","started":"2026-12-25T16:29:25.782624Z","ended":"2026-12-25T16:29:25.782624Z"}]	{"message":"converged","metrics":{"loss":0.004},"progress":1,"result":{"rate":[0.1,null]}}	2026-12-25 16:29:25.782624+00	2026-12-25 16:29:25.782624+00	2026-12-25 16:29:25.782624+00	t
1	1	1	compute	359948470426643487	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-6iyadaopejauiwav3y7sk2mkma	1	batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk-uid	\N	\N	\N	Failed	Unplaced	NonZeroExitCode	The program exited with 3.	1	3	[{"name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk-pod","node":"node-1","state":"Failed","cause":{"reason":"NonZeroExitCode","message":"The program exited with 3."},"exitCode":3,"done":true,"created":"2026-12-25T16:29:25.791613Z","started":"2026-12-25T16:29:25.791613Z","ended":"2026-12-25T16:29:25.791613Z"}]	\N	2026-12-25 16:29:25.791613+00	2026-12-25 16:29:25.791613+00	2026-12-25 16:29:25.791613+00	t
1	2	1	compute	359948470426643488	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-6iyadaopejauiwav3y7sk2mkma	1	batch-computeghetu6ecp-20261225162925-pt9qvqj5-pvaomlh1-uid	\N	\N	\N	Failed	Unplaced	NonZeroExitCode	The program exited with 4.	1	4	[{"name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-pvaomlh1-pod","node":"node-1","state":"Failed","cause":{"reason":"NonZeroExitCode","message":"The program exited with 4."},"exitCode":4,"done":true,"created":"2026-12-25T16:29:25.795698Z","started":"2026-12-25T16:29:25.795698Z","ended":"2026-12-25T16:29:25.795698Z"}]	\N	2026-12-25 16:29:25.795698+00	2026-12-25 16:29:25.795698+00	2026-12-25 16:29:25.795698+00	t
2	2	1	compute	359948470426643487	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-ebouaqa2ojiayirkg7stssl4g3	1		\N	\N	\N	Waiting	Unplaced	Starting	Kubernetes is starting the job.	0	\N	\N	\N	\N	\N	\N	f
2	1	1	compute	359948470426643487	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-ebouaqa2ojiayirkg7stssl4g3	1	batch-computeft3zfc8a0-20261225162925-52f6uxln-nd4ecd0s-uid	\N	\N	\N	Active	Started			0	\N	[{"name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-nd4ecd0s-pod","node":"node-1","state":"Running","created":"2026-12-25T16:29:25.832959Z","started":"2026-12-25T16:29:25.832959Z"}]	\N	2026-12-25 16:29:25.832959+00	2026-12-25 16:29:25.832959+00	\N	f
2	3	1	compute	359948470426643487	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"restartPolicy":{"backoffSeconds":600,"when":"OnFailure"},"hasService":true}	batchyard-ebouaqa2ojiayirkg7stssl4g3	1	batch-computeft3zfc8a0-20261225162925-52f6uxln-vv2dw8bq-uid	\N	\N	\N	Failed	Unplaced	NonZeroExitCode	The program exited with 1.	1	1	[{"name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-vv2dw8bq-pod","node":"node-1","state":"Failed","cause":{"reason":"NonZeroExitCode","message":"The program exited with 1."},"exitCode":1,"done":true,"created":"2026-12-25T16:29:25.840168Z","started":"2026-12-25T16:29:25.840168Z","ended":"2026-12-25T16:29:25.840168Z"}]	\N	2026-12-25 16:29:25.840168+00	2026-12-25 16:29:25.840168+00	2026-12-25 16:29:25.840168+00	f
3	0	1	compute	359948470426643487	{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"hasService":true}	batchyard-252pwagnkibcc7mp4hcej2dkhb	1	batch-computegmsjlhukb-20261225162925-52cu9r32-vxe1pssi-uid	\N	\N	\N	Succeeded	Unplaced		The job succeeded.	0	0	[{"name":"batch-computegmsjlhukb-20261225162925-52cu9r32-vxe1pssi-pod","node":"node-1","state":"Succeeded","exitCode":0,"done":true,"created":"2026-12-25T16:29:25.862412Z","started":"2026-12-25T16:29:25.862412Z","ended":"2026-12-25T16:29:25.862412Z"}]	{"metrics":{"loss":0.25}}	2026-12-25 16:29:25.862412+00	2026-12-25 16:29:25.862412+00	2026-12-25 16:29:25.862412+00	f
\.


--
-- Data for Name: batch_dependencies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batch_dependencies (needed, dependant, standing, heard) FROM stdin;
batch-computeft3zfc8a0-20261225162925-52f6uxln	4	Pending	t
\.


--
-- Data for Name: batches; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batches (key, name, component, revision, type, batch_id, labels, origin, parent, submitted_by, spec_count, has_dependencies, tolerance, until, created, count, priority, max_parallel, suspended, removed, stop_reason, pending, last_request, request_cursor, condition, outcome, reason, counts, live, next_index, next_seq, after, metrics, until_met, new_failure, untold, reopened, started, ended, updated, restarted) FROM stdin;
4	batch-computelc1bqng74-20261225162925-nijwpeb2	compute	compute-8e394e79ba3d09e1	batch	after	\N			ci	1	f			2026-12-25 16:29:25.870799+00	1	5	0	f	f		\N	0	0	Waiting		WaitingForDependency	{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	[{"name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","standing":"Met"},{"name":"batch-computeft3zfc8a0-20261225162925-52f6uxln","standing":"Pending"}]	\N	f	f	0	f	\N	\N	2026-12-25 16:29:25.870799+00	\N
5	batch-computeo0h4mj72g-20261225162925-ujuxrzmy	compute	compute-8e394e79ba3d09e1	batch	removed	\N			ci	1	f			2026-12-25 16:29:25.881344+00	1	0	0	f	t		\N	0	0	Waiting		Removing	{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	\N	\N	f	f	0	f	\N	\N	2026-12-25 16:29:25.88456+00	\N
6	batch-computelxmipbqbt-20261225162925-ugstkbtq	compute	compute-8e394e79ba3d09e1	job		\N			ci	1	f			2026-12-25 16:29:25.886529+00	1	0	0	f	f		\N	0	0	Waiting			{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1}	0	1	1	\N	\N	f	f	0	f	\N	\N	2026-12-25 16:29:25.886529+00	\N
1	batch-computeghetu6ecp-20261225162925-pt9qvqj5	compute	compute-8e394e79ba3d09e1	batch	finished	{"run": "7"}			ci	3	f	1		2026-12-25 16:29:25.744212+00	3	0	0	f	f		\N	0	0	Completed	Succeeded	FailuresTolerated	{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":2,"total":3,"waiting":0}	0	3	3	\N	\N	f	f	0	f	2026-12-25 16:29:25.783833+00	2026-12-25 16:29:25.810768+00	2026-12-25 16:29:25.810768+00	\N
7	batch-compute6rgij3imi-20261225162925-6tacl7rg	compute	compute-8e394e79ba3d09e1	batch	pending	\N			ci	1	f			2026-12-25 16:29:25.906632+00	501	0	0	f	f		[{"number":1,"kind":"Restart","at":"2026-12-25T16:29:25.921739Z","phases":["Stopped"],"overrides":{"imageTagName":"1.6"}}]	1	500	Active			{"active":0,"failed":0,"running":0,"stopped":1,"succeeded":0,"total":501,"waiting":500}	0	501	501	\N	\N	f	f	0	f	2026-12-25 16:29:25.919026+00	\N	2026-12-25 16:29:25.921739+00	2026-12-25 16:29:25.921739+00
2	batch-computeft3zfc8a0-20261225162925-52f6uxln	compute	compute-8e394e79ba3d09e1	batch	running	\N			ci	6	t			2026-12-25 16:29:25.815743+00	6	0	0	f	f		\N	0	0	Active			{"active":2,"failed":0,"running":2,"stopped":0,"succeeded":0,"total":6,"waiting":4}	3	6	6	\N	\N	f	f	0	f	2026-12-25 16:29:25.825929+00	\N	2026-12-25 16:29:25.840888+00	\N
3	batch-computegmsjlhukb-20261225162925-52cu9r32	compute	compute-8e394e79ba3d09e1	batch	until	\N			ci	1	f		metrics.loss.min < 0.001	2026-12-25 16:29:25.846886+00	3	0	1	f	f		\N	0	0	Active			{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":2,"waiting":1}	0	2	2	\N	{"loss":{"min":0.25,"max":0.25,"sum":0.25,"count":1,"peak":0.25}}	f	f	0	f	2026-12-25 16:29:25.86325+00	\N	2026-12-25 16:29:25.86325+00	\N
\.


--
-- Data for Name: changes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.changes ("position", component, batch_name, change, sequenced) FROM stdin;
1	compute	batch-computeghetu6ecp-20261225162925-pt9qvqj5	{"time":"2026-12-25T16:29:25.744212Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":3,"waiting":3},"created":"2026-12-25T16:29:25Z","ended":null,"labels":{"run":"7"},"message":"0 of 3 succeeded, 3 waiting.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","started":null,"status":"Waiting","submittedBy":"ci","tolerateFailures":"1","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"BatchCreated"}]}	2026-12-25 16:29:25.876524+00
2	compute	batch-computeghetu6ecp-20261225162925-pt9qvqj5	{"time":"2026-12-25T16:29:25.767354Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":3,"waiting":3},"created":"2026-12-25T16:29:25Z","ended":null,"labels":{"run":"7"},"message":"0 of 3 succeeded, 3 waiting.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","started":null,"status":"Waiting","submittedBy":"ci","tolerateFailures":"1","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":null,"ended":null,"index":0,"jobId":"text","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-hdcp2q63","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":null,"ended":null,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":null,"ended":null,"index":2,"jobId":"secret","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-pvaomlh1","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
3	compute	batch-computeghetu6ecp-20261225162925-pt9qvqj5	{"time":"2026-12-25T16:29:25.776765Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":3,"waiting":3},"created":"2026-12-25T16:29:25Z","ended":null,"labels":{"run":"7"},"message":"0 of 3 succeeded, 3 waiting.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","started":null,"status":"Waiting","submittedBy":"ci","tolerateFailures":"1","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":null,"ended":null,"index":0,"jobId":"text","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-hdcp2q63","phase":"Waiting","reason":"Starting","report":{"message":"converged","metrics":{"loss":0.004},"progress":1,"result":{"rate":[0.1,null]}},"started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
4	compute	batch-computeghetu6ecp-20261225162925-pt9qvqj5	{"time":"2026-12-25T16:29:25.783833Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Active","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":2},"created":"2026-12-25T16:29:25Z","ended":null,"labels":{"run":"7"},"message":"1 of 3 succeeded, 2 waiting.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","tolerateFailures":"1","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":"2026-12-25T16:29:25Z","ended":"2026-12-25T16:29:25Z","exitCode":0,"index":0,"jobId":"text","labels":{"run":"7"},"message":"The job succeeded.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-hdcp2q63","phase":"Succeeded","podStatuses":[{"containerStarted":"2026-12-25T16:29:25Z","created":"2026-12-25T16:29:25Z","endTime":"2026-12-25T16:29:25Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-hdcp2q63-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Succeeded"},"startTime":"2026-12-25T16:29:25Z"}],"report":{"message":"converged","metrics":{"loss":0.004},"progress":1,"result":{"rate":[0.1,null]}},"started":"2026-12-25T16:29:25Z","status":"Succeeded","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"BatchChanged"}]}	2026-12-25 16:29:25.876524+00
5	compute	batch-computeghetu6ecp-20261225162925-pt9qvqj5	{"time":"2026-12-25T16:29:25.792258Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Active","counts":{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"labels":{"run":"7"},"message":"1 of 3 succeeded, 1 failed, 1 waiting.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","tolerateFailures":"1","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":"2026-12-25T16:29:25Z","ended":"2026-12-25T16:29:25Z","exitCode":3,"failed":1,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"The program exited with 3.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk","phase":"Failed","podStatuses":[{"containerStarted":"2026-12-25T16:29:25Z","created":"2026-12-25T16:29:25Z","endTime":"2026-12-25T16:29:25Z","exitCode":3,"image":"registry.example/compute:1.4","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Failed"},"startTime":"2026-12-25T16:29:25Z"}],"reason":"NonZeroExitCode","started":"2026-12-25T16:29:25Z","status":"Failed","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
6	compute	batch-computeghetu6ecp-20261225162925-pt9qvqj5	{"time":"2026-12-25T16:29:25.796349Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Completed","counts":{"active":0,"failed":2,"failedByReason":{"NonZeroExitCode":2},"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":0},"created":"2026-12-25T16:29:25Z","ended":"2026-12-25T16:29:25Z","labels":{"run":"7"},"message":"1 of 3 succeeded, 2 failed. Failures exceeded the 1 tolerated; restart the phases Failed and Stopped to go on.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","outcome":"Failed","reason":"FailureToleranceExceeded","started":"2026-12-25T16:29:25Z","status":"Completed","submittedBy":"ci","tolerateFailures":"1","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":"2026-12-25T16:29:25Z","ended":"2026-12-25T16:29:25Z","exitCode":4,"failed":1,"index":2,"jobId":"secret","labels":{"run":"7"},"message":"The program exited with 4.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-pvaomlh1","phase":"Failed","podStatuses":[{"containerStarted":"2026-12-25T16:29:25Z","created":"2026-12-25T16:29:25Z","endTime":"2026-12-25T16:29:25Z","exitCode":4,"image":"registry.example/compute:1.4","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-pvaomlh1-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Failed"},"startTime":"2026-12-25T16:29:25Z"}],"reason":"NonZeroExitCode","started":"2026-12-25T16:29:25Z","status":"Failed","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"BatchChanged"}]}	2026-12-25 16:29:25.876524+00
7	compute	batch-computeghetu6ecp-20261225162925-pt9qvqj5	{"time":"2026-12-25T16:29:25.801206Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Active","counts":{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"labels":{"run":"7"},"message":"1 of 3 succeeded, 1 failed, 1 waiting.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","tolerateFailures":"1","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":2,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":null,"ended":null,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"The job is queued.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk","phase":"Waiting","reason":"Queued","restart":"2026-12-25T16:29:25Z","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"BatchChanged"}]}	2026-12-25 16:29:25.876524+00
8	compute	batch-computeghetu6ecp-20261225162925-pt9qvqj5	{"time":"2026-12-25T16:29:25.806285Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Active","counts":{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":1,"total":3,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"labels":{"run":"7"},"message":"1 of 3 succeeded, 1 failed, 1 waiting.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","tolerateFailures":"1","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":2,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":null,"ended":null,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"Kubernetes is starting the job.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk","phase":"Waiting","reason":"Starting","restart":"2026-12-25T16:29:25Z","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
9	compute	batch-computeghetu6ecp-20261225162925-pt9qvqj5	{"time":"2026-12-25T16:29:25.810768Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"finished","batchType":"batch","condition":"Completed","counts":{"active":0,"failed":1,"failedByReason":{"NonZeroExitCode":1},"running":0,"stopped":0,"succeeded":2,"total":3,"waiting":0},"created":"2026-12-25T16:29:25Z","ended":"2026-12-25T16:29:25Z","labels":{"run":"7"},"message":"2 of 3 succeeded, 1 failed. The failures are within the tolerance.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","outcome":"Succeeded","reason":"FailuresTolerated","started":"2026-12-25T16:29:25Z","status":"Completed","submittedBy":"ci","tolerateFailures":"1","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":2,"batchName":"batch-computeghetu6ecp-20261225162925-pt9qvqj5","created":"2026-12-25T16:29:25Z","ended":"2026-12-25T16:29:25Z","exitCode":0,"index":1,"jobId":"bytes","labels":{"run":"7"},"message":"The job succeeded.","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk","phase":"Succeeded","podStatuses":[{"containerStarted":"2026-12-25T16:29:25Z","created":"2026-12-25T16:29:25Z","endTime":"2026-12-25T16:29:25Z","exitCode":0,"image":"registry.example/compute:1.5","name":"batch-computeghetu6ecp-20261225162925-pt9qvqj5-3mbountk-2-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Succeeded"},"startTime":"2026-12-25T16:29:25Z"}],"restart":"2026-12-25T16:29:25Z","started":"2026-12-25T16:29:25Z","status":"Succeeded","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"BatchChanged"}]}	2026-12-25 16:29:25.876524+00
10	compute	batch-computeft3zfc8a0-20261225162925-52f6uxln	{"time":"2026-12-25T16:29:25.815743Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":6,"waiting":6},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 6 succeeded, 6 waiting.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln","started":null,"status":"Waiting","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"BatchCreated"}]}	2026-12-25 16:29:25.876524+00
11	compute	batch-computeft3zfc8a0-20261225162925-52f6uxln	{"time":"2026-12-25T16:29:25.821071Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":6,"waiting":6},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 6 succeeded, 6 waiting.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln","started":null,"status":"Waiting","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeft3zfc8a0-20261225162925-52f6uxln","created":null,"ended":null,"index":0,"jobId":"live","message":"Kubernetes is starting the job.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-145ekfdb","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeft3zfc8a0-20261225162925-52f6uxln","created":null,"ended":null,"index":1,"jobId":"stopping","message":"Kubernetes is starting the job.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-nd4ecd0s","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeft3zfc8a0-20261225162925-52f6uxln","created":null,"ended":null,"index":2,"jobId":"uncreated","message":"Kubernetes is starting the job.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-9m3e4ao9","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeft3zfc8a0-20261225162925-52f6uxln","created":null,"ended":null,"index":3,"jobId":"backing-off","message":"Kubernetes is starting the job.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-vv2dw8bq","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
12	compute	batch-computeft3zfc8a0-20261225162925-52f6uxln	{"time":"2026-12-25T16:29:25.825929Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":1,"failed":0,"running":1,"stopped":0,"succeeded":0,"total":6,"waiting":5},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 6 succeeded, 1 active, 5 waiting.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeft3zfc8a0-20261225162925-52f6uxln","created":"2026-12-25T16:29:25Z","ended":null,"index":0,"jobId":"live","message":"The job is running.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-145ekfdb","phase":"Active","podStatuses":[{"containerStarted":"2026-12-25T16:29:25Z","created":"2026-12-25T16:29:25Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-145ekfdb-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2026-12-25T16:29:25Z"}],"started":"2026-12-25T16:29:25Z","status":"Running","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"BatchChanged"}]}	2026-12-25 16:29:25.876524+00
13	compute	batch-computeft3zfc8a0-20261225162925-52f6uxln	{"time":"2026-12-25T16:29:25.829717Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":1,"failed":0,"running":1,"stopped":0,"succeeded":0,"total":6,"waiting":5},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 6 succeeded, 1 active, 5 waiting.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeft3zfc8a0-20261225162925-52f6uxln","created":"2026-12-25T16:29:25Z","ended":null,"index":0,"jobId":"live","message":"The job is running.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-145ekfdb","phase":"Active","podStatuses":[{"containerStarted":"2026-12-25T16:29:25Z","created":"2026-12-25T16:29:25Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-145ekfdb-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2026-12-25T16:29:25Z"}],"report":{"progress":0.5},"started":"2026-12-25T16:29:25Z","status":"Running","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
14	compute	batch-computeft3zfc8a0-20261225162925-52f6uxln	{"time":"2026-12-25T16:29:25.83367Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":2,"failed":0,"running":2,"stopped":0,"succeeded":0,"total":6,"waiting":4},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 6 succeeded, 2 active, 4 waiting.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeft3zfc8a0-20261225162925-52f6uxln","created":"2026-12-25T16:29:25Z","ended":null,"index":1,"jobId":"stopping","message":"The job is running.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-nd4ecd0s","phase":"Active","podStatuses":[{"containerStarted":"2026-12-25T16:29:25Z","created":"2026-12-25T16:29:25Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-nd4ecd0s-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2026-12-25T16:29:25Z"}],"started":"2026-12-25T16:29:25Z","status":"Running","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
15	compute	batch-computeft3zfc8a0-20261225162925-52f6uxln	{"time":"2026-12-25T16:29:25.837814Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":2,"failed":0,"running":2,"stopped":0,"succeeded":0,"total":6,"waiting":4},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 6 succeeded, 2 active, 4 waiting.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computeft3zfc8a0-20261225162925-52f6uxln","created":"2026-12-25T16:29:25Z","ended":null,"index":1,"jobId":"stopping","message":"A request stopped the job. Waiting for node node-1 to confirm that the pod has ended.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-nd4ecd0s","phase":"Active","podStatuses":[{"containerStarted":"2026-12-25T16:29:25Z","created":"2026-12-25T16:29:25Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-nd4ecd0s-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Running"},"startTime":"2026-12-25T16:29:25Z"}],"reason":"StopRequested","started":"2026-12-25T16:29:25Z","status":"Stopping","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
16	compute	batch-computeft3zfc8a0-20261225162925-52f6uxln	{"time":"2026-12-25T16:29:25.840888Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"running","batchType":"batch","condition":"Active","counts":{"active":2,"failed":0,"running":2,"stopped":0,"succeeded":0,"total":6,"waiting":4},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 6 succeeded, 2 active, 4 waiting.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":2,"batchName":"batch-computeft3zfc8a0-20261225162925-52f6uxln","created":null,"ended":null,"index":3,"jobId":"backing-off","message":"The next attempt is due at 2026-12-25T16:39:25Z. Attempt 1 failed with NonZeroExitCode: The program exited with 1.","name":"batch-computeft3zfc8a0-20261225162925-52f6uxln-vv2dw8bq","nextAttempt":"2026-12-25T16:39:25Z","phase":"Waiting","reason":"RestartBackoff","restarts":1,"started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
17	compute	batch-computegmsjlhukb-20261225162925-52cu9r32	{"time":"2026-12-25T16:29:25.846886Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"until","batchType":"batch","condition":"Waiting","count":3,"counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"maxParallel":1,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computegmsjlhukb-20261225162925-52cu9r32","started":null,"status":"Waiting","submittedBy":"ci","until":"metrics.loss.min \\u003c 0.001","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"BatchCreated"}]}	2026-12-25 16:29:25.876524+00
18	compute	batch-computegmsjlhukb-20261225162925-52cu9r32	{"time":"2026-12-25T16:29:25.852311Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"until","batchType":"batch","condition":"Waiting","count":3,"counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"maxParallel":1,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computegmsjlhukb-20261225162925-52cu9r32","started":null,"status":"Waiting","submittedBy":"ci","until":"metrics.loss.min \\u003c 0.001","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computegmsjlhukb-20261225162925-52cu9r32","created":null,"ended":null,"index":0,"message":"Kubernetes is starting the job.","name":"batch-computegmsjlhukb-20261225162925-52cu9r32-vxe1pssi","phase":"Waiting","reason":"Starting","started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
19	compute	batch-computegmsjlhukb-20261225162925-52cu9r32	{"time":"2026-12-25T16:29:25.857081Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"until","batchType":"batch","condition":"Waiting","count":3,"counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"maxParallel":1,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computegmsjlhukb-20261225162925-52cu9r32","started":null,"status":"Waiting","submittedBy":"ci","until":"metrics.loss.min \\u003c 0.001","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computegmsjlhukb-20261225162925-52cu9r32","created":null,"ended":null,"index":0,"message":"Kubernetes is starting the job.","name":"batch-computegmsjlhukb-20261225162925-52cu9r32-vxe1pssi","phase":"Waiting","reason":"Starting","report":{"metrics":{"loss":0.25}},"started":null,"status":"Waiting","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}}]}	2026-12-25 16:29:25.876524+00
20	compute	batch-computegmsjlhukb-20261225162925-52cu9r32	{"time":"2026-12-25T16:29:25.86325Z","component":"compute","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"until","batchType":"batch","condition":"Active","count":3,"counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":1,"total":2,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"maxParallel":1,"message":"1 of 2 succeeded, 1 waiting.","name":"batch-computegmsjlhukb-20261225162925-52cu9r32","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","until":"metrics.loss.min \\u003c 0.001","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-computegmsjlhukb-20261225162925-52cu9r32","created":"2026-12-25T16:29:25Z","ended":"2026-12-25T16:29:25Z","exitCode":0,"index":0,"message":"The job succeeded.","name":"batch-computegmsjlhukb-20261225162925-52cu9r32-vxe1pssi","phase":"Succeeded","podStatuses":[{"containerStarted":"2026-12-25T16:29:25Z","created":"2026-12-25T16:29:25Z","endTime":"2026-12-25T16:29:25Z","exitCode":0,"image":"registry.example/compute:1.4","name":"batch-computegmsjlhukb-20261225162925-52cu9r32-vxe1pssi-pod","node":"node-1","podIndex":0,"replicaStatus":{"status":"Succeeded"},"startTime":"2026-12-25T16:29:25Z"}],"report":{"metrics":{"loss":0.25}},"started":"2026-12-25T16:29:25Z","status":"Succeeded","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"BatchChanged"}]}	2026-12-25 16:29:25.876524+00
21	compute	batch-computelc1bqng74-20261225162925-nijwpeb2	{"time":"2026-12-25T16:29:25.870799Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","after":["batch-computeghetu6ecp-20261225162925-pt9qvqj5","batch-computeft3zfc8a0-20261225162925-52f6uxln"],"batchId":"after","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. Waiting for batch batch-computeft3zfc8a0-20261225162925-52f6uxln to succeed.","name":"batch-computelc1bqng74-20261225162925-nijwpeb2","priority":5,"reason":"WaitingForDependency","started":null,"status":"Waiting","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"BatchCreated"}]}	2026-12-25 16:29:25.876524+00
22	compute	batch-computeo0h4mj72g-20261225162925-ujuxrzmy	{"time":"2026-12-25T16:29:25.881344Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"removed","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computeo0h4mj72g-20261225162925-ujuxrzmy","started":null,"status":"Waiting","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"BatchCreated"}]}	2026-12-25 16:29:25.891629+00
23	compute	batch-computeo0h4mj72g-20261225162925-ujuxrzmy	{"time":"2026-12-25T16:29:25.88456Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"removed","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 1 succeeded, 1 waiting. The batch is being removed.","name":"batch-computeo0h4mj72g-20261225162925-ujuxrzmy","reason":"Removing","removing":true,"started":null,"status":"Waiting","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"BatchRemoved"}]}	2026-12-25 16:29:25.891629+00
24	compute	batch-computelxmipbqbt-20261225162925-ugstkbtq	{"time":"2026-12-25T16:29:25.886529Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchType":"job","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":1,"waiting":1},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 1 succeeded, 1 waiting.","name":"batch-computelxmipbqbt-20261225162925-ugstkbtq","started":null,"status":"Waiting","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"BatchCreated"}]}	2026-12-25 16:29:25.891629+00
\.


--
-- Data for Name: component_counts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.component_counts (component, shard, waiting, active, running, succeeded, failed, stopped) FROM stdin;
compute	4	-6	2	2	3	2	0
compute	3	513	0	0	0	-1	1
\.


--
-- Data for Name: cron_schedules; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.cron_schedules (component, schedule, through) FROM stdin;
compute	@yearly	2026-12-25 16:29:25.890328+00
\.


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deliveries (key, id, component, batch_name, event, body, created, give_up, next_try, sealed, abandoned, tries, last_error) FROM stdin;
2	db897bea-d1d4-4149-9e0f-3f283ffb0f4b	compute	batch-computeo0h4mj72g-20261225162925-ujuxrzmy	Delete	\\x7b224465706c6f796d656e744e616d65223a22222c2262617463684964223a2272656d6f766564222c22626174636854797065223a226261746368222c22636f6e646974696f6e223a2257616974696e67222c22636f756e7473223a7b22616374697665223a302c226661696c6564223a302c2272756e6e696e67223a302c2273746f70706564223a302c22737563636565646564223a302c22746f74616c223a312c2277616974696e67223a317d2c2263726561746564223a22323032362d31322d32355431363a32393a32355a222c22656e646564223a6e756c6c2c226d657373616765223a2230206f662031207375636365656465642c20312077616974696e672e20546865206261746368206973206265696e672072656d6f7665642e222c226e616d65223a2262617463682d636f6d707574656f3068346d6a3732672d32303236313232353136323932352d756a7578727a6d79222c22726561736f6e223a2252656d6f76696e67222c2272656d6f76696e67223a747275652c2273746172746564223a6e756c6c2c22737461747573223a2257616974696e67222c227375626d69747465644279223a226369222c2275706461746564223a22323032362d31322d32355431363a32393a32352e38383435365a222c226a6f625374617475736573223a5b7b224465706c6f796d656e744e616d65223a22222c22617474656d7074223a312c2262617463684e616d65223a2262617463682d636f6d707574656f3068346d6a3732672d32303236313232353136323932352d756a7578727a6d79222c2263726561746564223a6e756c6c2c22656e646564223a6e756c6c2c22696e646578223a302c226d657373616765223a22546865206a6f62207761732064656c657465642e222c226e616d65223a2262617463682d636f6d707574656f3068346d6a3732672d32303236313232353136323932352d756a7578727a6d792d3432686767326f63222c227068617365223a2257616974696e67222c22726561736f6e223a2252656d6f76696e67222c2272656d6f76696e67223a747275652c2273746172746564223a6e756c6c2c22737461747573223a2257616974696e67222c227375626d6974746564223a22323032362d31322d32355431363a32393a32355a222c2275706461746564223a22323032362d31322d32355431363a32393a32352e38383435365a227d5d2c226576656e74223a2244656c657465227d	2026-12-25 16:29:25.892803+00	2026-12-26 16:29:25.892803+00	\N	f	f	0	
3	8151b04c-7b17-4682-8d47-ff1e3217e5e9	compute	batch-computelxmipbqbt-20261225162925-ugstkbtq	Create	\\x7b224465706c6f796d656e744e616d65223a22222c22626174636854797065223a226a6f62222c22636f6e646974696f6e223a2257616974696e67222c22636f756e7473223a7b22616374697665223a302c226661696c6564223a302c2272756e6e696e67223a302c2273746f70706564223a302c22737563636565646564223a302c22746f74616c223a312c2277616974696e67223a317d2c2263726561746564223a22323032362d31322d32355431363a32393a32355a222c22656e646564223a6e756c6c2c226d657373616765223a2230206f662031207375636365656465642c20312077616974696e672e222c226e616d65223a2262617463682d636f6d707574656c786d6970627162742d32303236313232353136323932352d756773746b627471222c2273746172746564223a6e756c6c2c22737461747573223a2257616974696e67222c227375626d69747465644279223a226369222c2275706461746564223a22323032362d31322d32355431363a32393a32352e3838363532395a222c226576656e74223a22437265617465227d	2026-12-25 16:29:25.892803+00	2026-12-26 16:29:25.892803+00	2026-12-25 16:29:25.892803+00	t	f	0	
1	daae3d1b-fa0c-4406-953f-00ed7dfeef8e	compute	batch-computeo0h4mj72g-20261225162925-ujuxrzmy	Create	\\x7b224465706c6f796d656e744e616d65223a22222c2262617463684964223a2272656d6f766564222c22626174636854797065223a226261746368222c22636f6e646974696f6e223a2257616974696e67222c22636f756e7473223a7b22616374697665223a302c226661696c6564223a302c2272756e6e696e67223a302c2273746f70706564223a302c22737563636565646564223a302c22746f74616c223a312c2277616974696e67223a317d2c2263726561746564223a22323032362d31322d32355431363a32393a32355a222c22656e646564223a6e756c6c2c226d657373616765223a2230206f662031207375636365656465642c20312077616974696e672e222c226e616d65223a2262617463682d636f6d707574656f3068346d6a3732672d32303236313232353136323932352d756a7578727a6d79222c2273746172746564223a6e756c6c2c22737461747573223a2257616974696e67222c227375626d69747465644279223a226369222c2275706461746564223a22323032362d31322d32355431363a32393a32352e3838313334345a222c226576656e74223a22437265617465227d	2026-12-25 16:29:25.892803+00	2026-12-26 16:29:25.892803+00	2026-12-25 16:29:26.904924+00	t	f	1	503 Service Unavailable
\.


--
-- Data for Name: feed; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.feed (one, head, trimmed) FROM stdin;
t	24	0
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.idempotency_keys (component, route, key, digest, reply, created) FROM stdin;
compute	POST /jobs	once	\\x01	\\x7b7d	2026-12-25 16:29:25.886659+00
\.


--
-- Data for Name: installation; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.installation (one, id, token_key, cluster, namespace) FROM stdin;
t	602079eb-51e1-4805-b235-a20e6aeeb803	\\xc969f7ce620d45e49d0e9209d116b968b477c01938494eba8af113380edca00e	namespace-uid	jobs
\.


--
-- Data for Name: job_dependencies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.job_dependencies (batch, needed, dependant, heard) FROM stdin;
2	0	4	Pending
\.


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.jobs (batch, seq, component, index, spec, job_id, labels, needed, shape, held, removed, stop, restart, overrides, restarted, applied, attempt, phase, queued, running, reason, message, restarts, not_before, ended, updated, unmet, broken, untold) FROM stdin;
1	0	compute	0	0	text	{"run": "7"}	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Succeeded	f	f		The job succeeded.	0	\N	2026-12-25 16:29:25.782624+00	2026-12-25 16:29:25.783833+00	0	0	f
1	2	compute	2	2	secret	{"run": "7"}	f	359948470426643488	f	f	\N	f	\N	\N	0	1	Failed	f	f	NonZeroExitCode	The program exited with 4.	0	\N	2026-12-25 16:29:25.795698+00	2026-12-25 16:29:25.796349+00	0	0	f
1	1	compute	1	1	bytes	{"run": "7"}	f	-868105273245423930	f	f	\N	f	{"imageTagName":"1.5"}	2026-12-25 16:29:25.801206+00	0	2	Succeeded	f	f		The job succeeded.	0	\N	2026-12-25 16:29:25.809912+00	2026-12-25 16:29:25.810768+00	0	0	f
2	4	compute	4	4	dependant	\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	f	f			0	\N	\N	2026-12-25 16:29:25.815743+00	1	0	f
2	5	compute	5	5	held	\N	f	359948470426643487	t	f	\N	f	\N	\N	0	1	Waiting	f	f			0	\N	\N	2026-12-25 16:29:25.815743+00	0	0	f
2	2	compute	2	2	uncreated	\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	f	f	Starting	Kubernetes is starting the job.	0	\N	\N	2026-12-25 16:29:25.821071+00	0	0	f
2	0	compute	0	0	live	\N	t	359948470426643487	f	f	\N	f	\N	\N	0	1	Active	f	t			0	\N	\N	2026-12-25 16:29:25.829717+00	0	0	f
2	1	compute	1	1	stopping	\N	f	359948470426643487	f	f	{"reason":"StopRequested","message":"A request stopped the job."}	f	\N	\N	0	1	Active	f	t			0	\N	\N	2026-12-25 16:29:25.837814+00	0	0	f
2	3	compute	3	3	backing-off	\N	f	359948470426643487	f	f	\N	f	\N	\N	0	2	Waiting	f	f		Attempt 1 failed with NonZeroExitCode: The program exited with 1.	1	2026-12-25 16:39:25.841754+00	\N	2026-12-25 16:29:25.840888+00	0	0	f
3	1	compute	1	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.86325+00	0	0	f
3	0	compute	0	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Succeeded	f	f		The job succeeded.	0	\N	2026-12-25 16:29:25.862412+00	2026-12-25 16:29:25.86325+00	0	0	f
4	0	compute	0	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.870799+00	0	0	f
5	0	compute	0	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.881344+00	0	0	f
6	0	compute	0	0	single	\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.886529+00	0	0	f
7	0	compute	0	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	1	compute	1	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	2	compute	2	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	3	compute	3	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	4	compute	4	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	5	compute	5	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	6	compute	6	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	7	compute	7	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	8	compute	8	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	9	compute	9	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	10	compute	10	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	11	compute	11	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	12	compute	12	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	13	compute	13	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	14	compute	14	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	15	compute	15	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	16	compute	16	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	17	compute	17	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	18	compute	18	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	19	compute	19	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	20	compute	20	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	21	compute	21	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	22	compute	22	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	23	compute	23	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	24	compute	24	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	25	compute	25	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	26	compute	26	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	27	compute	27	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	28	compute	28	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	29	compute	29	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	30	compute	30	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	31	compute	31	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	32	compute	32	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	33	compute	33	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	34	compute	34	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	35	compute	35	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	36	compute	36	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	37	compute	37	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	38	compute	38	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	39	compute	39	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	40	compute	40	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	41	compute	41	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	42	compute	42	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	43	compute	43	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	44	compute	44	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	45	compute	45	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	46	compute	46	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	47	compute	47	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	48	compute	48	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	49	compute	49	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	50	compute	50	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	51	compute	51	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	52	compute	52	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	53	compute	53	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	54	compute	54	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	55	compute	55	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	56	compute	56	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	57	compute	57	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	58	compute	58	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	59	compute	59	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	60	compute	60	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	61	compute	61	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	62	compute	62	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	63	compute	63	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	64	compute	64	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	65	compute	65	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	66	compute	66	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	67	compute	67	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	68	compute	68	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	69	compute	69	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	70	compute	70	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	71	compute	71	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	72	compute	72	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	73	compute	73	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	74	compute	74	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	75	compute	75	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	76	compute	76	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	77	compute	77	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	78	compute	78	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	79	compute	79	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	80	compute	80	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	81	compute	81	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	82	compute	82	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	83	compute	83	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	84	compute	84	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	85	compute	85	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	86	compute	86	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	87	compute	87	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	88	compute	88	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	89	compute	89	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	90	compute	90	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	91	compute	91	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	92	compute	92	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	93	compute	93	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	94	compute	94	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	95	compute	95	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	96	compute	96	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	97	compute	97	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	98	compute	98	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	99	compute	99	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	100	compute	100	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	101	compute	101	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	102	compute	102	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	103	compute	103	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	104	compute	104	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	105	compute	105	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	106	compute	106	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	107	compute	107	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	108	compute	108	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	109	compute	109	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	110	compute	110	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	111	compute	111	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	112	compute	112	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	113	compute	113	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	114	compute	114	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	115	compute	115	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	116	compute	116	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	117	compute	117	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	118	compute	118	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	119	compute	119	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	120	compute	120	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	121	compute	121	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	122	compute	122	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	123	compute	123	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	124	compute	124	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	125	compute	125	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	126	compute	126	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	127	compute	127	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	128	compute	128	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	129	compute	129	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	130	compute	130	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	131	compute	131	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	132	compute	132	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	133	compute	133	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	134	compute	134	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	135	compute	135	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	136	compute	136	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	137	compute	137	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	138	compute	138	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	139	compute	139	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	140	compute	140	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	141	compute	141	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	142	compute	142	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	143	compute	143	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	144	compute	144	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	145	compute	145	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	146	compute	146	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	147	compute	147	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	148	compute	148	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	149	compute	149	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	150	compute	150	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	151	compute	151	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	152	compute	152	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	153	compute	153	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	154	compute	154	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	155	compute	155	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	156	compute	156	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	157	compute	157	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	158	compute	158	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	159	compute	159	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	160	compute	160	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	161	compute	161	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	162	compute	162	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	163	compute	163	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	164	compute	164	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	165	compute	165	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	166	compute	166	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	167	compute	167	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	168	compute	168	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	169	compute	169	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	170	compute	170	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	171	compute	171	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	172	compute	172	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	173	compute	173	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	174	compute	174	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	175	compute	175	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	176	compute	176	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	177	compute	177	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	178	compute	178	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	179	compute	179	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	180	compute	180	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	181	compute	181	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	182	compute	182	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	183	compute	183	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	184	compute	184	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	185	compute	185	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	186	compute	186	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	187	compute	187	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	188	compute	188	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	189	compute	189	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	190	compute	190	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	191	compute	191	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	192	compute	192	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	193	compute	193	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	194	compute	194	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	195	compute	195	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	196	compute	196	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	197	compute	197	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	198	compute	198	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	199	compute	199	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	200	compute	200	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	201	compute	201	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	202	compute	202	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	203	compute	203	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	204	compute	204	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	205	compute	205	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	206	compute	206	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	207	compute	207	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	208	compute	208	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	209	compute	209	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	210	compute	210	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	211	compute	211	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	212	compute	212	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	213	compute	213	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	214	compute	214	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	215	compute	215	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	216	compute	216	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	217	compute	217	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	218	compute	218	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	219	compute	219	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	220	compute	220	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	221	compute	221	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	222	compute	222	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	223	compute	223	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	224	compute	224	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	225	compute	225	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	226	compute	226	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	227	compute	227	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	228	compute	228	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	229	compute	229	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	230	compute	230	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	231	compute	231	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	232	compute	232	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	233	compute	233	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	234	compute	234	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	235	compute	235	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	236	compute	236	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	237	compute	237	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	238	compute	238	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	239	compute	239	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	240	compute	240	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	241	compute	241	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	242	compute	242	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	243	compute	243	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	244	compute	244	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	245	compute	245	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	246	compute	246	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	247	compute	247	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	248	compute	248	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	249	compute	249	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	250	compute	250	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	251	compute	251	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	252	compute	252	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	253	compute	253	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	254	compute	254	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	255	compute	255	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	256	compute	256	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	257	compute	257	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	258	compute	258	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	259	compute	259	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	260	compute	260	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	261	compute	261	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	262	compute	262	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	263	compute	263	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	264	compute	264	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	265	compute	265	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	266	compute	266	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	267	compute	267	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	268	compute	268	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	269	compute	269	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	270	compute	270	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	271	compute	271	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	272	compute	272	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	273	compute	273	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	274	compute	274	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	275	compute	275	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	276	compute	276	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	277	compute	277	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	278	compute	278	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	279	compute	279	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	280	compute	280	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	281	compute	281	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	282	compute	282	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	283	compute	283	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	284	compute	284	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	285	compute	285	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	286	compute	286	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	287	compute	287	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	288	compute	288	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	289	compute	289	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	290	compute	290	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	291	compute	291	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	292	compute	292	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	293	compute	293	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	294	compute	294	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	295	compute	295	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	296	compute	296	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	297	compute	297	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	298	compute	298	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	299	compute	299	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	300	compute	300	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	301	compute	301	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	302	compute	302	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	303	compute	303	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	304	compute	304	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	305	compute	305	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	306	compute	306	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	307	compute	307	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	308	compute	308	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	309	compute	309	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	310	compute	310	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	311	compute	311	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	312	compute	312	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	313	compute	313	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	314	compute	314	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	315	compute	315	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	316	compute	316	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	317	compute	317	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	318	compute	318	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	319	compute	319	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	320	compute	320	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	321	compute	321	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	322	compute	322	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	323	compute	323	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	324	compute	324	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	325	compute	325	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	326	compute	326	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	327	compute	327	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	328	compute	328	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	329	compute	329	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	330	compute	330	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	331	compute	331	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	332	compute	332	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	333	compute	333	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	334	compute	334	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	335	compute	335	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	336	compute	336	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	337	compute	337	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	338	compute	338	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	339	compute	339	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	340	compute	340	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	341	compute	341	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	342	compute	342	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	343	compute	343	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	344	compute	344	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	345	compute	345	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	346	compute	346	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	347	compute	347	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	348	compute	348	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	349	compute	349	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	350	compute	350	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	351	compute	351	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	352	compute	352	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	353	compute	353	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	354	compute	354	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	355	compute	355	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	356	compute	356	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	357	compute	357	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	358	compute	358	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	359	compute	359	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	360	compute	360	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	361	compute	361	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	362	compute	362	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	363	compute	363	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	364	compute	364	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	365	compute	365	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	366	compute	366	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	367	compute	367	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	368	compute	368	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	369	compute	369	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	370	compute	370	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	371	compute	371	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	372	compute	372	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	373	compute	373	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	374	compute	374	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	375	compute	375	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	376	compute	376	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	377	compute	377	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	378	compute	378	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	379	compute	379	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	380	compute	380	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	381	compute	381	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	382	compute	382	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	383	compute	383	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	384	compute	384	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	385	compute	385	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	386	compute	386	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	387	compute	387	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	388	compute	388	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	389	compute	389	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	390	compute	390	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	391	compute	391	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	392	compute	392	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	393	compute	393	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	394	compute	394	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	395	compute	395	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	396	compute	396	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	397	compute	397	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	398	compute	398	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	399	compute	399	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	400	compute	400	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	401	compute	401	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	402	compute	402	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	403	compute	403	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	404	compute	404	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	405	compute	405	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	406	compute	406	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	407	compute	407	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	408	compute	408	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	409	compute	409	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	410	compute	410	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	411	compute	411	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	412	compute	412	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	413	compute	413	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	414	compute	414	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	415	compute	415	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	416	compute	416	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	417	compute	417	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	418	compute	418	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	419	compute	419	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	420	compute	420	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	421	compute	421	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	422	compute	422	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	423	compute	423	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	424	compute	424	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	425	compute	425	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	426	compute	426	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	427	compute	427	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	428	compute	428	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	429	compute	429	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	430	compute	430	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	431	compute	431	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	432	compute	432	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	433	compute	433	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	434	compute	434	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	435	compute	435	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	436	compute	436	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	437	compute	437	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	438	compute	438	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	439	compute	439	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	440	compute	440	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	441	compute	441	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	442	compute	442	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	443	compute	443	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	444	compute	444	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	445	compute	445	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	446	compute	446	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	447	compute	447	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	448	compute	448	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	449	compute	449	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	450	compute	450	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	451	compute	451	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	452	compute	452	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	453	compute	453	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	454	compute	454	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	455	compute	455	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	456	compute	456	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	457	compute	457	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	458	compute	458	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	459	compute	459	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	460	compute	460	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	461	compute	461	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	462	compute	462	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	463	compute	463	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	464	compute	464	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	465	compute	465	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	466	compute	466	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	467	compute	467	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	468	compute	468	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	469	compute	469	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	470	compute	470	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	471	compute	471	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	472	compute	472	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	473	compute	473	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	474	compute	474	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	475	compute	475	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	476	compute	476	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	477	compute	477	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	478	compute	478	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	479	compute	479	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	480	compute	480	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	481	compute	481	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	482	compute	482	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	483	compute	483	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	484	compute	484	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	485	compute	485	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	486	compute	486	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	487	compute	487	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	488	compute	488	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	489	compute	489	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	490	compute	490	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	491	compute	491	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	492	compute	492	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	493	compute	493	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	494	compute	494	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	495	compute	495	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	496	compute	496	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	497	compute	497	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	498	compute	498	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	499	compute	499	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Waiting	t	f			0	\N	\N	2026-12-25 16:29:25.906632+00	0	0	f
7	500	compute	500	0		\N	f	359948470426643487	f	f	\N	f	\N	\N	0	1	Stopped	f	f	StopRequested	A request stopped the job.	0	\N	2026-12-25 16:29:25.919026+00	2026-12-25 16:29:25.919026+00	0	0	f
\.


--
-- Data for Name: lanes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.lanes (batch, shape, component, room, priority, live, turn) FROM stdin;
3	359948470426643487	compute	1	0	0	2026-12-25 16:29:25.86325+00
4	359948470426643487	compute	0	5	0	2026-12-25 16:29:25.871169+00
6	359948470426643487	compute	1	0	0	2026-12-25 16:29:25.886659+00
7	359948470426643487	compute	0	0	0	2026-12-25 16:29:25.906827+00
\.


--
-- Data for Name: lease; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.lease (epoch, holder, expires, cluster_outage) FROM stdin;
1	snapshot	-infinity	
\.


--
-- Data for Name: logs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.logs (batch, seq, number, pod, size, final, whole, tail) FROM stdin;
1	0	1	batch-computeghetu6ecp-20261225162925-pt9qvqj5-hdcp2q63-pod	13	t	t	\\x646f6e65000a
\.


--
-- Data for Name: metrics; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.metrics (batch, seq, name, value) FROM stdin;
3	0	loss	0.25
\.


--
-- Data for Name: notifier; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.notifier (one, components, "position", next_seq) FROM stdin;
t	{compute}	24	0
\.


--
-- Data for Name: outbox; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.outbox (id, component, batch_name, change) FROM stdin;
25	compute	batch-compute6rgij3imi-20261225162925-6tacl7rg	{"time":"2026-12-25T16:29:25.906632Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pending","batchType":"batch","condition":"Waiting","counts":{"active":0,"failed":0,"running":0,"stopped":0,"succeeded":0,"total":501,"waiting":501},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 501 succeeded, 501 waiting.","name":"batch-compute6rgij3imi-20261225162925-6tacl7rg","started":null,"status":"Waiting","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"BatchCreated"}]}
26	compute	batch-compute6rgij3imi-20261225162925-6tacl7rg	{"time":"2026-12-25T16:29:25.919026Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pending","batchType":"batch","condition":"Active","counts":{"active":0,"failed":0,"running":0,"stopped":1,"succeeded":0,"total":501,"waiting":500},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 501 succeeded, 1 stopped, 500 waiting.","name":"batch-compute6rgij3imi-20261225162925-6tacl7rg","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"JobChanged","job":{"DeploymentName":"","attempt":1,"batchName":"batch-compute6rgij3imi-20261225162925-6tacl7rg","created":null,"ended":"2026-12-25T16:29:25Z","index":500,"message":"A request stopped the job.","name":"batch-compute6rgij3imi-20261225162925-6tacl7rg-vp81bbme","phase":"Stopped","reason":"StopRequested","started":null,"status":"Stopped","submitted":"2026-12-25T16:29:25Z","updated":"2026-12-25T16:29:25Z"}},{"type":"BatchChanged"}]}
27	compute	batch-compute6rgij3imi-20261225162925-6tacl7rg	{"time":"2026-12-25T16:29:25.921739Z","component":"compute","actor":"ci","batch":{"DeploymentName":"compute-8e394e79ba3d09e1","batchId":"pending","batchType":"batch","condition":"Active","counts":{"active":0,"failed":0,"running":0,"stopped":1,"succeeded":0,"total":501,"waiting":500},"created":"2026-12-25T16:29:25Z","ended":null,"message":"0 of 501 succeeded, 1 stopped, 500 waiting.","name":"batch-compute6rgij3imi-20261225162925-6tacl7rg","restart":"2026-12-25T16:29:25Z","started":"2026-12-25T16:29:25Z","status":"Active","submittedBy":"ci","updated":"2026-12-25T16:29:25Z"},"events":[{"type":"Requested","action":"Restart"}]}
\.


--
-- Data for Name: revisions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.revisions (name, revision) FROM stdin;
compute-8e394e79ba3d09e1	{"component":"compute","settings":{"image":"registry.example/compute:1.4","resources":{"requests":{"cpu":"500m","memory":"1Gi"}},"variables":{"MODE":"fast"}},"payloadPath":"/batchyard/input","ports":[{"name":"http","port":9000}],"podTemplate":{"metadata":{},"spec":{"containers":null,"serviceAccountName":"compute"}},"jobLabels":{"team":"rocks"},"nodeLabels":{"architecture":"kubernetes.io/arch","nodeType":"radix-nodetype","gpu":"radix-node-gpu","gpuResource":"nvidia.com/gpu"},"restricted":true}
\.


--
-- Data for Name: schema_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.schema_migrations (version, dirty) FROM stdin;
1	f
\.


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secrets (name) FROM stdin;
batchyard-6iyadaopejauiwav3y7sk2mkma
batchyard-o3xou4ajibuuyvzt6mlh7i56ag
batchyard-ebouaqa2ojiayirkg7stssl4g3
batchyard-252pwagnkibcc7mp4hcej2dkhb
\.


--
-- Data for Name: specs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.specs (batch, "position", job_id, labels, settings, payload_secret, depends_on, suspend, shape, payload) FROM stdin;
1	-1		\N	{"timeLimitSeconds":60}	\N	\N	f	0	\N
1	0	text	\N	{"variables":{"MODE":"it's slow"}}	\N	\N	f	359948470426643487	\\x746162092c206e65776c696e650a2c206261636b736c617368205c2e20616e6420c3b8
1	1	bytes	\N	\N	\N	\N	f	359948470426643487	\\x00ff000a
1	2	secret	\N	\N	{"key":"a","name":"inputs"}	\N	f	359948470426643488	\N
2	-1		\N	\N	\N	\N	f	0	\N
2	0	live	\N	\N	\N	\N	f	359948470426643487	\\x61
2	1	stopping	\N	\N	\N	\N	f	359948470426643487	\N
2	2	uncreated	\N	\N	\N	\N	f	359948470426643487	\N
2	3	backing-off	\N	{"restartPolicy":{"backoffSeconds":600,"when":"OnFailure"}}	\N	\N	f	359948470426643487	\N
2	4	dependant	\N	\N	\N	[0]	f	359948470426643487	\N
2	5	held	\N	\N	\N	\N	t	359948470426643487	\N
3	-1		\N	\N	\N	\N	f	0	\N
3	0		\N	\N	\N	\N	f	359948470426643487	\N
4	-1		\N	\N	\N	\N	f	0	\N
4	0		\N	\N	\N	\N	f	359948470426643487	\N
5	-1		\N	\N	\N	\N	f	0	\N
5	0		\N	\N	\N	\N	f	359948470426643487	\N
6	0	single	\N	\N	\N	\N	f	359948470426643487	\\x616c6f6e65
7	-1		\N	\N	\N	\N	f	0	\N
7	0		\N	\N	\N	\N	f	359948470426643487	\N
\.


--
-- Name: batch_keys; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.batch_keys', 7, true);


--
-- Name: deliveries_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.deliveries_key_seq', 3, true);


--
-- Name: outbox_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.outbox_id_seq', 27, true);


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
-- Name: changes changes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY ("position");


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
-- Name: idempotency_keys idempotency_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (component, route, key);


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
-- Name: revisions revisions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (name);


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
-- Name: specs specs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.specs
    ADD CONSTRAINT specs_pkey PRIMARY KEY (batch, "position");


--
-- Name: attempts_by_ended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX attempts_by_ended ON public.attempts USING btree (component, ended) WHERE ((ended IS NOT NULL) AND (uid <> ''::text));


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

CREATE INDEX batch_dependencies_unheard ON public.batch_dependencies USING btree (dependant) WHERE (NOT heard);


--
-- Name: batches_by_created; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_created ON public.batches USING btree (created);


--
-- Name: batches_by_ended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_ended ON public.batches USING btree (ended) WHERE ((ended IS NOT NULL) AND (NOT removed));


--
-- Name: batches_by_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_id ON public.batches USING btree (component, batch_id, key) WHERE (batch_id <> ''::text);


--
-- Name: batches_by_labels; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_labels ON public.batches USING gin (labels) WHERE (labels IS NOT NULL);


--
-- Name: batches_by_parent; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_parent ON public.batches USING btree (parent) WHERE (parent <> ''::text);


--
-- Name: batches_by_reason; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_by_reason ON public.batches USING btree (component, reason, key) WHERE ((reason <> ''::text) AND (type = 'batch'::text));


--
-- Name: batches_cron_unfinished; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_cron_unfinished ON public.batches USING btree (component, key) WHERE ((origin = 'Cron'::text) AND (ended IS NULL));


--
-- Name: batches_listed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_listed ON public.batches USING btree (component, type, condition, outcome, key);


--
-- Name: batches_pending; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_pending ON public.batches USING btree (key) WHERE (pending IS NOT NULL);


--
-- Name: batches_removed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX batches_removed ON public.batches USING btree (key) WHERE removed;


--
-- Name: changes_by_batch; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX changes_by_batch ON public.changes USING btree (batch_name, "position");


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
-- Name: job_dependencies_by_needed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX job_dependencies_by_needed ON public.job_dependencies USING btree (batch, needed, heard);


--
-- Name: jobs_backing_off; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_backing_off ON public.jobs USING btree (not_before) WHERE (not_before IS NOT NULL);


--
-- Name: jobs_by_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_id ON public.jobs USING btree (component, job_id, ((- batch)), seq) WHERE (job_id <> ''::text);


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

CREATE INDEX jobs_listed ON public.jobs USING btree (component, phase, ((- batch)), seq);


--
-- Name: jobs_queued; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_queued ON public.jobs USING btree (batch, shape, seq) WHERE queued;


--
-- Name: jobs_removed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_removed ON public.jobs USING btree (batch, seq) WHERE removed;


--
-- Name: jobs_untold; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_untold ON public.jobs USING btree (batch, seq) WHERE untold;


--
-- Name: lanes_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX lanes_by_age ON public.lanes USING btree (component, batch) WHERE (room > 0);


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

CREATE UNIQUE INDEX one_live_attempt ON public.attempts USING btree (batch, seq) WHERE (ended IS NULL);


--
-- Name: attempts attempt_only_moves_forward; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER attempt_only_moves_forward BEFORE UPDATE ON public.attempts FOR EACH ROW WHEN (((new.phase < old.phase) OR ((old.uid <> ''::text) AND (new.uid <> old.uid)) OR ((old.ended IS NOT NULL) AND (old.released OR (NOT new.released) OR (((((((((((new.uid IS DISTINCT FROM old.uid) OR (new.phase IS DISTINCT FROM old.phase)) OR (new.reason IS DISTINCT FROM old.reason)) OR (new.message IS DISTINCT FROM old.message)) OR (new.failed IS DISTINCT FROM old.failed)) OR (new.exit_code IS DISTINCT FROM old.exit_code)) OR ((new.pods)::text IS DISTINCT FROM (old.pods)::text)) OR ((new.report)::text IS DISTINCT FROM (old.report)::text)) OR (new.created IS DISTINCT FROM old.created)) OR (new.started IS DISTINCT FROM old.started)) OR (new.ended IS DISTINCT FROM old.ended)))))) EXECUTE FUNCTION public.refuse_change();


--
-- Name: attempts attempt_stays_until_released; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER attempt_stays_until_released BEFORE DELETE ON public.attempts FOR EACH ROW WHEN ((((old.uid <> ''::text) OR (old.ended IS NOT NULL)) AND (NOT old.released))) EXECUTE FUNCTION public.refuse_change();


--
-- Name: jobs job_only_moves_forward; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER job_only_moves_forward BEFORE UPDATE ON public.jobs FOR EACH ROW WHEN (((new.attempt < old.attempt) OR ((new.attempt = old.attempt) AND (new.phase <> old.phase) AND ((new.phase < old.phase) OR (old.phase > 'Active'::public.phase))))) EXECUTE FUNCTION public.refuse_change();


--
-- Name: attempts attempts_batch_seq_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_batch_seq_fkey FOREIGN KEY (batch, seq) REFERENCES public.jobs(batch, seq) ON DELETE CASCADE;


--
-- Name: batch_dependencies batch_dependencies_dependant_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_dependencies
    ADD CONSTRAINT batch_dependencies_dependant_fkey FOREIGN KEY (dependant) REFERENCES public.batches(key) ON DELETE CASCADE;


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
-- PostgreSQL database dump complete
--


