package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/internal/decode"
)

// startFlags belong to every command that starts work.
type startFlags struct {
	wait    bool
	timeout time.Duration
	key     string
}

func (f *startFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.wait, "wait", "w", false, "show progress until it ends, and exit as the wait command does")
	f.registerWithoutWait(cmd)
}

func (f *startFlags) registerWithoutWait(cmd *cobra.Command) {
	timeoutFlag(cmd, &f.timeout)
	cmd.Flags().StringVar(&f.key, "idempotency-key", "", "with the same `key`, this command does its work only once in 24 hours (default a random one)")
}

// waits takes a timeout as a wish to wait, since it means nothing otherwise.
func (f *startFlags) waits() bool { return f.wait || f.timeout > 0 }

// start sends a request that starts work, under one idempotency key however often it is tried.
func start[T any](ctx context.Context, c *client, f startFlags, send func(key *string) (*http.Response, error)) (T, error) {
	key, inDoubt := cmp.Or(f.key, rand.Text()), false
	reply, err := call[T](ctx, c, repeatable, func() (*http.Response, error) {
		reply, err := send(&key)
		inDoubt = inDoubt || err != nil && !c.lost(err).neverSent() || err == nil && (reply.StatusCode == http.StatusOK || reply.StatusCode >= 500)
		return reply, err
	})
	refused, _ := errors.AsType[*refusal](err)
	if refused != nil {
		c.warn(refused.Warnings)
	}
	if err != nil && inDoubt && (refused == nil || refused.Code >= 500) {
		c.say("The request may have been accepted. To be sure that it runs once, repeat the command with --idempotency-key %s", key)
	}
	return reply, err
}

func submitCommand() *cobra.Command {
	var starting startFlags
	var each eachFlags
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "submit FILE",
		Short: "Submit a job or a batch, or one job for each row of a table",
		Long: `Submit the job or batch in a JSON or YAML file, or with "-" on standard input, and print its name.

With --each, the file's one job is a template. Each row of a CSV, TSV, JSON Lines or .xlsx file becomes a job, with the
row as its JSON payload, and ${row.COLUMN} is filled in in the command, arguments, variables, resources and labels.
With --no-header the columns are ${row.1}, ${row.2} and so on. Each row runs once, unless the template gives a count.

` + exitCodesHelp,
		Example: `  batchyard submit batch.yaml --wait
  batchyard submit job.yaml --each rows.csv --id-column site --dry-run
  batchyard submit job.yaml --each files.txt --no-header
  batchyard submit job.yaml --each sites.xlsx --sheet May
  echo '{"command": ["date"]}' | batchyard submit -`,
		Args: arguments(1, 1),
	}
	each.register(cmd.Flags())
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check the request and show the jobs, but store nothing")
	starting.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "wait")
	return changing(cmd, func(ctx context.Context, c *client, args []string) error {
		if err := each.check(args[0]); err != nil {
			return err
		}
		body, err := c.readFile(args[0])
		if err != nil {
			return err
		}
		s := submission{source: fileName(args[0]), body: body}
		var warnings []string
		s.isBatch, warnings, err = inspectRequest(body)
		if err != nil {
			return fmt.Errorf("%s: %w", s.source, err)
		}
		// The server would give these too, but only once it had accepted the request.
		c.warn(warnings)
		if each.file != "" {
			if err := each.expand(c, &s); err != nil {
				return err
			}
		}
		t, err := c.submit(ctx, s, starting, dryRun)
		if err != nil {
			return s.explain(err)
		}
		if dryRun {
			return c.showDryRun(s, t)
		}
		return c.started(ctx, t, starting)
	})
}

// A submission is a request on its way to the server.
type submission struct {
	source  string
	body    []byte
	isBatch bool
	rows    *rowSource // with --each
}

func fileName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

func (c *client) readFile(path string) ([]byte, error) {
	var in io.Reader
	if path == "-" {
		in = c.openInput()
	} else {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, decode.MaxBody+1))
	if err == nil && len(data) > decode.MaxBody {
		err = fmt.Errorf("%s: %w", fileName(path), decode.ErrBodyTooLarge)
	}
	return data, err
}

func (c *client) submit(ctx context.Context, s submission, f startFlags, dryRun bool) (target, error) {
	const anyText = "application/json" // the server goes by the bytes
	if dryRun {
		c.yes = true // there is nothing to ask about
	}
	if err := c.confirm(ctx, "Submit it anyway?"); err != nil {
		return target{}, err
	}
	if !s.isBatch {
		job, err := start[api.JobStatus](ctx, c, f, func(key *string) (*http.Response, error) {
			return c.api.CreateJobWithBody(ctx, &api.CreateJobParams{DryRun: optional(dryRun), IdempotencyKey: key, Strict: optional(c.strict)}, anyText, bytes.NewReader(s.body))
		})
		c.warn(job.Warnings)
		return target{job: &job}, err
	}
	batch, err := start[api.BatchStatus](ctx, c, f, func(key *string) (*http.Response, error) {
		return c.api.CreateBatchWithBody(ctx, &api.CreateBatchParams{DryRun: optional(dryRun), Jobs: &dryRun, IdempotencyKey: key, Strict: optional(c.strict)}, anyText, bytes.NewReader(s.body))
	})
	c.warn(batch.Warnings)
	return target{batch: &batch}, err
}

// explain says which file, and which of its rows, the server found fault with.
func (s submission) explain(err error) error {
	refused, ok := errors.AsType[*refusal](err)
	if !ok || refused.Code != http.StatusUnprocessableEntity {
		return err
	}
	if s.rows != nil {
		s.rows.locate(refused.Details)
	}
	return fmt.Errorf("%s: %w", s.source, err)
}

// started prints the name of new work, alone on standard output so that a script can keep it.
func (c *client) started(ctx context.Context, t target, f startFlags) error {
	if c.format == "table" {
		c.out.Line("%s", t.name())
	}
	if f.waits() {
		return c.await(ctx, f.timeout, c.watchTarget(t))
	}
	return c.print(t.status(), func() {
		jobs := 1
		if t.batch != nil {
			jobs = t.batch.Counts.Total
		}
		c.hint("Submitted %s. To follow: batchyard wait %s", display.Count(jobs, "job"), mine)
	})
}

func (c *client) showDryRun(s submission, t target) error {
	var jobs []api.JobStatus
	if t.job != nil {
		jobs = append(jobs, *t.job)
	} else {
		jobs = t.batch.JobStatuses
	}
	size := "makes " + display.Count(len(jobs), "job")
	if b := t.batch; b != nil && b.Until != "" && int(b.Count) > len(jobs) {
		size = fmt.Sprintf("starts with %s. It makes more until its condition holds, up to %d in all", display.Count(len(jobs), "job"), b.Count)
	}
	defer c.say("The request is valid, and %s. Nothing was submitted.", size)
	return c.print(t.status(), func() {
		var table [][]string
		for i, job := range jobs {
			settings, payload := cmp.Or(job.Resolved, new(api.RadixJobComponentConfig)), ""
			if s.rows != nil {
				payload = s.rows.table.Rows[i%len(s.rows.table.Rows)].Payload
			}
			table = append(table, []string{
				fmt.Sprint(i), job.JobID, settings.Image, strings.Join(slices.Concat(settings.Command, settings.Args), " "), textPairs(settings.Variables), payload,
			})
		}
		c.out.Table([]string{"INDEX", "ID", "IMAGE", "COMMAND", "VARIABLES", "PAYLOAD"}, table)
	})
}
