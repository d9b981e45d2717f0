package kube

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/api"
)

const (
	ourLabels   = `batchyard.io/installation: ours, batchyard.io/job: j, batchyard.io/attempt: "2", batchyard.io/component: compute`
	ourPod      = `labels: {` + ourLabels + `, batch.kubernetes.io/job-name: j-2, batch.kubernetes.io/controller-uid: job}`
	ownedByJob  = `ownerReferences: [{uid: job, controller: true}]`
	ownedByCron = `ownerReferences: [{uid: cron, controller: true}]`
)

func TestOnlyOurOwnObjectsBelongToAnAttempt(t *testing.T) {
	for metadata, want := range map[string]string{
		`name: j-2, labels: {` + ourLabels + `}`:                                        "j-2",
		`name: j-2, labels: {` + ourLabels + `}, ownerReferences: [{uid: application}]`: "j-2",
		`name: j-2, labels: {` + ourLabels + `}, ` + ownedByCron:                        "",
		`name: copy, labels: {` + ourLabels + `}`:                                       "",
		`name: j-2, labels: {` + strings.Replace(ourLabels, "ours", "theirs", 1) + `}`:  "",
		`name: j-2`: "",
	} {
		job := fromYAML[batchv1.Job](t, "metadata: {"+metadata+"}")
		got := JobState("ours", &job).Attempt
		if got != want {
			t.Errorf("the Job {%s} belongs to %q", metadata, got)
		}
	}
	for metadata, want := range map[string]string{
		ourPod + ", " + ownedByJob:  "j-2 false",
		ourPod:                      "j-2 true",
		ourPod + ", " + ownedByCron: " false",
		strings.Replace(ourPod, "job-name: j-2", "job-name: copy", 1) + ", " + ownedByJob: " false",
	} {
		pod := fromYAML[corev1.Pod](t, "metadata: {"+metadata+"}")
		s := PodState("ours", &pod)
		if fmt.Sprint(s.Attempt, " ", s.Unowned) != want {
			t.Errorf("the pod {%s} belongs to %q, unowned: %v", metadata, s.Attempt, s.Unowned)
		}
	}
}

func TestJobStateShowsVerdictPodsAndSuspension(t *testing.T) {
	const at = `"2030-01-01T00:00:50Z"`
	for _, c := range []struct {
		rest              string
		verdict           api.Phase
		hadPod, suspended bool
	}{
		{`status: {startTime: ` + at + `}`, "", false, false},
		{`status: {failed: 1}`, "", true, false},
		{
			`status: {active: 1, conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: FailureTarget, status: "True"}]}`,
			"",
			true,
			false,
		},
		{`status: {conditions: [{type: Failed, status: "False"}]}`, "", false, false},
		{
			`status: {succeeded: 1, completionTime: ` + at + `, conditions: [{type: Complete, status: "True"}]}`,
			api.PhaseSucceeded,
			true,
			false,
		},
		{`status: {failed: 1, conditions: [{type: Failed, status: "True", lastTransitionTime: ` + at + `}]}`, api.PhaseFailed, true, false},
		{`spec: {suspend: true}`, "", false, true},
		{`spec: {managedBy: kueue.x-k8s.io/multikueue}`, "", false, true},
		{`spec: {managedBy: kubernetes.io/job-controller}`, "", false, false},
	} {
		job := JobState("ours", new(fromYAML[batchv1.Job](t, "metadata: {name: j-2, labels: {"+ourLabels+"}}\n"+c.rest))).Job
		ended := job.Ended.Equal(time.Date(2030, 1, 1, 0, 0, 50, 0, time.UTC))
		if job.Verdict != c.verdict || job.HadPod != c.hadPod || job.Suspended != c.suspended || ended != (c.verdict != "") {
			t.Errorf("%s reads as %+v", c.rest, job)
		}
	}
}

func containerState(state string) string {
	return `containerStatuses: [{name: sidecar, state: {running: {}}}, {name: compute, state: {` + state + `}}]`
}

func containerExit(fields string) string {
	return containerState(`terminated: {finishedAt: "2030-01-01T00:00:50Z", ` + fields + `}`)
}

