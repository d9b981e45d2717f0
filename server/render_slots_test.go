package server

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/batchyard/batchyard/internal/config"
)

func TestLongRepliesAreRenderedInTurnAndAStalledClientHoldsNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serverWithoutStore()
		var rendering atomic.Int32
		finish := make(chan struct{})
		defer close(finish)
		start := func(client io.Writer, buffers int) {
			c := s.begin(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", nil), "")
			c.component = &config.Component{Name: "a"}
			render := c.inRenderSlots(func(out *jsonStream) error {
				for range buffers {
					if err := out.line(strings.Repeat("x", flushBytes)); err != nil {
						return err
					}
				}
				rendering.Add(1)
				<-finish
				return nil
			})
			go func() { _ = render(newJSONStream(client)) }()
			synctest.Wait()
		}

		// This client takes the first buffer, and then stalls.
		reader, stalled := io.Pipe()
		defer reader.Close()
		go func() { _, _ = reader.Read(make([]byte, 2*flushBytes)) }()
		start(stalled, 3)
		for range 20 {
			start(io.Discard, 2)
		}
		if got := rendering.Load(); got != renderSlotsPerComponent {
			t.Errorf("%d replies are being rendered", got)
		}
	})
}
