package test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// heldJob is accepted and never starts.
const heldJob = `{"suspend": true}`

func heldBatch(count int) string {
	return fmt.Sprintf(`{"suspend": true, "count": %d, "jobScheduleDescriptions": [{}]}`, count)
}

func wantSame[V any](t testing.TB, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// wantRefusal checks an error's code, and that its message holds the text.
func wantRefusal(t testing.TB, reply harness.Reply, code int, text string) api.Status {
	t.Helper()
	if reply.Code != code {
		t.Fatalf("got %d, want %d: %.500s", reply.Code, code, reply.Body)
	}
	status := harness.Decode[api.Status](t, reply)
	if status.Status != "Failure" || status.Code != code || status.Reason == "" || !strings.Contains(status.Message, text) {
		t.Errorf("got %.500s, want a failure that says %q", reply.Body, text)
	}
	return status
}

func wantInvalid(t testing.TB, reply harness.Reply, fields ...string) {
	t.Helper()
	var named []string
	for _, detail := range wantRefusal(t, reply, http.StatusUnprocessableEntity, "").Details {
		named = append(named, detail.Field)
	}
	wantSame(t, "fields at fault", slices.Sorted(slices.Values(named)), slices.Sorted(slices.Values(fields)))
}

func suffixOf(jobName string) string { return jobName[strings.LastIndex(jobName, "-")+1:] }
