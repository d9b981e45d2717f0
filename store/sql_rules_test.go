package store

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// A few queries must repeat a rule of internal/batch, because they pick rows by it. These tests
// put the same states to Postgres and to the rule, and fail if one is changed without the other.

// A liveJob is a job with a live attempt, alone in its batch.
type liveJob struct {
	name  string // of its state, for messages
	batch *batch.Batch
	job   *batch.Job
}

// claimedJob makes a liveJob in memory, just as its claim leaves it.
func claimedJob(s ledStore, key int64) liveJob {
	draft := draftOf(s.t, api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)})
	b := draft.Batch
	b.Key = key
	b.Name = fmt.Sprintf("%s%d", b.Name, key)
	j := b.NewJob(draft.span, 0, draft.Spec(0))
	j.Claim(batch.AttemptPolicy{}, "", s.leader.Epoch)
	j.Current.Cluster = batch.DefaultCluster
	return liveJob{batch: b, job: &j}
}

// firstTestKey is above the key of the batch that a ledStore starts with.
const firstTestKey = 1000

func insertLiveJobs(s ledStore, jobs []liveJob) {
	noError(s.t, s.write(s.t.Context(), func(t *tx) error {
		for _, live := range jobs {
			batchTable.insert(t, []*batch.Batch{live.batch})
			jobTable.insert(t, []*batch.Job{live.job})
			attemptTable.insert(t, []*batch.Attempt{live.job.Current})
		}
		return nil
	}))
}

// decideOn runs batch.Decide on a job whose Kubernetes Job, if it has one, is doing well.
func decideOn(b *batch.Batch, j *batch.Job) batch.Action {
	o := batch.Observation{Confirmed: true}
	if j.Current.UID != "" {
		o.Job = &batch.ClusterJob{UID: j.Current.UID}
	}
	return batch.Decide(b, j, o, batch.Moment{Now: Now(), Epoch: j.Current.Epoch}).Action
}

// nextAction is what batch.Decide would do about the job. It changes nothing.
func (live liveJob) nextAction() batch.Action { return decideOn(live.batch.Clone(), live.job.Clone()) }

// A stateChange is one named change to a liveJob.
type stateChange struct {
	name  string
	apply func(*batch.Batch, *batch.Job)
}

var (
	notCreated = stateChange{"no Job yet", func(*batch.Batch, *batch.Job) {}}
	jobCreated = stateChange{"Job created", func(_ *batch.Batch, j *batch.Job) { j.Current.UID = "uid" }}
	// An attempt that is held while a create may still land keeps its claim, and waits.
	waitedOutHold = stateChange{"was held", func(b *batch.Batch, j *batch.Job) {
		j.Current.NameHeldUntil = Now().Add(time.Hour)
		j.Held = true
		decideOn(b, j)
		j.Held = false
	}}
)

// desiredStates are all that can keep an attempt from going on, or that decide whether something else does.
var desiredStates = []stateChange{
	{"batch deleted", func(b *batch.Batch, _ *batch.Job) { b.Remove() }},
	{"batch suspended", func(b *batch.Batch, _ *batch.Job) { b.Suspended = true }},
	{"batch postponed", func(b *batch.Batch, _ *batch.Job) { b.NotBefore = Now().Add(time.Hour) }},
	{"until met", func(b *batch.Batch, _ *batch.Job) { b.UntilMet = true }},
	{"job removed", func(_ *batch.Batch, j *batch.Job) { j.Removed = true }},
	{"job held", func(_ *batch.Batch, j *batch.Job) { j.Held = true }},
	{"job restarted", func(_ *batch.Batch, j *batch.Job) { j.Restart = true }},
	{"job stopped", func(_ *batch.Batch, j *batch.Job) { j.Stop = batch.StopRequested() }},
	{"second attempt", func(_ *batch.Batch, j *batch.Job) {
		j.Attempt = 2
		j.Current.Number = 2
	}},
}

