package store

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func (w *world) require(holds bool, format string, args ...any) {
	w.t.Helper()
	if !holds {
		w.t.Fatalf("%s\n%s", fmt.Sprintf(format, args...), w.rows)
	}
}

// check reads the rows afresh, and checks every invariant against them.
func (w *world) check() {
	before := w.rows
	w.rows = w.read()
	w.noteAttempts()
	w.checkCounters()
	w.checkQueue()
	w.checkHistory(before)
	w.checkCluster()
	w.checkRunners()
	w.checkPromises()
	w.checkEvents()
}

func (w *world) checkCounters() {
	component := countDeltas{}
	for _, b := range w.rows.batches {
		var counts api.Counts
		var live, stale int32
		for _, j := range w.rows.jobs {
			if j.Key.Batch != b.Key {
				continue
			}
			if !j.Removed {
				batch.CountJobs(&counts, j.Phase, j.Running, j.Cause.Reason, 1)
			}
			if j.Live() && !b.ReusePods {
				live++
			}
			if j.DependantsStale {
				stale++
			}
		}
		if b.ReusePods {
			live = b.Live // see checkRunners
		}
		w.require(reflect.DeepEqual(counts, b.Counts) && live == b.Live && stale == b.JobsWithStaleDependants,
			"the jobs of batch %d add up to %+v, %d live and %d with stale dependants", b.Key, counts, live, stale)
		over := counts.Waiting+counts.Active == 0 && len(b.Pending) == 0 && stale == 0 && !b.Open
		w.require(b.Removed || over == (b.Condition == api.ConditionCompleted), "batch %d is wrongly %s", b.Key, b.Condition)
		totalMayDiffer := b.Removed || b.Until != "" || len(b.Pending) > 0
		w.require(totalMayDiffer || counts.Total == int(b.Count), "batch %d has lost or gained jobs", b.Key)
		component.add(b, +1)
	}
	w.require(component["compute"] == w.rows.counts, "the batches add up to %v", component)
}

func (w *world) checkQueue() {
	w.require(len(w.rows.live()) <= testLimits.Components["compute"].MaxParallel, "the component is over its limit")
	for _, j := range w.rows.jobs {
		b := w.rows.batch(j)
		hasLane := w.rows.lanes[laneKey{batch: b.Key, shape: j.Shape}]
		// The lane of a crew may be closed, since each review opens it if that is needed.
		hasCrew := slices.ContainsFunc(b.Crews.ByShape, func(crew batch.Crew) bool { return crew.Shape == j.Shape })
		w.require(!j.Queued() || room(b) == 0 || hasLane || hasCrew, "job %v is queued and has no open lane", j.Key)
		status := b.JobStatus(j, nil)
		w.require(status.Reason != "" || j.Running || j.Phase == api.PhaseSucceeded, "job %v does not say why", j.Key)
		w.checkDependencies(j)
	}
}

func (w *world) checkDependencies(j *batch.Job) {
	var unmet, broken int32
	for _, dependency := range w.rows.dependencies {
		if dependency.batch != j.Key.Batch {
			continue
		}
		if dependency.needed == j.Key.Seq {
			w.require(j.DependantsStale || dependency.applied == j.DependencyState(),
				"job %d will never learn that job %v is %s", dependency.dependant, j.Key, j.DependencyState())
		}
		if dependency.dependant == j.Key.Seq && dependency.applied != batch.DependencyMet {
			unmet++
			if dependency.applied == batch.DependencyBroken {
				broken++
			}
		}
	}
	w.require(j.Broken == 0 || j.Phase != api.PhaseWaiting || j.Live() || j.Removed,
		"job %v waits for a dependency that has failed", j.Key)
	w.require(unmet == j.Unmet && broken == j.Broken, "job %v has %d unmet and %d broken dependencies", j.Key, unmet, broken)
}

// checkClaims judges a claim by the rows from just before it.
func (w *world) checkClaims(claimed []AttemptRef) {
	live := map[int64]int32{}
	for _, ref := range claimed {
		b := w.rows.batchOf(ref.Job)
		live[b.Key]++
		w.require(!b.Suspended && !b.Removed, "%s was claimed although its batch may start nothing", ref.Name())
		w.require(b.ReusePods == ref.Job.IsRunner(), "%s has the wrong kind of pod", ref.Name())
		w.require(b.MaxParallel == 0 || b.Live+live[b.Key] <= b.MaxParallel, "batch %d went over its limit", b.Key)
		if j := w.rows.job(ref.Job); j != nil {
			w.require(j.Queued(), "job %v was claimed although it may not start", j.Key)
			w.checkNeedsAreMet(j)
		}
	}
}

