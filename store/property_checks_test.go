package store

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A snapshot is every row, as stored.
type snapshot struct {
	batches  []*batch.Batch
	jobs     []*batch.Job
	refs     []AttemptRef
	attempts map[AttemptRef]*batch.Attempt
	edges    []*dependencyRow
	lanes    map[laneKey]bool // those with room
	counts   [6]int
	unheard  bool // some batch has yet to hear of an upstream batch
	changes  []Change
	outbox   int64
}

// read takes one round trip, since it follows every step. Nothing writes meanwhile.
func (w *world) read() snapshot {
	s := snapshot{attempts: map[AttemptRef]*batch.Attempt{}, lanes: map[laneKey]bool{}, outbox: w.rows.outbox}
	var queries pgx.Batch
	var attempts []*batch.Attempt
	queueLoad(&queries, batchTable, `FROM batches b ORDER BY key`, &s.batches)
	queueLoad(&queries, jobTable, `FROM jobs j ORDER BY batch, seq`, &s.jobs)
	queueLoad(&queries, dependencyTable, `FROM job_dependencies d`, &s.edges)
	queueLoad(&queries, attemptTable, `FROM attempts a ORDER BY batch, seq, number`, &attempts)

	each := func(query *pgx.QueuedQuery, targets []any, visit func()) {
		query.Query(func(rows pgx.Rows) error {
			_, err := pgx.ForEachRow(rows, targets, func() error { visit(); return nil })
			return err
		})
	}
	var lane laneKey
	var change Change
	c := &s.counts
	each(queries.Queue(`SELECT batch, shape FROM lanes WHERE room > 0`), []any{&lane.batch, &lane.shape}, func() { s.lanes[lane] = true })
	each(queries.Queue(`SELECT sum(waiting)::int, sum(active)::int, sum(running)::int, sum(succeeded)::int, sum(failed)::int, sum(stopped)::int,
		EXISTS (SELECT FROM batch_dependencies WHERE NOT heard) FROM component_counts`), []any{&c[0], &c[1], &c[2], &c[3], &c[4], &c[5], &s.unheard}, func() {})
	each(queries.Queue(`SELECT id, change FROM outbox WHERE id > $1 ORDER BY id`, s.outbox), []any{&s.outbox, jsonTarget{&change}},
		func() { s.changes, change = append(s.changes, change), Change{} })
	noError(w.t, w.store.requestPool.SendBatch(w.ctx, &queries).Close())

	for _, a := range attempts {
		j := s.job(a.Job)
		ref := AttemptRef{a.Job, s.name(j), a.Number}
		if s.refs, s.attempts[ref] = append(s.refs, ref), a; a.Number == j.Attempt {
			j.Current = a
		}
	}
	return s
}

func queueLoad[T any](queries *pgx.Batch, from *table[T], rest string, into *[]*T) {
	queries.Queue("SELECT " + from.columns + " " + rest).Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, func(source pgx.CollectableRow) (*T, error) {
			row, targets := new(T), []any{}
			for _, f := range from.all {
				if f.target != nil {
					targets = append(targets, f.target(row))
				}
			}
			return row, source.Scan(targets...)
		})
		return err
	})
}

func (s snapshot) batch(j *batch.Job) *batch.Batch {
	return s.batches[slices.IndexFunc(s.batches, func(b *batch.Batch) bool { return b.Key == j.Key.Batch })]
}

func (s snapshot) job(key batch.JobKey) *batch.Job {
	if i := slices.IndexFunc(s.jobs, func(j *batch.Job) bool { return j.Key == key }); i >= 0 {
		return s.jobs[i]
	}
	return nil
}

func (s snapshot) name(j *batch.Job) string { return batch.JobName(s.batch(j).Name, j.Key.Seq) }

func (s snapshot) live() []AttemptRef {
	return slices.DeleteFunc(slices.Clone(s.refs), func(ref AttemptRef) bool { return batch.Ended(s.attempts[ref].Phase) })
}

