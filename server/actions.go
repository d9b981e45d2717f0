package server

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
)

// StopJob stops a single job or a member.
func (s *Server) StopJob(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	c.acknowledge(s.store.StopJob(c.ctx, c.asks(), jobName), "job %s is stopping", jobName)
}

// StopBatchJob stops a member by its full name or its suffix.
func (s *Server) StopBatchJob(_ http.ResponseWriter, r *http.Request, batchName, jobName string) {
	c := callOf(r)
	c.acknowledge(s.store.StopMember(c.ctx, c.asks(), batchName, jobName), "job %s is stopping", store.MemberName(batchName, jobName))
}

// StopBatch stops a batch's unfinished jobs.
func (s *Server) StopBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	c.acknowledge(s.store.StopBatch(c.ctx, c.asks(), batchName), "batch %s is stopping", batchName)
}

// StopAllJobs stops the component's unfinished single jobs.
func (s *Server) StopAllJobs(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	c.acknowledge(s.store.StopAll(c.ctx, c.asks(), api.BatchTypeJob), "every unfinished single job is stopping")
}

// StopAllBatches stops the component's unfinished batches.
func (s *Server) StopAllBatches(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	c.acknowledge(s.store.StopAll(c.ctx, c.asks(), api.BatchTypeBatch), "every unfinished batch is stopping")
}

// SuspendJob holds a job.
func (s *Server) SuspendJob(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	c.acknowledge(s.store.SuspendJob(c.ctx, c.asks(), jobName, true), "job %s is suspended", jobName)
}

// ResumeJob releases a job.
func (s *Server) ResumeJob(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	err := s.store.SuspendJob(c.ctx, c.asks(), jobName, false)
	if err == nil {
		s.warnIfBatchHolds(c, jobName)
	}
	c.acknowledge(err, "job %s is resumed", jobName)
}

// warnIfBatchHolds says nothing if it cannot read the job, since the resume itself has been stored.
func (s *Server) warnIfBatchHolds(c *call, jobName string) {
	job, err := s.store.Job(c.ctx, c.view(), jobName)
	if err == nil && job.Suspended && job.BatchName != "" {
		c.warnOnce(fmt.Sprintf("the job stays suspended until batch %s is resumed too", job.BatchName))
	}
}

// SuspendBatch holds a batch.
func (s *Server) SuspendBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	c.acknowledge(s.store.SuspendBatch(c.ctx, c.asks(), batchName, true), "batch %s is suspended", batchName)
}

// ResumeBatch releases a batch.
func (s *Server) ResumeBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	c.acknowledge(s.store.SuspendBatch(c.ctx, c.asks(), batchName, false), "batch %s is resumed", batchName)
}

// DeleteJob removes a single job.
func (s *Server) DeleteJob(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	c.acknowledge(s.store.DeleteJob(c.ctx, c.asks(), jobName), "job %s is deleted", jobName)
}

// DeleteBatch removes a batch.
func (s *Server) DeleteBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	c.acknowledge(s.store.DeleteBatch(c.ctx, c.asks(), batchName), "batch %s is deleted", batchName)
}

// UpdateBatch changes a batch's parallelism, priority or size.
func (s *Server) UpdateBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	var update api.BatchUpdate
	_, mistyped, err := c.decodeChange(&update, false)
	switch {
	case err != nil:
	case mistyped != nil:
		err = mistyped
	case update == api.BatchUpdate{}:
		err = invalid("body", "changes nothing; give maxParallel, priority or count")
	default:
		err = s.store.UpdateBatch(c.ctx, c.asks(), batchName, update, c.component.MaxQueued)
	}
	c.acknowledge(err, "batch %s is updated", batchName)
}

// PutJobReport replaces what a job says of itself.
func (s *Server) PutJobReport(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	c.bodyLimit, c.routine = reportLimit, c.job != nil
	var report api.Report
	queryWarnings := len(c.warnings)
	text, mistyped, err := c.decode(&report)
	if err == nil && len(text) == 0 {
		err = invalid("body", "is empty; send {} to clear the report")
	}
	if err == nil {
		err = together(mistyped, plan.CheckReport(report))
	}
	if err != nil {
		c.fail(err)
		return
	}

	attempt := orElse(c.job, store.TokenHolder{}).Attempt
	leftOut := batch.CleanText(strings.Join(c.warnings[queryWarnings:], "; "))
	if leftOut != "" && reflect.ValueOf(report).IsZero() {
		// Storing it would erase the last report. Refusing it could fail the job, as under `set -e`.
		leftOut += `; a report has "progress", "message", "metrics" and "result", and named numbers go in "metrics"`
		err = s.store.PutPartialReport(c.ctx, c.asks(), jobName, attempt, nil, leftOut)
		c.acknowledge(err, "the report of job %s has no known field, so the last one stays", jobName)
		return
	}
	err = s.store.PutPartialReport(c.ctx, c.asks(), jobName, attempt, &report, leftOut)
	c.acknowledge(err, "the report of job %s is stored", jobName)
}

// RestartJob asks for a new attempt.
func (s *Server) RestartJob(_ http.ResponseWriter, r *http.Request, jobName string, params api.RestartJobParams) {
	c := callOf(r)
	c.restart(params.IdempotencyKey, params.Strict, "job "+jobName+" is restarting", func(asks store.Call, overrides *batch.Settings) error {
		return s.store.RestartJob(c.ctx, asks, jobName, overrides)
	})
}

// RestartBatch asks for a new attempt of each job, or of those in some phases.
func (s *Server) RestartBatch(_ http.ResponseWriter, r *http.Request, batchName string, params api.RestartBatchParams) {
	c := callOf(r)
	phases, err := chosenPhases(params.Phase)
	if err != nil {
		c.fail(err)
		return
	}
	message := "batch " + batchName + " is restarting"
	if len(phases) > 0 {
		message = fmt.Sprintf("the %s jobs of batch %s are restarting", batch.PhasesInWords(phases, "and"), batchName)
	}
	c.restart(params.IdempotencyKey, params.Strict, message, func(asks store.Call, overrides *batch.Settings) error {
		return s.store.RestartBatch(c.ctx, asks, batchName, phases, overrides)
	})
}

func (c *call) restart(key *string, strict *bool, message string, request func(store.Call, *batch.Settings) error) {
	var settings batch.Settings
	c.once(key, strict, &settings, func(mistyped batch.Problems) (change, error) {
		overrides, err := c.overrides(&settings, mistyped)
		return change{
			render: func(out *stream) error { return out.item(c.acknowledgement(message)) },
			commit: func(asks store.Call) error {
				asks.Revision = c.component.Revision
				return request(asks, overrides)
			},
		}, err
	})
}

// overrides checks the body of a restart or a copy. It gives nil for one that sets nothing.
func (c *call) overrides(settings *batch.Settings, mistyped batch.Problems) (*batch.Settings, error) {
	if reflect.ValueOf(*settings).IsZero() {
		return nil, together(mistyped, nil)
	}
	return settings, together(mistyped, plan.CheckOverrides(c.component.Revision, *settings))
}
