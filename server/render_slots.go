package server

import (
	"io"
)

// A submit's reply is made in memory, with no reads to slow it down: 40 MB for 100,000 jobs, and more in
// a dry run. Twenty at once would take every processor. So they take turns, one buffer's worth at a time.
const (
	renderSlots             = 2
	renderSlotsPerComponent = 1
)

// inRenderSlots wraps render so that, beyond its first buffer, it runs only while it holds a slot.
func (c *call) inRenderSlots(render func(*jsonStream) error) func(*jsonStream) error {
	return func(out *jsonStream) error {
		writer := &slotWriter{call: c, out: out.out}
		defer writer.releaseSlot()
		out.out = writer
		err := render(out)
		out.out = writer.out
		return err
	}
}

// A slotWriter holds a slot between writes and not during them, so that a slow client delays nobody else.
type slotWriter struct {
	call    *call
	out     io.Writer
	release func() // nil while it holds no slot
}

func (w *slotWriter) Write(data []byte) (int, error) {
	w.releaseSlot()
	n, err := w.out.Write(data)
	if err != nil {
		return n, err
	}
	w.release, err = w.call.server.renderSlots.Acquire(w.call.ctx, w.call.component.Name)
	return n, err
}

func (w *slotWriter) releaseSlot() {
	if w.release != nil {
		w.release()
		w.release = nil
	}
}
