package console

import (
	"context"
	"fmt"
	"net/http"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/attemptwindow"
)

const (
	// shownAttempts is the most attempts that a job's page lists.
	shownAttempts = 50
	// fewestAttempts leaves a row to choose on each side of the attempt that is shown.
	fewestAttempts = 3
	// maxAttemptFiles is how many entries of input files, about 1 MB, the listed attempts should have between them.
	maxAttemptFiles = 10_000
)

// readAttempts reads the attempts around one. The API sends each with its whole list of input files, and an open
// page reads them again for every update. So it looks at that one first, and lists fewer if it has many files.
func readAttempts(readPage attemptwindow.PageReader, job api.JobStatus, number int32) (attemptwindow.Window, error) {
	size := shownAttempts
	if job.Attempt > fewestAttempts {
		sample, err := readPage(oneAttempt(number))
		if err != nil {
			return attemptwindow.Window{}, err
		}
		if len(sample) > 0 && len(sample[0].Files) > 0 {
			affordable := maxAttemptFiles / len(sample[0].Files)
			size = min(shownAttempts, max(fewestAttempts, affordable))
		}
	}
	return attemptwindow.Read(readPage, job, number, size)
}

// oneAttempt asks for a page that holds only the attempt with this number, or the next that is kept.
func oneAttempt(number int32) api.RequestEditorFn {
	return func(_ context.Context, request *http.Request) error {
		request.URL.RawQuery = fmt.Sprintf("cursor=%d&limit=1", number-1)
		return nil
	}
}
