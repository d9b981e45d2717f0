package batch

import (
	"cmp"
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
	Revision        string        // the name of the Revision that it was submitted under
	Type            api.BatchType // a single job is a batch of one, with a type of its own
	BatchID         string
	Labels          api.Labels
	Origin          api.Origin
	Parent          string
	Schedule        string // the name of the schedule that submitted it, if one did
	SubmittedBy     string // a name to show
	Owner           string // the submitter's stable key; empty for a cron run, or a batch from 1.0.0
	InheritedName   string // of a child batch: the name of the caller that its Owner stands for
	SpecCount       int32  // how many job descriptions it has
	HasDependencies bool   // some job has dependsOn; also set with Uneven, because it makes 1.0.0 copy job by job
	HasAnyEnd       bool   // some job with dependsOn has the dependencyRule Ended
	Uneven          bool   // its first jobs do not simply cycle through the descriptions; see Submission.SpecOf
	ReusePods       bool   // its jobs run in the pods of runners
	Tolerance       string // tolerateFailures, which ParseShare reads; empty if failures stop nothing
	Until           string // the condition up to which it makes jobs, called instances; empty for most batches

	// SubmitterLimits narrowed the role of the caller that submitted it, and so bind its jobs' tokens.
	SubmitterLimits api.CallerLimits

	// Desired state.
	Count       int32 // how many jobs to run; with Until, the most
	Priority    int32
	MaxParallel int32 // 0 is no limit
	Suspended   bool
	Removed     bool
	StopReason  string // of the latest batch-wide stop, unless a restart followed

	// See start_time.go.
	StartAt   time.Time // as it was asked for
	NotBefore time.Time // StartAt, until that time has come

	// See open.go.
	Open         bool    // it takes more jobs
	ClosedByStop bool    // it was still open when it was stopped
	Shapes       []int64 // while it is open: those of the jobs that it has got since it last had none unfinished

	// Batch-wide requests. See Request.
	Pending     []Request // those that have not reached every job, oldest first
	LastRequest int64     // the number of the latest
	Cursor      int32     // jobs below this sequence number have seen all of Pending

	// Observed state.
	Condition  api.Condition
	Outcome    api.Outcome
	Counts     api.Counts
	Live       int32             // attempts that hold a slot, including those of removed jobs; with ReusePods, runners
	NextIndex  int32             // of the next job to be made; a scale-down lowers it
	NextSeq    int32             // never reused, so neither is a job's name
	After      []Upstream        // the batches that must succeed before this one starts
	Metrics    map[string]Metric // only for a batch with Until
	UntilMet   bool              // once true, it stays true
	NewFailure bool              // a job has failed since the tolerance was last checked

	// JobsWithStaleDependants counts the jobs whose DependantsStale is set.
	JobsWithStaleDependants int32
	// Reopened means that one of those jobs had let its dependants go ahead, and was restarted.
	// They still look ready to run, so the batch launches nothing until they are up to date.
	Reopened bool

	// These are only for a batch with ReusePods.
	RunnersMade int32
	Crews       Crews

	// TooNewForFirstRelease means that a replica of 1.0.0 would run its jobs wrongly, and so must not lead.
	TooNewForFirstRelease bool

	// SetAside is what the worker keeps failing to do for the batch, if anything. Edits do not change it.
	SetAside string

	// Pause is set while its component is paused. Edits do not change it, and its lanes do not show it.
	Pause *api.Pause

	Created, Started, Ended, Updated, Restarted time.Time
}

// Start makes the batch of a submission. Its first jobs are those in the span.
func Start(s *Submission, name, component, revision string, now time.Time) (*Batch, Span) {
	uneven := s.SpecOf != nil
	b := &Batch{
		Name:            name,
		Component:       component,
		Revision:        revision,
		Type:            s.Type,
		BatchID:         s.BatchID,
		Labels:          s.Labels,
		SpecCount:       int32(len(s.Specs)),
		HasDependencies: uneven || anyHasDependencies(s.Specs),
		HasAnyEnd:       anyHasAnyEnd(s.Specs),
		Uneven:          uneven,
		ReusePods:       s.ReusePods,
		Tolerance:       s.Tolerance,
		Until:           s.Until,
		Count:           s.Count,
		Priority:        s.Priority,
		MaxParallel:     s.MaxParallel,
		Suspended:       s.Suspend,
		Open:            s.Open,
		Condition:       api.ConditionWaiting,
		Created:         now,
		Updated:         now,

		TooNewForFirstRelease: s.NewSinceFirstRelease() != "",
	}
	b.setStartTime(s.StartAt, now)
	if b.Open {
		b.noteShapes(s.Specs)
	}
	for _, upstream := range s.After {
		b.After = append(b.After, Upstream{Name: upstream, State: DependencyPending, AnyEnd: s.AfterAnyEnd, Read: s.ReadsUpstream})
	}
	jobs := b.Count
	if b.Until != "" {
		// Settle makes further instances as these end.
		jobs = min(b.Count, b.MaxParallel)
	}
	span := b.grow(jobs)
	span.specOf = s.SpecOf
	return b, span
}

