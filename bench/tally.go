package main

import (
	"fmt"
	"log"
	"sync"
)

// A tally counts what went wrong for one kind of client. It is safe for concurrent use.
type tally struct {
	mu       sync.Mutex
	failed   int
	firstErr error
	retried  int // heavy requests that got 429 with Retry-After, which is not a failure
}

// record counts an error. It ignores nil.
func (t *tally) record(err error) {
	if err == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failed++
	if t.firstErr == nil {
		t.firstErr = err
		log.Print(err)
	}
}

func (t *tally) recordRetry() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.retried++
}

// printFailures prints a line if anything failed. Call it once the clients have ended.
func (t *tally) printFailures(label string) {
	if t.failed > 0 {
		fmt.Printf("  FAILED %s (%d in all), first: %v\n", label, t.failed, t.firstErr)
	}
}
