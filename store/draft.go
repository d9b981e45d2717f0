package store

import (
	"math/rand/v2"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

// A Draft is a batch that has its name but is not stored. Its reply can be rendered
// already, which lets an idempotency key's reply be committed together with the batch.
type Draft struct {
	Batch  *batch.Batch // set Origin and Parent before submitting
	CopyOf string       // the batch that it copies, if any, whose files it may use

	span       batch.Span // the jobs that it starts with
	fileIDs    []string
	submission *batch.Submission
	revision   *batch.Revision
}

// NewDraft names a submission under a revision.
func NewDraft(submission *batch.Submission, revision *batch.Revision, revisionName, actor string) *Draft {
	now := Now()
	name := batch.NewName(revision.Component, now, rand.IntN)
	b, span := batch.Start(submission, name, revision.Component, revisionName, now)
	b.SubmittedBy = actor
	return &Draft{Batch: b, span: span, fileIDs: plan.FileIDs(submission), submission: submission, revision: revision}
}

// Len is how many jobs the batch starts with.
func (d *Draft) Len() int { return int(d.span.Len) }

// Spec is the description of the i-th job.
func (d *Draft) Spec(i int) *batch.Spec {
	return &d.submission.Specs[d.Batch.SpecAt(d.span, int32(i))]
}

// JobStatus renders the i-th job as it is on submission.
func (d *Draft) JobStatus(i int) api.JobStatus {
	idAt := func(position int32) string { return d.submission.Specs[position].JobID }
	return newJobStatus(d.Batch, d.span, i, d.Spec(i), idAt)
}

// newJobStatus renders the i-th job of a span that is not stored yet. idAt gives the jobId of a job that it depends on.
func newJobStatus(b *batch.Batch, span batch.Span, i int, spec *batch.Spec, idAt func(position int32) string) api.JobStatus {
	j := b.NewJob(span, int32(i), spec)
	named := min(int(j.Unmet), namedDependencies)
	for _, position := range spec.DependsOn[:named] {
		j.WaitsFor = append(j.WaitsFor, idAt(position))
	}
	return b.JobStatus(&j, nil)
}
