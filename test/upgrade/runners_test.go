//go:build upgrade

package upgrade_test

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestReusePodsWaitsUntilNoOldReplicaIsLeft(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, "")
	oldLeader := in.serve(*oldBinary)
	in.awaitLeader(oldLeader)
	oldFollower := in.serve(*oldBinary)
	in.Start()

	job := harness.Shell("true")
	job.ReusePods = new(true)
	in.wantRefusal("reusePods", "/jobs", job)

	// A job in a pod of its own shows that the new replica leads. The follower is known only by its session.
	oldFollower.process.Signal(syscall.SIGSTOP)
	oldLeader.terminate()
	in.AwaitStatus(in.SubmitJob(harness.Shell("true")).Name, api.StateSucceeded)
	oldFollower.process.Signal(syscall.SIGCONT)
	in.wantRefusal("reusePods", "/jobs", job)

	oldFollower.terminate()
	submit := func() harness.Reply { return in.Do(http.MethodPost, "/jobs", job) }
	accepted := harness.Await(t, "the old sessions to end", submit, func(r harness.Reply) bool { return r.Code == http.StatusOK })
	in.AwaitStatus(harness.Decode[api.JobStatus](t, accepted).Name, api.StateSucceeded)
	if in.oldReplicaCouldLead() {
		t.Error("1.0.0 could take the lease beside a job with reusePods")
	}
}
