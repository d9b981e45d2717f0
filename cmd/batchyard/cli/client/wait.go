package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/internal/timing"
)

const (
	// Polls start quick, for the short job, and slow down as the wait grows long.
	quickestPoll = 200 * time.Millisecond
	slowestPoll  = 2 * time.Second
	// stallAfter is how long nothing must run or change before the cause is looked up.
	stallAfter = 5 * time.Second

	exitCodesHelp = `The exit code is 0 if the work succeeded, 1 if it failed or was stopped, 2 if the request was refused, 3 if --timeout
passed, and 4 if the server could not be reached.`
)

func waitCommand() *cobra.Command {
	var timeout time.Duration
	var selector, minSucceeded string
	cmd := &cobra.Command{
		Use:     "wait NAME...",
		Aliases: []string{"watch"},
		Short:   "Show progress until batches or jobs have ended",
		Long:    "Show progress until batches or jobs have ended, and then why any failed.\n\n" + namesHelp + "\n\n" + exitCodesHelp,
		Example: `  batchyard wait @mine
  batchyard wait nightly --timeout 2h
  batchyard wait --selector team=geo --min-succeeded 80%`,
	}
	timeoutFlag(cmd, &timeout)
	cmd.Flags().StringVarP(&selector, "selector", "l", "", "wait for the jobs that match a label `selector`, in place of a name")
	cmd.Flags().StringVar(&minSucceeded, "min-succeeded", "", "end as soon as a `count` or percentage of the jobs has succeeded, or never can")
	return connected(cmd, usualFormats, func(ctx context.Context, c *client, args []string) error {
		if (len(args) == 0) == (selector == "") {
			return errors.New("give either a name, such as @mine, or --selector")
		}
		targets, err := c.findAll(ctx, args, firstPage)
		if err != nil {
			return err
		}
		var watches []watch
		for _, t := range targets {
			if minSucceeded != "" && t.batch != nil {
				w := c.watchGoal(api.WaitParams{Batch: &t.batch.Name, MinSucceeded: &minSucceeded})
				w.growing = t.batch.Until != ""
				watches = append(watches, w)
			} else {
				watches = append(watches, c.watchTarget(t))
			}
		}
		if selector != "" {
			watches = append(watches, c.watchGoal(api.WaitParams{Selector: &selector, MinSucceeded: optional(minSucceeded)}))
		}
		return c.await(ctx, timeout, watches...)
	})
}

func timeoutFlag(cmd *cobra.Command, timeout *time.Duration) {
	cmd.Flags().DurationVar(timeout, "timeout", 0, "give up waiting after this long, as in 90s or 2h; the jobs go on")
}

// A watch is something to wait for.
type watch struct {
	subject string
	look    func(context.Context) (standing, error)
	// batchName and selector choose its jobs, unless it is one job.
	batchName string
	selector  *string
	// growing means that more jobs may be made, so the total says nothing of the time left.
	growing bool
	// logShown means that the user has seen the log already.
	logShown bool
}

// A standing is what one look saw.
type standing struct {
	counts  api.Counts
	job     *api.JobStatus // if one job is watched
	outcome api.Outcome    // empty while it is open
	verdict string         // the outcome in words
	status  any            // for -o json
}

func (c *client) watchTarget(t target) watch {
	name := t.name()
	if t.job != nil {
		return watch{subject: name, look: func(ctx context.Context) (standing, error) {
			job, err := c.job(ctx, name)
			return jobStanding(job), err
		}}
	}
	return watch{subject: name, batchName: name, growing: t.batch.Until != "", look: func(ctx context.Context) (standing, error) {
		b, err := c.batch(ctx, name, false)
		verdict := display.Counts(b.Counts)
		if b.Until != "" || b.TolerateFailures != "" {
			verdict = b.Message
		}
		return standing{counts: b.Counts, outcome: b.Outcome, status: b, verdict: verdict + took(b.Created, b.Ended)}, err
	}}
}

func took(from, to *time.Time) string {
	if from == nil || to == nil {
		return ""
	}
	return " (" + runTime(*from, *to) + ")"
}

func jobStanding(job api.JobStatus) standing {
	s := standing{counts: api.Counts{Total: 1}, job: &job, status: job, verdict: cmp.Or(cause(job), "exit code 0") + took(job.Started, job.Ended)}
	switch {
	case jobEnded(job):
		s.outcome = api.Outcome(job.Phase)
	case job.Status == api.StateRunning && job.Report != nil && job.Report.Progress != nil:
		s.counts = api.Counts{Total: 100, Succeeded: int(100 * *job.Report.Progress)}
	case job.Phase == api.PhaseActive:
		s.counts.Active = 1
	}
	return s
}

