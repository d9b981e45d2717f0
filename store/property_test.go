package store

import (
	"context"
	"errors"
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
)

// TestInvariantsHoldUnderRandomRequestsAndFaults plays the worker's loops one
// step at a time, against the real store and a model of the cluster and of runners.
// To look further: go test ./store -run Invariants -rapid.seed 0 -rapid.checks 1000
func TestInvariantsHoldUnderRandomRequestsAndFaults(t *testing.T) {
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": "20", "rapid.steps": "70", "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		noError(t, flag.Set(name, value))
	}
	s := openStore(t, Options{URL: pgtest.NewDatabase(t)})

	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, s)
		w.submit()
		w.check()
		t.Repeat(map[string]func(*rapid.T){
			"":        func(*rapid.T) { w.check() },
			"request": func(*rapid.T) { w.request() },
			"launch":  func(*rapid.T) { w.launch() },
			"cluster": func(*rapid.T) { w.cluster.moveSome() },
			"observe": func(*rapid.T) { w.observe() },
			"runners": func(*rapid.T) { w.stepRunners() },
			"run":     func(*rapid.T) { w.runAWhile() },
			"backlog": func(*rapid.T) { rapid.SampledFrom(w.backlogLoops()).Draw(t, "loop")() },
			"fault":   func(*rapid.T) { w.fault() },
		})
		w.calmDown()
		w.deleteEverything()
		w.checkUsage()
	})
}

var testLimits = allocate.Limits{Components: map[string]allocate.ComponentLimits{"compute": {MaxParallel: 5}}}

// A world is one run: the store, its leader, the cluster, and what the checks remember.
type world struct {
	t       *rapid.T
	ctx     context.Context
	store   *Store
	leader  *Leader
	cluster *cluster
	due     map[AttemptRef]batch.Action // decided and not yet carried out

	rows     snapshot // as of the last check
	promises promises
	events   eventState
	runs     map[string]*programRun // in shared pods, by banner

	attemptsSeen map[AttemptRef]*batch.Attempt
}

func newWorld(t *rapid.T, s *Store) *world {
	w := &world{t: t, ctx: t.Context(), store: s, promises: newPromises(), events: newEventState(), cluster: newCluster(t)}
	w.runs = map[string]*programRun{}
	w.attemptsSeen = map[AttemptRef]*batch.Attempt{}
	_, err := s.requestPool.Exec(w.ctx, `
		TRUNCATE batches, specs, jobs, attempts, lanes, secrets, job_dependencies, component_counts, outbox,
			usage_entries, usage_days CASCADE`)
	noError(t, err)
	w.takeOver()
	return w
}

// takeOver makes a new leader, which knows nothing of the last one's decisions.
func (w *world) takeOver() {
	_, err := w.store.requestPool.Exec(w.ctx, `UPDATE lease SET expires = '-infinity'`)
	noError(w.t, err)
	w.leader, err = w.store.Acquire(w.ctx, "test")
	noError(w.t, err)
	w.due = map[AttemptRef]batch.Action{}
}

func (w *world) fault() {
	switch rapid.SampledFrom([]string{"wait", "takeover", "land", "evict", "delete"}).Draw(w.t, "fault") {
	case "wait":
		w.cluster.now = w.cluster.now.Add(holdNameFor / 2)
	case "takeover":
		for _, ref := range w.rows.live() {
			if w.due[ref] == batch.ActionCreate {
				w.cluster.send(ref)
			}
		}
		deposed := w.leader
		w.takeOver()
		w.cluster.forgetWhatIsGone()
		if _, err := deposed.ApplyRequests(w.ctx, []int64{1}); !errors.Is(err, ErrDeposed) {
			w.t.Fatalf("a deposed leader's write gave %v", err)
		}
	case "land":
		w.cluster.landLateCreates()
	case "evict":
		w.cluster.evictOne()
	case "delete":
		// A Job that is removed before its UID is recorded looks never created, which is a known limit.
		for _, ref := range w.rows.live() {
			if w.rows.attempts[ref].UID != "" && rapid.Bool().Draw(w.t, "deleted by someone") {
				w.cluster.deleteJob(ref)
			}
		}
	}
}

// launch shares out the free slots and claims attempts for them.
func (w *world) launch() {
	usage, lanes, err := w.leader.Contenders(w.ctx, QueueRead{Limits: testLimits, PerPool: 10})
	noError(w.t, err)
	grants := new(allocate.Allocator).Allocate(testLimits, &usage, lanes, 10, true)
	if len(grants) == 0 {
		return
	}
	if w.cluster.chance(5, "a request between grant and claim") {
		w.request()
		w.check()
	}
	claimed, _, err := w.leader.Claim(w.ctx, grants)
	noError(w.t, err)
	w.checkClaims(claimed)
}

// observe takes some attempts one step on: it carries out the last decision, or makes the next.
func (w *world) observe() {
	var keys []batch.JobKey
	observations := map[batch.JobKey]batch.Observation{}
	for _, ref := range w.rows.live() {
		if w.cluster.chance(5, "overlooked") {
			continue
		}
		if action := w.due[ref]; action != batch.ActionNone {
			delete(w.due, ref)
			w.cluster.act(ref, action)
			if w.cluster.chance(3, "not yet observed") {
				continue
			}
		}
		if !ref.Job.IsRunner() {
			keys = append(keys, ref.Job)
		}
		observations[ref.Job] = w.cluster.takeObservation(ref)
	}
	moment := batch.Moment{
		Now:           w.cluster.tick(),
		Epoch:         w.leader.Epoch,
		HoldNameFor:   holdNameFor,
		LostNodeAfter: 1000 * time.Hour,
	}
	w.observeRunners(observations, moment)
	if len(keys) == 0 {
		return
	}
	_, err := w.leader.Observe(w.ctx, keys, func(b *batch.Batch, j *batch.Job) {
		ref := AttemptRef{Job: j.Key, JobName: batch.JobName(b.Name, j.Key.Seq), Number: j.Attempt}
		w.due[ref] = batch.Decide(b, j, observations[j.Key], moment).Action
		if w.due[ref] == batch.ActionCreate && (j.Halting(b) || j.Held || b.Suspended) {
			w.t.Fatalf("%s is to be created although it is stopped or held", ref.Name())
		}
		if j.Current == nil && j.Attempt == ref.Number {
			w.cluster.handBack(ref)
		}
	})
	noError(w.t, err)
}