// storeEveryCombination stores a job for each start and each subset of desiredStates.
func storeEveryCombination(s ledStore, starts ...stateChange) []liveJob {
	var jobs []liveJob
	for _, start := range starts {
		for subset := range 1 << len(desiredStates) {
			live := claimedJob(s, int64(firstTestKey+len(jobs)))
			live.name = start.name
			start.apply(live.batch, live.job)
			for bit, state := range desiredStates {
				if subset&(1<<bit) != 0 {
					live.name += ", " + state.name
					state.apply(live.batch, live.job)
				}
			}
			jobs = append(jobs, live)
		}
	}
	insertLiveJobs(s, jobs)
	return jobs
}

func TestPendingStopsListsTheAttemptsThatDecideWouldInterrupt(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	jobs := storeEveryCombination(s, notCreated, waitedOutHold, jobCreated)
	pending, err := s.leader.PendingStops(t.Context(), batch.DefaultCluster)
	noError(t, err)
	listed := map[batch.JobKey]bool{}
	for _, attempt := range pending {
		listed[attempt.Job] = true
	}

	for _, live := range jobs {
		// A met `until` is no request, and is not listed. It only withdraws attempts that have no Job
		// yet. The worker is busy creating those, and learns of it from LaunchSpec.Wanted.
		live.batch.UntilMet = false

		var want bool
		switch a := live.job.Current; {
		case a.UID != "":
			want = live.nextAction() != batch.ActionNone
		case a.Stage == batch.StageBlocked:
			want = true // nothing else would wake it when its hold is lifted
		default:
			want = live.nextAction() != batch.ActionCreate
		}
		if got := listed[live.job.Key]; got != want {
			t.Errorf("%s: listed is %v, want %v", live.name, got, want)
		}
	}
}

func TestPendingStopsListsTheSharedAttemptsThatDecideWouldEnd(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	inSharedPod := func(name string, running bool) stateChange {
		return stateChange{name, func(b *batch.Batch, j *batch.Job) {
			b.ReusePods = true
			j.Running = running
			j.Current.Runner = -1
			j.Current.UID = "shared"
		}}
	}
	jobs := storeEveryCombination(s, inSharedPod("running", true), inSharedPod("between runs", false))
	pending, err := s.leader.PendingStops(t.Context(), batch.DefaultCluster)
	noError(t, err)
	listed := map[batch.JobKey]bool{}
	for _, attempt := range pending {
		listed[attempt.Job] = true
	}

	for _, live := range jobs {
		decided := live.job.Clone()
		attempt := decided.Current
		decideOn(live.batch.Clone(), decided)
		// Any other request loads the job, and that edit ends the attempt.
		want := batch.Ended(attempt.Phase) && live.batch.Removed
		if got := listed[live.job.Key]; got != want {
			t.Errorf("%s: listed is %v, want %v", live.name, got, want)
		}
	}
}

func TestCreateIsWantedExactlyWhenDecideWouldCreate(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	for _, live := range storeEveryCombination(s, notCreated) {
		launch, err := s.leader.LaunchSpec(t.Context(), live.batch, live.job)
		noError(t, err)
		if want := live.nextAction() == batch.ActionCreate; launch.Wanted != want {
			t.Errorf("%s: Wanted is %v, want %v", live.name, launch.Wanted, want)
		}
	}
}

