package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
	"github.com/batchyard/batchyard/internal/batch"
)

type runFlags struct {
	requestFlags
	overrides   overrideFlags
	id          string
	payload     string
	payloadFile string
	labels      []string
	detach      bool
	startsEmpty bool // --open was given with no command
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a command as one job or as many, and wait for it",
		Long: `Run a command as a job, and show its output until it ends. With --matrix, --each, --each-file or --count it
runs many jobs as one batch, and shows their progress. Ctrl-C stops the waiting, and leaves the jobs running.

The job gets the arguments exactly as you give them. With nothing after "--", it runs the component's default command.

The job sees only the files that you send with --file. It finds src/sim.py at the same path. A file from outside the
current directory, such as ../lib/util.py, arrives as util.py.

` + sweepHelp + `

` + openBatchHelp + ` With --open and no command, the batch starts empty.

` + exitCodesHelp,
		Example: `  batchyard run -- echo hello

  # Send a script and its data, and keep the files that it writes
  batchyard run --file sim.py --file data --outputs -- python3 sim.py

  # A job for each combination of values, in a batch called grid
  batchyard run --id grid --file sim.py --matrix rate=0.1,0.01 \
    --matrix depth=2,4 -- python3 sim.py '${row.rate}' '${row.depth}'

  # A job for each file
  batchyard run --each-file 'data/*.csv' -- wc -l '${row.file}'

  # Start when grid has succeeded, with its results and outputs
  batchyard run --after grid --upstream --file plot.py -- python3 plot.py

  # Start tonight, and do not wait
  batchyard run --detach --at 22:00 -- ./backup.sh

  # Open a batch, and add a job to it
  batchyard run --id inbox --open
  batchyard run --into inbox -- ./convert.sh

  # One job on four machines
  batchyard run --replicas 4 --gpu 8 -- torchrun --nproc-per-node 8 train.py`,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // flags after the command are the command's
	flags.BoolVarP(&f.detach, "detach", "d", false, "print the name of the job or batch, and do not wait")
	f.registerJob(cmd)
	f.registerLater(cmd)
	f.registerShared(cmd)
	f.registerWithoutWait(cmd)
	cmd.MarkFlagsMutuallyExclusive("detach", "timeout")
	return changeCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		if err := f.checkLater(cmd); err != nil {
			return err
		}
		noCommand := len(args) == 0 && cmd.ArgsLenAtDash() < 0
		needsJob := f.batch.sweep.given() || f.payload != "" || f.payloadFile != ""
		f.startsEmpty = f.openBatch.open && noCommand && !needsJob
		if f.startsEmpty {
			return f.run(ctx, c, nil)
		}
		if err := f.checkCommand(cmd, args); err != nil {
			return err
		}
		return f.run(ctx, c, args)
	})
}

// registerJob adds the flags that describe a job, where submit has a file.
func (f *runFlags) registerJob(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.id, "id", "", "give it your own `name`, which the other commands accept")
	flags.StringArrayVarP(&f.labels, "label", "l", nil, "set a label, as `NAME=VALUE`; may be repeated")
	f.overrides.register(flags)
	flags.StringVar(&f.payload, "payload", "", "give the job this `text`, in the file $BATCHYARD_PAYLOAD_FILE")
	flags.StringVar(&f.payloadFile, "payload-file", "", "take the payload from this `file`, or with - from standard input")
	help.Put(flags, help.EachJob, "payload", "payload-file")
	cmd.MarkFlagsMutuallyExclusive("payload", "payload-file")
}

