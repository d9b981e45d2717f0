package store_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/accept"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
)

const snapshotReport = "the script of a schedule"

var snapshotSchedule = store.ScheduleID{Component: "compute", Owner: "token ci", Name: "nightly"}

// beginCron has a leader see the component's cron for the first time.
func (h snapshotHistory) beginCron() {
	h.check(h.leader.FollowConfiguration(h.Context(), &config.Config{Components: []*config.Component{h.component}}))
	schedule, err := h.leader.ScheduleToTick(h.Context(), store.ScheduleID{Component: "compute", Name: batch.ConfiguredScheduleName})
	h.check(err)
	h.component.Cron.Define(schedule)
	_, err = h.leader.Tick(h.Context(), h.runOf(schedule))
	h.check(err)
}

// leaveSchedule leaves a user's schedule with a file, an unfinished run, and a tick that was skipped.
func (h snapshotHistory) leaveSchedule() {
	ctx := h.Context()
	h.upload(snapshotReport)
	const request = `{"batchId":"scheduled","jobScheduleDescriptions":[{"command":["./a"],"files":[{"id":%q,"path":"a"}]}],"suspend":true}`
	wanted := &batch.Schedule{
		Component: snapshotSchedule.Component,
		Name:      snapshotSchedule.Name,
		Owner:     snapshotSchedule.Owner,
		OwnerName: "ci",
		Identity:  batch.Identity{Token: "ci", Limits: api.CallerLimits{MaxPriority: new(int32(3))}},
		Cron:      "0 3 * * *",
		TimeZone:  "Europe/Oslo",
		Policy:    batch.CronForbid,
		RunType:   api.BatchTypeBatch,
		Request:   fmt.Appendf(nil, request, idOf(snapshotReport)),
	}
	wanted.Timetable, _ = config.ParseTimetable(wanted.Cron, wanted.TimeZone)
	schedule, err := h.store.PutSchedule(ctx, h.call, wanted, h.runOf(wanted).Draft, false)
	h.check(err)
	h.check(h.store.RunSchedule(ctx, h.call, h.runOf(schedule)))

	// This makes a tick due at once.
	schedule.Timetable = batch.Timetable{"": cron.ConstantDelaySchedule{Delay: time.Microsecond}}
	_, err = h.leader.Tick(ctx, h.runOf(schedule))
	skip := store.SkipFor(err)
	if skip == nil {
		h.Fatalf("the tick was not skipped: %v", err)
	}
	_, err = h.leader.SkipTick(ctx, schedule, skip.Cause)
	h.check(err)
}

func (h snapshotHistory) runOf(schedule *batch.Schedule) *store.Run {
	h.Helper()
	request, err := accept.RequestOf(schedule)
	h.check(err)
	submission, problems := accept.Rules{Component: h.component}.Run(request, accept.Submitter{})
	if problems != nil {
		h.Fatal(problems)
	}
	return store.NewRun(schedule, submission, schedule.Identity.Limits, h.component, snapshotFileLimits)
}

// scheduleOfUser gives nil for a release that had no schedules.
func (h snapshotHistory) scheduleOfUser() *batch.Schedule {
	schedules, err := h.store.Schedules(h.Context(), h.component)
	h.check(err)
	if !slices.ContainsFunc(schedules, func(s *batch.Schedule) bool { return !s.Configured() }) {
		return nil
	}
	schedule, err := h.store.Schedule(h.Context(), h.component, snapshotSchedule)
	h.check(err)
	return schedule
}

func (h snapshotHistory) readSchedule(schedule *batch.Schedule) map[string]any {
	return map[string]any{
		"status":   schedule.Status(nil),
		"request":  string(schedule.Request),
		"identity": schedule.Identity,
		"through":  schedule.Through,
		"run":      h.readBatch(h.batch("scheduled")),
	}
}

// runScheduleAgain shows that the schedule still knows its earlier run, and still has its file.
func (h snapshotHistory) runScheduleAgain(schedule *batch.Schedule) {
	skip := store.SkipFor(h.store.RunSchedule(h.Context(), h.call, h.runOf(schedule)))
	if skip == nil || skip.Reason != batch.ReasonEarlierRunUnfinished {
		h.Errorf("beside its unfinished run, the schedule gave %v", skip)
	}
	h.check(h.store.StopBatch(h.Context(), h.call, schedule.LastRun.Name))
	h.check(h.store.RunSchedule(h.Context(), h.call, h.runOf(schedule)))
}

// laterBatches are the batchIds that leaveLater uses.
var laterBatches = []string{"later", "later-job", "open"}

// leaveLater leaves a batch and a job that wait for their times, and an open batch that has had a job added.
func (h snapshotHistory) leaveLater() {
	h.submit(`{"batchId": "later", "startAt": "2200-01-01T00:00:00Z", "jobScheduleDescriptions": [{}]}`)
	h.submit(`{"batchId": "later-job", "jobScheduleDescriptions": [{"startAt": "2200-01-02T00:00:00Z"}]}`)
	open := h.submit(`{"batchId": "open", "open": true, "suspend": true, "jobScheduleDescriptions": [{"jobId": "first"}]}`)
	h.addJob(open, api.JobScheduleDescription{JobID: "added", Payload: "more", DependsOn: []string{"first"}})
}

func (h snapshotHistory) addJob(batchName string, job api.JobScheduleDescription) {
	h.Helper()
	open, err := h.store.OpenBatch(h.Context(), "compute", batchName, 1)
	h.check(err)
	request := api.BatchAddition{JobScheduleDescriptions: []api.JobScheduleDescription{job}}
	addition, problems := plan.Addition(h.component.Revision, open, request)
	if problems != nil {
		h.Fatal(problems)
	}
	h.check(h.store.AddJobs(h.Context(), h.call, store.NewAddedJobs(open, addition), h.component.MaxQueued))
}

func (h snapshotHistory) hasLater() bool {
	found, _, err := h.store.Batches(h.Context(), snapshotView, store.Filter{BatchID: "open"}, "", 1)
	h.check(err)
	return len(found) > 0
}
