package store_test

import (
	"context"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

var snapshotView = store.View{Component: "compute", ShowProcess: true}

// readAll gives what users and the worker can read. Released snapshots hold its
// result, so keys may be added but never renamed. Messages that are worded at
// the time of reading are left out.
func (s snapshot) readAll(opened *store.Store, leader *store.Leader) map[string]any {
	h := s.history(opened, leader)
	ctx := s.Context()
	h.sequence()
	changes, _, err := opened.Changes(ctx, 0, "", 10_000)
	s.check(err)
	activity, err := opened.Activity(ctx)
	s.check(err)
	singles, _, err := opened.Jobs(ctx, snapshotView, store.Filter{JobID: "single"}, "", 1)
	s.check(err)
	if len(singles) != 1 {
		s.Fatalf("found %d single jobs, want 1", len(singles))
	}

	deliveries, _, err := opened.FailedDeliveries(ctx, "compute", "", 10)
	s.check(err)

	reading := map[string]any{
		"installation": opened.Installation(), "counts": activity["compute"].Counts, "events": changes,
		"single": h.readJob(singles[0]), "unreleased": h.readUnreleased(), "failedDeliveries": deliveries,
	}
	// A deleted id is remembered for only a day, so that of a reaped batch cannot be part of a lasting reading.
	reading["deleted"], err = opened.Deleted(ctx, "compute", "removed")
	s.check(err)
	latest, err := opened.Latest(ctx, snapshotView, h.call.Owner, "")
	s.check(err)
	if latest != nil {
		reading["latest"] = latest.Name
	}
	for _, id := range []string{"finished", "running", "until", "after", "pending"} {
		reading[id] = h.readBatch(h.batch(id))
	}
	if runner, found := h.runnerAtWork(); found {
		reading["shared"] = h.readBatch(h.batch("shared"))
		reading["runner"] = h.readRunner(runner)
	}
	if h.hasPipeline() {
		reading["pipeline"] = h.readBatch(h.batch("pipeline"))
		reading["last-step"] = h.readBatch(h.batch("last-step"))
		reading["files"] = h.readFiles()
	}
	if schedule := h.scheduleOfUser(); schedule != nil {
		reading["schedule"] = h.readSchedule(schedule)
	}
	if h.hasLater() {
		for _, id := range laterBatches {
			reading[id] = h.readBatch(h.batch(id))
		}
	}
	reading["sharing"] = h.readSharing()
	reading["clusters"] = h.readClusters()
	reading["usage"] = h.readUsage()
	reading["usageCounters"] = h.readUsageCounters()
	return reading
}

func (h snapshotHistory) batch(id string) api.BatchStatus {
	h.Helper()
	found, _, err := h.store.Batches(h.Context(), snapshotView, store.Filter{BatchID: id}, "", 1)
	h.check(err)
	if len(found) != 1 {
		h.Fatalf("batch %s is missing", id)
	}
	return found[0]
}

func (h snapshotHistory) members(b api.BatchStatus) (members []api.JobStatus) {
	h.check(h.store.Members(h.Context(), snapshotView, b, func(job api.JobStatus) error {
		members = append(members, job)
		return nil
	}))
	return members
}

func (h snapshotHistory) readBatch(b api.BatchStatus) map[string]any {
	request, _, err := h.store.BatchRequest(h.Context(), "compute", b.Name, nil, nil)
	h.check(err)
	var results []api.JobResult
	h.check(h.store.Results(h.Context(), "compute", b.Name, func(result api.JobResult) error {
		results = append(results, result)
		return nil
	}))
	// The jobs of a large batch are alike, so its ends stand for them.
	members := h.members(b)
	jobs := []any{}
	for i, member := range members {
		if i < 3 || i >= len(members)-3 {
			jobs = append(jobs, map[string]any{"job": h.readJob(member), "result": results[i]})
		}
	}
	b.Message = ""
	return map[string]any{"status": b, "request": request, "members": len(members), "jobs": jobs}
}

func (h snapshotHistory) readJob(job api.JobStatus) map[string]any {
	attempts, err := h.store.Attempts(h.Context(), snapshotView, job.Name)
	h.check(err)
	request, err := h.store.JobRequest(h.Context(), "compute", job.Name, nil)
	// A job that reads its upstream cannot be copied alone. Its batch's request shows it.
	if job.JobID != "gather" {
		h.check(err)
	}
	if job.Ended == nil {
		job.Message = ""
		attempts[len(attempts)-1].Message = ""
	}
	sources, err := h.store.LogSources(h.Context(), "compute", job.Name, 0, false)
	h.check(err)
	logs := map[string][]byte{}
	for _, pod := range sources.Pods {
		tail, err := h.store.LogTail(h.Context(), sources.AttemptRef, pod.Name)
		h.check(err)
		logs[pod.Name] = tail.Text
	}
	return map[string]any{"status": job, "attempts": attempts, "request": request, "logs": logs}
}

// readUnreleased gives what the worker needs to create, follow and clear the objects in the cluster.
func (h snapshotHistory) readUnreleased() map[string]any {
	attempts, err := h.leader.UnreleasedAttempts(h.Context(), batch.DefaultCluster)
	h.check(err)
	reading := map[string]any{}
	for _, attempt := range attempts {
		holder, err := h.store.CheckJobToken(h.Context(), h.store.JobToken(attempt.JobName, attempt.Number))
		h.check(err)
		entry := map[string]any{"uid": attempt.UID, "ended": attempt.Ended, "tokenWorks": holder != nil}
		reading[attempt.Name()] = entry
		if attempt.Ended || attempt.Job.IsRunner() {
			continue
		}
		var b *batch.Batch
		var j *batch.Job
		_, err = h.leader.Observe(h.Context(), []batch.JobKey{attempt.Job}, func(seen *batch.Batch, job *batch.Job) {
			b = seen
			j = job
		})
		h.check(err)
		launch, err := h.leader.LaunchSpec(h.Context(), b, j)
		h.check(err)
		entry["revision"] = launch.Revision
		entry["settings"] = launch.Settings
		entry["terms"] = j.Current.Policy // released snapshots have the policy under this key
		entry["tooNewForFirstRelease"] = b.TooNewForFirstRelease
		entry["submitterLimits"] = b.SubmitterLimits
		entry["demand"] = j.Current.Demand
		entry["owner"] = j.Current.Owner
		entry["secret"] = j.Current.Secret
		shares, err := h.leader.SecretShares(h.Context(), j.Current.Secret)
		h.check(err)
		for _, share := range shares {
			if share.AttemptName == attempt.Name() {
				entry["token"] = share.Token
				entry["payload"] = string(share.Payload)
			}
		}
	}
	return reading
}

// carryOn finishes what populate left half done.
func (s snapshot) carryOn(opened *store.Store, leader *store.Leader) {
	h := s.history(opened, leader)
	ctx := s.Context()
	if opened.BindCluster(ctx, batch.DefaultCluster, "jobs", "another-uid") == nil {
		s.Error("the database forgot which cluster it belongs to")
	}

	h.finishSummingUsage()

	if found, err := leader.RequestsRound(ctx); !found {
		s.Errorf("the pending restart is lost: %v", err)
	}
	h.drain(leader.RequestsRound)
	if last := h.members(h.batch("pending"))[500]; last.Phase != api.PhaseWaiting || last.Restart == "" {
		s.Errorf("the pending restart left its job as %+v", last)
	}

	if runner, found := h.runnerAtWork(); found {
		h.finishSharedBatch(runner)
	}

	members := h.members(h.batch("running"))
	attempts, err := leader.UnreleasedAttempts(ctx, batch.DefaultCluster)
	s.check(err)
	for _, attempt := range attempts {
		if attempt.JobName == members[0].Name {
			h.end(attempt.AttemptRef, 0)
		}
	}
	h.drain(leader.JobDependenciesRound)
	added := h.submit(`{"jobScheduleDescriptions": [{}]}`)
	claimed := h.claim()
	for _, name := range []string{members[4].Name, batch.JobName(added, 0)} {
		if !slices.ContainsFunc(claimed, func(ref store.AttemptRef) bool { return ref.JobName == name }) {
			s.Errorf("job %s got no attempt", name)
		}
	}
	if h.hasPipeline() {
		h.finishPipeline()
	}
	if schedule := h.scheduleOfUser(); schedule != nil {
		h.runScheduleAgain(schedule)
	}
	if h.hasLater() {
		h.addJob(h.batch("open").Name, api.JobScheduleDescription{DependsOn: []string{"added"}})
	}
	if found, err := leader.ReapRound(ctx); !found {
		s.Errorf("the removed batch was not reaped: %v", err)
	}
	h.drain(leader.RoundOf(store.DeferredChanges, func(ctx context.Context, batches []int64) ([]int64, error) {
		return nil, leader.NotifyDeferred(ctx, batches[0], func(string) []batch.StatusRule { return nil })
	}))
	h.sequence()
}

func (h snapshotHistory) drain(step func(context.Context) (more bool, err error)) {
	h.Helper()
	for more := true; more; {
		var err error
		more, err = step(h.Context())
		h.check(err)
	}
}
