package store

import (
	"slices"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestAnOwnersListsReadLittleOfOthersOrOfLaterPages(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	submit := func(owner string, jobs int32) string {
		draft := draftOf(t, arrayOf(jobs))
		draft.Batch.SubmittedBy = owner
		noError(t, s.Submit(t.Context(), Call{Component: "compute", Owner: "token " + owner}, draft, 0))
		return draft.Batch.Name
	}
	large := submit("geo", 5000)
	small := submit("geo", 15)
	submit("vision", 5000)
	for range 300 {
		submit("vision", 1)
	}
	var want []string
	for seq := range int32(15) {
		want = append(want, batch.JobName(small, seq))
	}
	for seq := range int32(15) {
		want = append(want, batch.JobName(large, seq))
	}

	for _, statistics := range []string{`SELECT`, `ANALYZE`} {
		noError(t, s.run(statistics))
		for name, f := range map[string]Filter{
			"owner": {Owner: "token geo"},
			"name":  {SubmittedBy: "geo"},
			"both":  {Owner: "token geo", SubmittedBy: "geo", Since: Now().Add(-time.Hour)},
			"phase": {Owner: "token geo", Phases: []api.Phase{api.PhaseWaiting}},
		} {
			var got []string
			var cursor string
			for range 3 {
				rows := s.rowsVisited(func() {
					page, next, err := s.Jobs(t.Context(), testView, f, cursor, 10)
					noError(t, err)
					cursor = next
					for _, job := range page {
						got = append(got, job.Name)
					}
					noError(t, errOfPage(s.Batches(t.Context(), testView, f, "", 10)))
				})
				if rows > 250 {
					t.Errorf("by %s after %s: a page of jobs and one of batches visited %d rows", name, statistics, rows)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("by %s: got %v, want %v", name, got, want)
			}
		}
	}
}

func errOfPage(_ any, _ string, err error) error { return err }
