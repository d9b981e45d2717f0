package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/internal/timing"
)

const (
	reconnectPause = 500 * time.Millisecond
	largestEvent   = 16 << 20
)

func eventsCommand() *cobra.Command {
	var after string
	cmd := &cobra.Command{
		Use:   "events [NAME]",
		Short: "Print changes as they happen",
		Long: `Print the changes of one batch or job, or of the whole component, from now until Ctrl-C. A lost connection is made
again, and no event is missed. With -o json each event is one line.

` + namesHelp,
		Example: `  batchyard events
  batchyard events nightly -o json`,
		Args: arguments(0, 1),
	}
	cmd.Flags().StringVar(&after, "after", "", "start after the event with this `id`")
	return connected(cmd, usualFormats, func(ctx context.Context, c *client, args []string) error {
		stream := eventStream{params: api.GetEventsParams{After: optional(after)}}
		if after == "" {
			// A cursor from the start lets a connection that breaks before the first event resume.
			_, header, err := callWithHeader[[]api.BatchStatus](ctx, c, repeatable, func() (*http.Response, error) {
				return c.api.GetBatches(ctx, &api.GetBatchesParams{Limit: new(1), Jobs: new(false)})
			})
			if err != nil {
				return err
			}
			stream.params.After = optional(header.Get("X-Event-Cursor"))
		}
		if len(args) > 0 {
			t, err := c.find(ctx, args[0], firstPage)
			if err != nil {
				return err
			}
			if stream.params.Batch = new(t.batchName()); t.job != nil {
				stream.jobName = t.name()
			}
		}
		if c.format == "json" {
			c.format = "jsonl"
		}
		c.say("Waiting for events. Press Ctrl-C to stop.")
		if err := stream.print(ctx, c); ctx.Err() == nil {
			return err
		}
		return nil
	})
}

type eventStream struct {
	params  api.GetEventsParams
	jobName string // empty is all
}

func (s *eventStream) print(ctx context.Context, c *client) error {
	for {
		body, err := c.open(ctx, func() (*http.Response, error) { return c.api.GetEvents(ctx, &s.params) })
		if err != nil {
			return err
		}
		err = s.printUntilBreak(c, body)
		body.Close()
		timing.Sleep(ctx, reconnectPause)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
}

// printUntilBreak reads server-sent events. One counts only when the blank line after it has come.
func (s *eventStream) printUntilBreak(c *client, body io.Reader) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, largestEvent)
	var data []byte
	for lines.Scan() {
		if part, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			data = append(data, part...)
		}
		if len(lines.Bytes()) > 0 || len(data) == 0 {
			continue
		}
		var event api.Event
		if err := json.Unmarshal(data, &event); err != nil {
			return fmt.Errorf("read an event: %w", err)
		}
		data, s.params.After = nil, &event.ID
		if s.jobName != "" && event.Job != nil && event.Job.Name != s.jobName {
			continue
		}
		if c.format == "yaml" {
			c.out.Line("---")
		}
		if err := c.print(event, func() { c.out.Line("%s", eventLine(event)) }); err != nil {
			return err
		}
	}
	return nil
}

func eventLine(e api.Event) string {
	name, id, state := e.Batch.Name, e.Batch.BatchID, joinFilled(" ", batchState(e.Batch), "("+display.Counts(e.Batch.Counts)+")")
	if e.Job != nil {
		name, id, state = e.Job.Name, e.Job.JobID, joinFilled(" ", string(e.Job.Status), e.Job.Reason, reportText(e.Job.Report))
	}
	if e.Actor != "" {
		e.Actor = "by " + e.Actor
	}
	return fmt.Sprintf("%s  %-12s  %s", e.Time.Local().Format(time.TimeOnly), e.Type, joinFilled("  ", name, id, e.Action, state, e.Actor))
}
