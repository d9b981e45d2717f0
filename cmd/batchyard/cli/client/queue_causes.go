package client

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A pause, a budget or a cluster holds jobs back through no fault of their own, often while others of the batch run.
// The counts do not show that, so the commands that start or follow work look it up and say it.

const (
	// queueSample is how many waiting jobs are read. The first few may wait for something of their own.
	queueSample = 20
	// queueCheckInterval is the time between two such reads during a wait.
	queueCheckInterval = 15 * time.Second
)

const (
	budgetHint  = "To see each budget's use: batchyard list budgets"
	clusterHint = "To see each cluster's health, load and limits: batchyard list clusters"
	kueueHint   = "The cluster's own queue decides when it runs. With Kueue, to see its place: kubectl get workloads"
)

// queueHints has the reasons that this file is about, with a next step for each.
var queueHints = map[string]string{
	batch.ReasonPaused:          "Jobs start again once an admin runs: batchyard unpause",
	batch.ReasonOwnerBudget:     budgetHint,
	batch.ReasonComponentBudget: budgetHint,
	batch.ReasonGlobalBudget:    budgetHint,

	batch.ReasonClusterUnavailable: clusterHint,
	batch.ReasonClusterDraining:    clusterHint,
	batch.ReasonClusterMaxParallel: clusterHint,
	batch.ReasonClusterBudget:      clusterHint,
	batch.ReasonHeldByController:   kueueHint,
	batch.ReasonPreempted:          "It made way for other work. Its program runs again from the start once Kueue admits it.",
}

func heldByQueue(job api.JobStatus) bool { return queueHints[job.Reason] != "" }

// findHeldByQueue looks for a job that waits for one of these, in a batch or among those of a selector.
// It tries once and drops an error, because no command depends on the answer.
func (c *client) findHeldByQueue(ctx context.Context, batchName string, selector *string) (api.JobStatus, bool) {
	filter := api.GetJobsParams{Phase: new("Waiting"), Selector: selector, Limit: new(queueSample)}
	var jobs []api.JobStatus
	send := func() (*http.Response, error) { return c.requestJobs(ctx, batchName, filter) }
	_ = c.sendOnce(send, func(reply *http.Response) error { return c.readJSON(reply, &jobs) })
	index := slices.IndexFunc(jobs, heldByQueue)
	if index < 0 {
		return api.JobStatus{}, false
	}
	return jobs[index], true
}

// sayQueueCause tells the user if one of these holds the job back. It says each reason once.
func (c *client) sayQueueCause(job api.JobStatus) {
	if !heldByQueue(job) || slices.Contains(c.queueReasons, job.Reason) {
		return
	}
	c.queueReasons = append(c.queueReasons, job.Reason)
	c.sayWhyJobWaits(job)
	c.hint("%s", queueHints[job.Reason])
}

func (c *client) sayWhyJobWaits(job api.JobStatus) {
	c.say("Job %s waits: %s", cmp.Or(job.JobID, shortName(job.Name)), reasonText(job))
}

// sayIfPaused is for work that was just started and is not waited for. A wait for a budget is left out,
// since that is the usual state of a busy queue and ends by itself.
func (c *client) sayIfPaused(ctx context.Context, t target) {
	job, found := c.findHeldByQueue(ctx, t.batchName(), nil)
	if found && job.Reason == batch.ReasonPaused {
		c.sayQueueCause(job)
	}
}

// A queueReporter tells the user of these causes during a wait for several jobs.
type queueReporter struct{ lastCheck time.Time }

func (q *queueReporter) update(ctx context.Context, c *client, w watch, counts api.Counts) {
	if counts.Waiting == 0 || time.Since(q.lastCheck) < queueCheckInterval {
		return
	}
	q.lastCheck = time.Now()
	if job, found := c.findHeldByQueue(ctx, w.batchName, w.selector); found {
		c.sayQueueCause(job)
	}
}
