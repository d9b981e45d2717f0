package store_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
)

const snapshotConfig = `
components:
  - name: compute
    image: registry.example/compute:1.4
    ports: [{name: http, port: 9000}]
    variables: {MODE: "fast"}
    resources: {requests: {cpu: 500m, memory: 1Gi}}
    jobLabels: {team: rocks}
    podSecurity: restricted
    cron: {schedules: ["@yearly"], concurrency: Allow}
    podTemplate: {spec: {serviceAccountName: compute}}
`

// A snapshotHistory is an installation that is driven through the store alone, with the test in the worker's place.
type snapshotHistory struct {
	snapshot
	store     *store.Store
	leader    *store.Leader
	component *config.Component
	call      store.Call
}

func (s snapshot) lead(url string) (*store.Store, *store.Leader) {
	opened, err := store.Open(s.Context(), store.Options{URL: url, UsageLabels: func() []string { return snapshotUsageLabels }})
	s.check(err)
	s.Cleanup(opened.Close)
	leader, err := opened.Acquire(s.Context(), "snapshot")
	s.check(err)
	if leader == nil {
		s.Fatal("the lease is taken")
	}
	// Nothing renews this lease. If it ran out during a slow read, queued jobs would say NoWorker.
	conn, err := pgx.Connect(s.Context(), url)
	s.check(err)
	defer conn.Close(s.Context())
	_, err = conn.Exec(s.Context(), `UPDATE lease SET expires = now() + interval '1 hour'`)
	s.check(err)
	return opened, leader
}

func (s snapshot) history(opened *store.Store, leader *store.Leader) snapshotHistory {
	parsed, err := config.Parse([]byte(snapshotConfig))
	s.check(err)
	return snapshotHistory{
		snapshot:  s,
		store:     opened,
		leader:    leader,
		component: parsed.Components[0],
		call:      store.Call{Component: "compute", Actor: "ci", Owner: "token ci", FileLimits: snapshotFileLimits},
	}
}

// populate leaves work in every state, some of it half done, as an upgrade finds it.
func (s snapshot) populate(url string) {
	h := s.history(s.lead(url))
	ctx := s.Context()
	h.check(h.store.BindCluster(ctx, batch.DefaultCluster, "jobs", "namespace-uid"))

	finished := h.submit(`{"batchId": "finished", "labels": {"run": "7"}, "tolerateFailures": "1",
		"defaultRadixJobComponentConfig": {"timeLimitSeconds": 60}, "jobScheduleDescriptions": [
		{"jobId": "text", "payload": "tab\t, newline\n, backslash \\. and ø", "variables": {"MODE": "it's slow"}},
		{"jobId": "bytes", "payloadBase64": "AP8ACg=="},
		{"jobId": "secret", "payloadSecretRef": {"name": "inputs", "key": "a"}}]}`)
	first := h.claim()
	h.report(first[0], `{"progress": 1, "message": "converged", "metrics": {"loss": 0.004}, "result": {"rate": [0.1, null]}}`)
	h.end(first[0], 0)
	log := store.LogPiece{
		AttemptRef: first[0],
		Pod:        first[0].Name() + "-pod",
		Offset:     7,
		Text:       []byte("done\x00\n"),
		Final:      true,
		Whole:      true,
	}
	h.check(h.leader.SaveLogs(ctx, []store.LogPiece{log}, 1024))
	h.end(first[1], 3)
	h.end(first[2], 4)
	h.check(h.store.RestartJob(ctx, h.call, first[1].JobName, &batch.Settings{ImageTagName: "1.5"}))
	second := h.claim()
	h.end(second[0], 0)
	h.check(h.leader.Release(ctx, first, 1000))

	h.leaveUsage()

	running := h.submit(`{"batchId": "running", "jobScheduleDescriptions": [
		{"jobId": "live", "payload": "a"}, {"jobId": "stopping"}, {"jobId": "uncreated"},
		{"jobId": "backing-off", "restartPolicy": {"when": "OnFailure", "backoffSeconds": 600}},
		{"jobId": "dependant", "dependsOn": ["live"]}, {"jobId": "held", "suspend": true}]}`)
	live := h.claim()
	h.start(live[0])
	h.report(live[0], `{"progress": 0.5}`)
	h.start(live[1])
	h.check(h.store.StopJob(ctx, h.call, live[1].JobName))
	h.end(live[3], 1)

	h.submit(`{"batchId": "until", "until": "metrics.loss.min < 0.001", "count": 3, "maxParallel": 1, "jobScheduleDescriptions": [{}]}`)
	trial := h.claim()[0]
	h.report(trial, `{"metrics": {"loss": 0.25}}`)
	h.end(trial, 0)

	h.submit(fmt.Sprintf(`{"batchId": "after", "after": [%q, %q], "priority": 5, "jobScheduleDescriptions": [{}]}`, finished, running))
	h.check(h.store.DeleteBatch(ctx, h.call, h.submit(`{"batchId": "gone", "jobScheduleDescriptions": [{}]}`)))
	h.drain(h.leader.ReapRound)
	h.sequence()
	h.check(h.leader.SetNotified(ctx, []string{"compute"}))
	h.check(h.store.DeleteBatch(ctx, h.call, h.submit(`{"batchId": "removed", "jobScheduleDescriptions": [{}]}`)))
	h.submitKeyedJob()
	h.beginCron()
	h.sequence()
	h.failWebhook()
	h.leaveInTrouble()
	h.leaveSchedule()
	h.leaveLater()
	h.leavePipeline()
	h.leaveRunnerAtWork()
	h.leaveSharing()
	h.leaveClusters()

	// A request reaches 500 jobs at once, so this restart is left pending for the last. Its events stay in the outbox.
	large := h.submit(`{"batchId": "pending", "count": 501, "jobScheduleDescriptions": [{}]}`)
	h.check(h.store.StopJob(ctx, h.call, batch.JobName(large, 500)))
	h.check(h.store.RestartBatch(ctx, h.call, large, []api.Phase{api.PhaseStopped}, &batch.Settings{ImageTagName: "1.6"}))
	h.check(h.leader.Resign(ctx))
}

