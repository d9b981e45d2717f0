package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/decode"
)

// total is what all components hold.
func (b *budget) total() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	var total int64
	for _, held := range b.held {
		total += held
	}
	return total
}

// impatient is a context with which a request fails if it has to wait.
func impatient() context.Context {
	ctx, giveUp := context.WithCancel(context.Background())
	giveUp()
	return ctx
}

// zipped gzips each part by itself, and joins them.
func zipped(t *testing.T, parts ...io.Reader) io.Reader {
	var out bytes.Buffer
	for _, part := range parts {
		zipper := gzip.NewWriter(&out)
		if _, err := io.Copy(zipper, part); err != nil {
			t.Fatal(err)
		}
		if err := zipper.Close(); err != nil {
			t.Fatal(err)
		}
	}
	return &out
}

func TestPausedUploadsHoldOnlyWhatTheyHaveSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const sent = 65 << 10
		s := serverWithoutStore()
		lengths := []int64{-1, -1, -1, decode.MaxBody, decode.MaxBody, decode.MaxBody}
		for _, length := range lengths {
			body, sender := io.Pipe()
			defer sender.Close()
			request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", body)
			request.ContentLength = length
			go func() { _, _ = sender.Write(make([]byte, sent)) }()
			go func() { _, _, _ = decodeRequest(s, "a", request) }()
		}
		synctest.Wait()

		if held := s.receivedBudget.total(); held > 2*sent*int64(len(lengths)) {
			t.Errorf("the paused uploads hold %d bytes", held)
		}
		for name, body := range map[string]io.Reader{
			"a small gzipped body":        zipped(t, withPayload(100)),
			"one that unzips to more":     zipped(t, withPayload(900_000)),
			"gzip files that were joined": zipped(t, withPayload(900_000), bytes.NewReader([]byte("\n"))),
			"a large chunked body":        io.MultiReader(withPayload(2 * componentAllowance)),
		} {
			c, _, err := decodeBody(impatient(), s, body)
			c.finish()
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}

func TestHalfReadBodiesDoNotDeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serverWithoutStore()
		s.receivedBudget = &budget{size: 2 << 20, share: 2 << 20, held: map[string]int64{}}
		resume := make(chan struct{})
		var requests sync.WaitGroup
		// Between them, the first parts would fill the budget exactly.
		for range 8 {
			whole := withPayload(900_000)
			body, sender := io.Pipe()
			defer body.Close()
			request := httptest.NewRequest(http.MethodPost, "/", body)
			request.ContentLength = whole.Size()
			go func() {
				_, _ = io.CopyN(sender, whole, 200_000)
				<-resume
				_, _ = io.Copy(sender, whole)
			}()
			requests.Go(func() {
				c, _, err := decodeRequest(s, "a", request)
				c.finish()
				if err != nil {
					t.Error(err)
				}
			})
		}
		synctest.Wait()
		close(resume)
		requests.Wait()
	})
}

// reserve takes decoded memory for a component.
func reserve(ctx context.Context, s *Server, component string, bytes int64) (*call, error) {
	c := s.begin(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodPost, "/", nil), "")
	c.component = &config.Component{Name: component}
	return c, c.decodedMemory.take(c.ctx, s.decodedBudget, bytes)
}

func TestOneComponentsBodiesLeaveMemoryForAnothers(t *testing.T) {
	for name, c := range map[string]struct{ busy, quiet int64 }{
		"many large bodies": {busy: decodedBudget / 8, quiet: decodedBudget / 2},
		"the largest body":  {busy: decodedBudget, quiet: componentAllowance},
	} {
		s := serverWithoutStore()
		for range 20 {
			_, _ = reserve(impatient(), s, "busy", c.busy) // most are refused
		}
		if _, err := reserve(impatient(), s, "quiet", c.quiet); err != nil {
			t.Errorf("beside %s: %v", name, err)
		}
	}
}

func TestComponentsTakeTurnsForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serverWithoutStore()
		first, _ := reserve(t.Context(), s, "busy", decodedBudget)
		var served []string
		for _, component := range []string{"busy", "busy", "busy", "quiet"} {
			go func() {
				c, _ := reserve(t.Context(), s, component, decodedBudget)
				served = append(served, component)
				c.finish()
			}()
			synctest.Wait()
		}
		first.finish()
		synctest.Wait()
		if !slices.Equal(served, []string{"busy", "quiet", "busy", "busy"}) {
			t.Errorf("served %v", served)
		}
	})
}
