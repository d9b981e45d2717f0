package batch

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A JobKey identifies a job in the store.
type JobKey struct {
	Batch int64
	Seq   int32
}

// A Job is one unit of work: what is wanted of it, and how its current attempt stands.
type Job struct {
	Key       JobKey
	Component string
	Index     int32
	Spec      int32 // position of its description in the batch
	JobID     string
	Labels    api.Labels
	Shape     int64

	// Desired state. Stop and Restart are set only while a live attempt is shut down.
	Held      bool
	Removed   bool
	Stop      Cause
	Restart   bool
	Overrides *Settings // from restarts, over the description
	Restarted time.Time
	Applied   int64 // the last batch-wide request that it has seen

	// Observed state.
	Attempt   int32
	Phase     api.Phase
	Running   bool
	Cause     Cause
	Restarts  int32 // spent of the restart policy's
	NotBefore time.Time
	Ended     time.Time
	Updated   time.Time

	Unmet           int32 // dependencies that have not succeeded
	Broken          int32 // those of them that ended otherwise
	Needed          bool  // other jobs depend on it
	DependantsStale bool  // they have not all heard of its standing

	// Current is nil until attempt number Attempt is claimed.
	Current *Attempt
	// Past holds the attempts that this change left behind, for the store to keep.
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

// Live reports whether the job holds a slot: its attempt is claimed and its pods may run.
func (j *Job) Live() bool {
	return j.Current != nil && !Ended(j.Current.Phase)
}

// Queued reports whether only its batch and the limits keep the job from starting.
func (j *Job) Queued() bool {
	return j.unclaimed() && !j.Held && !j.Removed && j.NotBefore.IsZero() && j.Unmet == 0
}

func (j *Job) unclaimed() bool {
	return j.Phase == api.PhaseWaiting && j.Current == nil
}

// Halting reports whether a wish asks for the live attempt to be shut down.
func (j *Job) Halting(b *Batch) bool {
	return b.Removed || j.Removed || j.Restart || j.Stop.Reason != ""
}

// RequestStop ends a queued job at once, and marks a live one for shutdown.
func (j *Job) RequestStop(cause Cause, now time.Time) {
	switch {
	case j.Live():
		j.Stop, j.Restart = cause, false
	case j.unclaimed():
		j.Phase, j.Cause, j.Ended, j.NotBefore = api.PhaseStopped, cause, now, time.Time{}
	}
}

// RequestRestart asks for a new attempt. A job that has not had its current
// one yet needs none: it only skips its backoff.
func (j *Job) RequestRestart(b *Batch, overrides *Settings, now time.Time) {
	j.Restarted = now
	j.override(overrides)
	switch {
	case j.Live():
		j.Stop, j.Restart = Cause{}, true
	case j.unclaimed():
		j.NotBefore = time.Time{}
	case j.Cause.Reason != ReasonDependencyFailed:
		j.advance()
	}
	j.followDependencies(b, now)
}

func (j *Job) override(settings *Settings) {
	if settings == nil {
		return
	}
	merged := *settings
	if j.Overrides != nil {
		merged = Override(*settings, *j.Overrides)
	}
	j.Overrides = &merged
	// It may fit other nodes now, so it must not queue behind its former kind.
	j.Shape = j.Shape*31 + ShapeOf(merged)
}

// advance leaves the ended attempt behind and queues the next.
func (j *Job) advance() {
	past := j.Current
	if past == nil {
		// Stopped while queued. It still gets a record, so that no phase moves back within an attempt.
		past = &Attempt{Job: j.Key, Number: j.Attempt, Component: j.Component, Phase: j.Phase, Cause: j.Cause, Ended: j.Ended, Released: true}
	}
	j.Past = append(j.Past, past)
	j.Attempt++
	j.Current, j.Phase, j.Running, j.Cause, j.Ended = nil, api.PhaseWaiting, false, Cause{}, time.Time{}
	j.Stop, j.Restart = Cause{}, false
}

// Claim commits the job to an attempt, which takes a slot.
func (j *Job) Claim(terms AttemptPolicy, secret string, epoch int64) {
	terms.Overrides = j.Overrides
	j.Current = &Attempt{
		Job: j.Key, Number: j.Attempt, Component: j.Component, Shape: j.Shape, Policy: terms, Secret: secret, Epoch: epoch,
		Phase: api.PhaseWaiting, Stage: StageUnplaced, Cause: starting(),
	}
	j.Cause = j.Current.Cause
}

// EndBackoff queues a job whose time for its next attempt has come.
func (j *Job) EndBackoff(now time.Time) {
	if !j.NotBefore.After(now) {
		j.NotBefore = time.Time{}
	}
}
