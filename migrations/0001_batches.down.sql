DROP TABLE deliveries, notifier, logs, feed, changes, outbox, idempotency_keys, cron_schedules, component_counts, metrics, batch_dependencies, job_dependencies,
    secrets, lanes, attempts, jobs, specs, batches, revisions, lease, installation;
DROP SEQUENCE batch_keys;
DROP FUNCTION refuse_change;
DROP TYPE phase;
