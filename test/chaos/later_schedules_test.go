package chaos

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// putSchedules gives two teams a schedule each. The component's own cron has the third policy, Allow.
// It must come before the first fault.
func (l *laterUsers) putSchedules() {
	l.lingerFile = filepath.Join(l.t.TempDir(), "linger")
	l.pair.must(os.WriteFile(l.lingerFile, nil, 0o644))

	// One job ends well before the other, so a Forbid that did not judge the whole batch would let runs overlap.
	forbid := Schedule{Name: "one-at-a-time", Owner: teams[0], Concurrency: api.ConcurrencyForbid, Every: 3 * time.Second}
	l.putSchedule(forbid, l.jobs.job("quick", 4), l.slowJob(3*forbid.Every))

	replace := Schedule{Name: "newest-only", Owner: teams[1], Concurrency: api.ConcurrencyReplace, Every: 5 * time.Second}
	l.putSchedule(replace, l.slowJob(2*replace.Every))
}

// slowJob takes so long while the faults last.
func (l *laterUsers) slowJob(length time.Duration) api.JobScheduleDescription {
	job := l.jobs.job("slow", 0)
	job.Variables["LINGER"] = l.lingerFile
	job.Variables["LINGER_SECONDS"] = fmt.Sprint(length.Seconds())
	return job
}

func (l *laterUsers) putSchedule(schedule Schedule, jobs ...api.JobScheduleDescription) {
	l.pair.users.uploadInputs(as(l.t.Context(), schedule.Owner, mainComponent), jobs...)
	request := harness.Jobs(jobs...)
	request.Labels = api.Labels{laterLabel: "true", scheduleLabel: schedule.Name}
	description := api.ScheduleDescription{
		Cron:        fmt.Sprint("@every ", schedule.Every),
		Concurrency: schedule.Concurrency,
		Request:     json.RawMessage(harness.JSON(request)),
	}
	schedule.FirstTick = harness.Decode[api.Schedule](l.t, l.onSchedule(http.MethodPut, schedule, description)).NextRun
	l.evidence.Schedules = append(l.evidence.Schedules, schedule)
}

// onSchedule sends one request as the schedule's owner. It is for before and after the faults.
func (l *laterUsers) onSchedule(method string, schedule Schedule, body any) harness.Reply {
	owner := l.pair.e.Client
	owner.Token = schedule.Owner
	return owner.Expect(http.StatusOK, method, "/schedules/"+schedule.Name, body)
}

// deleteSchedules deletes each schedule as soon as it has submitted a run after the faults.
func (l *laterUsers) deleteSchedules() {
	deleted := map[string]bool{}
	deleteThoseThatTicked := func() (left []string) {
		for _, schedule := range l.evidence.Schedules {
			if deleted[schedule.Name] {
				continue
			}
			status := harness.Decode[api.Schedule](l.t, l.onSchedule(http.MethodGet, schedule, nil))
			if status.LastRun == nil || !status.LastRun.Submitted.After(l.evidence.FaultsEnded) {
				left = append(left, harness.JSON(status))
				continue
			}
			l.onSchedule(http.MethodDelete, schedule, nil)
			deleted[schedule.Name] = true
		}
		return left
	}
	// The checker reports these too, but cannot show what the schedule said of itself.
	for _, status := range awaitNone(l.pair.e, deleteThoseThatTicked) {
		l.t.Log("a schedule has not ticked since the faults:", status)
	}
}
