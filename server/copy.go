package server

import (
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

// A copy reads the request of an existing job or batch back from the store, and submits it like any other.

// CopyJob submits a job again as a single job.
func (s *Server) CopyJob(_ http.ResponseWriter, r *http.Request, jobName string, params api.CopyJobParams) {
	c := callOf(r)
	var settings batch.Settings
	c.changeOnce(params.IdempotencyKey, params.Strict, &settings, func(mistyped batch.Problems) (change, error) {
		overrides, err := c.checkOverrides(&settings, mistyped)
		if err != nil {
			return change{}, err
		}
		request, err := s.store.JobRequest(c.ctx, c.component.Name, jobName, overrides)
		if err != nil {
			return change{}, err
		}
		submission, problems := plan.Job(c.component.Revision, request)
		if err := joinProblems(nil, problems); err != nil {
			return change{}, err
		}
		source, _, _ := batch.ParseJobName(jobName) // the store has found the job by it
		return c.prepareSubmit(submission, submitOptions{copyOf: source})
	})
}

// CopyBatch submits a batch again, or its jobs in some phases.
func (s *Server) CopyBatch(_ http.ResponseWriter, r *http.Request, batchName string, params api.CopyBatchParams) {
	c := callOf(r)
	var settings batch.Settings
	c.changeOnce(params.IdempotencyKey, params.Strict, &settings, func(mistyped batch.Problems) (change, error) {
		phases, err := chosenPhases(params.Phase)
		if err != nil {
			return change{}, err
		}
		overrides, err := c.checkOverrides(&settings, mistyped)
		if err != nil {
			return change{}, err
		}
		submission, err := c.planBatchCopy(batchName, phases, overrides)
		if err != nil {
			return change{}, err
		}
		return c.prepareSubmit(submission, submitOptions{withJobs: orElse(params.Jobs, true), copyOf: strings.ToLower(batchName)})
	})
}

func (c *call) planBatchCopy(batchName string, phases []api.Phase, overrides *batch.Settings) (*batch.Submission, error) {
	source, err := c.server.store.Batch(c.ctx, c.view(), batchName)
	if err != nil {
		return nil, err
	}
	if source.BatchType == api.BatchTypeJob {
		return nil, refuse(http.StatusUnprocessableEntity, "%s wraps a single job: copy the job itself", source.Name)
	}

	// A request that is read from the store takes as much memory as one that is sent.
	// Its size is not known before it is read, so reserve for the largest payloads.
	estimate := min(int64(source.Counts.Total)*batch.MaxPayloadBytes, decodedBudget/2)
	c.decodedMemory.shrink(0)
	if err := c.decodedMemory.take(c.ctx, c.server.decodedBudget, estimate); err != nil {
		return nil, err
	}

	request, layout, err := c.server.store.BatchRequest(c.ctx, c.component.Name, batchName, phases, overrides)
	if err != nil {
		return nil, err
	}
	submission, problems := plan.Copy(c.component.Revision, request, layout)
	if problems != nil {
		return nil, joinProblems(nil, problems)
	}
	return submission, nil
}
