DELETE FROM deleted_ids d
WHERE EXISTS (SELECT FROM deleted_ids WHERE (component, id) = (d.component, d.id) AND (deleted, owner) > (d.deleted, d.owner));
ALTER TABLE deleted_ids DROP COLUMN owner, ADD PRIMARY KEY (component, id);

CREATE OR REPLACE FUNCTION remember_batch_ids() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deleted_ids (component, id, batch_name)
    SELECT DISTINCT ON (component, batch_id) component, batch_id, name
    FROM gone WHERE batch_id <> '' ORDER BY component, batch_id, key DESC
    ON CONFLICT (component, id) DO UPDATE SET batch_name = excluded.batch_name, seq = NULL, deleted = excluded.deleted;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION remember_job_ids() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deleted_ids (component, id, batch_name, seq)
    SELECT DISTINCT ON (j.component, j.job_id) j.component, j.job_id, b.name, j.seq
    FROM gone j, LATERAL (SELECT name FROM batches WHERE key = j.batch OFFSET 0) b
    WHERE j.job_id <> '' ORDER BY j.component, j.job_id, j.batch DESC
    ON CONFLICT (component, id) DO UPDATE SET batch_name = excluded.batch_name, seq = excluded.seq, deleted = excluded.deleted;
    RETURN NULL;
END $$;

DROP INDEX batches_listed_by_owner, batches_listed_by_name;
ALTER TABLE batches DROP COLUMN submitter_limits;
