package client

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
)

type runFlags struct {
	startFlags
	overrides                overrideFlags
	id, payload, payloadFile string
	labels                   []string
	detach                   bool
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
	f.overrides.register(flags)
	f.registerWithoutWait(cmd)
	cmd.MarkFlagsMutuallyExclusive("payload", "payload-file")
	cmd.MarkFlagsMutuallyExclusive("detach", "timeout")
	return changing(cmd, func(ctx context.Context, c *client, args []string) error {
		blank := len(args) > 0 && strings.TrimSpace(args[0]) == ""
		if blank || len(args) == 0 && cmd.ArgsLenAtDash() < 0 {
			return errors.New("the command is missing, as in: batchyard run -- echo hello")
		}
		body, err := f.request(c, args)
		if err != nil {
			return err
		}
		t, err := c.submit(ctx, submission{body: body}, f.startFlags, false)
		if err != nil {
			return err
		}
		if f.wait = !f.detach; f.detach || c.format != "table" {
			return c.started(ctx, t, f.startFlags)
		}
		return c.attach(ctx, t, f.timeout)
	})
}

func (f *runFlags) request(c *client, command []string) ([]byte, error) {
	settings, err := f.overrides.settings(c)
	if err != nil {
		return nil, err
	}
	if len(command) > 0 {
		// The component's own arguments are for its own command.
		settings.Command, settings.Args = nil, []string{}
		for _, argument := range command {
			settings.Command = append(settings.Command, rows.Literal(argument))
		}
	}
	// A job's description is its settings with more fields, which the generated types do not show.
	job := api.JobScheduleDescription{JobID: f.id, Payload: f.payload}
	text, err := json.Marshal(settings)
	if err == nil {
		err = json.Unmarshal(text, &job)
	}
	if err == nil {
		job.Labels, err = splitPairs("--label", f.labels)
	}
	if err == nil && f.payloadFile != "" {
		job.PayloadBase64, err = c.readFile(f.payloadFile)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(job)
}

// attach shows a job's log, attempt after attempt, and then how it ended.
func (c *client) attach(ctx context.Context, t target, timeout time.Duration) error {
	limited, cancel := withTimeout(ctx, timeout)
	defer cancel()
	w := c.watchTarget(t)
	w.logShown = true
	for shown := int32(0); ; {
		s, err := c.follow(limited, w, func(s standing) bool { return s.outcome != "" || s.job.Attempt > shown && hasRun(*s.job) })
		if err != nil {
			return c.giveUp(limited, w, err)
		}
		if shown == s.job.Attempt {
			return c.await(ctx, 0, w)
		}
		// An attempt may have come and gone between two looks.
		for shown < s.job.Attempt {
			if shown++; shown > 1 {
				c.say("Attempt %d", shown)
			}
			err := c.copyLog(limited, t.name(), api.GetJobLogsParams{Follow: new(true), Attempt: new(int(shown))})
			if limited.Err() != nil {
				return c.giveUp(limited, w, limited.Err())
			} else if err != nil && !notFound(err) {
				c.say("warning: the output is incomplete: %v", err)
			}
		}
	}
}
