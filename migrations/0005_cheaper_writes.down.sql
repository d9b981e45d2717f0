ALTER TABLE outbox
    ALTER change SET COMPRESSION default,
    ALTER change SET STORAGE EXTENDED,
    ALTER component SET STORAGE EXTENDED,
    ALTER batch_name SET STORAGE EXTENDED;
ALTER TABLE changes
    ALTER change SET STORAGE EXTENDED,
    ALTER component SET STORAGE EXTENDED,
    ALTER batch_name SET STORAGE EXTENDED;
ALTER TABLE deliveries
    ALTER body SET COMPRESSION default,
    ALTER body SET STORAGE EXTENDED,
    ALTER component SET STORAGE EXTENDED,
    ALTER batch_name SET STORAGE EXTENDED,
    ALTER last_error SET STORAGE EXTENDED;

ALTER INDEX jobs_listed RESET (deduplicate_items);
ALTER INDEX jobs_by_id RESET (deduplicate_items);
ALTER INDEX jobs_queued RESET (deduplicate_items);

ALTER TABLE jobs
    ALTER removed DROP DEFAULT,
    ALTER restart DROP DEFAULT,
    ALTER attempt DROP DEFAULT,
    ALTER phase DROP DEFAULT,
    ALTER running DROP DEFAULT,
    ALTER reason DROP DEFAULT,
    ALTER message DROP DEFAULT,
    ALTER restarts DROP DEFAULT,
    ALTER broken DROP DEFAULT,
    ALTER untold DROP DEFAULT;
