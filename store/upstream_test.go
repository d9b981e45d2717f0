package store

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// upstreamOf reads every page for a batch's job, and gives the jobs' results in order.
func (s ledStore) upstreamOf(batchName string, seq int32) (results []api.JobResult, pages int) {
	s.t.Helper()
	holder := &TokenHolder{Component: testCall.Component, JobName: batch.JobName(batchName, seq)}
	for cursor := ""; pages == 0 || cursor != ""; pages++ {
		page, err := s.Upstream(s.t.Context(), holder, cursor)
		noError(s.t, err)
		for _, job := range page.Jobs {
			var result api.JobResult
			noError(s.t, json.Unmarshal(job.Result, &result))
			results = append(results, result)
		}
		cursor = page.Next
	}
	return results, pages
}

func TestAFanInOfTenThousandIsReadOnceAndInOrder(t *testing.T) {
	t.Parallel()
	const width = 10_000
	s := newLedStore(t, api.JobScheduleDescription{})
	request := layers(width, 1)
	request.After = []string{s.submit(arrayOf(upstreamPageJobs)), s.submit(arrayOf(3))}
	name := s.submit(request)

	var results []api.JobResult
	visited := s.rowsVisited(func() { results, _ = s.upstreamOf(name, width) })

	var got, want []string
	for _, result := range results {
		got = append(got, result.Name)
	}
	for source, count := range []int32{width, upstreamPageJobs, 3} {
		for seq := range count {
			want = append(want, batch.JobName(append([]string{name}, request.After...)[source], seq))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %d jobs, which are not the %d wanted", len(got), len(want))
	}
	if visited > 8*width {
		t.Errorf("reading %d jobs visited %d rows", width, visited)
	}
}

func TestAnUpstreamPageOfLargePayloadsIsShort(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	request := layers(4, 1)
	for i := range 4 {
		request.JobScheduleDescriptions[i].PayloadBase64 = make([]byte, upstreamPageBytes/2)
	}
	results, pages := s.upstreamOf(s.submit(request), 4)
	if len(results) != 4 || pages != 2 || results[3].JobID != strconv.Itoa(3) {
		t.Errorf("got %d jobs in %d pages", len(results), pages)
	}
}
