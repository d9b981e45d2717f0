package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// overview puts a batch's state on one line: its outcome or condition and its reason, then each job's
// reason or status. Equal neighbours are counted, as in "Active: Running*2 Suspended".
func overview(b api.BatchStatus) string {
	text := string(b.Condition)
	if b.Outcome != "" {
		text = string(b.Outcome)
	}
	text = strings.TrimSpace(text+" "+b.Reason) + ":"
	word := func(job api.JobStatus) string {
		if job.Reason == "" {
			return string(job.Status)
		}
		return job.Reason
	}
	for jobs := b.JobStatuses; len(jobs) > 0; {
		same := 1
		for same < len(jobs) && word(jobs[same]) == word(jobs[0]) {
			same++
		}
		text += " " + word(jobs[0])
		if same > 1 {
			text += fmt.Sprint("*", same)
		}
		jobs = jobs[same:]
	}
	return text
}

// awaitOverview reads a batch until overview gives the text.
// It polls the summary, since checking a wide batch's reply is slow.
func awaitOverview(c harness.Client, name, want string) api.BatchStatus {
	c.T.Helper()
	var b api.BatchStatus
	harness.Await(c.T, want, func() string {
		b = harness.Decode[api.BatchStatus](c.T, c.Get("/batches/"+name+"?jobs=false"))
		if strings.HasPrefix(want, overview(b)) {
			b = c.Batch(name)
		}
		return overview(b)
	}, func(got string) bool { return got == want })
	return b
}

func awaitCounts(c harness.Client, name string, want api.Counts) {
	c.T.Helper()
	harness.Await(c.T, "the counts "+harness.JSON(want), func() api.Counts {
		return harness.Decode[api.BatchStatus](c.T, c.Get("/batches/"+name+"?jobs=false")).Counts
	}, func(got api.Counts) bool { return harness.JSON(got) == harness.JSON(want) })
}

// attemptReasons lists the phase and reason of each of a job's attempts.
func attemptReasons(c harness.Client, name string) string {
	c.T.Helper()
	var words []string
	for _, attempt := range c.Attempts(name) {
		words = append(words, strings.TrimSuffix(string(attempt.Phase)+"/"+attempt.Reason, "/"))
	}
	return strings.Join(words, " ")
}

func mustEqual[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func mustMention(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q does not mention %q", text, part)
	}
}

func waitOn(c harness.Client, query string) api.WaitResult {
	c.T.Helper()
	return harness.Decode[api.WaitResult](c.T, c.Get("/wait?"+query))
}
