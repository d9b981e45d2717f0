package kubejob

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
)

// attemptNotes is what our own requests have shown of one attempt. No watch tells of these things.
// They are kept only in memory. A new leader learns of a failure by trying again. It cannot learn of an
// unanswered create, so batch.Decide assumes one for each attempt without a Job that another epoch prepared.
type attemptNotes struct {
	createFailure  batch.CreateFailure // of the latest create
	createFailures int                 // in a row
	retryCreateAt  time.Time
	unansweredAt   time.Time // of the latest create that may still land

	deleteError    string // of the latest delete of its Job or a pod
	readForStop    bool   // a live read has gone before the Job's deletion
	serviceDeleted bool
}

// A notebook holds the notes of the unreleased attempts, by attempt name.
type notebook struct {
	mu        sync.Mutex
	byAttempt map[string]attemptNotes
	failing   int // attempts whose latest create failed
}

func newNotebook() *notebook {
	return &notebook{byAttempt: map[string]attemptNotes{}}
}

func (n *notebook) of(attempt string) attemptNotes {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.byAttempt[attempt]
}

// attempts names those that have notes.
func (n *notebook) attempts() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Collect(maps.Keys(n.byAttempt))
}

// othersFailing counts the attempts, apart from this one, whose latest create failed.
func (n *notebook) othersFailing(attempt string) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byAttempt[attempt].createFailures > 0 {
		return n.failing - 1
	}
	return n.failing
}

func (n *notebook) update(attempt string, change func(*attemptNotes)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	notes := n.byAttempt[attempt]
	if notes.createFailures > 0 {
		n.failing--
	}
	change(&notes)
	if notes.createFailures > 0 {
		n.failing++
	}

	// Most attempts have nothing to note, and take no room.
	if notes == (attemptNotes{}) {
		delete(n.byAttempt, attempt)
	} else {
		n.byAttempt[attempt] = notes
	}
}

func (n *notebook) forget(attempt string) {
	n.update(attempt, func(notes *attemptNotes) { *notes = attemptNotes{} })
}
