//go:build upgrade

package upgrade_test

import (
	"net/http"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

func TestStartTimesAndOpenBatchesWaitUntilNoOldReplicaIsLeft(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, "")
	old := in.serve(*oldBinary)
	in.awaitLeader(old)
	in.Start()

	const later = `{"startAt": "2999-01-01T00:00:00Z"}`
	in.wantRefusal("startAt", "/jobs", later)
	in.wantRefusal("startAt", "/batches", `{"jobScheduleDescriptions": [`+later+`]}`)
	in.wantRefusal("open", "/batches", `{"open": true}`)
	held := "/batches/" + in.SubmitBatch(`{"suspend": true, "jobScheduleDescriptions": [{}]}`).Name
	in.Expect(http.StatusServiceUnavailable, http.MethodPatch, held, later)

	old.terminate()
	postpone := func() harness.Reply { return in.Do(http.MethodPatch, held, later) }
	harness.Await(t, "the old sessions to end", postpone, func(r harness.Reply) bool { return r.Code == http.StatusOK })
	if in.oldReplicaCouldLead() {
		t.Error("1.0.0 could take the lease beside a batch with startAt")
	}
}
