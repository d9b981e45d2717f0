package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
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

// An eventStream sends server-sent events to one reader.
type eventStream struct {
	*call
	follower *store.Follower
	start    streamCursor
	filter   eventFilter
}

// GetEvents streams changes. Once it has begun, any trouble ends the stream, and the reader resumes.
func (s *Server) GetEvents(_ http.ResponseWriter, r *http.Request, params api.GetEventsParams) {
	c := callOf(r)
	filter, err := parseEventFilter(params)
	if err != nil {
		c.fail(err)
		return
	}
	filter.owner = c.ownerScope(api.RoleViewer)
	start, err := c.streamStart(params, filter)
	if err != nil {
		c.fail(err)
		return
	}
	ctx, stop := c.streamContext()
	defer stop()
	follower := s.store.Follow(c.component.Name, filter.batchName, start.after)
	defer follower.Close()

	// The first read comes before the reply begins, so that a cursor which has expired still gets its 410.
	changes, err := follower.Next(ctx)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		c.fail(err)
		return
	}

	c.Header().Set("X-Event-Cursor", start.String())
	c.beginStream("text/event-stream")
	s.metrics.EventStreams.Inc()
	defer s.metrics.EventStreams.Dec()
	stream := eventStream{call: c, follower: follower, start: start, filter: filter}
	err = stream.run(ctx, changes)
	s.log.Debug("event stream ended", "request", c.id, "cause", cmp.Or(err, context.Cause(ctx)))
}

// streamStart finds where a stream begins: at the reader's cursor, or else after the newest change.
func (c *call) streamStart(params api.GetEventsParams, filter eventFilter) (streamCursor, error) {
	// A browser that reconnects repeats its first address, and adds the header. So the header wins.
	source := "Last-Event-ID"
	text := orElse(params.LastEventID, "")
	if text == "" {
		source = "after"
		text = orElse(params.After, "")
	}
	if text == "" {
		start := streamCursor{after: c.server.store.Head()}
		return start, c.checkStreamTarget(filter)
	}

	start, ok := parseStreamCursor(text)
	if !ok {
		return start, invalid(source, "%.100q is neither an event's id nor an X-Event-Cursor", text)
	}
	// Events outlive their batch or job, so a stream that is resumed needs only a name that could have existed.
	if filter.batchName != "" && !batch.ValidName(filter.batchName) {
		return start, c.server.store.CheckBatch(c.ctx, c.component.Name, filter.batchName)
	}
	return start, nil
}

// checkStreamTarget refuses a stream of a job or a batch that does not exist.
func (c *call) checkStreamTarget(filter eventFilter) error {
	switch {
	case filter.jobName != "":
		_, err := c.server.store.Job(c.ctx, c.view(), filter.jobName)
		return err
	case filter.batchName != "":
		return c.server.store.CheckBatch(c.ctx, c.component.Name, filter.batchName)
	default:
		return nil
	}
}

// run sends the changes that have been read already, and then follows the feed until ctx ends or something fails.
func (s *eventStream) run(ctx context.Context, changes []*store.StoredChange) error {
	if err := s.sendHeartbeat(s.start); err != nil {
		return err
	}
	heartbeats := time.NewTicker(heartbeatEvery)
	defer heartbeats.Stop()

	heartbeatDue := false
	for ctx.Err() == nil {
		if err := s.sendChanges(ctx, changes); err != nil {
			return err
		}
		if heartbeatDue {
			_ = s.sendHeartbeat(s.reached()) // a failed write ends ctx
		}
		s.Flush()

		heartbeatDue = false
		if !s.follower.Behind() {
			select {
			case <-ctx.Done():
			case <-s.follower.Changed:
			case <-heartbeats.C:
				heartbeatDue = true
			}
		}
		var err error
		changes, err = s.follower.Next(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

// reached is the point up to which the feed has been read, whether or not the filter let anything through.
func (s *eventStream) reached() streamCursor {
	if s.follower.Position == s.start.after {
		return s.start // it may lie part of the way through the next change
	}
	return streamCursor{after: s.follower.Position}
}

// sendHeartbeat sends an id with no event. Besides keeping the connection open, it moves the
// reader's cursor on. The cursor of a quiet stream would otherwise grow too old to resume from.
func (s *eventStream) sendHeartbeat(at streamCursor) error {
	return s.send(fmt.Appendf(nil, "id: %s\n\n", at))
}

// sendChanges writes messages in runs of flushBytes. Given one at a time, net/http makes a system call for every 4 KiB.
func (s *eventStream) sendChanges(ctx context.Context, changes []*store.StoredChange) error {
	var unsent []byte
	for _, change := range changes {
		messages, err := change.Messages(s.server.renderChange)
		if err != nil {
			s.fault = err
			_ = s.send(unsent) // the stream ends either way
			return err
		}
		if change.Position == s.start.after+1 {
			// The reader has already had some events of this change.
			messages = messages[min(s.start.events, len(messages)):]
		}
		for _, message := range messages {
			if !s.filter.passes(message) {
				continue
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			unsent = append(unsent, message.Text...)
			if len(unsent) < flushBytes {
				continue
			}
			if err := s.send(unsent); err != nil {
				return err
			}
			unsent = unsent[:0]
		}
	}
	return s.send(unsent)
}

// send writes whole messages. It bypasses call.Write, which would set the longer writeTimeout.
func (s *eventStream) send(messages []byte) error {
	if len(messages) == 0 {
		return nil
	}
	_ = s.control.SetWriteDeadline(time.Now().Add(eventTimeout)) // a writer with no deadlines cannot stall
	_, err := s.ResponseWriter.Write(messages)
	return err
}

// renderChange gives a message for each of the change's events. Its data is an api.Event, which is
// encoded in two halves. The first holds the batch's status, and so is long, but the events can share it.
func (s *Server) renderChange(change *store.Change) []store.Message {
	if component := s.config().Component(change.Component); component != nil {
		change.Batch.Status = batch.StateOf(change.Batch, component.BatchStatusRules)
	}
	messages := make([]store.Message, len(change.Events))
	var head []byte
	for i, event := range change.Events {
		id := streamCursor{after: change.Position - 1, events: i + 1}
		if i == len(change.Events)-1 {
			id = streamCursor{after: change.Position}
		}
		if i == 0 || event.Action != change.Events[i-1].Action {
			head = encodeEventHead(change, event.Action)
		}
		tail := encodeEventTail(change, event, id.String())
		messages[i] = store.Message{
			Text:      fmt.Appendf(nil, "id: %s\ndata: %s,%s\n\n", id, head, tail),
			Owner:     change.Owner,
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

// encodeEventHead gives the first fields of an api.Event, with the opening brace.
func encodeEventHead(change *store.Change, action string) []byte {
	type head struct {
		Action    string           `json:"action,omitempty"`
		Actor     string           `json:"actor,omitempty"`
		Batch     *api.BatchStatus `json:"batch"`
		Component string           `json:"component"`
	}
	fields := head{Action: action, Actor: change.Actor, Batch: &change.Batch, Component: change.Component}
	text, _ := json.Marshal(&fields) // it has been stored as JSON
	return text[:len(text)-len("}")]
}

// encodeEventTail gives the other fields, with the closing brace.
func encodeEventTail(change *store.Change, event store.Event, id string) []byte {
	type tail struct {
		ID   string         `json:"id"`
		Job  *api.JobStatus `json:"job,omitempty"`
		Time time.Time      `json:"time"`
		Type api.EventType  `json:"type"`
	}
	text, _ := json.Marshal(&tail{ID: id, Job: event.Job, Time: change.Time, Type: event.Type}) // as above
	return text[len("{"):]
}