func TestPodStateSaysWhyAPodWaitsOrFailed(t *testing.T) {
	for _, c := range []struct{ status, want, words string }{
		{`phase: Pending`, "Pending ", ""},
		{containerState(`waiting: {reason: ContainerCreating}`), "Pending ", ""},
		{
			`conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: Insufficient cpu}]`,
			"Pending Unschedulable",
			"Insufficient cpu",
		},
		{
			`conditions: [{type: PodScheduled, status: "False", reason: SchedulingGated, message: gated}]`,
			"Pending HeldByController",
			"gated",
		},
		{containerState(`waiting: {reason: ErrImagePull, message: not found}`), "Pending ImagePullBackOff", "not found"},
		{containerState(`waiting: {reason: InvalidImageName}`), "Pending InvalidImageName", "cannot start"},
		{
			containerState(`waiting: {reason: CreateContainerConfigError, message: 'secret "login" not found'}`),
			"Pending MissingSecret",
			"login",
		},
		{
			containerState(`waiting: {reason: CreateContainerConfigError, message: runs as root}`),
			"Pending CreateContainerConfigError",
			"root",
		},
		{
			`initContainerStatuses: [{name: setup, image: tools, state: {waiting: {reason: ImagePullBackOff}}}]`,
			"Pending ImagePullBackOff",
			"tools",
		},
		{containerState(`running: {}`), "Running ", ""},

		{`phase: Running, ` + containerExit(`exitCode: 0`), "Succeeded ", ""},
		{`phase: Failed, ` + containerExit(`exitCode: 3, message: "bad\0input"`), "Failed NonZeroExitCode", "code 3. bad\uFFFDinput"},
		{`phase: Failed, ` + containerExit(`exitCode: 1, message: '{"progress":'`), "Failed NonZeroExitCode", "report was not stored"},
		{`phase: Failed, ` + containerExit(`exitCode: 137, reason: OOMKilled`), "Failed OOMKilled", "32Mi"},
		{`phase: Failed, ` + containerExit(`exitCode: 128, reason: StartError, message: no such file`), "Failed StartError", "no such file"},
		{
			`phase: Failed, reason: DeadlineExceeded, ` + containerExit(`exitCode: 0, reason: Completed`),
			"Failed DeadlineExceeded",
			"5 seconds",
		},
		{
			`phase: Failed, reason: Evicted, message: low on disk, ` + containerExit(`exitCode: 137, reason: ContainerStatusUnknown`),
			"Failed Evicted",
			"low on disk",
		},
		{`phase: Failed, reason: OutOfcpu, message: no room`, "Failed Evicted", "OutOfcpu"},
		{
			`phase: Failed, conditions: [{type: DisruptionTarget, status: "True", reason: DeletionByPodGC}], ` + containerState(`running: {}`),
			"Failed Orphaned",
			"lost",
		},
		{
			`phase: Failed, initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 2}}}]`,
			"Failed InitContainerFailed",
			"setup exited with code 2",
		},
	} {
		pod := PodState("ours", new(fromYAML[corev1.Pod](t, "metadata: {"+ourPod+"}\nstatus: {"+c.status+"}\n"+
			"spec: {activeDeadlineSeconds: 5, containers: [{name: compute, resources: {limits: {memory: 32Mi}}}]}"))).Pod
		if string(pod.State)+" "+pod.Cause.Reason != c.want || !strings.Contains(pod.Cause.Message, c.words) {
			t.Errorf("{%s} reads as %s, %+v", c.status, pod.State, pod.Cause)
		}
	}
}

// The container exits 0 at second 50.
func TestPodStateTellsWhetherDeletionCameFirst(t *testing.T) {
	const drained = `conditions: [{type: DisruptionTarget, status: "True", lastTransitionTime: "2030-01-01T00:00:40Z"}], `
	for _, c := range []struct {
		deadline    string
		grace       int
		conditions  string
		interrupted bool
	}{
		{"01:10", 30, "", true},
		{"01:20", 30, "", true},
		{"01:21", 30, "", false},
		{"00:52", 0, "", false},
		{"00:52", 0, drained, true}, // the node's own last delete moves the deletion's time
	} {
		metadata := fmt.Sprintf(
			`metadata: {%s, deletionTimestamp: "2030-01-01T00:%sZ", deletionGracePeriodSeconds: %d}`,
			ourPod,
			c.deadline,
			c.grace,
		)
		manifest := metadata + "\nstatus: {phase: Succeeded, " + c.conditions + containerExit("exitCode: 0") + "}"
		pod := PodState("ours", new(fromYAML[corev1.Pod](t, manifest))).Pod
		if pod.Interrupted() != c.interrupted {
			t.Errorf("%+v reads as %+v", c, pod)
		}
	}
}

func TestPodStateSaysWhyARunningPodIsNotReady(t *testing.T) {
	const probe = `readinessProbe: {tcpSocket: {port: 80}}`
	for _, c := range []struct{ name, container, ready, containersReady, words string }{
		{"ready", probe, `"True"`, `"True"`, ""},
		{"starting with no probe", "", `"False"`, `"False"`, ""},
		{"failing its probe", probe, `"False"`, `"False"`, "Container compute"},
		{"on a lost node", "", `"False"`, `"True"`, "node far"},
		{"behind a gate", "", `"False", message: gate is shut`, `"True"`, "gate is shut"},
	} {
		pod := PodState("ours", new(fromYAML[corev1.Pod](t, fmt.Sprintf("metadata: {%s}\nspec: {nodeName: far, containers: [{name: compute, %s}]}\n"+
			"status: {conditions: [{type: Ready, status: %s}, {type: ContainersReady, status: %s}], %s}",
			ourPod, c.container, c.ready, c.containersReady, containerState(`running: {}`))))).Pod
		if (pod.Unready == "") != (c.words == "") || !strings.Contains(pod.Unready, c.words) {
			t.Errorf("a pod that is %s says %q", c.name, pod.Unready)
		}
	}
}

func TestAJobHasAnActivePodOnlyWhileItsControllerCountsOne(t *testing.T) {
	for status, want := range map[string]bool{
		`{active: 1}`:            true,
		`{active: 1, failed: 1}`: true,
		`{failed: 1}`:            false,
		`{terminating: 1}`:       false,
	} {
		manifest := "metadata: {name: j-2, labels: {" + ourLabels + "}}\nstatus: " + status
		job := JobState("ours", new(fromYAML[batchv1.Job](t, manifest))).Job
		if job.HasActivePod != want {
			t.Errorf("%s reads as %+v", status, job)
		}
	}
}
