-- Nothing here changes what a row holds, or rewrites one, so replicas of 1.0.0 keep running.
-- The locks are taken as in the migrations before, and for the same reason.
DO $$
BEGIN
    SET LOCAL lock_timeout = '1500ms';
    FOR try IN 1..100 LOOP
        BEGIN
            LOCK TABLE jobs, outbox, changes, deliveries IN ACCESS EXCLUSIVE MODE;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.5 + random());
        END;
    END LOOP;
    RAISE EXCEPTION 'another session, perhaps a backup, keeps the tables locked: try again once it has ended';
END $$;

-- Every job starts with these values, so an insert need not send them.
ALTER TABLE jobs
    ALTER removed SET DEFAULT false,
    ALTER restart SET DEFAULT false,
    ALTER attempt SET DEFAULT 1,
    ALTER phase SET DEFAULT 'Waiting',
    ALTER running SET DEFAULT false,
    ALTER reason SET DEFAULT '',
    ALTER message SET DEFAULT '',
    ALTER restarts SET DEFAULT 0,
    ALTER broken SET DEFAULT 0,
    ALTER untold SET DEFAULT false;

-- Postgres searches a full page for equal keys before it splits it. No two jobs have the same key in these.
ALTER INDEX jobs_listed SET (deduplicate_items = off);
ALTER INDEX jobs_by_id SET (deduplicate_items = off);
ALTER INDEX jobs_queued SET (deduplicate_items = off);

-- A compressed value stays in its row if that fits in a page. By default one of over 2 kB
-- is cut into rows of a TOAST table, each with an index entry. The names need the
-- same setting, or Postgres would move them out of the row before it tried to compress the value.
ALTER TABLE outbox
    ALTER change SET STORAGE MAIN,
    ALTER component SET STORAGE MAIN,
    ALTER batch_name SET STORAGE MAIN;
ALTER TABLE changes
    ALTER change SET STORAGE MAIN,
    ALTER component SET STORAGE MAIN,
    ALTER batch_name SET STORAGE MAIN;
ALTER TABLE deliveries
    ALTER body SET STORAGE MAIN,
    ALTER component SET STORAGE MAIN,
    ALTER batch_name SET STORAGE MAIN,
    ALTER last_error SET STORAGE MAIN;

-- lz4 is several times as fast as the default. A change is compressed once, in the outbox, and is then moved as it is.
DO $$
BEGIN
    ALTER TABLE outbox ALTER change SET COMPRESSION lz4;
    ALTER TABLE deliveries ALTER body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL; -- this server was built without it
END $$;

UPDATE schema_migrations SET dirty = false;