// runAWhile gets jobs further than single steps would.
func (w *world) runAWhile() {
	w.launch()
	for range 2 {
		w.check()
		w.cluster.moveSome()
		w.stepRunners()
		w.stepRunners()
		w.observe()
	}
}

// backlogLoops gives one step of each of the loops that neither launch nor observe.
func (w *world) backlogLoops() []func() {
	return []func(){
		stepOf(w, w.leader.JobDependenciesRound),
		stepOf(w, w.leader.RequestsRound),
		stepOf(w, w.leader.BatchDependenciesRound),
		stepOf(w, w.leader.ReapRound),
		stepOf(w, w.leader.SumUsage),
		w.endBackoffs,
		w.reviewRunners,
		w.release,
	}
}

// endBackoffs first makes due those that an exchange has set by the real clock.
func (w *world) endBackoffs() {
	_, err := w.store.requestPool.Exec(w.ctx, `UPDATE jobs SET not_before = $1 WHERE not_before > $1`, w.cluster.now)
	noError(w.t, err)
	noError(w.t, errOf(w.leader.BackoffsRound(w.ctx)))
}

func stepOf[R any](w *world, loop func(context.Context) (R, error)) func() {
	return func() {
		_, err := loop(w.ctx)
		noError(w.t, err)
	}
}

// release clears ended attempts out of the cluster, but keeps a name occupied while a late create may land.
func (w *world) release() {
	var cleared []AttemptRef
	for _, ref := range w.rows.refs {
		a := w.rows.attempts[ref]
		if a.Released || a.Ended.IsZero() {
			continue
		}
		if w.cluster.now.Before(a.NameHeldUntil) {
			w.cluster.act(ref, batch.ActionOccupy)
			continue
		}
		w.cluster.clear(ref)
		cleared = append(cleared, ref)
	}
	if len(cleared) > 0 {
		noError(w.t, w.leader.Release(w.ctx, cleared, 1000))
	}
}

// work runs every loop, with no faults, until done.
func (w *world) work(what string, done func() bool) {
	w.cluster.calm = true
	for round := 0; !done(); round++ {
		if round == 300 {
			w.t.Fatalf("with no more faults, %s:\n%s", what, w.rows)
		}
		if len(w.rows.live()) == 0 || round%8 == 7 {
			for _, loop := range w.backlogLoops() {
				loop()
			}
			w.check()
			w.cluster.now = w.cluster.now.Add(holdNameFor / 2)
			w.launch()
			w.check()
		}
		for range 4 {
			w.cluster.moveSome()
			w.stepRunners()
		}
		w.observe()
		w.check()
	}
}

// calmDown lifts every hold and closes every batch, and checks that every batch completes once the faults stop.
func (w *world) calmDown() {
	for _, b := range w.rows.batches {
		if b.Open && !b.Removed {
			noError(w.t, w.store.CloseBatch(w.ctx, testCall, b.Name))
		}
		if b.Suspended && !b.Removed {
			noError(w.t, w.store.SuspendBatch(w.ctx, testCall, b.Name, false))
		}
	}
	resumeJobs := func() (resumed bool) {
		for _, j := range w.rows.shown() {
			if j.Held {
				noError(w.t, w.store.SuspendJob(w.ctx, testCall, w.rows.name(j), false))
				resumed = true
			}
		}
		return resumed
	}
	w.check()
	w.work("some batch never completes", func() bool {
		resumed := resumeJobs()
		if resumed {
			w.check()
		}
		return !w.rows.upstreamStale && !slices.ContainsFunc(w.rows.batches, func(b *batch.Batch) bool {
			unfinished := b.Condition != api.ConditionCompleted && !b.Removed
			return unfinished || b.Live > 0
		})
	})
	w.checkRestartsHappened()
}

// deleteEverything checks that deleted batches leave nothing in the store or the cluster.
func (w *world) deleteEverything() {
	noError(w.t, w.store.RemoveComponent(w.ctx, testCall))
	clear(w.promises.batches)
	w.check()
	w.work("some rows are never reaped", func() bool { return len(w.rows.batches) == 0 })

	var rows int
	const countRows = `
		SELECT count(*) FROM (
			SELECT FROM jobs
			UNION ALL SELECT FROM specs
			UNION ALL SELECT FROM attempts
			UNION ALL SELECT FROM lanes
			UNION ALL SELECT FROM job_dependencies
			UNION ALL SELECT FROM batch_dependencies
			UNION ALL SELECT FROM metrics) left_behind`
	noError(w.t, w.store.requestPool.QueryRow(w.ctx, countRows).Scan(&rows))
	left := slices.Collect(maps.Keys(w.cluster.present()))
	if rows > 0 || len(left) > 0 {
		w.t.Fatalf("%d rows and the Jobs %v are left behind", rows, left)
	}
}
