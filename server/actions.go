package server

import (
	"fmt"
	"net/http"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/store"
)

// StopJob stops a single job or a member.
func (s *Server) StopJob(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	err := s.store.StopJob(c.ctx, c.storeCall(), jobName)
	c.acknowledge(err, "job %s is stopping", jobName)
}

// StopBatchJob stops a member by its full name or its suffix.
func (s *Server) StopBatchJob(_ http.ResponseWriter, r *http.Request, batchName, jobName string) {
	c := callOf(r)
	err := s.store.StopMember(c.ctx, c.storeCall(), batchName, jobName)
	c.acknowledge(err, "job %s is stopping", store.MemberName(batchName, jobName))
}

// StopBatch stops a batch's unfinished jobs.
func (s *Server) StopBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	err := s.store.StopBatch(c.ctx, c.storeCall(), batchName)
	c.acknowledge(err, "batch %s is stopping", batchName)
}

// StopAllJobs stops the component's unfinished single jobs.
func (s *Server) StopAllJobs(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	err := s.store.StopAll(c.ctx, c.storeCall(), api.BatchTypeJob)
	c.acknowledge(err, "every unfinished single job%s is stopping", c.ofYours())
}

// StopAllBatches stops the component's unfinished batches.
func (s *Server) StopAllBatches(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	err := s.store.StopAll(c.ctx, c.storeCall(), api.BatchTypeBatch)
	c.acknowledge(err, "every unfinished batch%s is stopping", c.ofYours())
}

// ofYours qualifies "every …" for a caller who reaches only its own batches.
func (c *call) ofYours() string {
	if store.ScopeOf(c.ctx).Owner == "" {
		return ""
	}
	return " of yours"
}

// SuspendJob keeps a job from starting.
func (s *Server) SuspendJob(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	err := s.store.SuspendJob(c.ctx, c.storeCall(), jobName, true)
	c.acknowledge(err, "job %s is suspended", jobName)
}

// ResumeJob undoes SuspendJob.
func (s *Server) ResumeJob(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	err := s.store.SuspendJob(c.ctx, c.storeCall(), jobName, false)
	if err != nil {
		c.fail(err)
		return
	}
	c.warnIfBatchSuspended(jobName)
	c.acknowledge(nil, "job %s is resumed", jobName)
}

// warnIfBatchSuspended says nothing if it cannot read the job, since the resume itself has been stored.
func (c *call) warnIfBatchSuspended(jobName string) {
	job, err := c.server.store.Job(c.ctx, c.view(), jobName)
	if err == nil && job.Suspended && job.BatchName != "" {
		c.warnOnce(fmt.Sprintf("the job stays suspended until batch %s is resumed too", job.BatchName))
	}
}

// SuspendBatch keeps a batch's jobs from starting.
func (s *Server) SuspendBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	err := s.store.SuspendBatch(c.ctx, c.storeCall(), batchName, true)
	c.acknowledge(err, "batch %s is suspended", batchName)
}

// ResumeBatch undoes SuspendBatch.
func (s *Server) ResumeBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	err := s.store.SuspendBatch(c.ctx, c.storeCall(), batchName, false)
	c.acknowledge(err, "batch %s is resumed", batchName)
}

// DeleteJob removes a single job.
func (s *Server) DeleteJob(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	err := s.store.DeleteJob(c.ctx, c.storeCall(), jobName)
	c.acknowledge(err, "job %s is deleted", jobName)
}

// DeleteBatch removes a batch.
func (s *Server) DeleteBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	err := s.store.DeleteBatch(c.ctx, c.storeCall(), batchName)
	c.acknowledge(err, "batch %s is deleted", batchName)
}

// UpdateBatch changes a batch's parallelism, priority, size or start time.
func (s *Server) UpdateBatch(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	var update api.BatchUpdate
	_, mistyped, err := c.decodeChange(&update, false)
	switch {
	case err != nil:
		c.fail(err)
	case mistyped != nil:
		c.fail(mistyped)
	case update == api.BatchUpdate{}:
		c.fail(invalid("body", "changes nothing; give maxParallel, priority, count or startAt"))
	default:
		err := c.updateBatch(batchName, update)
		c.acknowledge(err, "batch %s is updated", batchName)
	}
}

func (c *call) updateBatch(batchName string, update api.BatchUpdate) error {
	if err := c.checkNewPriority(batchName, update.Priority); err != nil {
		return err
	}
	return c.server.store.UpdateBatch(c.ctx, c.withPriorityLimits(c.storeCall()), batchName, update, c.component.MaxQueued)
}

// withPriorityLimits is for a call that may add jobs to a batch, at that batch's priority.
func (c *call) withPriorityLimits(storeCall store.Call) store.Call {
	storeCall.MaxPriority = c.limits().MaxPriority
	storeCall.MaxPriorityOverOthers = c.maxPriorityOverOthers()
	return storeCall
}
