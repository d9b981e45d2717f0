package kube

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

func TestARunnerWrapsTheCommandAndLeavesTimeForOutputs(t *testing.T) {
	const revision = `podTemplate: {spec: {terminationGracePeriodSeconds: 5, containers: [{name: compute, command: [run]}]}}`
	for settings, want := range map[string]struct {
		grace   int64
		folders []string
	}{
		`{args: [a], outputs: true}`:  {35, []string{protocol.VariableOutputDirectory}},
		`{args: [a], upstream: true}`: {5, []string{protocol.VariableUpstreamDirectory}},
	} {
		l := sampleLaunch(t, revision, settings)
		l.Wrapper = &RunnerLaunch{Image: "registry.example/batchyard:1"}
		pod := manifestOf(t, l).Spec.Template.Spec
		own := pod.Containers[0]

		var folders []string
		for _, variable := range own.Env {
			if strings.HasSuffix(variable.Name, "_DIR") && !strings.HasPrefix(variable.Name, protocol.VariablePrefix) {
				folders = append(folders, variable.Name)
			}
		}
		got := []any{slices.Concat(own.Command, own.Args), pod.InitContainers[0].Image, *pod.TerminationGracePeriodSeconds, folders}
		wanted := []any{[]string{runnerProgram, "wrap", "run", "a"}, l.Wrapper.Image, want.grace, want.folders}
		if diff := cmp.Diff(wanted, got); diff != "" {
			t.Errorf("%s: %s", settings, diff)
		}
	}
}

func TestAJobWithOutputsAndNoCommandCanNeverBeMade(t *testing.T) {
	l := sampleLaunch(t, `{}`, `{outputs: true}`)
	l.Wrapper = &RunnerLaunch{Image: "registry.example/batchyard:1"}
	if _, err := Job(l); err == nil || !strings.Contains(err.Error(), "needs a command") {
		t.Errorf("got %v", err)
	}
}

func TestBothKindsOfPodHaveOneExitCodeForFailedStaging(t *testing.T) {
	if batch.ExitStagingFailed != protocol.ExitStagingFailed {
		t.Errorf("it is %d in a shared pod, and %d in a job's own", batch.ExitStagingFailed, protocol.ExitStagingFailed)
	}
}
