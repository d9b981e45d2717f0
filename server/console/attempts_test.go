package console

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestFewerAttemptsAreReadIfEachHasManyFiles(t *testing.T) {
	type reading struct{ listed, requests int }
	for name, test := range map[string]struct {
		attempts int32
		files    int
		want     reading
	}{
		"a short history":       {3, 10_000, reading{listed: 3, requests: 1}},
		"no files":              {200, 0, reading{listed: shownAttempts, requests: 3}},
		"a thousand files":      {200, 1000, reading{listed: 10, requests: 3}},
		"the most files of all": {200, 10_000, reading{listed: 3, requests: 3}},
	} {
		var got reading
		files := make([]api.InputFile, test.files)
		readPage := func(page api.RequestEditorFn) ([]api.Attempt, error) {
			got.requests++
			request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
			err := page(t.Context(), request)
			after, _ := strconv.Atoi(request.URL.Query().Get("cursor"))
			limit, _ := strconv.Atoi(request.URL.Query().Get("limit"))
			var attempts []api.Attempt
			for number := after + 1; number <= min(after+limit, int(test.attempts)); number++ {
				attempts = append(attempts, api.Attempt{Attempt: int32(number), Files: files})
			}
			return attempts, err
		}

		window, err := readAttempts(readPage, api.JobStatus{Attempt: test.attempts}, test.attempts)
		got.listed = len(window.Attempts)
		if _, found := window.Find(test.attempts); !found || got != test.want || err != nil {
			t.Errorf("%s: got %+v, %v; want %+v, with the last attempt", name, got, err, test.want)
		}
	}
}
