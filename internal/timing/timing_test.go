package timing

import (
	"context"
	"testing"
	"time"
)

func TestDurationsMayStartWithDays(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s":     90 * time.Second,
		"7d":      7 * 24 * time.Hour,
		"1d12h":   36 * time.Hour,
		"0d":      0,
		"000007d": 7 * 24 * time.Hour,
	} {
		got, err := ParseDuration(text)
		if err != nil || got != want {
			t.Errorf("%s: got %v and %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "d", "7", "1.5d", "-1d", "12h1d", "1d-1h", "999999d"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	if !Sleep(t.Context(), time.Nanosecond) {
		t.Error("a full sleep says that it was cut short")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if Sleep(ctx, time.Hour) {
		t.Error("a sleep that was cut short says that its time passed")
	}
}
