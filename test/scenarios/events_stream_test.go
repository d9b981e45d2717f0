//go:build !e2e

package scenarios_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

type eventStream struct {
	t      *testing.T
	lines  *bufio.Reader
	cursor string // as a browser would resume
}

func streamEvents(t *testing.T, e *harness.Env, query string, headers ...string) *eventStream {
	t.Helper()
	return &eventStream{t: t, lines: bufio.NewReader(openStream(t, e.URL+"/api/v1/events"+query, headers...).Body)}
}

func (s *eventStream) data() []byte {
	s.t.Helper()
	for {
		line := harness.Must(s.lines.ReadString('\n'))(s.t)
		switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field {
		case "id":
			s.cursor = value
		case "data":
			return []byte(value)
		case "":
		default:
			s.t.Fatalf("unexpected line %q", line)
		}
	}
}

func (s *eventStream) next() (event api.Event) {
	s.t.Helper()
	if data := s.data(); json.Unmarshal(data, &event) != nil || event.ID != s.cursor {
		s.t.Fatalf("after id %s came %s", s.cursor, data)
	}
	return event
}

// until reads up to and including the first event that is last.
func (s *eventStream) until(last func(api.Event) bool) (events []api.Event) {
	s.t.Helper()
	for len(events) == 0 || !last(events[len(events)-1]) {
		events = append(events, s.next())
	}
	return events
}

func batchCompletes(event api.Event) bool {
	return event.Type == api.EventTypeBatchChanged && event.Batch.Condition == api.ConditionCompleted
}

// heldBatch is a batch whose jobs change without pods.
func heldBatch(jobs int) string {
	return fmt.Sprintf(`{"suspend": true, "count": %d, "jobScheduleDescriptions": [{}]}`, jobs)
}

