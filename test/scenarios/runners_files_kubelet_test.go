//go:build e2e

package scenarios_test

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAJobThatRunsOutOfMemoryKeepsItsOutputsOrSaysThatItCouldNot(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config(
		"    podSecurity: restricted",
		"    runAsUser: 4242",
		"    resources: {limits: {memory: 48Mi}}",
		"    podTemplate: {spec: {containers: [{name: compute, securityContext: {readOnlyRootFilesystem: true}}]}}",
	))
	harness.EnforceRestricted(t, env.Namespace)

	jobs := env.AwaitCompleted(env.SubmitBatch(harness.Jobs(
		keeping("program", `printf half >partial; exec tail /dev/zero`),
		// On cgroup v2 the kernel always kills the whole container. This has the same effect on v1.
		keeping("runner", harness.BeforeOOM+`printf half >partial; echo 1000 >/proc/1/oom_score_adj; cat /dev/zero >/dev/shm/fill`),
	)).Name).JobStatuses

	for _, job := range jobs {
		env.AwaitEnd(job.Name, api.StateFailed, batch.ReasonOOMKilled, "48Mi")
		kept := env.Outputs(job.Name)["partial"] == "half"
		saysLost := job.OutputError != ""
		if kept == saysLost || (job.JobID == "runner" && kept) {
			t.Errorf("its output is kept: %v, and it ended as %s", kept, harness.JSON(job))
		}
	}
}
