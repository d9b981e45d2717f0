package batch

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A JobKey identifies a job in the store.
type JobKey struct {
	Batch int64 // the batch's Key
	Seq   int32 // the job's sequence number in the batch, which is never reused
}

// A Job is one unit of work: what is wanted of it, and the state of its current attempt.
type Job struct {
	Key       JobKey
	Component string
	Index     int32 // as callers see it; unlike Key.Seq, it is used again after a scale-down
	Spec      int32 // position of its description in the batch
	JobID     string
	Labels    api.Labels
	Shape     int64     // see ShapeOf
	StartAt   time.Time // its own, apart from its batch's; see start_time.go
	Added     time.Time // when it was added to its open batch, if it was

	// Desired state. Requests write it, and Decide acts on it.
	Held      bool      // suspended by itself, apart from its batch
	Removed   bool      // deleted or scaled away
	Stop      Cause     // set only while a live attempt is shut down for a stop
	Restart   bool      // set only while a live attempt is shut down for a restart
	Overrides *Settings // from restarts; they win over the description
	Restarted time.Time // when a restart was last requested
	Applied   int64     // the number of the last batch-wide request that it has seen

	// Observed state.
	Attempt   int32 // the number of the current attempt, from 1
	Phase     api.Phase
	Running   bool // it is Active and its pod is ready
	Cause     Cause
	Restarts  int32     // how many of its restart policy's restarts it has spent
	NotBefore time.Time // the end of its restart backoff or of the wait for StartAt, if it is in either
	Ended     time.Time
	Updated   time.Time

	// Dependencies within the batch.
	AnyEnd          bool  // its dependencyRule is Ended, so a dependency that ends in any way counts as having succeeded
	Unmet           int32 // how many of its dependencies have not succeeded
	Broken          int32 // how many of those have ended otherwise or were removed
	Needed          bool  // other jobs depend on it
	DependantsStale bool  // its DependencyState has changed, and that is not yet applied to all of them

	// Current is nil until attempt number Attempt is claimed.
	Current *Attempt
	// Past holds the attempts that this change left behind, for the store to save.
	Past []*Attempt
	// WaitsFor names some unmet dependencies. Only reads fill it in.
	WaitsFor []string
}

// Ended reports whether the phase is final for its attempt.
func Ended(phase api.Phase) bool {
	return phase == api.PhaseSucceeded || phase == api.PhaseFailed || phase == api.PhaseStopped
}

// Clone copies the job so that changes to one leave the other alone.
func (j *Job) Clone() *Job {
	clone := *j
	if j.Current != nil {
		attempt := *j.Current
		attempt.Pods = slices.Clone(attempt.Pods)
		clone.Current = &attempt
	}
	return &clone
}

// Live reports whether the job's attempt is claimed and has not ended, so that its program may run.
func (j *Job) Live() bool {
	return j.Current != nil && !Ended(j.Current.Phase)
}

// Queued reports whether only its batch and the limits keep the job from starting.
func (j *Job) Queued() bool {
	ready := j.unclaimed() && j.Unmet == 0
	readyForRetry := j.awaitsRun() && !j.Restart && j.Stop.Reason == ""
	return (ready || readyForRetry) && !j.Held && !j.Removed && j.NotBefore.IsZero()
}

// unclaimed reports whether the job is waiting for its attempt, and so has nothing in the cluster.
func (j *Job) unclaimed() bool {
	return j.Phase == api.PhaseWaiting && j.Current == nil
}

// Halting reports whether the desired state asks for the live attempt to be shut
// down. A stop, a restart and a removal all do.
func (j *Job) Halting(b *Batch) bool {
	return b.Removed || j.Removed || j.Restart || j.Stop.Reason != ""
}

// RequestStop ends a queued job at once. A live one is only marked, and [Decide]
// shuts it down. Of a stop and a restart, the later wins.
func (j *Job) RequestStop(cause Cause, now time.Time) {
	switch {
	case j.Live():
		j.Stop = cause
		j.Restart = false
	case j.unclaimed():
		j.Phase = api.PhaseStopped
		j.Cause = cause
		j.Ended = now
		j.NotBefore = time.Time{}
	}
}

// RequestRestart asks for a new attempt.
func (j *Job) RequestRestart(b *Batch, overrides *Settings, now time.Time) {
	j.Restarted = now
	j.override(overrides)
	switch {
	case j.Live():
		// Decide shuts this attempt down first, so that two never run at once.
		j.Stop = Cause{}
		j.Restart = true
	case j.unclaimed():
		// Its current attempt has not begun, so it needs no new one. It only skips its backoff.
		j.NotBefore = time.Time{}
		j.waitForStartTime(now)
	case j.Cause.Reason == ReasonDependencyFailed:
		// It can run only if its dependencies can, which followDependencies decides.
	default:
		j.queueNextAttempt()
		j.waitForStartTime(now)
	}
	j.followDependencies(b, now)
}

// override lays settings over the job's earlier overrides, for all its later attempts.
func (j *Job) override(settings *Settings) {
	if settings == nil {
		return
	}
	merged := *settings
	if j.Overrides != nil {
		merged = Override(*settings, *j.Overrides)
	}
	j.Overrides = &merged

	// The job may now fit other nodes, so it must not queue behind jobs of its old
	// shape. Its full settings are not at hand, so the new shape is a mix of hashes.
	j.Shape = j.Shape*31 + ShapeOf(merged)
}

// queueNextAttempt leaves the ended attempt behind and queues the next.
func (j *Job) queueNextAttempt() {
	past := j.Current
	if past == nil {
		// The job was stopped while it was queued. That uses up an attempt
		// too, so that no phase moves backwards within an attempt.
		past = &Attempt{
			Job:       j.Key,
			Number:    j.Attempt,
			Component: j.Component,
			Phase:     j.Phase,
			Cause:     j.Cause,
			Ended:     j.Ended,
			Released:  true,
		}
	}
	j.Past = append(j.Past, past)

	j.Attempt++
	j.Current = nil
	j.Phase = api.PhaseWaiting
	j.Running = false
	j.Cause = Cause{}
	j.Ended = time.Time{}
	j.Stop = Cause{}
	j.Restart = false
}

// Claim gives a queued job its attempt, which takes a slot.
func (j *Job) Claim(policy AttemptPolicy, secret string, epoch int64) {
	a := j.newAttempt(policy)
	a.Secret = secret
	a.Epoch = epoch
	a.Phase = api.PhaseWaiting
	a.Stage = StageUnplaced
	a.Cause = startingCause()

	j.Current = a
	j.Cause = a.Cause
}

// newAttempt has what an attempt takes from its job, whether it runs in a pod of its own or in shared ones.
func (j *Job) newAttempt(policy AttemptPolicy) *Attempt {
	policy.Overrides = j.Overrides
	return &Attempt{
		Job:       j.Key,
		Number:    j.Attempt,
		Component: j.Component,
		Shape:     j.Shape,
		Policy:    policy,
	}
}

// EndBackoff queues a job whose time for its next attempt has come.
func (j *Job) EndBackoff(now time.Time) {
	if !j.NotBefore.After(now) {
		j.NotBefore = time.Time{}
	}
}
