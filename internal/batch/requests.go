package batch

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A Request changes the desired state of all of a batch's jobs. It is a stored format.
//
// Rewriting 100,000 jobs would make the reply slow, so a request is committed on
// the batch alone, with the next number, and reaches the jobs gradually. Whoever
// loads a job first calls CatchUp. So each job sees the requests in order, before
// anything else happens to it, and the result is that of applying each at once.
type Request struct {
	Number    int64       `json:"number"`
	Kind      RequestKind `json:"kind"`
	At        time.Time   `json:"at"`
	Cause     Cause       `json:"cause,omitzero"`      // of a stop
	Phases    []api.Phase `json:"phases,omitempty"`    // that a restart applies to; none means all
	Overrides *Settings   `json:"overrides,omitempty"` // of a restart
	FromIndex int32       `json:"fromIndex,omitempty"` // the first index that a scale-down removes

	// Reached is how far the request had come when a later one took the batch's Cursor back to the start.
	Reached int32 `json:"reached,omitempty"`
}

// A RequestKind is what a Request asks for.
type RequestKind string

const (
	requestStop          RequestKind = "Stop"
	requestRestart       RequestKind = "Restart"
	requestScaleDown     RequestKind = "ScaleDown"
	requestDropUnstarted RequestKind = "DropUnstarted" // `until` was met, so queued instances are not needed
	requestFollowAfter   RequestKind = "FollowAfter"   // a batch in `after` has failed, or was restarted
)

func (k RequestKind) known() bool {
	switch k {
	case requestStop, requestRestart, requestScaleDown, requestDropUnstarted, requestFollowAfter:
		return true
	default:
		return false
	}
}

// UnknownRequest finds a pending request that a later version made, and that this one cannot apply.
func (b *Batch) UnknownRequest() (kind RequestKind, found bool) {
	for _, r := range b.Pending {
		if !r.Kind.known() {
			return r.Kind, true
		}
	}
	return "", false
}

// addRequest numbers a request and queues it. No job has seen it, so the cursor starts over. The earlier
// requests keep their progress, or a request that is repeated every second would never reach the last job.
func (b *Batch) addRequest(r Request) {
	for i := range b.Pending {
		b.Pending[i].Reached = max(b.Pending[i].Reached, b.Cursor)
	}
	b.LastRequest++
	r.Number = b.LastRequest
	b.Pending = append(b.Pending, r)
	b.Cursor = 0
}

func (b *Batch) clearRequests() {
	b.Pending = nil
	b.Cursor = 0
}

// RequestStop asks every unfinished job to stop. It closes an open batch.
func (b *Batch) RequestStop(cause Cause, now time.Time) {
	if b.Open {
		b.Open = false
		b.Shapes = nil
		b.ClosedByStop = true
	}
	b.StopReason = cause.Reason
	b.addRequest(Request{Kind: requestStop, At: now, Cause: cause})
}

// RequestRestart asks for a new attempt of every job in one of the phases, or of all if none is given.
func (b *Batch) RequestRestart(phases []api.Phase, overrides *Settings, now time.Time) {
	// A restart that applies to no job must not reopen the batch. The counts
	// can show that only if no earlier request is still on its way.
	hasJobsIn := func(phase api.Phase) bool { return *countOf(&b.Counts, phase) > 0 }
	matchesNoJob := len(phases) > 0 && !slices.ContainsFunc(phases, hasJobsIn)
	neverHadJobs := b.ClosedByStop && b.Count == 0
	if neverHadJobs || matchesNoJob && len(b.Pending) == 0 {
		return
	}
	b.StopReason = ""
	b.Restarted = now
	b.addRequest(Request{Kind: requestRestart, At: now, Phases: phases, Overrides: overrides})
}

// Remove takes the batch out of the API. Its jobs need no request, because the rules read Removed from the batch.
func (b *Batch) Remove() {
	b.Removed = true
	b.clearRequests()
}

// CatchUp applies the batch-wide requests that the job has not seen. It stops at one of an unknown kind.
func (b *Batch) CatchUp(j *Job) {
	for _, r := range b.Pending {
		if r.Number <= j.Applied || j.Removed {
			continue
		}
		switch r.Kind {
		case requestStop:
			j.RequestStop(r.Cause, r.At)
		case requestRestart:
			if len(r.Phases) == 0 || slices.Contains(r.Phases, j.Phase) {
				j.RequestRestart(b, r.Overrides, r.At)
			}
		case requestScaleDown:
			j.Removed = j.Index >= r.FromIndex
		case requestDropUnstarted:
			j.Removed = j.unclaimed() && j.Attempt == 1
		case requestFollowAfter:
			j.followDependencies(b, r.At)
		default:
			j.Applied = r.Number - 1
			return
		}
	}
	j.Applied = b.LastRequest
}

// NextToCatchUp is the first job that the oldest pending request has not reached.
func (b *Batch) NextToCatchUp() int32 {
	if len(b.Pending) == 0 {
		return 0
	}
	return max(b.Pending[0].Reached, b.Cursor)
}

// Reached records that the jobs from NextToCatchUp to below seq have caught up, and drops the
// requests that have now reached every job. One that came in the middle of a pass needs another.
func (b *Batch) Reached(seq int32) {
	from := b.NextToCatchUp()
	var left []Request
	for _, r := range b.Pending {
		r.Reached = max(r.Reached, b.Cursor)
		if r.Reached >= from {
			r.Reached = seq
		}
		if r.Reached < b.NextSeq {
			left = append(left, r)
		}
	}
	b.clearRequests()
	if len(left) > 0 {
		b.Pending = left
		b.Cursor = left[len(left)-1].Reached
	}
}

// dropSpentStops drops the pending requests if they are all stops and every job has ended, since they can then do nothing.
func (b *Batch) dropSpentStops() {
	isNoStop := func(r Request) bool { return r.Kind != requestStop }
	if b.unfinished() == 0 && !slices.ContainsFunc(b.Pending, isNoStop) {
		b.clearRequests()
	}
}
