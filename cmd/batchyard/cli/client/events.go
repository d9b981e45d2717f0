package client

import (
	"bufio"
	"bytes"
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
	// reconnectPause is the wait before a stream of events or of a log is opened again.
	reconnectPause = 500 * time.Millisecond
	// largestEvent is the most bytes in one line of the stream.
	largestEvent = 16 << 20
)

func eventsCommand() *cobra.Command {
	var after string
	cmd := &cobra.Command{
		Use:   "events [NAME]",
		Short: "Print changes as they happen",
		Long: `Print the changes of one batch or job, or of the whole component, from now until Ctrl-C. If the connection
breaks, it reconnects and misses nothing. With -o json each event is one line.

` + namesHelp,
		Example: `  batchyard events
  batchyard events nightly -o json`,
		Args: arguments(0, 1),
	}
	cmd.Flags().StringVar(&after, "after", "", "start after the event with this `id`")
	return readCommand(cmd, usualFormats, func(ctx context.Context, c *client, args []string) error {
		stream, err := c.newEventStream(ctx, after, args)
		if err != nil {
			return err
		}
		if c.format == "json" {
			c.format = "jsonl"
		}
		c.say("Waiting for events. Press Ctrl-C to stop.")
		err = stream.follow(ctx, c, c.printEvent)
		if ctx.Err() != nil {
			return nil // Ctrl-C is how this command is meant to end
		}
		return err
	})
}

// An eventStream is a place in the server's events, which outlasts any one connection.
type eventStream struct {
	params  api.GetEventsParams
	jobName string // if set, the events of the batch's other jobs are left out
}

// newEventStream starts after the given event, or else from the present. args may name a batch or a job.
func (c *client) newEventStream(ctx context.Context, after string, args []string) (*eventStream, error) {
	stream := &eventStream{params: api.GetEventsParams{After: optional(after)}}
	if after == "" {
		// Without a cursor, a connection that broke before the first event would miss those in the gap.
		// The reply to a list has the current one.
		_, header, err := callWithHeader[[]api.BatchStatus](ctx, c, repeatable, func() (*http.Response, error) {
			return c.api.GetBatches(ctx, &api.GetBatchesParams{Limit: new(1), Jobs: new(false)})
		})
		if err != nil {
			return nil, err
		}
		stream.params.After = optional(header.Get("X-Event-Cursor"))
	}
	if len(args) > 0 {
		t, err := c.find(ctx, args[0], forReading)
		if err != nil {
			return nil, err
		}
		stream.params.Batch = new(t.batchName())
		if t.job != nil {
			stream.jobName = t.name()
		}
	}
	return stream, nil
}

// batchAndEvents reads a batch, and gives the stream of its changes from then on.
// Any change that a later read of its jobs does not show is in that stream.
func (c *client) batchAndEvents(ctx context.Context, name string) (api.BatchStatus, *eventStream, error) {
	b, header, err := callWithHeader[api.BatchStatus](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetBatch(ctx, name, &api.GetBatchParams{Jobs: new(false)})
	})
	return b, &eventStream{params: api.GetEventsParams{Batch: &name, After: optional(header.Get("X-Event-Cursor"))}}, err
}

// follow hands on events until ctx ends or an error comes, and connects again whenever the stream breaks.
func (s *eventStream) follow(ctx context.Context, c *client, handle func(api.Event) error) error {
	for {
		body, err := c.open(ctx, func() (*http.Response, error) { return c.api.GetEvents(ctx, &s.params) })
		if err != nil {
			return err
		}
		err = s.readUntilBreak(body, handle)
		body.Close()
		if err != nil {
			return err
		}
		if !timing.Sleep(ctx, reconnectPause) {
			return ctx.Err()
		}
	}
}

// readUntilBreak reads server-sent events. One counts only when the blank line after it has come.
func (s *eventStream) readUntilBreak(body io.Reader, handle func(api.Event) error) error {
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
		data = nil
		s.params.After = &event.ID
		ofAnotherJob := s.jobName != "" && event.Job != nil && event.Job.Name != s.jobName
		if ofAnotherJob {
			continue
		}
		if err := handle(event); err != nil {
			return err
		}
	}
	return nil
}

func (c *client) printEvent(event api.Event) error {
	if c.format == "yaml" {
		c.out.Line("---")
	}
	return c.print(event, func() { c.printEventLine(event) })
}

// printEventLine describes an event by its job if it has one, and otherwise by its batch.
func (c *client) printEventLine(e api.Event) {
	name := c.nameOn(c.out, e.Batch.Name)
	id := e.Batch.BatchID
	state := joinNonEmpty(" ", batchState(e.Batch), "("+display.Counts(e.Batch.Counts)+")")
	if e.Job != nil {
		name = c.jobNameOn(c.out, *e.Job)
		id = e.Job.JobID
		state = joinNonEmpty(" ", string(e.Job.Status), e.Job.Reason, reportText(e.Job.Report))
	}
	actor := ""
	if e.Actor != "" {
		actor = "by " + e.Actor
	}
	details := joinNonEmpty("  ", name, id, e.Action, state, actor)
	head := fmt.Sprintf("%s  %-12s  ", e.Time.Local().Format(time.TimeOnly), display.Safe(string(e.Type)))
	c.out.HangingLine(head, details)
}
