//go:build upgrade

package upgrade_test

import (
	"net/http"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAPauseAndAnOldReplicaExcludeEachOther(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, "")
	old := in.serve(*oldBinary)
	in.awaitLeader(old)
	in.Start()
	in.wantRefusal("pause", "/pause", nil)

	old.terminate()
	pause := func() int { return in.Do(http.MethodPost, "/pause", nil).Code }
	harness.Await(t, "the old sessions to end", pause, func(code int) bool { return code == http.StatusOK })
	if in.oldReplicaCouldLead() {
		t.Error("1.0.0 could take the lease while a component is paused")
	}
	in.Post("/unpause", nil)
	harness.Await(t, "1.0.0 to be able to lead again", in.oldReplicaCouldLead, func(could bool) bool { return could })
}

func TestAttemptsThatAnOldLeaderClaimedCountAgainstABudget(t *testing.T) {
	t.Parallel()
	for reason, budget := range map[string]string{
		"ComponentBudget": "    budget: {cpu: 3}",
		// All callers with no token are one owner. The old leader's claim does not record it.
		"OwnerBudget": "    ownerBudget: {cpu: 3}",
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			in := newInstallation(t, "")
			old := in.serve(*oldBinary)
			in.awaitLeader(old)
			// The new replica gets a file of its own, since 1.0.0 does not know the key.
			in.configFile = writeFile(t, in.share.Config(budget))
			successor := in.serve(*newBinary)

			job := harness.Gated("exit 0")
			job.Resources = &api.Resources{Requests: api.ResourceList{"cpu": "2"}}
			first := successor.SubmitJob(job).Name
			successor.AwaitStatus(first, api.StateRunning)
			in.handOver(old, successor)

			second := successor.SubmitJob(job).Name
			successor.AwaitReason(second, reason)
			// A later job that fits shows that the leader has passed the second over.
			fits := harness.Shell("true")
			fits.Resources = &api.Resources{Requests: api.ResourceList{"memory": "64Mi"}}
			successor.AwaitStatus(successor.SubmitJob(fits).Name, api.StateSucceeded)
			successor.AwaitReason(second, reason)
			in.share.WantRuns(1)

			in.share.Finish()
			successor.AwaitStatus(second, api.StateSucceeded)
		})
	}
}