func TestUsageCountsEachLiveAttemptByItsStartDelay(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	// In each stage there are four attempts, of which one is only Starting. The loads are written out by hand.
	reasons := []string{batch.ReasonStarting, batch.ReasonUnschedulable, batch.ReasonUnschedulable, ""}
	loads := map[batch.Stage]allocate.Load{
		batch.StageBlocked:  {Live: 4, Unstarted: 4, Stalled: 3},
		batch.StageRefused:  {Live: 4, Unstarted: 4, Unplaced: 4, Stuck: 3, Refused: 4, Stalled: 3},
		batch.StageUnplaced: {Live: 4, Unstarted: 4, Unplaced: 4, Stuck: 3, Stalled: 3},
		batch.StagePlaced:   {Live: 4, Unstarted: 4, Stalled: 3},
		batch.StageStarted:  {Live: 4},
	}

	var jobs []liveJob
	add := func(shape int64, stage batch.Stage, reason string) *batch.Attempt {
		live := claimedJob(s, int64(firstTestKey+len(jobs)))
		jobs = append(jobs, live)
		a := live.job.Current
		a.Shape = shape
		a.Stage = stage
		a.Cause.Reason = reason
		return a
	}
	var want allocate.Usage
	var shape int64
	for stage, load := range loads {
		shape++
		want.Add(allocate.Pool{Component: testCall.Component, Shape: shape, Cluster: batch.DefaultCluster}, "", nil, load)
		for _, reason := range reasons {
			add(shape, stage, reason)
		}
		ended := add(shape, stage, batch.ReasonUnschedulable)
		ended.Phase = api.PhaseStopped
		ended.Ended = Now()
	}
	insertLiveJobs(s, jobs)

	var got allocate.Usage
	noError(t, s.read(t.Context(), func(t *tx) (err error) {
		got, err = loadUsage(t, allocate.Limits{}, allocate.ClusterStates{})
		return err
	}))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// A wait on a batch asks Batch.Unmade how many instances `until` may yet make. A wait on a selector asks in SQL.
func TestSelectorCountsUnmadeInstancesAsTheBatchDoes(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	stop := func(name string) { noError(t, s.StopBatch(ctx, testCall, name)) }
	const unmet = "succeeded >= 100"

	tests := []struct {
		name  string
		until string
		count int32
		after []string
		then  func(name string)
		want  int
	}{
		{name: "no until", count: 5},
		{name: "growing", until: unmet, count: 5, want: 3},
		{name: "all made", until: unmet, count: 2},
		{name: "stopped", until: unmet, count: 5, then: stop},
		{name: "stopped with live attempts", until: unmet, count: 5, then: func(name string) {
			s.claim()
			stop(name)
		}},
		{name: "restarted after a stop", until: unmet, count: 5, want: 3, then: func(name string) {
			stop(name)
			noError(t, s.RestartBatch(ctx, testCall, name, nil, nil))
		}},
		{name: "suspended", until: unmet, count: 5, want: 3, then: func(name string) {
			noError(t, s.SuspendBatch(ctx, testCall, name, true))
		}},
		{name: "until met", until: "metrics.loss.min < 1", count: 5, then: func(name string) {
			s.claim()
			report := api.Report{Metrics: api.Metrics{"loss": 0}}
			noError(t, s.PutReport(ctx, testCall, batch.JobName(name, 0), 0, &report, ""))
		}},
		{name: "upstream unfinished", until: unmet, count: 5, after: []string{s.name}, want: 3},
		{name: "upstream deleted", until: unmet, count: 5, after: []string{s.name}, then: func(string) {
			noError(t, s.DeleteBatch(ctx, testCall, s.name))
			_, err := s.leader.BatchDependenciesRound(ctx)
			noError(t, err)
			_, err = s.leader.RequestsRound(ctx)
			noError(t, err)
		}},
	}
	for i, test := range tests {
		label := labels.Set{"case": fmt.Sprint(i)}
		draft := draftOf(t, api.BatchScheduleDescription{
			JobScheduleDescriptions: make([]api.JobScheduleDescription, 1),
			Labels:                  api.Labels(label),
			Until:                   test.until,
			Count:                   &test.count,
			MaxParallel:             2,
			After:                   test.after,
		})
		noError(t, s.Submit(ctx, testCall, draft, 0))
		if test.then != nil {
			test.then(draft.Batch.Name)
		}

		byBatch, err := s.WaitCounts(ctx, testCall.Component, Target{Batch: draft.Batch.Name})
		noError(t, err)
		bySelector, err := s.WaitCounts(ctx, testCall.Component, Target{Selector: label.AsSelector()})
		noError(t, err)
		if byBatch.Unmade != test.want || bySelector.Unmade != test.want {
			t.Errorf("%s: %d unmade by batch and %d by selector, want %d",
				test.name, byBatch.Unmade, bySelector.Unmade, test.want)
		}
	}
}