func TestEventsRebuildEveryJobsState(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    batchStatusRules: [{condition: Any, operator: In, jobStatuses: [Failed], batchStatus: Failed}]`))
	retried := harness.Shell(`test $BATCHYARD_ATTEMPT = 2`)
	retried.RestartPolicy = &api.RestartPolicy{When: api.RestartWhenOnFailure, BackoffSeconds: new(int32(0))}
	submitted := e.Post("/batches", api.BatchScheduleDescription{JobScheduleDescriptions: []api.JobScheduleDescription{
		retried, harness.Shell("exit 3"), harness.Shell(harness.UntilStopped),
	}})
	b := harness.Decode[api.BatchStatus](t, submitted)
	e.SubmitBatch(heldBatch(1))
	from := "?batch=" + b.Name + "&after=" + submitted.Header.Get("X-Event-Cursor")
	e.AwaitStatus(b.JobStatuses[2].Name, api.StateRunning)
	e.Post("/jobs/"+b.JobStatuses[2].Name+"/stop", nil)

	events := streamEvents(t, e, from).until(batchCompletes)

	b = e.Batch(b.Name)
	rebuilt := events[len(events)-1].Batch
	rebuilt.JobStatuses = make([]api.JobStatus, len(b.JobStatuses))
	for _, event := range events {
		if err := harness.CheckSchema("Event", []byte(harness.JSON(event))); err != nil || event.Batch.Name != b.Name {
			t.Fatalf("%v in %s", err, harness.JSON(event))
		}
		if event.Job != nil {
			rebuilt.JobStatuses[*event.Job.Index] = *event.Job
		}
	}
	if harness.JSON(rebuilt) != harness.JSON(b) || b.Status != api.StateFailed || events[0].Type != api.EventTypeBatchCreated {
		t.Errorf("from %s on, the events give\n%s\nbut the API has\n%s", events[0].Type, harness.JSON(rebuilt), harness.JSON(b))
	}

	e.Expect(http.StatusOK, http.MethodDelete, "/batches/"+b.Name, nil)
	removal := streamEvents(t, e, "?batch="+b.Name+"&after="+events[len(events)-1].ID).next()
	if removal.Type != api.EventTypeBatchRemoved {
		t.Errorf("got %s", harness.JSON(removal))
	}
	e.Expect(http.StatusNotFound, http.MethodGet, "/events?batch="+b.Name, nil)
}

func TestEventsResumeOnAnotherReplicaFromAnyEvent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("  - {name: other, image: localhost/other}"))
	second := e.Replica()
	second.Start()
	live := streamEvents(t, e, "")
	e.Component("other").SubmitBatch(heldBatch(1))
	b := e.SubmitBatch(heldBatch(4))
	second.Post("/batches/"+b.Name+"/stop", nil)

	events := live.until(batchCompletes)

	var types []api.EventType
	for _, event := range events {
		types = append(types, event.Type)
	}
	if got := fmt.Sprint(types); got != "[BatchCreated Requested JobChanged JobChanged JobChanged JobChanged BatchChanged]" {
		t.Fatalf("got %s", got)
	}
	for i, event := range events[:len(events)-1] {
		resumed := streamEvents(t, second, "?after=0", "Last-Event-ID", event.ID).until(batchCompletes)
		if harness.JSON(resumed) != harness.JSON(events[i+1:]) {
			t.Errorf("after %s came %s", event.ID, harness.JSON(resumed))
		}
	}
	e.Stop()
	if _, err := io.ReadAll(live.lines); err != nil {
		t.Errorf("a shutdown broke the stream off: %v", err)
	}
}

func TestEventThatCommitsLateIsNotSkipped(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	stream := streamEvents(t, e, "")
	var writers sync.WaitGroup
	t.Cleanup(writers.Wait) // after the connection has closed, which frees the lock
	conn := connectToDatabase(t, e)
	// The trigger makes one request wait for our lock after its event has taken an id, so that it commits late.
	harness.Must(conn.Exec(t.Context(), `
		CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
		CREATE TRIGGER dawdle AFTER INSERT ON outbox FOR EACH ROW
			WHEN (NEW.change::text LIKE '%"Resume"%' AND NEW.change::text LIKE '%"late"%')
			EXECUTE FUNCTION dawdle();
		SELECT pg_advisory_lock(1)`))(t)
	late := e.SubmitBatch(`{"batchId": "late", "suspend": true, "jobScheduleDescriptions": [{"suspend": true}]}`).Name
	writers.Go(func() { e.Do(http.MethodPost, "/batches/"+late+"/resume", nil) })
	harness.Await(t, "the late writer", func() int {
		return countInDatabase(t, conn, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`)
	}, func(n int) bool { return n == 1 })

	const others, each = 4, 10
	for range others {
		writers.Go(func() {
			for range each {
				e.Do(http.MethodPost, "/batches", heldBatch(1))
			}
		})
	}
	var created []string
	for range 1 + others*each {
		created = append(created, stream.next().Batch.Name)
	}
	harness.Must(conn.Exec(t.Context(), `SELECT pg_advisory_unlock(1)`))(t)
	writers.Wait()

	if event := stream.next(); event.Action != "Resume" || event.Batch.Name != late {
		t.Errorf("got %s", harness.JSON(event))
	}
	slices.Sort(created)
	if len(slices.Compact(created)) != 1+others*each {
		t.Errorf("some events came twice: %v", created)
	}
}

func TestCursorOutsideRetentionIsRefused(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	stream := streamEvents(t, e, "")
	conn := connectToDatabase(t, e)
	e.SubmitBatch(heldBatch(1))
	kept := stream.next().ID
	harness.Must(conn.Exec(t.Context(), `UPDATE changes SET sequenced = now() - interval '25 hours'`))(t)
	harness.Await(t, "the trim",
		func() int { return countInDatabase(t, conn, `SELECT count(*) FROM changes`) },
		func(n int) bool { return n == 0 },
	)
	e.Stop()
	e.Start()

	reply := e.Expect(http.StatusGone, http.MethodGet, "/events?after=0", nil)
	if !strings.Contains(string(reply.Body), "X-Event-Cursor") {
		t.Errorf("got %s", reply.Body)
	}
	e.Expect(http.StatusGone, http.MethodGet, "/events?after=99", nil)
	e.Expect(http.StatusUnprocessableEntity, http.MethodGet, "/events?after=yesterday", nil)
	next := e.SubmitBatch(heldBatch(1))
	if event := streamEvents(t, e, "?after="+kept).next(); event.Batch.Name != next.Name {
		t.Errorf("got %s", harness.JSON(event))
	}
}

