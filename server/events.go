package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

const (
	// heartbeatEvery is well inside the minute after which proxies cut a quiet connection.
	heartbeatEvery = 15 * time.Second
	// eventTimeout drops a reader that takes no bytes. It loses nothing by resuming.
	eventTimeout = 10 * time.Second
)

// A place is a point in the feed: after a whole change, and after some events of the next.
type place struct {
	after  int64
	events int
}

func (p place) String() string {
	if p.events == 0 {
		return eventCursor(p.after)
	}
	return fmt.Sprintf("%d.%d", p.after, p.events)
}

func parsePlace(cursor string) (place, bool) {
	position, events, _ := strings.Cut(cursor, ".")
	after, positionErr := strconv.ParseUint(position, 10, 62)
	seen, eventsErr := strconv.ParseUint(cmp.Or(events, "0"), 10, 30)
	return place{int64(after), int(seen)}, positionErr == nil && eventsErr == nil
}

// GetEvents streams changes. Once it has begun, any trouble ends the stream, and the reader resumes.
func (s *Server) GetEvents(_ http.ResponseWriter, r *http.Request, params api.GetEventsParams) {
	c := callOf(r)
	filter, err := parseEventFilter(params)
	if err != nil {
		c.fail(err)
		return
	}
	start, err := c.streamStart(params, filter)
	if err != nil {
		c.fail(err)
		return
	}
	ctx, stop := c.untilDrain()
	defer stop()
	follower := s.store.Follow(c.component.Name, filter.batchName, start.after)
	defer follower.Close()
	changes, err := follower.Next(ctx)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		c.fail(err)
		return
	}

	c.Header().Set("X-Event-Cursor", start.String())
	c.beginStream("text/event-stream")
	s.metrics.EventStreams.Inc()
	defer s.metrics.EventStreams.Dec()
	err = c.push(heartbeat(start))
	quiet := time.NewTicker(heartbeatEvery)
	defer quiet.Stop()
	for beat := false; err == nil && ctx.Err() == nil; {
		if err = c.pushChanges(ctx, changes, start, filter); err != nil {
			break
		}
		if beat { // it keeps a quiet stream's cursor from growing older than the events that are kept
			reached := place{after: follower.Position}
			if reached.after == start.after {
				reached = start
			}
			_ = c.push(heartbeat(reached)) // a failed write ends ctx
		}
		c.Flush()
		if beat = false; !follower.Behind() {
			select {
			case <-ctx.Done():
			case <-follower.Changed:
			case <-quiet.C:
				beat = true
			}
		}
		changes, err = follower.Next(ctx)
	}
	s.log.Debug("event stream ended", "request", c.id, "cause", cmp.Or(err, context.Cause(ctx)))
}

func (c *call) streamStart(params api.GetEventsParams, filter eventFilter) (place, error) {
	name, cursor := "Last-Event-ID", orElse(params.LastEventID, "")
	if cursor == "" {
		name, cursor = "after", orElse(params.After, "")
	}
	start, sound := place{after: c.server.store.Head()}, true
	if cursor != "" {
		start, sound = parsePlace(cursor)
	}
	if !sound {
		return start, invalid(name, "%.100q is neither an event's id nor an X-Event-Cursor", cursor)
	}
	// Events outlive their batch or job, so one that is resumed need not exist.
	if filter.jobName != "" && cursor == "" {
		_, err := c.server.store.Job(c.ctx, c.view(), filter.jobName)
		return start, err
	}
	if filter.batchName != "" && (cursor == "" || !batch.ValidName(filter.batchName)) {
		return start, c.server.store.CheckBatch(c.ctx, c.component.Name, filter.batchName)
	}
	return start, nil
}

func heartbeat(p place) []byte { return fmt.Appendf(nil, "id: %s\n\n", p) }

func (c *call) pushChanges(ctx context.Context, changes []*store.StoredChange, start place, filter eventFilter) error {
	for _, change := range changes {
		messages, err := change.Messages(c.server.renderChange)
		if err != nil {
			c.fault = err
			return err
		}
		if change.Position == start.after+1 {
			messages = messages[min(start.events, len(messages)):]
		}
		for _, message := range messages {
			if !filter.passes(message) {
				continue
			}
			if err := cmp.Or(ctx.Err(), c.push(message.Text)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *call) push(message []byte) error {
	_ = c.control.SetWriteDeadline(time.Now().Add(eventTimeout)) // a writer with no deadlines cannot stall
	_, err := c.ResponseWriter.Write(message)
	return err
}

// renderChange gives a message for each of the change's events.
func (s *Server) renderChange(change *store.Change) []store.Message {
	if component := s.config().Component(change.Component); component != nil {
		change.Batch.Status = batch.StateOf(change.Batch, component.BatchStatusRules)
	}
	messages := make([]store.Message, len(change.Events))
	for i, event := range change.Events {
		id := place{change.Position - 1, i + 1}
		if i == len(change.Events)-1 {
			id = place{after: change.Position}
		}
		data, _ := json.Marshal(api.Event{ // all of it came from JSON
			ID: id.String(), Type: event.Type, Time: change.Time, Component: change.Component, Actor: change.Actor,
			Action: event.Action, Batch: change.Batch, Job: event.Job,
		})
		messages[i] = store.Message{
			Text:      fmt.Appendf(nil, "id: %s\ndata: %s\n\n", id, data),
			Labels:    change.Batch.Labels,
			Generated: change.Batch.Origin != "",
		}
		if event.Job != nil {
			messages[i].JobName = event.Job.Name
			messages[i].Labels = event.Job.Labels
		}
	}
	return messages
}