func (h snapshotHistory) draft(submission *batch.Submission, problems batch.Problems) *store.Draft {
	h.Helper()
	if problems != nil {
		h.Fatal(problems)
	}
	return store.NewDraft(submission, h.component.Revision, h.component.RevisionName, h.call.Actor)
}

func (h snapshotHistory) submit(request string) (name string) {
	h.Helper()
	var description api.BatchScheduleDescription
	h.check(json.Unmarshal([]byte(request), &description))
	draft := h.draft(plan.Batch(h.component.Revision, description))
	h.check(h.store.Submit(h.Context(), h.call, draft, h.component.MaxQueued))
	return draft.Batch.Name
}

func (h snapshotHistory) submitKeyedJob() {
	h.call.Key = &store.IdempotencyKey{Route: "POST /jobs", Key: "once", Digest: []byte{1}, Reply: []byte(`{}`)}
	draft := h.draft(plan.Job(h.component.Revision, api.JobScheduleDescription{JobID: "single", Payload: "alone"}))
	h.check(h.store.Submit(h.Context(), h.call, draft, h.component.MaxQueued))
}

// failWebhook leaves one delivery that has failed and others that were never tried.
func (h snapshotHistory) failWebhook() {
	h.drain(func(ctx context.Context) (bool, error) {
		return h.leader.Notify(ctx, func(string) []batch.StatusRule { return nil })
	})
	due, _, err := h.leader.DueDeliveries(h.Context(), "compute", 1)
	h.check(err)
	due[0].Failure = "503 Service Unavailable"
	h.check(h.leader.RecordTries(h.Context(), due))
}

// leaveInTrouble leaves a batch that is set aside, with a deferred change.
func (h snapshotHistory) leaveInTrouble() {
	ctx := h.Context()
	h.submit(`{"batchId": "troubled", "suspend": true, "jobScheduleDescriptions": [{}]}`)
	h.sequence()
	h.drain(h.leader.DeferChanges)
	turns, err := h.leader.NextTurns(ctx, store.DeferredChanges, nil)
	h.check(err)
	h.check(h.leader.RecordSetAside(ctx, map[int64]string{turns[0].Batches[0]: "make webhooks"}))
}

// claim gives an attempt to every job that can have one.
func (h snapshotHistory) claim() []store.AttemptRef {
	h.Helper()
	limits := allocate.Limits{Components: map[string]allocate.ComponentLimits{"compute": {Weight: 1}}}
	_, lanes, err := h.leader.Contenders(h.Context(), store.QueueRead{Limits: limits, PerPool: 100})
	h.check(err)
	var grants []allocate.Grant
	for _, lane := range lanes {
		grants = append(grants, allocate.Grant{Cluster: batch.DefaultCluster, Batch: lane.Batch, Shape: lane.Shape, Jobs: cmp.Or(len(lane.Next), 10)})
	}
	claimed, _, err := h.leader.Claim(h.Context(), grants)
	h.check(err)
	if len(claimed) == 0 {
		h.Fatal("no job could be claimed")
	}
	slices.SortFunc(claimed, func(a, b store.AttemptRef) int { return cmp.Compare(a.Job.Seq, b.Job.Seq) })
	return claimed
}

func (h snapshotHistory) report(ref store.AttemptRef, text string) {
	h.Helper()
	var report api.Report
	h.check(json.Unmarshal([]byte(text), &report))
	h.check(h.store.PutReport(h.Context(), h.call, ref.JobName, ref.Number, &report, ""))
}

func (h snapshotHistory) start(ref store.AttemptRef) {
	h.observe(ref, "", batch.Pod{State: api.PodStateRunning, Started: store.Now()})
}

func (h snapshotHistory) end(ref store.AttemptRef, exitCode int32) {
	h.endAfter(ref, 0, exitCode)
}

func (h snapshotHistory) endAfter(ref store.AttemptRef, runTime time.Duration, exitCode int32) {
	verdict := api.PhaseSucceeded
	pod := batch.Pod{State: api.PodStateSucceeded, ExitCode: &exitCode, Done: true, Ended: store.Now()}
	pod.Started = pod.Ended.Add(-runTime)
	if exitCode != 0 {
		verdict = api.PhaseFailed
		pod.State = api.PodStateFailed
		pod.Cause = batch.Cause{Reason: "NonZeroExitCode", Message: fmt.Sprintf("The program exited with %d.", exitCode)}
	}
	h.observe(ref, verdict, pod)
}

func (h snapshotHistory) observe(ref store.AttemptRef, verdict api.Phase, pod batch.Pod) {
	began := pod.Started
	pod.Name = ref.Name() + "-pod"
	pod.Node = "node-1"
	pod.Created = began
	seen := batch.Observation{Confirmed: true, Pods: []batch.Pod{pod}, Job: &batch.ClusterJob{
		UID: ref.Name() + "-uid", Verdict: verdict, HadPod: true, Created: began, Started: began, Ended: pod.Ended,
	}}
	_, err := h.leader.Observe(h.Context(), []batch.JobKey{ref.Job}, func(b *batch.Batch, j *batch.Job) {
		batch.Decide(b, j, seen, batch.Moment{Now: store.Now(), Epoch: h.leader.Epoch})
	})
	h.check(err)
}

func (h snapshotHistory) sequence() {
	h.drain(h.leader.Sequence)
}
