//go:build e2e

package scenarios_test

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/harness"
)

func TestAJobThatRunsOutOfMemorySparesItsNeighbours(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"the kernel kills the job": "exec tail /dev/zero",
		// On cgroup v2 the kernel always kills the whole container. This has the same effect on v1.
		"the kernel kills the runner": "echo 1000 >/proc/1/oom_score_adj; cat /dev/zero >/batchyard-runner/job-payload/fill",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := harness.New(t, harness.Config("    resources: {limits: {memory: 48Mi}}"))
			neighbour := harness.Shell("echo neighbour")
			request := sharing(1, neighbour, harness.Shell(harness.BeforeOOM+"echo hungry; "+script), neighbour)
			jobs := env.AwaitCompleted(env.SubmitBatch(request).Name).JobStatuses

			hungry := env.AwaitEnd(jobs[1].Name, api.StateFailed, batch.ReasonOOMKilled, "48Mi")
			log := string(env.Get("/jobs/" + hungry.Name + "/logs").Body)
			if *hungry.ExitCode != 137 || !strings.HasPrefix(log, "hungry\n") || strings.Contains(log, "neighbour") {
				t.Errorf("its exit code is %d and its log %q", *hungry.ExitCode, log)
			}
			if jobs[0].Status != api.StateSucceeded || jobs[2].Status != api.StateSucceeded || podOf(jobs[0]) != podOf(hungry) {
				t.Errorf("the jobs ended as %s", harness.JSON(jobs))
			}
		})
	}
}

func TestARunnerWorksRestrictedWithAReadOnlyRootAndLittleMemory(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config(
		"    podSecurity: restricted",
		"    runAsUser: 4242",
		"    podTemplate: {spec: {containers: [{name: compute, securityContext: {readOnlyRootFilesystem: true}}]}}",
	))
	harness.EnforceRestricted(t, env.Namespace)

	job := harness.Shell(`set -e
		test $(id -u) = 4242
		test "$(cat /batchyard/input/payload)" = hello
		if touch /tmp/file || touch /batchyard/input/file; then exit 1; fi
		awk '/VmHWM/ { print "{\"metrics\": {\"kibibytes\": " $2 "}}" }' /proc/1/status >/dev/termination-log`)
	job.Payload = "hello"
	request := sharing(1, job)
	request.Count = new(int32(50))

	done := env.AwaitCompleted(env.SubmitBatch(request).Name)
	last := done.JobStatuses[49]
	if done.Outcome != api.OutcomeSucceeded || last.Report == nil {
		t.Fatalf("the last job ended as %s, with the log %s", harness.JSON(last), env.Get("/jobs/"+last.Name+"/logs").Body)
	}
	if peak := last.Report.Metrics["kibibytes"]; peak <= 0 || peak >= 20<<10 {
		t.Errorf("the runner has used %v KiB", peak)
	}
}