// shown gives the jobs as the API does: caught up with their batch's requests.
func (s snapshot) shown() (jobs []*batch.Job) {
	for _, stored := range s.jobs {
		j, b := stored.Clone(), s.batch(stored)
		if b.CatchUp(j); !j.Removed && !b.Removed {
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
	fmt.Fprintln(&text, s.lanes, s.counts, s.outbox)
	return text.String()
}

var emptyField = regexp.MustCompile(`"\w+":(""|0|false|null|\{\}|"0001-[^"]*"),`)

// brief prints a value without its empty fields.
type brief struct{ value any }

func (b brief) String() string { return string(emptyField.ReplaceAll(marshal(b.value), nil)) }

func (w *world) require(holds bool, format string, args ...any) {
	w.t.Helper()
	if !holds {
		w.t.Fatalf("%s\n%s", fmt.Sprintf(format, args...), w.rows)
	}
}

func (w *world) check() {
	before := w.rows
	w.rows = w.read()
	w.checkCounters()
	w.checkQueue()
	w.checkHistory(before)
	w.checkCluster()
	w.checkPromises()
	w.checkEvents()
}

func (w *world) checkCounters() {
	component := countDeltas{}
	for _, b := range w.rows.batches {
		var counts api.Counts
		var live, untold int32
		for _, j := range w.rows.jobs {
			if j.Key.Batch != b.Key {
				continue
			}
			if !j.Removed {
				batch.CountJobs(&counts, j.Phase, j.Running, j.Cause.Reason, 1)
			}
			if j.Live() {
				live++
			}
			if j.DependantsStale {
				untold++
			}
		}
		w.require(reflect.DeepEqual(counts, b.Counts) && live == b.Live && untold == b.JobsWithStaleDependants,
			"the jobs of batch %d add up to %+v, %d live and %d untold", b.Key, counts, live, untold)
		over := counts.Waiting+counts.Active == 0 && len(b.Pending) == 0 && untold == 0
		w.require(b.Removed || over == (b.Condition == api.ConditionCompleted), "batch %d is wrongly %s", b.Key, b.Condition)
		w.require(b.Removed || b.Until != "" || len(b.Pending) > 0 || counts.Total == int(b.Count), "batch %d has lost or gained jobs", b.Key)
		component.add(b, +1)
	}
	w.require(component["compute"] == w.rows.counts, "the batches add up to %v", component)
}

func (w *world) checkQueue() {
	w.require(len(w.rows.live()) <= testLimits.Components["compute"].MaxParallel, "the component is over its limit")
	for _, j := range w.rows.jobs {
		b := w.rows.batch(j)
		w.require(!j.Queued() || !b.Launchable() || w.rows.lanes[laneKey{b.Key, j.Shape}], "job %v is queued and has no open lane", j.Key)
		status := b.JobStatus(j, nil)
		w.require(status.Reason != "" || j.Running || j.Phase == api.PhaseSucceeded, "job %v does not say why", j.Key)

		var unmet, broken int32
		for _, edge := range w.rows.edges {
			if edge.batch == b.Key && edge.needed == j.Key.Seq {
				w.require(j.DependantsStale || edge.applied == j.DependencyState(), "job %d will never hear that job %v is %s", edge.dependant, j.Key, j.DependencyState())
			}
			if edge.batch == b.Key && edge.dependant == j.Key.Seq && edge.applied != batch.DependencyMet {
				if unmet++; edge.applied == batch.DependencyBroken {
					broken++
				}
			}
		}
		w.require(j.Broken == 0 || j.Phase != api.PhaseWaiting || j.Live() || j.Removed, "job %v waits for a dependency that has failed", j.Key)
		w.require(unmet == j.Unmet && broken == j.Broken, "job %v has heard of %d unmet and %d broken dependencies", j.Key, unmet, broken)
	}
}

// checkClaims judges a claim by the rows from just before it.
func (w *world) checkClaims(claimed []AttemptRef) {
	live := map[int64]int32{}
	for _, ref := range claimed {
		j := w.rows.job(ref.Job)
		b := w.rows.batch(j)
		live[b.Key]++
		w.require(j.Queued() && !b.Suspended && !b.Removed, "job %v was claimed against a wish", j.Key)
		w.require(b.MaxParallel == 0 || b.Live+live[b.Key] <= b.MaxParallel, "batch %d went over its limit", b.Key)
		w.require(!slices.ContainsFunc(b.After, func(u batch.Upstream) bool { return u.State != batch.DependencyMet }), "batch %d did not wait", b.Key)
		for _, edge := range w.rows.edges {
			if needed := w.rows.job(batch.JobKey{Batch: edge.batch, Seq: edge.needed}); needed != nil && edge.batch == b.Key && edge.dependant == j.Key.Seq {
				w.require(needed.Phase == api.PhaseSucceeded, "job %v was claimed before job %v had succeeded", j.Key, needed.Key)
			}
		}
	}
}

func (w *world) checkHistory(before snapshot) {
	for ref, was := range before.attempts {
		j, now := w.rows.job(ref.Job), w.rows.attempts[ref]
		switch {
		case j == nil: // reaped
		case now == nil:
			w.require(was.UID == "" && !batch.Ended(was.Phase), "attempt %s is lost", ref.Name())
		case batch.Ended(was.Phase):
			same := *was
			same.Released = now.Released
			w.require(reflect.DeepEqual(&same, now), "attempt %s changed after its end", ref.Name())
		default:
			w.require(was.Phase == api.PhaseWaiting || now.Phase != api.PhaseWaiting, "attempt %s moved back", ref.Name())
		}
	}
	for _, j := range w.rows.jobs {
		w.require(j.Current == nil || j.Current.Phase == j.Phase, "job %v differs from its attempt", j.Key)
		w.require(j.Live() || j.Phase != api.PhaseActive && !j.Running && !j.Restart && j.Stop.Reason == "", "job %v waits for an attempt that is not live", j.Key)
		for number := int32(1); number < j.Attempt; number++ {
			past := w.rows.attempts[AttemptRef{j.Key, w.rows.name(j), number}]
			w.require(past != nil && batch.Ended(past.Phase), "attempt %d of job %v is missing or still live", number, j.Key)
		}
	}
}

func (w *world) checkCluster() {
	for ref, n := range w.cluster.present() {
		a := w.rows.attempts[ref]
		w.require(a != nil && !a.Released, "the store has let go of %s before the cluster", ref.Name())
		w.require(!n.mayRun() || !batch.Ended(a.Phase), "%s has ended, and may still run", ref.Name())
	}
	for ref, a := range w.rows.attempts {
		n := w.cluster.names[ref]
		if n == nil {
			n = &jobName{}
		}
		// What a pod did is lost if it comes and goes while no replica watches.
		if !batch.Ended(a.Phase) || n.podForgotten && !slices.ContainsFunc(a.Pods, func(p batch.Pod) bool { return p.ExitCode != nil }) {
			continue
		}
		succeeded := n.ownExit != nil && *n.ownExit == 0
		w.require(succeeded == (a.Phase == api.PhaseSucceeded) && (n.ownExit == nil || succeeded || a.Phase == api.PhaseFailed),
			"%s is %s (%s), but its pod went through %s", ref.Name(), a.Phase, a.Cause.Reason, brief{n.pods})
	}
}

func (w *world) checkPromises() {
	for name := range w.promises.batches {
		w.require(slices.ContainsFunc(w.rows.batches, func(b *batch.Batch) bool { return b.Name == name && !b.Removed }), "batch %s is lost", name)
	}
	for _, j := range w.rows.shown() {
		if last, stopped := w.promises.stopped[j.Key]; stopped {
			w.require(j.Attempt == last && (batch.Ended(j.Phase) || j.Stop.Reason != ""), "job %v goes on after its stop", j.Key)
		}
	}
}

func (w *world) checkRestartsHappened() {
	for _, j := range w.rows.shown() {
		// Exceeding the tolerance is a later stop.
		w.require(j.Attempt > w.promises.restarted[j.Key] || w.rows.batch(j).Tolerance != "", "job %v never got its restart", j.Key)
	}
}

// applied is the state that the events alone give.
type heard struct {
	batches map[string]api.BatchStatus
	jobs    map[string]api.JobStatus
}

func newHeard() heard { return heard{map[string]api.BatchStatus{}, map[string]api.JobStatus{}} }

func (w *world) checkEvents() {
	for _, change := range w.rows.changes {
		w.heard.batches[change.Batch.Name] = change.Batch
		for _, event := range change.Events {
			if event.Job != nil {
				w.heard.jobs[event.Job.Name] = *event.Job
			}
		}
	}
	for _, b := range w.rows.batches {
		told := w.heard.batches[b.Name]
		w.require(told.Removing == b.Removed && (b.Removed || told.Condition == b.Condition && told.Outcome == b.Outcome &&
			told.Suspended == b.Suspended && reflect.DeepEqual(told.Counts, b.Counts)), "the events say that batch %d is %s", b.Key, brief{told})
	}
	for _, j := range w.rows.jobs {
		told, ok := w.heard.jobs[w.rows.name(j)]
		if !ok {
			told = api.JobStatus{Phase: api.PhaseWaiting, Attempt: 1}
		}
		w.require(w.rows.batch(j).Removed || told.Removing == j.Removed && (j.Removed || told.Phase == j.Phase && told.Attempt == j.Attempt &&
			(!batch.Ended(j.Phase) || told.Reason == j.Cause.Reason)), "the events say that job %v is %s", j.Key, brief{told})
	}
}