func cause(job api.JobStatus) string { return joinFilled(": ", job.Reason, job.Message) }

// watchGoal lets the server judge whether enough jobs have succeeded.
func (c *client) watchGoal(goal api.WaitParams) watch {
	goal.Timeout = new("1")
	w := watch{selector: goal.Selector, look: func(ctx context.Context) (standing, error) {
		result, err := call[api.WaitResult](ctx, c, repeatable, func() (*http.Response, error) { return c.api.Wait(ctx, &goal) })
		outcomes := map[api.WaitVerdict]api.Outcome{api.WaitVerdictSatisfied: api.OutcomeSucceeded, api.WaitVerdictFailed: api.OutcomeFailed}
		return standing{counts: result.Counts, outcome: outcomes[result.Result], verdict: result.Message, status: result}, err
	}}
	if goal.Batch != nil {
		w.subject, w.batchName = *goal.Batch, *goal.Batch
	} else {
		w.subject = "the jobs with " + *goal.Selector
	}
	return w
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}

// await waits for each watch in turn, and fails if any did.
func (c *client) await(ctx context.Context, timeout time.Duration, watches ...watch) (failure error) {
	limited, cancel := withTimeout(ctx, timeout)
	defer cancel()
	for _, w := range watches {
		s, err := c.follow(limited, w, func(s standing) bool { return s.outcome != "" })
		if err != nil {
			return c.giveUp(limited, w, err)
		}
		if err := c.conclude(ctx, w, s); err != nil {
			return err
		}
		if s.outcome != api.OutcomeSucceeded {
			failure = exitWith(ExitFailed, nil)
		}
	}
	return failure
}

// giveUp explains a wait that ended before its subject did.
func (c *client) giveUp(ctx context.Context, w watch, err error) error {
	lost, _ := errors.AsType[*unreachable](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return exitWith(ExitInterrupted, fmt.Errorf("no longer waiting for %s; the work goes on until `batchyard stop`", w.subject))
	case ctx.Err() != nil && (lost == nil || errors.Is(lost.cause, context.DeadlineExceeded)):
		return exitWith(ExitTimedOut, fmt.Errorf("timed out waiting for %s; the work goes on", w.subject))
	case notFound(err):
		return exitWith(ExitFailed, fmt.Errorf("%s was deleted", w.subject))
	}
	return err
}

// follow shows progress until a look satisfies until.
func (c *client) follow(ctx context.Context, w watch, until func(standing) bool) (standing, error) {
	c.progress.Clear()
	c.progress = &display.Progress{Screen: c.err}
	began := time.Now()
	stall := stall{since: began}
	for {
		s, err := w.look(ctx)
		if err != nil || until(s) {
			c.progress.Clear()
			return s, err
		}
		caption := ""
		if s.job != nil {
			caption = joinFilled(", ", string(s.job.Status), cause(*s.job), reportText(s.job.Report))
		} else if stall.due(s.counts) {
			stall.explain(ctx, c, w)
		}
		c.progress.OpenEnded = w.growing
		c.progress.Update(time.Now(), s.counts, caption)
		if !timing.Sleep(ctx, min(slowestPoll, max(quickestPoll, time.Since(began)/60))) {
			return s, ctx.Err()
		}
	}
}

// A stall tells the user why a batch is getting nowhere.
type stall struct {
	since   time.Time
	waiting int
	said    string
}

func (s *stall) due(counts api.Counts) bool {
	if counts.Running > 0 || counts.Waiting+counts.Active != s.waiting {
		s.since, s.waiting = time.Now(), counts.Waiting+counts.Active
	}
	return time.Since(s.since) > stallAfter
}

func (s *stall) explain(ctx context.Context, c *client, w watch) {
	s.since = time.Now()
	// The next look reports whatever error this one meets.
	jobs, _ := c.jobs(ctx, w.batchName, api.GetJobsParams{Phase: new("Waiting,Active"), Selector: w.selector}, 1)
	if len(jobs) > 0 && jobs[0].Reason != "" && jobs[0].Reason != "Starting" && jobs[0].Reason != s.said {
		s.said = jobs[0].Reason
		c.say("Job %s waits: %s", cmp.Or(jobs[0].JobID, suffix(jobs[0].Name)), cause(jobs[0]))
	}
}
