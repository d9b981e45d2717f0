package store

import (
	"context"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// A View is the component that a read is for, and the current configuration that colours it.
type View struct {
	Component string
	Rules     []batch.StatusRule
	Limits    allocate.Limits
}

// queueFreshness spares each read of a queued job from counting the live attempts.
const queueFreshness = 200 * time.Millisecond

// A queueState is what holds back queued jobs, beyond their own batches.
type queueState struct {
	outage batch.Cause
	usage  allocate.Usage
}

type queueCache struct {
	mu    sync.Mutex
	read  time.Time
	state queueState
}

func (c *queueCache) get(t *tx, limits allocate.Limits) (*batch.Queue, error) {
	c.mu.Lock()
	state := c.state
	fresh := time.Since(c.read) < queueFreshness
	c.mu.Unlock()
	if !fresh {
		var err error
		state, err = loadQueueState(t)
		if err != nil {
			return nil, err
		}
		c.mu.Lock()
		c.state = state
		c.read = time.Now()
		c.mu.Unlock()
	}
	limitCause := func(component string, shape int64) batch.Cause {
		return limits.Explain(&state.usage, allocate.Pool{Component: component, Shape: shape})
	}
	return &batch.Queue{Outage: state.outage, LimitCause: limitCause}, nil
}

func loadQueueState(t *tx) (state queueState, err error) {
	var led bool
	var outage string
	err = t.each(`SELECT expires > now(), cluster_outage FROM lease`, nil, []any{&led, &outage}, func() {})
	if err != nil {
		return state, err
	}
	switch {
	case !led:
		state.outage = batch.Cause{Reason: batch.ReasonNoWorker, Message: "No replica is running the worker just now."}
	case outage != "":
		state.outage = batch.Cause{Reason: batch.ReasonClusterUnavailable, Message: "Kubernetes cannot be used: " + outage}
	}
	state.usage, err = loadUsage(t)
	return state, err
}

// queueFor gives what is needed to say why the jobs wait, or nil if none does.
func (s *Store) queueFor(t *tx, view View, jobs ...*batch.Job) (*batch.Queue, error) {
	if err := nameDependencies(t, jobs); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		if !batch.Ended(j.Phase) {
			return s.queueCache.get(t, view.Limits)
		}
	}
	return nil, nil
}

// Job reads a single job or a member.
func (s *Store) Job(ctx context.Context, view View, name string) (status api.JobStatus, err error) {
	err = s.readJob(ctx, view.Component, name, func(t *tx, b *batch.Batch, j *batch.Job) error {
		queue, err := s.queueFor(t, view, j)
		status = b.JobStatus(j, queue)
		return err
	})
	return status, err
}

func (s *Store) readJob(ctx context.Context, component, name string, body func(*tx, *batch.Batch, *batch.Job) error) error {
	return s.read(ctx, func(t *tx) error {
		b, j, err := findJob(t, component, name)
		if err != nil {
			return err
		}
		return body(t, b, j)
	})
}

// Attempts reads a job's history, oldest first.
func (s *Store) Attempts(ctx context.Context, view View, name string) (history []api.Attempt, err error) {
	err = s.readJob(ctx, view.Component, name, func(t *tx, b *batch.Batch, j *batch.Job) error {
		stored, err := attemptTable.load(t, `FROM attempts a WHERE batch = $1 AND seq = $2 ORDER BY number`, b.Key, j.Key.Seq)
		if err != nil {
			return err
		}
		queue, err := s.queueFor(t, view, j)
		history = b.Attempts(j, stored, queue)
		return err
	})
	return history, err
}

// Payload reads the bytes that a job is given, or else the Secret that holds them.
func (s *Store) Payload(ctx context.Context, component, name string) (payload []byte, secret *api.PayloadSecretRef, err error) {
	err = s.readJob(ctx, component, name, func(t *tx, b *batch.Batch, j *batch.Job) error {
		return t.each(`SELECT payload, payload_secret FROM specs WHERE batch = $1 AND position = $2`,
			[]any{b.Key, j.Spec}, []any{&payload, jsonTarget{&secret}}, func() {})
	})
	return payload, secret, err
}

// Batch reads a batch without its jobs.
func (s *Store) Batch(ctx context.Context, view View, name string) (status api.BatchStatus, err error) {
	err = s.read(ctx, func(t *tx) error {
		b, err := findBatch(t, view.Component, name, "")
		if err == nil {
			status = b.Status(view.Rules)
		}
		return err
	})
	return status, err
}

// eachMember visits a batch's jobs with their specs, in request order. No
// transaction is open during a visit.
func (s *Store) eachMember(ctx context.Context, component, name string, visit func(*batch.Batch, *batch.Job, *batch.Spec) error) error {
	for from := int32(0); ; from += chunk {
		var b *batch.Batch
		var jobs []*batch.Job
		specs := map[int32]*batch.Spec{}
		err := s.read(ctx, func(t *tx) (err error) {
			if b, err = findBatch(t, component, name, ""); err != nil {
				return err
			}
			const members = `FROM jobs j WHERE j.batch = $1 AND seq >= $2 AND seq < $3`
			if jobs, err = loadJobs(t, members+` ORDER BY seq`, b.Key, from, from+chunk); err != nil {
				return err
			}
			rows, err := specTable.load(t, `FROM specs s WHERE batch = $1 AND position = ANY (ARRAY(SELECT spec `+members+`))`, b.Key, from, from+chunk)
			for _, row := range rows {
				specs[row.position] = &row.Spec
			}
			return err
		})
		for _, j := range jobs {
			if b.CatchUp(j); err == nil && !j.Removed {
				err = visit(b, j, specs[j.Spec])
			}
		}
		if err != nil || from+chunk >= b.NextSeq {
			return err
		}
	}
}

// Results streams each of a batch's jobs with its payload and report.
func (s *Store) Results(ctx context.Context, component, name string, send func(api.JobResult) error) error {
	return s.eachMember(ctx, component, name, func(b *batch.Batch, j *batch.Job, spec *batch.Spec) error {
		status := b.JobStatus(j, nil)
		result := api.JobResult{Name: status.Name, Index: j.Index, JobID: j.JobID, Phase: j.Phase, Reason: status.Reason, ExitCode: status.ExitCode}
		result.ReportError = status.ReportError
		if utf8.Valid(spec.Payload) {
			result.Payload = string(spec.Payload)
		} else {
			result.PayloadBase64 = spec.Payload
		}
		if status.Report != nil {
			result.Metrics, result.Result = status.Report.Metrics, status.Report.Result
		}
		return send(result)
	})
}
