package store

import (
	"fmt"
	"testing"

	"github.com/batchyard/batchyard/api"
)

// The rows that Postgres visits stand in for time, as they do not vary with load.
func TestTheSearchForAShortNameReadsABoundedPartOfTheHistory(t *testing.T) {
	t.Parallel()
	options, conn := emptyDatabase(t)
	s := openStore(t, options)
	waiting := submitOne(t, s)
	_, err := conn.Exec(t.Context(), fmt.Sprintf(`CREATE TEMPORARY TABLE history AS SELECT b.*, n FROM batches b, generate_series(2, %d) n;
		UPDATE history SET key = n, name = left(name, 38) || lpad(n::text, 8, '0'), condition = 'Completed', outcome = 'Succeeded', ended = now();
		UPDATE history SET batch_id = 'training' WHERE n = 2;
		ALTER TABLE history DROP n;
		INSERT INTO batches SELECT * FROM history;
		ANALYZE batches`, 3*shortNameDepth))
	noError(t, err)

	noError(t, s.read(t.Context(), func(tx *tx) error {
		tx.queue(`SET LOCAL plan_cache_mode = force_custom_plan`)
		const visits = `SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class WHERE relnamespace = current_schema()::regnamespace`
		before, err := column[int](tx, visits)
		noError(t, err)
		found, err := findShortName(tx, "compute", waiting[38:], api.BatchTypeBatch, api.BatchTypeJob)
		noError(t, err)
		after, err := column[int](tx, visits)
		noError(t, err)
		if visited := after[0] - before[0]; len(found.batches) != 1 || visited > 2*shortNameDepth {
			t.Errorf("found %d batches, and visited %d rows", len(found.batches), visited)
		}

		// A batch's id is no reason to read all, also where the search is for jobs.
		_, err = new(query).searchJobs(tx, "compute", "", "training")
		noError(t, err)
		afterID, err := column[int](tx, visits)
		noError(t, err)
		if visited := afterID[0] - after[0]; visited > 2*shortNameDepth {
			t.Errorf("the search for an id visited %d rows", visited)
		}

		// Only a whole short name is worth reading the rest for.
		for text, want := range map[string]int{"00000002": 1, "0000000": 0} {
			oldest, err := findShortName(tx, "compute", text, api.BatchTypeBatch, api.BatchTypeJob)
			noError(t, err)
			if len(oldest.batches) != want {
				t.Errorf("%s found %d of the oldest batches, want %d", text, len(oldest.batches), want)
			}
		}
		return nil
	}))
}
