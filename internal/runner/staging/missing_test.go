//go:build unix

package staging

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

func TestMissingOutputsAreNamedByReason(t *testing.T) {
	var m missing
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		m.add(name, "too large")
	}
	m.add("f", "unreadable")
	m.addFirst([]string{"g", "h"}, "no time")
	want := `"g" and "h" were not stored: no time. "a", "b", "c" and 2 more were not stored: too large. "f" was not stored: unreadable.`
	if got := m.sentences(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOutputErrorFitsItsLimitAndCountsTheRest(t *testing.T) {
	var m missing
	for i := range 100_000 {
		m.add(strings.Repeat("æ", 50)+"\x01", fmt.Sprint(i%10, strings.Repeat("ø", 200)))
	}
	got := m.sentences()
	if len(got) > protocol.MaxOutputErrorBytes || !utf8.ValidString(got) || !strings.HasSuffix(got, "90000 more were not stored.") {
		t.Errorf("got %d bytes: %s", len(got), got)
	}
}
