package client

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
)

type runFlags struct {
	startFlags
	overrides   overrideFlags
	reusePods   reusePodsFlag
	id          string
	payload     string
	payloadFile string
	labels      []string
	detach      bool
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run one command as a job, and show its output",
		Long: `Run one command as a job, and show its output until it ends. The job gets the arguments exactly as they are given.
With nothing after the "--", it runs the component's own command. Ctrl-C leaves the job running.

` + exitCodesHelp,
		Example: `  batchyard run -- echo hello
  batchyard run --image-tag 1.5 --memory 2Gi -e MODE=full -- python train.py
  batchyard run --payload-file input.json -- sh -c 'wc -c "$BATCHYARD_PAYLOAD_FILE"'`,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // flags after the command are the command's
	flags.BoolVarP(&f.detach, "detach", "d", false, "print the job's name and do not wait")
	flags.StringVar(&f.id, "id", "", "your own `name` for the job, as its jobId")
	flags.StringVar(&f.payload, "payload", "", "the payload's `text`")
	flags.StringVar(&f.payloadFile, "payload-file", "", "a `file` with the payload's bytes, or - for standard input")
	flags.StringArrayVarP(&f.labels, "label", "l", nil, "set a label, as `NAME=VALUE`; may be repeated")
	f.reusePods.register(flags, "run the job as in a shared pod, which measures its CPU time and peak memory")
	f.overrides.register(flags)
	f.registerWithoutWait(cmd)
	cmd.MarkFlagsMutuallyExclusive("payload", "payload-file")
	cmd.MarkFlagsMutuallyExclusive("detach", "timeout")
	return changeCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		blankCommand := len(args) > 0 && isBlank(args[0])
		// A "--" with nothing after it asks for the component's own command.
		noCommand := len(args) == 0 && cmd.ArgsLenAtDash() < 0
		if blankCommand || noCommand {
			return errors.New("the command is missing, as in: batchyard run -- echo hello")
		}
		return f.run(ctx, c, args)
	})
}

func (f *runFlags) run(ctx context.Context, c *client, command []string) error {
	body, err := f.request(c, command)
	if err != nil {
		return err
	}
	t, err := c.submit(ctx, submission{body: body}, f.startFlags, false)
	if err != nil {
		return err
	}
	f.wait = !f.detach
	// The log is shown only in the format for people, since it would break JSON or YAML.
	if f.detach || c.format != "table" {
		return c.afterStart(ctx, t, f.startFlags)
	}
	return c.attach(ctx, t, f.timeout)
}

// request builds the job's request from the flags and the command.
func (f *runFlags) request(c *client, command []string) ([]byte, error) {
	settings, err := f.overrides.settings(c)
	if err != nil {
		return nil, err
	}
	if len(command) > 0 {
		// An empty list, unlike nil, drops the component's arguments, which are for its own command.
		settings.Args = []string{}
		settings.Command = nil
		for _, argument := range command {
			settings.Command = append(settings.Command, rows.Literal(argument))
		}
	}

	// A job's description has every field of the settings, but the generated types are unrelated.
	// So the settings are copied by way of JSON.
	job := api.JobScheduleDescription{JobID: f.id, Payload: f.payload, ReusePods: f.reusePods.choice()}
	text, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &job); err != nil {
		return nil, err
	}

	job.Labels, err = splitPairs("--label", f.labels)
	if err != nil {
		return nil, err
	}
	if f.payloadFile != "" {
		job.PayloadBase64, err = c.readFile(f.payloadFile)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(job)
}

// attach shows a job's log, attempt after attempt, and then how it ended.
func (c *client) attach(ctx context.Context, t target, timeout time.Duration) error {
	limited, cancel := withTimeout(ctx, timeout)
	defer cancel()
	w := c.watchTarget(t)
	w.logShown = true

	var shown int32 // the last attempt whose log was shown
	endedOrHasNewLog := func(s watchState) bool {
		hasNewLog := s.job.Attempt > shown && hasRun(*s.job)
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
			if shown > 1 {
				c.say("Attempt %d", shown)
			}
			err := c.copyLog(limited, t.name(), api.GetJobLogsParams{Follow: new(true), Attempt: new(int(shown))})
			if limited.Err() != nil {
				return waitError(limited, w, limited.Err())
			}
			if err != nil && !c.jobWasDeleted(limited, t.name(), err) {
				c.say("warning: the output is incomplete: %v", err)
			}
		}
	}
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
