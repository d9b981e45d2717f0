package batch

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// Update applies a PATCH, or changes nothing and returns its problems. A scale-up's new jobs are in the span.
func (b *Batch) Update(update api.BatchUpdate, now time.Time) (Span, Problems) {
	if problems := b.checkUpdate(update, now); problems != nil {
		return Span{}, problems
	}
	if update.Priority != nil {
		b.Priority = *update.Priority
	}
	if update.MaxParallel != nil {
		b.MaxParallel = *update.MaxParallel
		if b.Until != "" {
			// Here it is also how many instances are made at a time, so 0 cannot mean "no limit".
			b.MaxParallel = max(b.MaxParallel, 1)
		}
	}
	if !update.StartAt.IsZero() {
		b.setStartTime(update.StartAt, now)
	}
	if update.Count == nil {
		return Span{}, nil
	}
	return b.scaleTo(*update.Count, now), nil
}

// scaleTo removes the jobs with the highest indices, or adds jobs, so that there are count of them.
func (b *Batch) scaleTo(count int32, now time.Time) Span {
	b.Count = count
	if count < b.NextIndex {
		b.NextIndex = count
		b.NewFailure = b.Tolerance != "" // a percentage of fewer jobs tolerates fewer failures
		b.addRequest(Request{Kind: requestScaleDown, At: now, FromIndex: count})
	}
	if b.Until != "" {
		// The count is only a ceiling. Settle makes instances as they are needed.
		return Span{}
	}
	span := b.grow(count - b.NextIndex)
	if span.Len > 0 && b.brokenUpstream() != "" {
		// The new jobs cannot run either, and must be stopped as the others were.
		b.addRequest(Request{Kind: requestFollowAfter, At: now})
	}
	return span
}

func (b *Batch) checkUpdate(update api.BatchUpdate, now time.Time) Problems {
	var problems Problems
	if update.MaxParallel != nil && *update.MaxParallel < 0 {
		problems = append(problems, api.FieldError{Field: "maxParallel", Message: "must be 0 or more"})
	}
	if update.Count != nil {
		if fault := b.countFault(*update.Count); fault != "" {
			problems = append(problems, api.FieldError{Field: "count", Message: fault})
		}
	}
	if update.StartAt.After(now) && !b.hasJobsToStart() {
		const message = "would hold nothing, since every job has started or ended; to run them again later, suspend and restart them first"
		problems = append(problems, api.FieldError{Field: "startAt", Message: message})
	}
	return problems
}

// countFault says why the batch cannot be scaled to count, or is empty.
func (b *Batch) countFault(count int32) string {
	switch {
	case count < 1 || count > MaxJobs:
		return fmt.Sprintf("must be from 1 to %d", MaxJobs)
	case count != b.Count && b.Open:
		return "an open batch cannot be scaled; add jobs to it, or stop those that you do not need"
	case b.Count == 0:
		return "a batch that was closed with no jobs has none to repeat"
	case count != b.Count && b.Type == api.BatchTypeJob:
		return "a single job cannot be scaled; submit a batch"
	case count > b.Count && b.HasDependencies && !b.Uneven:
		return "a batch that uses dependsOn cannot grow, since its ids would be ambiguous"
	default:
		return ""
	}
}
