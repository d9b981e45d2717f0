package client

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// A watch is something to wait for: a job, a batch, or a goal that the server judges.
type watch struct {
	subject string // what messages call it
	poll    func(context.Context) (watchState, error)

	// batchName and selector choose its jobs, unless it is one job.
	batchName string
	selector  *string
	// batch is the watched batch as it was when the wait began. It is nil for a job or a selector.
	batch *api.BatchStatus
	// growing means that more jobs may be made, so the total says nothing of the time left.
	growing bool
	// logShown means that the user has seen the log already.
	logShown bool
}

// A watchState is what one poll saw.
type watchState struct {
	counts      api.Counts
	job         *api.JobStatus   // nil unless one job is watched
	jobs        []api.JobStatus  // set at the end, if only some of a batch's jobs are watched
	batch       *api.BatchStatus // nil unless a whole batch is watched
	startAt     time.Time
	outcome     api.Outcome // empty until the end
	explanation string      // the outcome in words
	status      any         // the server's reply, for -o json
}

func (s watchState) ended() bool { return s.outcome != "" }

// watchTarget waits for a job or a batch to end.
func (c *client) watchTarget(t target) watch {
	name := t.name()
	if t.job != nil {
		return watch{
			subject: name,
			poll: func(ctx context.Context) (watchState, error) {
				job, err := c.job(ctx, name)
				return jobWatchState(job), err
			},
		}
	}
	return watch{
		subject:   name,
		batchName: name,
		batch:     t.batch,
		growing:   mayGrow(*t.batch),
		poll: func(ctx context.Context) (watchState, error) {
			batch, err := c.batch(ctx, name, false)
			return batchWatchState(batch), err
		},
	}
}

func mayGrow(b api.BatchStatus) bool { return b.Until != "" || b.Open }

// watchGoal lets the server judge whether enough jobs have succeeded.
func (c *client) watchGoal(goal api.WaitParams) watch {
	goal.Timeout = new("1") // in seconds; short, so that the progress bar keeps moving
	w := watch{
		selector: goal.Selector,
		poll: func(ctx context.Context) (watchState, error) {
			result, err := call[api.WaitResult](ctx, c, repeatable, func() (*http.Response, error) {
				return c.api.Wait(ctx, &goal)
			})
			return goalWatchState(result), err
		},
	}
	if goal.Batch != nil {
		w.subject = *goal.Batch
		w.batchName = *goal.Batch
	} else {
		w.subject = "the jobs with " + *goal.Selector
	}
	return w
}

func jobWatchState(job api.JobStatus) watchState {
	s := watchState{
		counts:      api.Counts{Total: 1},
		job:         &job,
		startAt:     job.StartAt,
		explanation: cmp.Or(reasonText(job), "exit code 0") + durationNote(job.Started, job.Ended),
		status:      job,
	}
	reportsProgress := job.Report != nil && job.Report.Progress != nil
	switch {
	case jobEnded(job):
		s.outcome = api.Outcome(job.Phase)
	case job.Status == api.StateRunning && reportsProgress:
		// The bar draws counts, so the job's own progress is given as so many out of 100.
		s.counts = api.Counts{Total: 100, Succeeded: int(100 * *job.Report.Progress)}
	case job.Phase == api.PhaseActive:
		s.counts.Active = 1
	}
	return s
}

func batchWatchState(batch api.BatchStatus) watchState {
	explanation := display.Counts(batch.Counts)
	if batch.Until != "" || batch.TolerateFailures != "" {
		// With these rules the counts alone do not explain the outcome.
		explanation = batch.Message
	}
	return watchState{
		counts:      batch.Counts,
		batch:       &batch,
		startAt:     batch.StartAt,
		outcome:     batch.Outcome,
		explanation: explanation + durationNote(batch.Created, batch.Ended),
		status:      batch,
	}
}

func goalWatchState(result api.WaitResult) watchState {
	s := watchState{counts: result.Counts, explanation: result.Message, status: result}
	switch result.Result {
	case api.WaitVerdictSatisfied:
		s.outcome = api.OutcomeSucceeded
	case api.WaitVerdictFailed:
		s.outcome = api.OutcomeFailed
	}
	return s
}

// durationNote gives " (2m05s)", or nothing if either time is absent.
func durationNote(from, to *time.Time) string {
	if from == nil || to == nil {
		return ""
	}
	return " (" + runTime(*from, *to) + ")"
}