// A Span is a range of new jobs. The batch already counts them, and the
// caller makes each with NewJob, so that they need not all be in memory at once.
type Span struct {
	FirstSeq, FirstIndex, Len int32
	// LastRequest is the batch's when the jobs were made. Only later requests apply to them.
	LastRequest int64

	specOf []int32   // as in Submission
	added  time.Time // as in Job
}

// grow adds n waiting jobs to the batch, or none if n is negative.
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
	if span.specOf != nil {
		return span.specOf[i]
	}
	return (span.FirstIndex + i) % b.SpecCount
}

// NewJob makes the span's i-th job from its description.
func (b *Batch) NewJob(span Span, i int32, spec *Spec) Job {
	j := Job{
		Key:       JobKey{Batch: b.Key, Seq: span.FirstSeq + i},
		Component: b.Component,
		Index:     span.FirstIndex + i,
		Spec:      b.SpecAt(span, i),
		JobID:     spec.JobID,
		Labels:    b.jobLabels(spec.Labels),
		Shape:     spec.Shape,
		Held:      spec.Suspend,
		Applied:   span.LastRequest,
		Attempt:   1,
		Phase:     api.PhaseWaiting,
		Unmet:     int32(len(spec.DependsOn)),
		AnyEnd:    spec.AnyEnd,
		StartAt:   spec.StartAt,
		Added:     span.added,
		Updated:   b.Updated,
	}
	j.waitForStartTime(b.Updated)
	return j
}

// jobLabels lays a job's own labels over the batch's. Jobs that have none share the batch's map.
func (b *Batch) jobLabels(own api.Labels) api.Labels {
	if len(own) == 0 {
		return b.Labels
	}
	labels := maps.Clone(own)
	for key, value := range b.Labels {
		if _, taken := labels[key]; !taken {
			labels[key] = value
		}
	}
	return labels
}

// OwnerName is what to call the batch's owner. For a child it is not SubmittedBy, which names the parent job.
func (b *Batch) OwnerName() string { return cmp.Or(b.InheritedName, b.SubmittedBy) }

// Clone copies the batch so that changes to one leave the other alone.
func (b *Batch) Clone() *Batch {
	clone := *b
	clone.Pending = slices.Clone(b.Pending)
	clone.Shapes = slices.Clone(b.Shapes)
	clone.After = slices.Clone(b.After)
	clone.Crews.ByShape = slices.Clone(b.Crews.ByShape)
	clone.Metrics = maps.Clone(b.Metrics)
	clone.Counts.FailedByReason = maps.Clone(b.Counts.FailedByReason)
	return &clone
}

// Launchable reports whether the batch may take another slot now.
func (b *Batch) Launchable() bool { return b.letsJobsStart() && !b.full() }

// letsJobsStart reports whether the batch's queued jobs may start, given a slot or a runner.
func (b *Batch) letsJobsStart() bool {
	// A queued job may be about to be stopped, or to wait for a dependency again.
	jobsOutOfDate := len(b.Pending) > 0 || b.Reopened
	return !b.HoldsJobs() && !b.Removed && !jobsOutOfDate && len(b.unmetUpstreams()) == 0
}

// onHold reports whether someone has asked for the batch's jobs not to start, so that it needs no runners.
func (b *Batch) onHold() bool { return b.HoldsJobs() || b.Pause != nil }

// HoldsJobs reports whether the batch is suspended or waits for its start time. Either takes back the attempts that have no Job yet.
func (b *Batch) HoldsJobs() bool { return b.Suspended || b.awaitsStartTime() }

// full reports whether the batch is at its maxParallel.
func (b *Batch) full() bool {
	return b.MaxParallel > 0 && b.Live >= b.MaxParallel
}