// checkCommand refuses arguments that cannot have been meant as the command.
func (f *runFlags) checkCommand(cmd *cobra.Command, args []string) error {
	// A "--" with nothing after it asks for the component's own command.
	afterDashes := cmd.ArgsLenAtDash() >= 0
	blankCommand := len(args) > 0 && isBlank(args[0])
	if blankCommand || (len(args) == 0 && !afterDashes) {
		return errors.New("the command is missing, as in: batchyard run -- echo hello")
	}
	if afterDashes {
		return nil
	}

	// A shell turns --each-file *.csv into --each-file a.csv b.csv, and the flags then end at b.csv.
	first := args[0]
	info, err := os.Stat(first)
	isProgram := err == nil && !info.IsDir() && info.Mode()&0o111 != 0
	isLocalData := err == nil && !isProgram && !slices.Contains(f.staging.files, first)
	dashesFollow := slices.Contains(args, "--")
	if hint := quotePatternHint(cmd.Flags(), first); hint != "" && (isLocalData || dashesFollow) {
		return fmt.Errorf("%s would be taken for the command; if it is that, put -- before it.\n%s", first, hint)
	}
	if len(f.batch.sweep.matrix) > 0 && dashesFollow {
		return fmt.Errorf("%s would be taken for the command; give --matrix its values with commas and no spaces, "+
			"as in rate=0.1,0.01", first)
	}
	// In "--outputs out --file a -- cat a" the flags end at "out". A command such as "git log -- a" is left alone.
	if f.staging.given() && dashesFollow && len(args) > 1 && strings.HasPrefix(args[1], "--") {
		return fmt.Errorf("%s would be taken for the command; if it is that, put -- before it.\n"+
			"--outputs and --upstream take no value, and --file takes one path", first)
	}
	return nil
}

// prepare makes the request for a command, and uploads its files.
func (f *runFlags) prepare(ctx context.Context, c *client, command []string) (submission, error) {
	var s submission
	if err := f.batch.check(""); err != nil {
		return s, err
	}
	d, err := f.draft(c, command)
	if err != nil {
		return s, err
	}
	err = f.complete(ctx, c, d, &s)
	return s, err
}

func (f *runFlags) run(ctx context.Context, c *client, command []string) error {
	s, err := f.prepare(ctx, c, command)
	if err != nil {
		return err
	}
	t, err := c.submit(ctx, s, f.startFlags, f.dryRun)
	if err != nil {
		return s.explain(err)
	}
	if f.dryRun {
		return c.showDryRun(s, t)
	}

	f.wait = !f.detach
	if s.joinsOpenBatch() {
		err = f.followJoined(ctx, c, s, *t.batch)
	} else {
		err = c.follow(ctx, t, f.startFlags)
	}
	if workFailed(err) {
		c.explainFailure(ctx, t, failedRun{command: command, sent: s.files, outputs: c.expectOutputs, upstream: s.upstream})
	}
	return err
}

// follow shows the output of one job, or the progress of several.
func (c *client) follow(ctx context.Context, t target, f startFlags) error {
	several := t.batch != nil && t.batch.Counts.Total != 1
	// The log is shown only in the format for people, since it would break JSON or YAML.
	if !f.waits() || several || c.format != "table" {
		return c.afterStart(ctx, t, f)
	}
	if t.batch != nil {
		jobs, err := c.jobs(ctx, t.name(), api.GetJobsParams{}, 1)
		if err != nil {
			return waitError(ctx, c.watchTarget(t), err)
		}
		if len(jobs) == 0 {
			return c.afterStart(ctx, t, f)
		}
		t = target{job: &jobs[0]}
	}
	return c.attach(ctx, t, f.timeout)
}

// followJoined is follow for the jobs that the command has put into an open batch.
func (f *runFlags) followJoined(ctx context.Context, c *client, s submission, b api.BatchStatus) error {
	if f.detach || len(b.JobStatuses) != 1 || c.format != "table" {
		return c.afterJoining(ctx, s, b, f.startFlags)
	}
	defer c.sayHowToGoOn(s, b)
	return c.attach(ctx, target{job: &b.JobStatuses[0]}, f.timeout)
}

