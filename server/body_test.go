package server

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/config"
)

// decodeBody reads a body as a route would. The call holds its memory until it finishes.
func decodeBody(ctx context.Context, s *Server, body io.Reader) (*call, api.JobScheduleDescription, error) {
	return decodeRequest(s, "a", httptest.NewRequestWithContext(ctx, http.MethodPost, "/", body))
}

func decodeRequest(s *Server, component string, r *http.Request) (*call, api.JobScheduleDescription, error) {
	c := s.begin(httptest.NewRecorder(), r, "")
	c.component = &config.Component{Name: component}
	var job api.JobScheduleDescription
	_, _, err := c.decode(&job)
	return c, job, err
}

func withPayload(size int) *strings.Reader {
	return strings.NewReader(`{"payload":"` + strings.Repeat("x", size) + `"}`)
}

func serverWithoutStore() *Server {
	settings := config.Dev()
	return New(Options{Config: func() *config.Config { return settings }})
}

func TestBodiesOfAnyLengthAreReadWholeAndReleased(t *testing.T) {
	s := serverWithoutStore()
	const wrapping = len(`{"payload":""}`)
	for _, size := range []int{wrapping, smallBytes - 1, smallBytes, smallBytes + 1, 4 * smallBytes, 5 * smallBytes} {
		bodies := map[string]io.Reader{
			"with a length": withPayload(size - wrapping),
			"chunked":       io.MultiReader(withPayload(size - wrapping)),
		}
		for form, body := range bodies {
			c, job, err := decodeBody(t.Context(), s, body)
			c.finish()
			if err != nil || len(job.Payload) != size-wrapping {
				t.Errorf("%d bytes %s: got a payload of %d, %v", size, form, len(job.Payload), err)
			}
		}
	}
	if s.receivedBudget.total() > 0 || s.decodedBudget.total() > 0 {
		t.Error("finished calls still hold memory")
	}
}

func TestLargeBodiesWaitForMemoryAndSmallOnesDoNot(t *testing.T) {
	s := serverWithoutStore()
	s.receivedBudget = &budget{size: 1 << 20, share: 1 << 20, held: map[string]int64{}}
	holder, _, err := decodeBody(t.Context(), s, withPayload(900_000))
	if err != nil {
		t.Fatal(err)
	}
	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()
	unread := withPayload(900_000)
	c, _, err := decodeBody(impatient, s, unread)
	if err == nil || c.asHTTPError(err).code != http.StatusTooManyRequests || unread.Len() < 900_000-smallBytes {
		t.Errorf("a second large body: got %v with %d bytes unread", err, unread.Len())
	}
	if _, _, err := decodeBody(impatient, s, withPayload(1000)); err != nil {
		t.Errorf("a small body: %v", err)
	}

	done := make(chan error)
	go func() {
		_, _, err := decodeBody(t.Context(), s, withPayload(900_000))
		done <- err
	}()
	holder.finish()
	if err := <-done; err != nil {
		t.Errorf("once the memory is free: %v", err)
	}
}

// A connected recorder passes read deadlines on, as a server's writer does.
type connected struct {
	*httptest.ResponseRecorder
	connection net.Conn
}

func (c connected) SetReadDeadline(at time.Time) error { return c.connection.SetReadDeadline(at) }

func TestASlowBodyHasOneDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sender, receiver := net.Pipe()
		defer receiver.Close()
		go func() { // fills each of the growing buffers well within readTimeout
			for size := smallBytes; ; size *= 4 {
				select {
				case <-time.After(readTimeout * 3 / 4):
				case <-t.Context().Done():
					return
				}
				if _, err := sender.Write(make([]byte, size)); err != nil {
					return
				}
			}
		}()
		reply := connected{ResponseRecorder: httptest.NewRecorder(), connection: receiver}
		c := serverWithoutStore().begin(reply, httptest.NewRequest(http.MethodPost, "/", receiver), "")
		defer c.finish()
		_, _, err := c.decode(new(api.JobScheduleDescription))
		took := time.Since(c.began)
		if err == nil || c.asHTTPError(err).code != http.StatusRequestTimeout || took != readTimeout {
			t.Errorf("got %v after %v", err, took)
		}
	})
}
