package batch

import (
	"maps"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A Batch is the state that its jobs share. A zero time means "not yet".
type Batch struct {
	Key             int64 // the row's identity; it grows with submission time
	Name            string
	Component       string
	Revision        string
	Type            api.BatchType
	BatchID         string
	Labels          api.Labels
	Origin          api.Origin
	Parent          string
	SubmittedBy     string // a name to show
	Owner           string // the submitter's stable key; empty for a cron run, or a batch from 1.0.0
	SpecCount       int32
	HasDependencies bool // some job has dependsOn
	Tolerance       string
	Until           string

	// Desired state.
	Count       int32
	Priority    int32
	MaxParallel int32
	Suspended   bool
	Removed     bool
	StopReason  string // of the latest batch-wide stop, unless a restart followed

	// Batch-wide requests that have not reached every job, oldest first.
	Pending     []Request
	LastRequest int64
	Cursor      int32 // jobs below this sequence number have seen all of Pending

	// Observed state.
	Condition               api.Condition
	Outcome                 api.Outcome
	Counts                  api.Counts
	Live                    int32 // attempts that hold a slot, removed jobs' too
	NextIndex               int32
	NextSeq                 int32 // never reused, so neither is a job's name
	After                   []Upstream
	Metrics                 map[string]Metric // kept only with Until
	UntilMet                bool
	NewFailure              bool  // a job failed since the tolerance was last judged
	JobsWithStaleDependants int32 // jobs whose dependants have not heard of their change
	Reopened                bool  // one of those had succeeded, so its dependants only look ready

	Created, Started, Ended, Updated, Restarted time.Time
}

// Start makes the batch of a submission. Its first jobs are those in the span.
func Start(s *Submission, name, component, revision string, now time.Time) (*Batch, Span) {
	b := &Batch{
		Name: name, Component: component, Revision: revision, Type: s.Type, BatchID: s.BatchID, Labels: s.Labels,
		SpecCount: int32(len(s.Specs)), Tolerance: s.Tolerance, Until: s.Until,
		Count: s.Count, Priority: s.Priority, MaxParallel: s.MaxParallel, Suspended: s.Suspend,
		Condition: api.ConditionWaiting, Created: now, Updated: now,
		HasDependencies: slices.ContainsFunc(s.Specs, func(spec Spec) bool { return len(spec.DependsOn) > 0 }),
	}
	for _, upstream := range s.After {
		b.After = append(b.After, Upstream{Name: upstream, State: DependencyPending})
	}
	if b.Until != "" {
		return b, b.grow(min(b.Count, b.MaxParallel))
	}
	return b, b.grow(b.Count)
}

// A Span is a run of new jobs. The batch already counts them.
type Span struct {
	FirstSeq, FirstIndex, Len int32
	LastRequest               int64 // when they were made: later requests apply to them
}

func (b *Batch) grow(n int32) Span {
	span := Span{FirstSeq: b.NextSeq, FirstIndex: b.NextIndex, Len: max(n, 0), LastRequest: b.LastRequest}
	b.NextSeq += span.Len
	b.NextIndex += span.Len
	b.Counts.Total += int(span.Len)
	b.Counts.Waiting += int(span.Len)
	return span
}

// SpecAt gives the position of the description that the span's i-th job runs.
func (b *Batch) SpecAt(span Span, i int32) int32 {
	return (span.FirstIndex + i) % b.SpecCount
}

// NewJob makes the span's i-th job from its description.
func (b *Batch) NewJob(span Span, i int32, spec *Spec) Job {
	labels := b.Labels
	if len(spec.Labels) > 0 {
		labels = maps.Clone(spec.Labels)
		for key, value := range b.Labels {
			if _, own := labels[key]; !own {
				labels[key] = value
			}
		}
	}
	return Job{
		Key:   JobKey{Batch: b.Key, Seq: span.FirstSeq + i},
		Index: span.FirstIndex + i, Spec: b.SpecAt(span, i), Component: b.Component,
		JobID: spec.JobID, Labels: labels, Shape: spec.Shape, Held: spec.Suspend,
		Applied: span.LastRequest, Attempt: 1, Phase: api.PhaseWaiting, Unmet: int32(len(spec.DependsOn)), Updated: b.Updated,
	}
}

// Clone copies the batch so that changes to one leave the other alone.
func (b *Batch) Clone() *Batch {
	clone := *b
	clone.Pending = slices.Clone(b.Pending)
	clone.After = slices.Clone(b.After)
	clone.Metrics = maps.Clone(b.Metrics)
	clone.Counts.FailedByReason = maps.Clone(b.Counts.FailedByReason)
	return &clone
}

// Launchable reports whether the batch lets another attempt start now.
func (b *Batch) Launchable() bool {
	return !b.Suspended && !b.Removed && len(b.Pending) == 0 && !b.Reopened && !b.full() && len(b.awaited()) == 0
}

func (b *Batch) full() bool {
	return b.MaxParallel > 0 && b.Live >= b.MaxParallel
}

// Recount brings the batch's counters up to date with one job's change.
func (b *Batch) Recount(was, now *Job) {
	if now.Needed && now.DependencyState() != was.DependencyState() {
		now.DependantsStale = true
		b.Reopened = b.Reopened || was.DependencyState() == DependencyMet
	}
	if now.Phase == api.PhaseFailed && was.Phase != api.PhaseFailed && b.Tolerance != "" {
		b.NewFailure = true
	}
	b.count(was, -1)
	b.count(now, +1)
}

func (b *Batch) count(j *Job, step int) {
	if j.Live() {
		b.Live += int32(step)
	}
	if j.DependantsStale {
		b.JobsWithStaleDependants += int32(step)
	}
	if !j.Removed {
		CountJobs(&b.Counts, j.Phase, j.Running, j.Cause.Reason, step)
	}
}

// CountJobs adds n jobs in one state to counts. n may be negative.
func CountJobs(counts *api.Counts, phase api.Phase, running bool, reason string, n int) {
	counts.Total += n
	*countOf(counts, phase) += n
	if running {
		counts.Running += n
	}
	if phase != api.PhaseFailed {
		return
	}
	if counts.FailedByReason == nil {
		counts.FailedByReason = map[string]int{}
	}
	if counts.FailedByReason[reason] += n; counts.FailedByReason[reason] == 0 {
		delete(counts.FailedByReason, reason)
	}
	if len(counts.FailedByReason) == 0 {
		counts.FailedByReason = nil
	}
}

func countOf(counts *api.Counts, phase api.Phase) *int {
	switch phase {
	case api.PhaseActive:
		return &counts.Active
	case api.PhaseSucceeded:
		return &counts.Succeeded
	case api.PhaseFailed:
		return &counts.Failed
	case api.PhaseStopped:
		return &counts.Stopped
	default:
		return &counts.Waiting
	}
}
