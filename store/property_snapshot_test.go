package store

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/internal/batch"
)

// A snapshot is every row, as stored.
type snapshot struct {
	batches       []*batch.Batch
	jobs          []*batch.Job
	runners       []*batch.Runner
	refs          []AttemptRef // of the attempts, in order
	attempts      map[AttemptRef]*batch.Attempt
	dependencies  []*dependencyRow
	lanes         map[laneKey]bool // those with room
	counts        countDelta       // the component's
	upstreamStale bool             // the state of some upstream batch has yet to be applied to a dependant
	changes       []Change         // those since the last snapshot
	outbox        int64            // the id of the last change
}

// read takes one round trip, since it follows every step. Nothing writes meanwhile.
func (w *world) read() snapshot {
	s := snapshot{attempts: map[AttemptRef]*batch.Attempt{}, lanes: map[laneKey]bool{}, outbox: w.rows.outbox}
	var queries pgx.Batch
	var attempts []*batch.Attempt
	queueLoad(&queries, batchTable, `FROM batches b ORDER BY key`, &s.batches)
	queueLoad(&queries, jobTable, `FROM jobs j ORDER BY batch, seq`, &s.jobs)
	queueLoad(&queries, runnerTable, `FROM runners r ORDER BY batch, seq`, &s.runners)
	queueLoad(&queries, dependencyTable, `FROM job_dependencies d`, &s.dependencies)
	queueLoad(&queries, attemptTable, `FROM attempts a ORDER BY batch, seq, number`, &attempts)

	var lane laneKey
	lanes := queries.Queue(`SELECT batch, shape FROM lanes WHERE room > 0`)
	onEachRow(lanes, []any{&lane.batch, &lane.shape}, func() { s.lanes[lane] = true })

	totals := queries.Queue(`
		SELECT sum(waiting)::int, sum(active)::int, sum(running)::int,
			sum(succeeded)::int, sum(failed)::int, sum(stopped)::int,
			EXISTS (SELECT FROM batch_dependencies WHERE NOT heard)
		FROM component_counts`)
	c := &s.counts
	onEachRow(totals, []any{&c.waiting, &c.active, &c.running, &c.succeeded, &c.failed, &c.stopped, &s.upstreamStale}, func() {})

	var change Change
	changes := queries.Queue(`SELECT id, change FROM outbox WHERE id > $1 ORDER BY id`, s.outbox)
	onEachRow(changes, []any{&s.outbox, jsonTarget{&change}}, func() {
		s.changes = append(s.changes, change)
		change = Change{}
	})
	noError(w.t, w.store.requestPool.SendBatch(w.ctx, &queries).Close())

	for _, a := range attempts {
		ref := AttemptRef{Job: a.Job, JobName: batch.JobName(s.batchOf(a.Job).Name, a.Job.Seq), Number: a.Number}
		s.refs = append(s.refs, ref)
		s.attempts[ref] = a
		if a.Job.IsRunner() {
			s.runner(a.Job).Attempt = a
		} else if j := s.job(a.Job); a.Number == j.Attempt {
			j.Current = a
		}
	}
	return s
}

func queueLoad[T any](queries *pgx.Batch, from *table[T], rest string, into *[]*T) {
	queries.Queue("SELECT " + from.columns + " " + rest).Query(func(rows pgx.Rows) (err error) {
		*into, err = from.scan(rows)
		return err
	})
}

func onEachRow(query *pgx.QueuedQuery, targets []any, visit func()) {
	query.Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, targets, func() error {
			visit()
			return nil
		})
		return err
	})
}

func (s snapshot) batch(j *batch.Job) *batch.Batch { return s.batchOf(j.Key) }

func (s snapshot) batchOf(key batch.JobKey) *batch.Batch {
	return s.batches[slices.IndexFunc(s.batches, func(b *batch.Batch) bool { return b.Key == key.Batch })]
}

func (s snapshot) job(key batch.JobKey) *batch.Job {
	if i := slices.IndexFunc(s.jobs, func(j *batch.Job) bool { return j.Key == key }); i >= 0 {
		return s.jobs[i]
	}
	return nil
}

func (s snapshot) name(j *batch.Job) string { return batch.JobName(s.batch(j).Name, j.Key.Seq) }

// live gives the attempts that hold slots.
func (s snapshot) live() []AttemptRef {
	return slices.DeleteFunc(slices.Clone(s.refs), func(ref AttemptRef) bool {
		return batch.Ended(s.attempts[ref].Phase) || s.attempts[ref].Shared()
	})
}

// shown gives the jobs as the API does: caught up with their batch's requests.
func (s snapshot) shown() (jobs []*batch.Job) {
	for _, stored := range s.jobs {
		j := stored.Clone()
		b := s.batch(stored)
		b.CatchUp(j)
		if !j.Removed && !b.Removed {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func (s snapshot) String() string {
	var text strings.Builder
	for _, b := range s.batches {
		fmt.Fprintf(&text, "%s\n", brief{b})
	}
	for _, j := range s.jobs {
		fmt.Fprintf(&text, "  %s\n", brief{j})
	}
	for _, r := range s.runners {
		fmt.Fprintf(&text, "  %s\n", brief{r})
	}
	fmt.Fprintln(&text, s.lanes, s.counts, s.outbox)
	return text.String()
}

var emptyField = regexp.MustCompile(`"\w+":(""|0|false|null|\{\}|"0001-[^"]*"),`)

// brief prints a value without its empty fields.
type brief struct{ value any }

func (b brief) String() string { return string(emptyField.ReplaceAll(marshal(b.value), nil)) }
