//go:build e2e

package scenarios_test

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestMemoryIsRaisedAfterOOMUpToTheComponentsCap(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    maxResources: {memory: 200Mi}"))
	name := e.SubmitJob(`
command: [sh, -c, '` + harness.BeforeOOM + `exec dd if=/dev/zero of=/dev/null bs=120M count=1']
resources: {limits: {memory: 24Mi}}
restartPolicy: {when: OnFailure, backoffSeconds: 0, memoryFactor: 3}`).Name

	e.AwaitStatus(name, api.StateSucceeded)

	var limits []string
	for _, attempt := range e.Attempts(name) {
		limits = append(limits, attempt.Resources.Limits["memory"])
	}
	mustEqual(t, "limits", strings.Join(limits, " "), "24Mi 72Mi 200Mi")
	mustEqual(t, "attempts", attemptReasons(e.Client, name), "Failed/OOMKilled Failed/OOMKilled Succeeded")
}
