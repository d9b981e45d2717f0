package attemptwindow

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

// A fakeServer has attempts with these numbers, and counts those that it sends.
type fakeServer struct {
	numbers      []int32
	ignoresPages bool
	sent         int
}

func (s *fakeServer) readPage(page api.RequestEditorFn) ([]api.Attempt, error) {
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	if err := page(request.Context(), request); err != nil {
		return nil, err
	}
	after, _ := strconv.Atoi(request.FormValue("cursor"))
	limit, _ := strconv.Atoi(request.FormValue("limit"))
	var attempts []api.Attempt
	for _, number := range s.numbers {
		onPage := int(number) > after && len(attempts) < limit
		if onPage || s.ignoresPages {
			attempts = append(attempts, api.Attempt{Attempt: number})
		}
	}
	s.sent += len(attempts)
	return attempts, nil
}

func TestWindowSaysWhatLiesOutsideIt(t *testing.T) {
	const size = 4
	type summary struct {
		Numbers      []int32
		Older, Newer bool
		Notes        []string
	}
	nine := []int32{1, 2, 3, 4, 5, 6, 7, 8, 9}
	for name, c := range map[string]struct {
		server          fakeServer
		current, around int32
		want            summary
	}{
		"a short history": {
			server: fakeServer{numbers: []int32{1, 2}}, current: 2, around: 1,
			want: summary{Numbers: []int32{1, 2}},
		},
		"the end of a long one": {
			server: fakeServer{numbers: nine}, current: 9, around: 9,
			want: summary{Numbers: []int32{6, 7, 8, 9}, Older: true},
		},
		"its middle": {
			server: fakeServer{numbers: nine}, current: 9, around: 5,
			want: summary{Numbers: []int32{4, 5, 6, 7}, Older: true, Newer: true},
		},
		"a server without pages": {
			server: fakeServer{numbers: nine, ignoresPages: true}, current: 9, around: 5,
			want: summary{Numbers: []int32{4, 5, 6, 7}, Older: true, Newer: true},
		},
		"a deleted start": {
			server: fakeServer{numbers: []int32{8, 9}}, current: 9, around: 9,
			want: summary{Numbers: []int32{8, 9}, Notes: []string{"Attempts 1 to 7 are no longer kept (retention.attempts)."}},
		},
		"a gap in the window": {
			server: fakeServer{numbers: []int32{1, 3, 4}}, current: 4, around: 4,
			want: summary{Numbers: []int32{1, 3, 4}, Notes: []string{"Attempt 2 is no longer kept (retention.attempts)."}},
		},
		"a gap before the window": {
			server: fakeServer{numbers: []int32{1, 8, 9}}, current: 9, around: 9,
			want: summary{
				Numbers: []int32{8, 9},
				Older:   true,
				Notes:   []string{"The attempts just before 8 are no longer kept (retention.attempts)."},
			},
		},
		"a job that has moved on": {
			server: fakeServer{numbers: nine}, current: 2, around: 2,
			want: summary{Numbers: []int32{1, 2}},
		},
		"a job that has moved on and lost its attempt": {
			server: fakeServer{numbers: []int32{9}}, current: 1, around: 1,
			want: summary{Numbers: []int32{1}},
		},
	} {
		w, err := Read(c.server.readPage, api.JobStatus{Attempt: c.current}, c.around, size)
		if err != nil {
			t.Fatal(err)
		}
		got := summary{Older: w.HasOlder(), Newer: w.HasNewer(), Notes: w.DeletedNotes()}
		for _, attempt := range w.Attempts {
			got.Numbers = append(got.Numbers, attempt.Attempt)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if !c.server.ignoresPages && c.server.sent > size+1 {
			t.Errorf("%s: read %d attempts to show %d", name, c.server.sent, size)
		}
	}
}
