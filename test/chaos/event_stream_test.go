package chaos

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/test/harness"
)

// An eventStream reads /events, and resumes on either replica whenever it is cut or falls silent.
type eventStream struct {
	pair   *pair
	cursor string
	mu     sync.Mutex
	events []api.Event
}

func (s *eventStream) follow(ctx context.Context) {
	for ; ctx.Err() == nil; timing.Sleep(ctx, 100*time.Millisecond) {
		s.read(ctx)
	}
}

func (s *eventStream) read(ctx context.Context) {
	const silence = 3 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(silence, cancel)
	defer watchdog.Stop()
	request := s.pair.newRequest(ctx, http.MethodGet, "/events", nil)
	request.Header.Set("Last-Event-ID", s.cursor)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	if code := response.StatusCode; code != http.StatusOK && code != http.StatusServiceUnavailable {
		s.pair.t.Errorf("resuming the events at %s gave %d", s.cursor, code)
	}
	for lines := bufio.NewReader(response.Body); ; watchdog.Reset(silence) {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		if data, isData := strings.CutPrefix(line, "data: "); isData {
			var event api.Event
			if err := json.Unmarshal([]byte(data), &event); err != nil {
				s.pair.t.Errorf("%v in the event %s", err, data)
			}
			s.mu.Lock()
			s.events = append(s.events, event)
			s.cursor = event.ID
			s.mu.Unlock()
		}
	}
}

// awaitAll makes one last change that no job's state depends on, and waits for its event.
func (s *eventStream) awaitAll(e *harness.Env) {
	last := e.SubmitBatch(api.BatchScheduleDescription{
		Suspend: true, Labels: api.Labels{keyLabel: "last"}, JobScheduleDescriptions: make([]api.JobScheduleDescription, 1),
	})
	harness.Await(e.T, "the last event", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.ContainsFunc(s.events, func(event api.Event) bool { return event.Batch.Name == last.Name })
	}, func(arrived bool) bool { return arrived })
}