func TestSlowReaderIsDroppedAndResumes(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	socket := harness.Must(net.Dial("tcp", e.App.Address()))(t).(*net.TCPConn)
	defer socket.Close()
	if err := socket.SetReadBuffer(256 << 10); err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(socket, "GET /api/v1/events?after=0 HTTP/1.1\r\nHost: localhost\r\n\r\n")
	quick := streamEvents(t, e, "?after=0")
	// With long labels, 1,500 events fit neither in the sockets' buffers nor in the server's memory of recent events.
	const jobs = 1500
	labels := api.Labels{}
	for i := range 30 {
		labels[fmt.Sprintf("%060d", i)] = strings.Repeat("v", 60)
	}
	b := e.SubmitBatch(`{"labels": ` + harness.JSON(labels) + `, ` + heldBatch(jobs)[1:])
	e.Post("/batches/"+b.Name+"/stop", nil)

	all := quick.until(batchCompletes)

	harness.Await(t, "the drop",
		func() bool { return strings.Contains(e.Log(), "event stream ended") },
		func(dropped bool) bool { return dropped },
	)
	text, _ := io.ReadAll(harness.Must(http.ReadResponse(bufio.NewReader(socket), nil))(t).Body) // it breaks off
	whole := string(text[:strings.LastIndex(string(text), "\n\n")])
	had := strings.Count(whole, "\ndata: ")
	cursor, _, _ := strings.Cut(whole[strings.LastIndex(whole, "\nid: ")+len("\nid: "):], "\n")
	rest := streamEvents(t, e, "?after="+cursor).until(batchCompletes)
	if len(all) < jobs || had+len(rest) != len(all) || rest[0].ID != all[had].ID {
		t.Errorf("the slow reader had %d events and then %d from %s, of %d", had, len(rest), rest[0].ID, len(all))
	}
}

func TestThousandStreamsAndWaitsHoldNoConnections(t *testing.T) {
	t.Parallel()
	const readers = 500 // of each kind
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(heldBatch(1))
	conn := connectToDatabase(t, e)
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	streams := make([]*eventStream, readers)
	results := make(chan string, readers)
	for i := range streams {
		streams[i] = streamEvents(t, e, "?after=0")
		streams[i].next()
		request := harness.Must(http.NewRequestWithContext(ctx, http.MethodGet, e.URL+"/api/v1/wait?timeout=5m&batch="+b.Name, nil))(t)
		go func() {
			var result api.WaitResult
			response, err := http.DefaultClient.Do(request)
			if err == nil {
				defer response.Body.Close()
				err = json.NewDecoder(response.Body).Decode(&result)
			}
			results <- fmt.Sprint(result.Result, " ", err)
		}()
	}
	// A stream of one batch first checks that it exists.
	var opening errgroup.Group
	for range readers / 5 {
		request := harness.Must(http.NewRequestWithContext(ctx, http.MethodGet, e.URL+"/api/v1/events?batch="+b.Name, nil))(t)
		opening.Go(func() error {
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return err
			}
			if response.StatusCode != http.StatusOK {
				t.Errorf("a stream gave %s", response.Status)
			}
			return response.Body.Close()
		})
	}
	if err := opening.Wait(); err != nil {
		t.Fatal(err)
	}
	const ours = `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'batchyard'`
	harness.Await(t, "no connection to be in use",
		func() int { return countInDatabase(t, conn, ours+` AND state <> 'idle'`) },
		func(n int) bool { return n == 0 },
	)

	e.Post("/batches/"+b.Name+"/stop", nil)

	for _, stream := range streams {
		stream.until(batchCompletes)
		if result := <-results; result != "Failed <nil>" {
			t.Fatalf("a wait gave %s", result)
		}
	}
	// The worker may have 8 connections and the listener 1. The waits, the event feed,
	// the streams that are behind and the stop request need one each.
	if n := countInDatabase(t, conn, ours); n > 13 {
		t.Errorf("the replica has %d connections", n)
	}
}
