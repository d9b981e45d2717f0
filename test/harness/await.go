package harness

import (
	"encoding/json"
	"testing"
	"time"
)

// Patience is how long a test waits for anything. It only ends a hang: no test should come near it.
const Patience = 4 * time.Minute

// Await reads until the value passes, and returns it. It fails the test after Patience.
func Await[V any](t testing.TB, what string, read func() V, passes func(V) bool) V {
	t.Helper()
	deadline := time.Now().Add(Patience)
	pause := 25 * time.Millisecond
	for {
		value := read()
		if passes(value) {
			return value
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s; last saw %.4000s", what, JSON(value))
		}
		time.Sleep(pause)
		pause = min(pause*3/2, 250*time.Millisecond)
	}
}

// Must fails the test on an error: Must(f())(t).
func Must[V any](value V, err error) func(testing.TB) V {
	return func(t testing.TB) V {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// JSON encodes a value, for a request or for a failure's message.
func JSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
