package console

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// An action is a button on the page of a batch, a job or a schedule. Its form posts to actOnBatch, actOnJob or actOnSchedule.
type action struct {
	Name  string // the last part of the address that its form posts to
	Label string
	// If there is a Question, the button opens a dialog that asks it and explains the Effect.
	Question, Effect string
	LosesWork        bool   // the button is red
	TakesSettings    bool   // the dialog has a field for settings to override
	HasKey           bool   // the form has an Idempotency-Key, which one that takes settings always has
	Owner            string // of a schedule
}

var startNow = action{Name: "start", Label: "Start now"}

func suspendOrResume(suspended bool) action {
	if suspended {
		return action{Name: "resume", Label: "Resume"}
	}
	return action{Name: "suspend", Label: "Suspend"}
}

// batchActions gives the buttons that make sense for a batch in its present state.
func batchActions(b api.BatchStatus, now time.Time) []action {
	var actions []action
	unfinished := b.Condition != api.ConditionCompleted
	if unfinished && b.StartAt.After(now) {
		actions = append(actions, startNow)
	}
	if b.Open {
		actions = append(actions, action{
			Name:     "close",
			Label:    "Close",
			Question: "Close this batch?",
			Effect:   "It takes no more jobs, and cannot be opened again. Its jobs go on, and it completes when they have ended.",
		})
	}
	if b.Counts.Failed > 0 {
		actions = append(actions, action{
			Name:          "restart-failed",
			Label:         "Restart failed",
			Question:      fmt.Sprintf("Restart %s?", quantity(b.Counts.Failed, "failed job")),
			Effect:        "Each gets a new attempt. Earlier attempts stay as history.",
			TakesSettings: true,
		})
	}
	if b.Counts.Stopped > 0 {
		actions = append(actions, action{
			Name:     "restart-stopped",
			Label:    "Restart stopped",
			Question: fmt.Sprintf("Restart %s?", quantity(b.Counts.Stopped, "stopped job")),
			Effect: "Each gets a new attempt, unless it depends on a job that stays failed. " +
				"Earlier attempts stay as history.",
			TakesSettings: true,
		})
	}
	if unfinished || b.Suspended {
		actions = append(actions, suspendOrResume(b.Suspended))
	}
	if unfinished {
		actions = append(actions, action{
			Name:      "stop",
			Label:     "Stop",
			Question:  "Stop this batch?",
			Effect:    stopEffect(b),
			LosesWork: true,
		})
	}
	jobs := quantity(b.Counts.Total, "job")
	return append(actions, action{
		Name:      "delete",
		Label:     "Delete",
		Question:  "Delete this batch?",
		Effect:    fmt.Sprintf("This shuts down and removes %s, with all results and logs. It cannot be undone.", jobs),
		LosesWork: true,
	})
}

func stopEffect(b api.BatchStatus) string {
	jobs := quantity(b.Counts.Waiting+b.Counts.Active, "unfinished job")
	if b.Open {
		return fmt.Sprintf("This closes it and ends %s. Work in progress is lost.", jobs)
	}
	return fmt.Sprintf("This ends %s. Work in progress is lost.", jobs)
}

const reasonDependencyFailed = "DependencyFailed"

func restartEffect(job api.JobStatus) string {
	switch {
	case job.Phase == api.PhaseActive:
		return "The live attempt is shut down first, and its work in progress is lost."
	case job.Phase == api.PhaseWaiting:
		return "If it is still queued, it keeps its attempt and skips any backoff. If it is starting, it gets a new attempt."
	case job.Reason == reasonDependencyFailed:
		return "It stays stopped until what it depends on is restarted. Restarting that queues this job too."
	default:
		return "It gets a new attempt. Earlier attempts stay as history."
	}
}

// jobActions gives the buttons that make sense for a job in its present state.
func jobActions(job api.JobStatus, now time.Time) []action {
	var actions []action
	// Only a batch's start time can be changed, and a single job has a batch to itself.
	if job.BatchName == "" && job.Phase == api.PhaseWaiting && job.StartAt.After(now) {
		actions = append(actions, startNow)
	}
	actions = append(actions, action{
		Name:          "restart",
		Label:         "Restart",
		Question:      "Restart this job?",
		Effect:        restartEffect(job),
		LosesWork:     job.Phase == api.PhaseActive,
		TakesSettings: true,
	})
	if job.Phase == api.PhaseWaiting || job.Suspended {
		actions = append(actions, suspendOrResume(job.Suspended))
	}
	if job.Ended == nil {
		actions = append(actions, action{
			Name:      "stop",
			Label:     "Stop",
			Question:  "Stop this job?",
			Effect:    "Its work in progress is lost.",
			LosesWork: true,
		})
	}
	if job.BatchName == "" {
		actions = append(actions, action{
			Name:      "delete",
			Label:     "Delete",
			Question:  "Delete this job?",
			Effect:    "This shuts it down and removes it, with its results and logs. It cannot be undone.",
			LosesWork: true,
		})
	}
	return actions
}
