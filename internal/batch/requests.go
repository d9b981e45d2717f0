package batch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A Request is a wish on all of a batch's jobs. It is committed on the batch
// and reaches the jobs gradually. Each job sees the requests in order, before
// anything else happens to it, so the result is that of applying each at once.
type Request struct {
	Number    int64       `json:"number"`
	Kind      RequestKind `json:"kind"`
	At        time.Time   `json:"at"`
	Cause     Cause       `json:"cause,omitzero"`
	Phases    []api.Phase `json:"phases,omitempty"`
	Overrides *Settings   `json:"overrides,omitempty"`
	FromIndex int32       `json:"fromIndex,omitempty"`
}

// A RequestKind is what a Request asks for.
type RequestKind string

const (
	requestStop          RequestKind = "Stop"
	requestRestart       RequestKind = "Restart"
	requestScaleDown     RequestKind = "ScaleDown"
	requestDropUnstarted RequestKind = "DropUnstarted"
	requestFollowAfter   RequestKind = "FollowAfter"
)

func (b *Batch) ask(r Request) {
	b.LastRequest++
	r.Number = b.LastRequest
	b.Pending, b.Cursor = append(b.Pending, r), 0
}

// RequestStop asks every unfinished job to stop.
func (b *Batch) RequestStop(cause Cause, now time.Time) {
	b.StopReason = cause.Reason
	b.ask(Request{Kind: requestStop, At: now, Cause: cause})
}

// RequestRestart asks for a new attempt of every job in one of the phases, or of all.
func (b *Batch) RequestRestart(phases []api.Phase, overrides *Settings, now time.Time) {
	matches := slices.ContainsFunc(phases, func(phase api.Phase) bool { return *countOf(&b.Counts, phase) > 0 })
	if len(phases) > 0 && !matches && len(b.Pending) == 0 {
		return
	}
	b.StopReason, b.Restarted = "", now
	b.ask(Request{Kind: requestRestart, At: now, Phases: phases, Overrides: overrides})
}

// PhasesInWords names the phases that a request chose, as in "failed and stopped".
func PhasesInWords(phases []api.Phase, conjunction string) string {
	words := make([]string, len(phases))
	for i, phase := range phases {
		words[i] = strings.ToLower(string(phase))
	}
	return strings.Join(words, " "+conjunction+" ")
}

// Remove takes the batch out of the API. Its jobs need no request: the rules read this wish from the batch.
func (b *Batch) Remove() {
	b.Removed, b.Pending, b.Cursor = true, nil, 0
}

// Update applies a PATCH. A scale-up's new jobs are in the span.
func (b *Batch) Update(update api.BatchUpdate, now time.Time) (Span, Problems) {
	if problems := b.checkUpdate(update); problems != nil {
		return Span{}, problems
	}
	if update.Priority != nil {
		b.Priority = *update.Priority
	}
	if update.MaxParallel != nil {
		if b.MaxParallel = *update.MaxParallel; b.Until != "" {
			b.MaxParallel = max(b.MaxParallel, 1)
		}
	}
	if update.Count == nil {
		return Span{}, nil
	}
	if b.Count = *update.Count; b.Count < b.NextIndex {
		b.NextIndex = b.Count
		b.NewFailure = b.Tolerance != "" // a percentage now tolerates fewer
		b.ask(Request{Kind: requestScaleDown, At: now, FromIndex: b.Count})
	}
	if b.Until != "" {
		return Span{}, nil
	}
	span := b.grow(b.Count - b.NextIndex)
	if span.Len > 0 && b.brokenUpstream() != "" {
		b.ask(Request{Kind: requestFollowAfter, At: now})
	}
	return span, nil
}

func (b *Batch) checkUpdate(update api.BatchUpdate) (problems Problems) {
	refuse := func(field, message string) {
		problems = append(problems, api.FieldError{Field: field, Message: message})
	}
	if update.MaxParallel != nil && *update.MaxParallel < 0 {
		refuse("maxParallel", "must be 0 or more")
	}
	switch count := update.Count; {
	case count == nil:
	case *count < 1 || *count > MaxJobs:
		refuse("count", fmt.Sprintf("must be from 1 to %d", MaxJobs))
	case *count != b.Count && b.Type == api.BatchTypeJob:
		refuse("count", "a single job cannot be scaled; submit a batch")
	case *count > b.Count && b.HasDependencies:
		refuse("count", "a batch that uses dependsOn cannot grow, since its ids would be ambiguous")
	}
	return problems
}

// CatchUp applies the batch-wide requests that the job has not seen.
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
		}
	}
	j.Applied = b.LastRequest
}

// Reached records that the jobs below seq have caught up.
func (b *Batch) Reached(seq int32) {
	if b.Cursor = seq; seq >= b.NextSeq {
		b.Pending, b.Cursor = nil, 0
	}
}
