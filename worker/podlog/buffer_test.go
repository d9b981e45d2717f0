package podlog

import (
	"bytes"
	"testing"
)

func TestWideStopHoldsBoundedMemoryAndKeepsEachLogsEnd(t *testing.T) {
	const pods, limit, last = 600, 256 << 10, "the last line"
	cs := newCaptures()
	text := append(make([]byte, limit), last...)
	for range pods {
		if _, err := (&capture{of: cs, limit: limit}).Write(text); err != nil || cs.bytes > heldBytes {
			t.Fatalf("%d logs hold %d bytes, with error %v", len(cs.unsaved), cs.bytes, err)
		}
	}
	held := 0
	for c := range cs.unsaved {
		held += len(c.Text)
		if !bytes.HasSuffix(c.Text, []byte(last)) || int(c.Offset)+len(c.Text) != len(text) {
			t.Fatalf("a log keeps %d bytes from %d, of %d", len(c.Text), c.Offset, len(text))
		}
	}
	if held != cs.bytes || len(cs.unsaved) != pods {
		t.Errorf("%d logs hold %d bytes, counted as %d", len(cs.unsaved), held, cs.bytes)
	}
}
