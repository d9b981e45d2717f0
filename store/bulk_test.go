package store

import (
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
)

func TestCopyStoresWhatInsertDoes(t *testing.T) {
	t.Parallel()
	s := openStore(t, Options{URL: pgtest.NewDatabase(t)})
	now := Now()
	compareWrites(t, s, jobTable, func(i int) *batch.Job {
		j := &batch.Job{Key: batch.JobKey{Batch: 1 << 40, Seq: int32(i)}, Phase: api.PhaseWaiting, Updated: now}
		if i%2 == 1 {
			j.JobID = "tab\t\\N ø"
			j.Labels = api.Labels{"a": `"b"`}
			j.Shape = -7
			j.Held = true
			j.Phase = api.PhaseStopped
			j.Ended = time.Date(1999, 1, 2, 3, 4, 5, 6000, time.UTC)
			j.Stop = batch.Cause{Reason: "R"}
		}
		return j
	})
	payloads := [][]byte{nil, {}, {0, 255, '\n'}, []byte(strings.Repeat("longer than one read ", 4000))}
	compareWrites(t, s, specTable, func(i int) *specRow {
		return &specRow{
			specKey: specKey{batch: 1, position: int32(i - 1)},
			Spec:    batch.Spec{Payload: payloads[i%len(payloads)], DependsOn: make([]int32, i%2)},
		}
	})
}

func TestTheSchemasDefaultsAreThoseOfANewJob(t *testing.T) {
	t.Parallel()
	s := openStore(t, Options{URL: pgtest.NewDatabase(t)})
	b := &batch.Batch{Key: 1, Component: "c", Labels: api.Labels{"a": "b"}, SpecCount: 2, Updated: Now()}
	span := batch.Span{FirstSeq: 3, FirstIndex: 5, LastRequest: 7, Len: 2}
	spec := &batch.Spec{JobID: "id", Shape: 9, Suspend: true, DependsOn: []int32{0}}
	job := b.NewJob(span, 1, spec)

	var rows []string
	for _, table := range []*table[batch.Job]{jobTable, newJobTable} {
		noError(t, s.write(t.Context(), func(tx *tx) error {
			table.insert(tx, []*batch.Job{&job})
			stored, err := column[string](tx, `DELETE FROM jobs j RETURNING j::text`)
			rows = append(rows, stored...)
			return err
		}))
	}
	if rows[0] != rows[1] {
		t.Errorf("with every column sent, the row is %s, and with defaults %s", rows[0], rows[1])
	}
}

// compareWrites stores the same rows as one run, which takes COPY, and as two shorter ones, which take INSERT.
func compareWrites[T any](t *testing.T, s *Store, table *table[T], row func(int) *T) {
	var digests []string
	for _, step := range []int{minCopyRows, minCopyRows / 2} {
		noError(t, s.write(t.Context(), func(tx *tx) error {
			rows := bulk[T]{table: table}
			for from := 0; from < minCopyRows; from += step {
				noError(t, rows.add(tx, step, func(i int) T { return *row(from + i) }))
			}
			rows.finish(tx)
			digest, err := column[string](tx, `
				WITH gone AS (DELETE FROM `+table.name+` r RETURNING md5(r::text) AS row)
				SELECT count(*) || ' rows ' || md5(string_agg(row, '' ORDER BY row)) FROM gone`)
			digests = append(digests, digest...)
			return err
		}))
	}
	if digests[0] != digests[1] || !strings.HasPrefix(digests[0], "500 rows") {
		t.Errorf("%s: COPY stored %s, and INSERT %s", table.name, digests[0], digests[1])
	}
}
