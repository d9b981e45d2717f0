package store

import (
	"context"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// A View is the component that a read is for, with the parts of the current configuration that statuses depend on.
type View struct {
	Component string
	Rules     []batch.StatusRule // they give a batch's status
	Limits    allocate.Limits    // they say why a job is queued

	// ShowProcess adds what each attempt ran, which is as private as a payload.
	ShowProcess bool
	// ProcessScope holds the batches for which ShowProcess does so.
	ProcessScope Scope
}

// Job reads a single job or a member of a batch.
func (s *Store) Job(ctx context.Context, view View, name string) (status api.JobStatus, err error) {
	err = s.readJob(ctx, view.Component, name, func(t *tx, b *batch.Batch, j *batch.Job) error {
		queue, err := s.queueFor(t, view, j)
		if err != nil {
			return err
		}
		status = b.JobStatus(j, queue)
		return nil
	})
	return status, err
}

// readJob runs body in a read transaction, with the named job and its batch.
func (s *Store) readJob(ctx context.Context, component, name string, body func(*tx, *batch.Batch, *batch.Job) error) error {
	return s.read(ctx, func(t *tx) error {
		b, j, err := findJob(t, component, name)
		if err != nil {
			return err
		}
		return body(t, b, j)
	})
}

// Payload reads the bytes that a job is given, or else the Secret that holds them.
func (s *Store) Payload(
	ctx context.Context, component, name string,
) (payload []byte, secret *api.PayloadSecretRef, err error) {
	err = s.readJob(ctx, component, name, func(t *tx, b *batch.Batch, j *batch.Job) error {
		return t.scanRow(`SELECT payload, payload_secret FROM specs WHERE batch = $1 AND position = $2`,
			[]any{b.Key, j.Spec}, &payload, jsonTarget{into: &secret})
	})
	return payload, secret, err
}

// Batch reads a batch without its jobs.
func (s *Store) Batch(ctx context.Context, view View, name string) (status api.BatchStatus, err error) {
	err = s.read(ctx, func(t *tx) error {
		b, err := findBatch(t, view.Component, name, "")
		if err != nil {
			return err
		}
		status = b.Status(view.Rules)
		return nil
	})
	return status, err
}

// CheckBatch refuses a batch that does not exist. It shares a slot with the waits for a named job or batch.
func (s *Store) CheckBatch(ctx context.Context, component, name string) error {
	return s.readInSlot(ctx, s.namedWaitSlot, func(t *tx) error {
		_, err := findBatch(t, component, name, "")
		return err
	})
}

// Results streams each of a batch's jobs with its payload and report.
func (s *Store) Results(ctx context.Context, component, name string, send func(api.JobResult) error) error {
	return s.eachMember(ctx, component, name, func(b *batch.Batch, j *batch.Job, spec *batch.Spec) error {
		return send(jobResult(b, j, spec))
	})
}

func jobResult(b *batch.Batch, j *batch.Job, spec *batch.Spec) api.JobResult {
	status := b.JobStatus(j, nil)
	result := api.JobResult{
		Name:        status.Name,
		Index:       j.Index,
		JobID:       j.JobID,
		Phase:       j.Phase,
		Reason:      status.Reason,
		ExitCode:    status.ExitCode,
		ReportError: status.ReportError,
		OutputError: status.OutputError,
		Usage:       status.Usage,
	}
	if utf8.Valid(spec.Payload) {
		result.Payload = string(spec.Payload)
	} else {
		result.PayloadBase64 = spec.Payload
	}
	if status.Report != nil {
		result.Metrics = status.Report.Metrics
		result.Result = status.Report.Result
	}
	return result
}

// eachMember visits a batch's jobs with their specs, in request order. It reads a chunk
// at a time, and has no transaction open during a visit, which may wait on a slow client.
func (s *Store) eachMember(
	ctx context.Context, component, name string, visit func(*batch.Batch, *batch.Job, *batch.Spec) error,
) error {
	for from := int32(0); ; from += chunk {
		var members memberChunk
		err := s.read(ctx, func(t *tx) (err error) {
			members, err = loadMemberChunk(t, component, name, from)
			return err
		})
		if err != nil {
			return err
		}
		for _, j := range members.jobs {
			members.batch.CatchUp(j)
			if j.Removed {
				continue
			}
			if err := visit(members.batch, j, members.specs[j.Spec]); err != nil {
				return err
			}
		}
		if from+chunk >= members.batch.NextSeq {
			return nil
		}
	}
}

// A memberChunk is some consecutive jobs of a batch, with their specs.
type memberChunk struct {
	batch *batch.Batch
	jobs  []*batch.Job
	specs map[int32]*batch.Spec // by position
}

// loadMemberChunk reads a chunk of the named batch's jobs, beginning at a sequence number.
func loadMemberChunk(t *tx, component, name string, from int32) (memberChunk, error) {
	b, err := findBatch(t, component, name, "")
	if err != nil {
		return memberChunk{}, err
	}
	const inChunk = `FROM jobs j WHERE j.batch = $1 AND seq >= $2 AND seq < $3`
	jobs, err := loadJobs(t, inChunk+` ORDER BY seq`, b.Key, from, from+chunk)
	if err != nil {
		return memberChunk{}, err
	}
	rows, err := specTable.load(t, `
		FROM specs s
		WHERE batch = $1 AND position = ANY (ARRAY(SELECT spec `+inChunk+`))`,
		b.Key, from, from+chunk)
	if err != nil {
		return memberChunk{}, err
	}
	specs := map[int32]*batch.Spec{}
	for _, row := range rows {
		specs[row.position] = &row.Spec
	}
	return memberChunk{batch: b, jobs: jobs, specs: specs}, nil
}