func (w *world) checkNeedsAreMet(j *batch.Job) {
	b := w.rows.batch(j)
	unmet := func(u batch.Upstream) bool { return u.State != batch.DependencyMet }
	w.require(!slices.ContainsFunc(b.After, unmet), "batch %d did not wait", b.Key)
	for _, dependency := range w.rows.dependencies {
		if dependency.batch != b.Key || dependency.dependant != j.Key.Seq {
			continue
		}
		if needed := w.rows.job(batch.JobKey{Batch: b.Key, Seq: dependency.needed}); needed != nil {
			w.require(needed.Phase == api.PhaseSucceeded, "job %v was claimed before job %v had succeeded", j.Key, needed.Key)
		}
	}
}

func (w *world) checkHistory(before snapshot) {
	for ref, was := range before.attempts {
		j := w.rows.job(ref.Job)
		now := w.rows.attempts[ref]
		switch {
		case j == nil: // reaped, or a runner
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
		needsAttempt := j.Phase == api.PhaseActive || j.Running || j.Restart || j.Stop.Reason != ""
		w.require(j.Live() || !needsAttempt, "job %v waits for an attempt that is not live", j.Key)
		for number := int32(1); number < j.Attempt; number++ {
			past := w.rows.attempts[AttemptRef{Job: j.Key, JobName: w.rows.name(j), Number: number}]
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
		exitSeen := slices.ContainsFunc(a.Pods, func(p batch.Pod) bool { return p.ExitCode != nil })
		exitLost := n.podForgotten && !exitSeen
		ownPod := !a.Shared() && !ref.Job.IsRunner()
		if !batch.Ended(a.Phase) || exitLost || !ownPod {
			continue
		}
		succeeded := n.ownExit != nil && *n.ownExit == 0
		failed := n.ownExit != nil && !succeeded
		w.require(succeeded == (a.Phase == api.PhaseSucceeded) && (!failed || a.Phase == api.PhaseFailed),
			"%s is %s (%s), but its pod went through %s", ref.Name(), a.Phase, a.Cause.Reason, brief{n.pods})
	}
}

func (w *world) checkPromises() {
	for name := range w.promises.batches {
		shown := slices.ContainsFunc(w.rows.batches, func(b *batch.Batch) bool { return b.Name == name && !b.Removed })
		w.require(shown, "batch %s is lost", name)
	}
	for _, j := range w.rows.shown() {
		if last, stopped := w.promises.stopped[j.Key]; stopped {
			endedOrEnding := batch.Ended(j.Phase) || j.Stop.Reason != ""
			w.require(j.Attempt == last && endedOrEnding, "job %v goes on after its stop", j.Key)
		}
	}
}

func (w *world) checkRestartsHappened() {
	for _, j := range w.rows.shown() {
		// Exceeding the tolerance is a later stop.
		mayBeStopped := w.rows.batch(j).Tolerance != ""
		w.require(j.Attempt > w.promises.restarted[j.Key] || mayBeStopped, "job %v never got its restart", j.Key)
	}
}

// An eventState is what a reader of the events alone would believe.
type eventState struct {
	batches map[string]api.BatchStatus
	jobs    map[string]api.JobStatus
}

func newEventState() eventState {
	return eventState{batches: map[string]api.BatchStatus{}, jobs: map[string]api.JobStatus{}}
}

func (w *world) checkEvents() {
	for _, change := range w.rows.changes {
		w.events.batches[change.Batch.Name] = change.Batch
		for _, event := range change.Events {
			if event.Job != nil {
				w.events.jobs[event.Job.Name] = *event.Job
			}
		}
	}
	for _, b := range w.rows.batches {
		status := w.events.batches[b.Name]
		sameState := status.Condition == b.Condition && status.Outcome == b.Outcome &&
			status.Suspended == b.Suspended && reflect.DeepEqual(status.Counts, b.Counts)
		agrees := status.Removing == b.Removed && (b.Removed || sameState)
		w.require(agrees, "the events say that batch %d is %s", b.Key, brief{status})
	}
	for _, j := range w.rows.jobs {
		status, ok := w.events.jobs[w.rows.name(j)]
		if !ok {
			status = api.JobStatus{Phase: api.PhaseWaiting, Attempt: 1}
		}
		sameReason := !batch.Ended(j.Phase) || status.Reason == j.Cause.Reason
		sameState := status.Phase == j.Phase && status.Attempt == j.Attempt && sameReason
		agrees := status.Removing == j.Removed && (j.Removed || sameState)
		w.require(w.rows.batch(j).Removed || agrees, "the events say that job %v is %s", j.Key, brief{status})
	}
}
