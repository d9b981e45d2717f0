// Package workertest gives the tests of the worker's packages what a leadership
// would: a store on real Postgres, its lease, a configuration and a supervisor.
package workertest

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/loop"
)

// Component is the component that every Rig's configuration has.
const Component = "compute"

// A Rig is one installation whose lease the test holds.
type Rig struct {
	Store  *store.Store
	Leader *store.Leader
	Loops  *loop.Supervisor
	Logger *slog.Logger
	// Context ends with the test, or when a loop ends the leadership.
	Context context.Context

	t      *testing.T
	config *config.Config
}

// New opens a store on an empty database. Lines of moreConfig that are indented
// by four spaces add to the component, and others to the file.
func New(t *testing.T, databaseURL, moreConfig string) *Rig {
	t.Helper()
	parsed, err := config.Parse([]byte(`
components:
  - name: ` + Component + `
    image: ` + localstack.BusyboxImage + `
    command: ["true"]
` + moreConfig))
	NoError(t, err)

	logger := slog.New(slog.NewTextHandler(t.Output(), nil))
	opened, err := store.Open(t.Context(), store.Options{URL: databaseURL, Logger: logger})
	NoError(t, err)
	t.Cleanup(opened.Close)
	leader, err := opened.Acquire(t.Context(), t.Name())
	NoError(t, err)

	ctx, end := context.WithCancelCause(t.Context())
	loops := &loop.Supervisor{Clock: timing.RealClock(), Logger: logger, Store: leader, Subscribe: opened.Subscribe, End: end}
	t.Cleanup(loops.Wait)
	return &Rig{Store: opened, Leader: leader, Loops: loops, Logger: logger, Context: ctx, t: t, config: parsed}
}

// Config gives the configuration.
func (r *Rig) Config() *config.Config {
	return r.config
}

// Submit stores a batch of that many jobs, and returns its name.
func (r *Rig) Submit(jobs int) string {
	r.t.Helper()
	return r.SubmitJobs(make([]api.JobScheduleDescription, jobs))
}

// SubmitJobs stores a batch of the jobs, and returns its name.
func (r *Rig) SubmitJobs(jobs []api.JobScheduleDescription) string {
	r.t.Helper()
	return r.SubmitAs("", jobs)
}

// SubmitAs is SubmitJobs for an owner.
func (r *Rig) SubmitAs(owner string, jobs []api.JobScheduleDescription) string {
	r.t.Helper()
	return r.submitTo(Component, owner, jobs)
}

func (r *Rig) submitTo(name, owner string, jobs []api.JobScheduleDescription) string {
	r.t.Helper()
	component := r.config.Component(name)
	request := api.BatchScheduleDescription{JobScheduleDescriptions: jobs}
	submission, problems := plan.Batch(component.Revision, request)
	if problems != nil {
		r.t.Fatal(problems)
	}
	draft := store.NewDraft(submission, component.Revision, component.RevisionName, "")
	NoError(r.t, r.Store.Submit(r.Context, store.Call{Component: name, Owner: owner}, draft, component.MaxQueued))
	return draft.Batch.Name
}

// ClaimOne submits a job and commits its first attempt.
func (r *Rig) ClaimOne() store.AttemptRef {
	r.t.Helper()
	return r.Claim(Component, 1)[0]
}

// Claim submits a batch of that many jobs to the component, and commits the first attempt of each.
func (r *Rig) Claim(component string, jobs int) []store.AttemptRef {
	r.t.Helper()
	r.submitTo(component, "", make([]api.JobScheduleDescription, jobs))
	limits := r.config.Limits()
	usage, lanes, err := r.Leader.Contenders(r.Context, store.QueueRead{Limits: limits, PerPool: jobs})
	NoError(r.t, err)
	var allocator allocate.Allocator
	claimed, _, err := r.Leader.Claim(r.Context, allocator.Allocate(limits, &usage, lanes, jobs, true))
	NoError(r.t, err)
	if len(claimed) != jobs {
		r.t.Fatalf("claimed %d attempts, want %d", len(claimed), jobs)
	}
	return claimed
}

// FakeClock gives a clock that starts at the present, and the means to move it.
func FakeClock() (timing.Clock, *clocktesting.FakeClock) {
	fake := clocktesting.NewFakeClock(time.Now())
	return timing.Clock{WithTickerAndDelayedExecution: fake}, fake
}

// Await fails the test unless the condition comes to hold.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, 2*time.Minute, true,
		func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		t.Fatalf("gave up waiting for %s", what)
	}
}

// NoError ends the test if there is an error.
func NoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