// draft builds the request from the flags and the command. What all jobs share goes into the batch's defaults.
func (f *runFlags) draft(c *client, command []string) (draft, error) {
	d := draft{wrapped: true}
	isSweep := f.batch.sweep.given()
	if isSweep && (f.payload != "" || f.payloadFile != "") {
		return d, errors.New("in a sweep each job's row is its payload, so --payload and --payload-file cannot be given; " +
			"send the data with --file")
	}
	settings, err := f.overrides.settings(c)
	if err != nil {
		return d, err
	}
	literal := rows.Literal
	if isSweep {
		literal = rows.LiteralAroundPlaceholders
	} else if stray := rows.FirstPlaceholder(command...); stray != "" {
		c.warn(stray + staysUnfilled)
	}
	if len(command) > 0 {
		// An empty list, unlike nil, drops the component's arguments, which are for its own command.
		settings.Args = []string{}
		settings.Command = nil
		for _, argument := range command {
			settings.Command = append(settings.Command, literal(argument))
		}
	}
	labels, err := splitPairs("--label", f.labels)
	if err != nil {
		return d, err
	}

	var job api.JobScheduleDescription
	d.DefaultRadixJobComponentConfig, job = rows.SplitSettings(settings)
	d.Labels, job.Labels = rows.SplitMap(labels)
	switch {
	case f.openBatch.into != "" && isSweep && f.id != "" && rows.FirstPlaceholder(f.id) == "":
		return d, errors.New("with --into, --id would give every added job the same id; " +
			"use --id-column, or put a value in it, as in --id 'fetch-${row.site}'")
	case f.openBatch.into == "" && (f.batch.makeBatch() || f.openBatch.open):
		d.BatchID = f.id
	default:
		job.JobID = f.id
	}
	if f.startsEmpty {
		d.wrapped = false // there is no job, and the user knows that it is a batch
		return d, nil
	}
	job.Payload = f.payload
	if f.payloadFile != "" {
		job.PayloadBase64, err = c.readFile(f.payloadFile)
	}
	d.JobScheduleDescriptions = []api.JobScheduleDescription{job}
	return d, err
}

// attach shows a job's log, attempt after attempt, and then how it ended.
func (c *client) attach(ctx context.Context, t target, timeout time.Duration) error {
	limited, cancel := withTimeout(ctx, timeout)
	defer cancel()
	w := c.watchTarget(t)
	w.logShown = true

	var shown int32 // the last attempt whose log was shown
	endedOrHasNewLog := func(s watchState) bool {
		hasNewLog := s.job.Attempt > shown && hasRun(*s.job) && !awaitsRanks(*s.job)
		return s.ended() || hasNewLog
	}
	for {
		state, err := c.pollUntil(limited, w, endedOrHasNewLog)
		if err != nil {
			return waitError(limited, w, err)
		}
		if shown == state.job.Attempt {
			// The job has ended, so this returns at once, with the summary and the exit code.
			return c.await(ctx, 0, w)
		}
		// An attempt may have come and gone between two polls.
		for shown < state.job.Attempt {
			shown++
			c.introduceAttempt(limited, *state.job, shown)
			// The rank is named, or a second connection could get the log of one that has failed meanwhile.
			params := api.GetJobLogsParams{Follow: new(true), Attempt: new(int(shown)), Rank: new(0)}
			err := c.copyLog(limited, c.out, t.name(), params)
			if limited.Err() != nil {
				return waitError(limited, w, limited.Err())
			}
			if err != nil && !c.jobWasDeleted(limited, t.name(), err) {
				c.say("warning: the output is incomplete: %v", err)
			}
		}
	}
}

// introduceAttempt comes before an attempt's log. It adds what the log of the one before did not show.
func (c *client) introduceAttempt(ctx context.Context, job api.JobStatus, number int32) {
	if number == 1 {
		c.sayRankFollowed(job)
		return
	}
	// An error is dropped, because the run does not depend on these notes.
	window, _ := c.attempts(ctx, job, number-1, 1)
	before, _ := window.Find(number - 1)
	if before.Reason == batch.ReasonMoved {
		c.say("%s", moveNote(before))
	}
	c.showFailedRank(ctx, job.Name, before.Attempt, before.FailedRank)
	c.say("Attempt %d", number)
}

// jobWasDeleted reports whether a log could not be read because its job is gone.
// The log of an attempt that is no longer kept is not found either, but its job is.
func (c *client) jobWasDeleted(ctx context.Context, name string, logErr error) bool {
	if !notFound(logErr) {
		return false
	}
	_, err := c.job(ctx, name)
	return notFound(err)
}
