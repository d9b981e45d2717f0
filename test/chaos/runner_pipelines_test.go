package chaos

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// A pipeline is a small batch in a shared pod, for what the large batch cannot have: dependencies, and several runs
// of one attempt. It suffers the faults of the proxy, the replicas and Postgres. No trap catches its jobs, and they
// are not in the runners' record, so CheckRunners knows nothing of them.

// pipelineVariable marks a pipeline's jobs for the proxy.
const pipelineVariable = "IN_PIPELINE"

// pipelinePhases are how a pipeline's jobs must end.
var pipelinePhases = []api.Phase{api.PhaseSucceeded, api.PhaseFailed, api.PhaseSucceeded}

// pipelines submits them in the background, so that their uploads meet the faults.
type pipelines struct {
	users      *users
	begun      int
	submitting sync.WaitGroup

	mu        sync.Mutex
	submitted []api.BatchStatus
}

func describePipeline(number int) api.BatchScheduleDescription {
	step := func(id string, seed, exitCode int) api.JobScheduleDescription {
		job := harness.Shell(fmt.Sprint(useFiles, "\nuse_files; exit ", exitCode))
		job.JobID = id
		giveFiles(&job, largeOdds*(1000+number)+seed)
		job.Variables[pipelineVariable] = "true"
		return job
	}
	large := step("large", 0, 0)
	retried := step("retried", 1, 3)
	retried.BackoffLimit = new(int32(1))
	gather := step("gather", 2, 0)
	gather.DependsOn = []string{large.JobID, retried.JobID}
	gather.DependencyRule = api.DependencyRuleEnded
	gather.Upstream = new(true)

	request := harness.Jobs(large, retried, gather)
	request.ReusePods = new(true)
	request.MaxParallel = 1
	return request
}

func (p *pipelines) begin(ctx context.Context) {
	p.begun++
	key := fmt.Sprint("pipeline-", p.begun)
	request := describePipeline(p.begun)
	ctx = as(ctx, teams[p.begun%len(teams)], mainComponent)
	p.submitting.Go(func() {
		p.users.uploadInputs(ctx, request.JobScheduleDescriptions...)
		var reply api.BatchStatus
		accepted := p.users.sendUntilAnswered(ctx, "/batches", key, request, &reply)
		if !accepted {
			p.users.t.Errorf("the submit of %s was refused", key)
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.submitted = append(p.submitted, reply)
	})
}

// submitCrowd marks its jobs as a pipeline's, so that no trap catches them either.
func (r *runnerRun) submitCrowd() {
	job := harness.Shell(whileHeld)
	job.Variables = api.EnvVars{pipelineVariable: "true"}
	r.pair.submitCrowd(job, true)
}

// awaitPipelines checks how their jobs end, and gives the upstream of each last step.
func (r *runnerRun) awaitPipelines() (needs map[string][]string) {
	r.pipelines.submitting.Wait()
	needs = map[string][]string{}
	for _, batch := range r.pipelines.submitted {
		r.awaitUnfinished(batch.Name, 0)
		jobs := harness.Decode[[]api.JobStatus](r.t, r.get("/batches/"+batch.Name+"/jobs"))
		for i, job := range jobs {
			if job.Phase != pipelinePhases[i] {
				r.t.Errorf("a pipeline's job must be %s, and is %s", pipelinePhases[i], harness.JSON(job))
			}
		}
		needs[jobs[2].Name] = []string{jobs[0].Name, jobs[1].Name}
	}
	return needs
}

func (p *pipelines) hasEvent(event api.Event) bool {
	return slices.ContainsFunc(p.submitted, func(batch api.BatchStatus) bool { return batch.Name == event.Batch.Name })
}
