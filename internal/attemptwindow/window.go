// Package attemptwindow reads a few consecutive attempts of a job through the API, for the CLI and the console.
// It makes at most two small requests however long the history is, and says what lies outside the window.
package attemptwindow

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/batchyard/batchyard/api"
)

// A PageReader calls GetJobAttempts with the editor, which chooses the page.
type PageReader func(page api.RequestEditorFn) ([]api.Attempt, error)

// A Window is part of a job's history.
type Window struct {
	Attempts []api.Attempt // oldest first, and never empty
	Oldest   int32         // the number of the oldest attempt that is kept, in the window or before it

	after   int32 // the window has the first attempts above this number
	current int32 // the number of the job's current attempt
}

// Read gives up to size attempts of the job. They include the one numbered
// around if that is kept, and it is in the middle if there are enough on both sides.
func Read(readPage PageReader, job api.JobStatus, around int32, size int) (Window, error) {
	end := min(int(around)+size/2, int(job.Attempt))
	w := Window{after: int32(max(0, end-size)), current: job.Attempt}
	attempts, err := readPage(page(w.after, size))
	if err != nil {
		return Window{}, err
	}

	// An attempt that began after the job was read is left out, since it would be shown with the status
	// of the one before. Release 1.0.0 has no pages and sends every attempt, so the page is cut here too.
	attempts = slices.DeleteFunc(attempts, func(a api.Attempt) bool {
		return a.Attempt <= w.after || a.Attempt > job.Attempt
	})
	w.Attempts = attempts[:min(len(attempts), size)]
	if len(w.Attempts) == 0 {
		// Since the job was read, it has moved on and its attempt has been deleted.
		w.Attempts = []api.Attempt{{Attempt: job.Attempt, Phase: job.Phase, Reason: job.Reason, Message: job.Message}}
	}

	w.Oldest = w.Attempts[0].Attempt
	if w.after == 0 {
		return w, nil
	}
	first, err := readPage(page(0, 1))
	if err != nil {
		return Window{}, err
	}
	if len(first) > 0 {
		w.Oldest = min(w.Oldest, first[0].Attempt)
	}
	return w, nil
}

// page asks for up to limit attempts whose numbers are above after.
func page(after int32, limit int) api.RequestEditorFn {
	return func(_ context.Context, request *http.Request) error {
		query := request.URL.Query()
		query.Set("cursor", strconv.Itoa(int(after)))
		query.Set("limit", strconv.Itoa(limit))
		request.URL.RawQuery = query.Encode()
		return nil
	}
}

// Find gives the window's attempt with a number.
func (w Window) Find(number int32) (attempt api.Attempt, found bool) {
	for _, attempt := range w.Attempts {
		if attempt.Attempt == number {
			return attempt, true
		}
	}
	return api.Attempt{}, false
}

// HasOlder reports whether attempts before the window are kept.
func (w Window) HasOlder() bool {
	return w.Oldest < w.Attempts[0].Attempt
}

// HasNewer reports whether the window stops short of the job's current attempt.
func (w Window) HasNewer() bool {
	return w.Attempts[len(w.Attempts)-1].Attempt < w.current
}

// DeletedNotes gives a sentence for each run of deleted attempts that the window knows of, oldest first.
// It does not know of a run that lies wholly among the attempts that are not shown.
func (w Window) DeletedNotes() []string {
	var notes []string
	if w.Oldest > 1 {
		notes = append(notes, deletedNote(1, w.Oldest-1))
	}
	previous := w.Attempts[0].Attempt
	if w.HasOlder() && previous > w.after+1 {
		// The page began in a gap, so only the gap's end is known.
		notes = append(notes, fmt.Sprintf("The attempts just before %d are no longer kept (retention.attempts).", previous))
	}
	for _, attempt := range w.Attempts[1:] {
		if attempt.Attempt > previous+1 {
			notes = append(notes, deletedNote(previous+1, attempt.Attempt-1))
		}
		previous = attempt.Attempt
	}
	return notes
}

func deletedNote(first, last int32) string {
	if first == last {
		return fmt.Sprintf("Attempt %d is no longer kept (retention.attempts).", first)
	}
	return fmt.Sprintf("Attempts %d to %d are no longer kept (retention.attempts).", first, last)
}
