package batch

import (
	"fmt"
	"slices"
	"time"
)

// An open batch takes more jobs, and completes only once it is closed. Each of its jobs has a description of its
// own and none is ever scaled away, so a job's sequence number, its index and its description's position are equal.

// An OpenBatch is what a request to add jobs is checked against. Of the batch, only what never changes may be relied on.
type OpenBatch struct {
	*Batch
	KeptRevision  *Revision // the one that it was submitted under, with which the new jobs run too
	Defaults      Settings
	DefaultAnyEnd bool // its dependencyRule is Ended
}

// An Addition is a request to add jobs that has passed the checks of package plan.
type Addition struct {
	// Submission has the new descriptions, over the batch's defaults. Their DependsOn are positions among the new ones.
	*Submission
	// Earlier lists the entries of dependsOn that name none of the new jobs. The store looks for those in the batch.
	Earlier []EarlierDependency
}

// An EarlierDependency is one entry of a new job's dependsOn.
type EarlierDependency struct {
	Dependant int // the new job's place in the request
	Entry     int // the place in its dependsOn
	JobID     string
}

// ObstacleToAdding says why the batch cannot take n more jobs, or is empty.
func (b *Batch) ObstacleToAdding(n int) string {
	switch {
	case b.ClosedByStop:
		return fmt.Sprintf("batch %s was stopped, which closed it; submit a new batch", b.Name)
	case !b.Open:
		return fmt.Sprintf("batch %s is not open: it has been closed, or was submitted without open; submit a new batch", b.Name)
	case b.brokenUpstream() != "":
		return fmt.Sprintf("batch %s runs after batch %s, which did not succeed; restart that first", b.Name, b.brokenUpstream())
	case int(b.Count)+n > MaxJobs:
		const format = "batch %s has %d jobs, and %d more would pass the limit of %d; close it, and open another"
		return fmt.Sprintf(format, b.Name, b.Count, n, MaxJobs)
	default:
		return ""
	}
}

// Add gives the batch a job for each description. Their DependsOn must be positions in the batch.
func (b *Batch) Add(specs []Spec, now time.Time) Span {
	b.SpecCount += int32(len(specs))
	b.Count = b.SpecCount
	b.HasDependencies = b.HasDependencies || anyHasDependencies(specs)
	b.HasAnyEnd = b.HasAnyEnd || anyHasAnyEnd(specs)
	b.Shapes = b.UnfinishedShapes()
	b.noteShapes(specs)
	b.Updated = now
	span := b.grow(int32(len(specs)))
	span.added = now
	return span
}

// UnfinishedShapes includes the shapes of all of an open batch's unfinished jobs. A batch has a lane
// for each shape, and only a few may be distinct, so package plan fits those of new jobs in with these.
func (b *Batch) UnfinishedShapes() []int64 {
	if b.unfinished() == 0 {
		return nil
	}
	return b.Shapes
}

func (b *Batch) noteShapes(specs []Spec) {
	for i := range specs {
		if !slices.Contains(b.Shapes, specs[i].Shape) {
			b.Shapes = append(b.Shapes, specs[i].Shape)
		}
	}
}

// Close says that the batch gets no more jobs.
func (b *Batch) Close() {
	b.Open = false
	b.Shapes = nil
	// A tolerance in per cent can be judged only now that the total is known.
	b.NewFailure = b.Tolerance != ""
}

// stoppedWhileOpen reports whether a stop kept the batch from getting all its jobs. Those that it has may all have succeeded.
func (b *Batch) stoppedWhileOpen() bool { return b.ClosedByStop && b.StopReason != "" }

// emptyAndWaiting reports whether a batch that was closed with no jobs still waits for its start time, or for
// those in `after`. If it completed now, the batches that run after it would not wait for either.
func (b *Batch) emptyAndWaiting() bool {
	waits := b.awaitsStartTime() || len(b.unmetUpstreams()) > 0
	return b.Counts.Total == 0 && waits && b.StopReason == "" && b.brokenUpstream() == ""
}

func anyHasDependencies(specs []Spec) bool {
	return slices.ContainsFunc(specs, func(spec Spec) bool { return len(spec.DependsOn) > 0 })
}

func anyHasAnyEnd(specs []Spec) bool {
	return slices.ContainsFunc(specs, func(spec Spec) bool { return spec.AnyEnd })
}
