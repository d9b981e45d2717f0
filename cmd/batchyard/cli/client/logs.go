package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
)

type logsFlags struct {
	follow  bool
	failed  bool
	prefix  bool
	tail    int  // negative for the whole log
	attempt int  // 0 for the latest that ran
	rank    *int // nil leaves the choice to the server
}

func logsCommand() *cobra.Command {
	var f logsFlags
	cmd := &cobra.Command{
		Use:   "logs NAME",
		Short: "Print a job's log, or those of a batch's jobs",
		Long: `Print a job's log, or the logs of a batch's jobs one after another.

On a terminal, --follow shows a batch's jobs side by side as they run, until the batch ends. Each line begins with
its job's id or short name.

` + namesHelp,
		Example: `  batchyard logs @mine --follow
  batchyard logs nightly --failed --tail 20
  batchyard logs nightly --follow --prefix | grep loss
  batchyard logs nightly/north --attempt 1
  batchyard logs training --rank 3`,
		Args: arguments(1, 1),
	}
	flags := cmd.Flags()
	flags.BoolVarP(&f.follow, "follow", "f", false, "wait for the job to start, and keep printing until it ends")
	flags.IntVar(&f.tail, "tail", -1, "print only the last `N` lines of each log")
	flags.Lookup("tail").DefValue = "0" // keeps the help from showing -1
	flags.IntVar(&f.attempt, "attempt", 0, "print the attempt with this `number`, from 1 (default the latest that ran)")
	rank := flags.Int("rank", 0, "for a job with --replicas, print the pod with this `number` (default the one that failed, or else 0)")
	flags.BoolVar(&f.failed, "failed", false, "for a batch, print only the jobs that failed")
	flags.BoolVar(&f.prefix, "prefix", false, "with --follow, show a batch's jobs side by side (default on a terminal)")
	return readCommand(cmd, nil, func(ctx context.Context, c *client, args []string) error {
		if flags.Changed("rank") {
			if err := c.checkRank(ctx, *rank); err != nil {
				return err
			}
			f.rank = rank
		}
		if f.prefix && (!f.follow || f.attempt != 0) {
			return errors.New("--prefix shows jobs side by side as they run, so it needs --follow and cannot go with --attempt")
		}
		t, err := c.find(ctx, args[0], forReading)
		if err != nil {
			return err
		}
		c.sayStartTime(t.awaitedStart())
		if t.job != nil {
			return c.printLog(ctx, *t.job, f)
		}
		if !flags.Changed("prefix") {
			f.prefix = f.follow && f.attempt == 0 && c.out.IsTerminal()
		}
		if f.prefix {
			return c.followBatchLogs(ctx, t.name(), f)
		}
		if f.follow && f.attempt == 0 && !flags.Changed("prefix") {
			c.hint("A pipe or a file gets one job's log after another. --prefix follows them side by side.")
		}
		return c.printLogs(ctx, *t.batch, f)
	})
}

func (c *client) checkRank(ctx context.Context, rank int) error {
	if rank < 0 {
		return fmt.Errorf("--rank must be 0 or more, not %d", rank)
	}
	// An older server would ignore the rank, and send the log of the job's only pod.
	return c.requireNewServer(ctx, "--rank")
}

// printLogs prints the logs of a batch's jobs one after another, each under a heading.
func (c *client) printLogs(ctx context.Context, b api.BatchStatus, f logsFlags) error {
	filter := api.GetJobsParams{Limit: new(100)}
	wanted := "job"
	if f.failed {
		wanted = "failed job"
		filter.Phase = new("Failed")
	}
	printed := map[string]bool{}
	for {
		for job, err := range c.eachJob(ctx, b.Name, filter) {
			if err != nil {
				return err
			}
			neverRan := job.Attempt == 1 && len(job.PodStatuses) == 0
			if printed[job.Name] || (neverRan && !f.follow) {
				continue
			}
			if len(printed) > 0 {
				c.out.Line("")
			}
			printed[job.Name] = true
			if err := c.printLogUnderHeading(ctx, job, f); err != nil {
				return err
			}
		}
		if !f.follow || !b.Open {
			break
		}
		var err error
		b, err = c.awaitMoreJobs(ctx, b)
		if err != nil {
			return err
		}
	}
	if len(printed) == 0 {
		c.say("%s has no %s that has run.", b.Name, wanted)
	}
	return nil
}

func (c *client) printLogUnderHeading(ctx context.Context, job api.JobStatus, f logsFlags) error {
	c.out.Line("==> %s <==", joinNonEmpty("  ", job.JobID, c.nameOn(c.out, job.Name)))
	err := c.printLog(ctx, job, f)
	if notFound(err) {
		c.say("%v", err)
		return nil
	}
	return err
}

// awaitMoreJobs returns an open batch once it has grown or been closed.
func (c *client) awaitMoreJobs(ctx context.Context, before api.BatchStatus) (api.BatchStatus, error) {
	changed := func(s watchState) bool { return !s.batch.Open || s.counts.Total > before.Counts.Total }
	state, err := c.pollUntil(ctx, c.watchTarget(target{batch: &before}), changed)
	if err != nil {
		return before, err
	}
	return *state.batch, nil
}

// hasRun reports whether the current attempt has a container that started.
func hasRun(job api.JobStatus) bool {
	return slices.ContainsFunc(job.PodStatuses, func(pod api.PodStatus) bool {
		// A pod that is deleted while it waits for a node, as in a move to another cluster, is no longer pending either.
		hadNode := pod.Node != "" || !pod.StartTime.IsZero()
		return hadNode && pod.ReplicaStatus.Status != api.PodStatePending
	})
}

// printLog prints one job's log. With --follow it first waits for the job to start.
func (c *client) printLog(ctx context.Context, job api.JobStatus, f logsFlags) error {
	if f.follow && f.attempt == 0 {
		endedOrHasLog := func(s watchState) bool { return s.ended() || hasRun(*s.job) }
		s, err := c.pollUntil(ctx, c.watchTarget(target{job: &job}), endedOrHasLog)
		if err != nil {
			return err
		}
		job = *s.job
		if hasRun(job) {
			f.attempt = int(job.Attempt) // a second connection must reach the same attempt
		}
	}
	attemptEnded := jobEnded(job) || f.attempt < int(job.Attempt)
	if f.follow && f.rank == nil && !attemptEnded {
		// It must reach the same rank too, and the server's choice changes when one fails.
		f.rank = new(0)
	}
	params := api.GetJobLogsParams{Follow: optional(f.follow), Attempt: optional(f.attempt), Rank: f.rank}
	if f.tail >= 0 {
		params.Tail = &f.tail
	}
	return c.copyLog(ctx, c.out, job.Name, params)
}

// copyLog copies one attempt's log from the server.
func (c *client) copyLog(ctx context.Context, out io.Writer, jobName string, params api.GetJobLogsParams) error {
	if params.Follow != nil && *params.Follow {
		return c.followLog(ctx, out, jobName, params)
	}
	log, err := c.open(ctx, func() (*http.Response, error) { return c.api.GetJobLogs(ctx, jobName, &params) })
	if err != nil {
		return err
	}
	defer log.Close()
	if _, err := io.Copy(out, log); err != nil {
		return fmt.Errorf("the log broke off: %w", c.connectionError(err))
	}
	return nil
}
