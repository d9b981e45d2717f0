package kube

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// An ending is one way in which a pod ends or hangs, as Kubernetes 1.34 reports it.
// In the YAML, @50 is second 50. The pod gets its node at second 0, and has a time limit of 100 seconds.
type ending struct {
	name     string
	spec     string   // of the pod, beyond the job's container
	own      string   // of the job's container
	versions []string // of the pod, in order: its status, or "metadata | status"
	events   []string
	job      batch.ClusterJob // as its controller leaves it
	retries  int32            // the backoffLimit

	want   string // the job's phase, reason and exit code
	words  string // in its message
	action batch.Action
}

// Parts of a pod's status.
const (
	sandboxUp   = `{type: PodReadyToStartContainers, status: "True"}`
	sandboxDown = `{type: PodReadyToStartContainers, status: "False"}`
	runs        = `running: {startedAt: @1}`
	notFound    = `terminated: {exitCode: 137, reason: ContainerStatusUnknown}`
	rebooted    = `terminated: {exitCode: 255, reason: Unknown, startedAt: @1, finishedAt: @50}`
	deletedAt40 = `deletionTimestamp: @70, deletionGracePeriodSeconds: 30 | `
)

func exits(code, at int) string {
	return fmt.Sprintf(`terminated: {exitCode: %d, startedAt: @1, finishedAt: @%d}`, code, at)
}

func waits(reason, message string) string {
	return fmt.Sprintf(`waiting: {reason: %s, message: %q}`, reason, message)
}

func disrupted(reason string, at int) string {
	return fmt.Sprintf(`{type: DisruptionTarget, status: "True", reason: %s, message: because of %[1]s, lastTransitionTime: @%d}`, reason, at)
}

// status makes a pod's status from its phase, the state of the job's container and its conditions.
func status(phase, own string, conditions ...string) string {
	return beside("", phase, own, conditions...)
}

// beside is status with an ordinary container that a webhook added.
func beside(other, phase, own string, conditions ...string) string {
	containers := `{name: compute, state: {` + own + `}}`
	if other != "" {
		containers += `, {name: proxy, state: {` + other + `}}`
	}
	return fmt.Sprintf(`phase: %s, containerStatuses: [%s], conditions: [%s]`, phase, containers, strings.Join(conditions, ", "))
}

func initState(state string) string {
	return `, initContainerStatuses: [{name: setup, state: {` + state + `}}]`
}

func kubeletEvent(reason, container, message string, at int) string {
	if container != "" {
		container = "spec.containers{" + container + "}"
	}
	return fmt.Sprintf(
		`{reason: %s, message: %q, source: {component: kubelet}, involvedObject: {uid: pod, fieldPath: %q}, firstTimestamp: @%d, lastTimestamp: @99}`,
		reason,
		message,
		container,
		at,
	)
}

func endings() []ending {
	const (
		sidecar     = `initContainers: [{name: setup, restartPolicy: Always, startupProbe: {tcpSocket: {port: 80}}}]`
		initial     = `initContainers: [{name: setup}]`
		smallDisk   = `resources: {limits: {ephemeral-storage: 5Mi}}`
		probed      = `livenessProbe: {tcpSocket: {port: 80}}`
		outOfMemory = `terminated: {exitCode: 137, reason: OOMKilled, startedAt: @1, finishedAt: @50}`
		unstarted   = `waiting: {reason: PodInitializing}`
	)
	complete := batch.ClusterJob{Verdict: api.PhaseSucceeded}
	failed := batch.ClusterJob{Verdict: api.PhaseFailed, Failed: 1, Cause: batch.Cause{Reason: "BackoffLimitExceeded"}}
	running := status("Running", runs, sandboxUp)
	byKubelet := disrupted("TerminationByKubelet", 55)
	overDisk := kubeletEvent("Evicted", "", "usage exceeds 5Mi", 49)
	unhealthy := kubeletEvent("Unhealthy", "compute", "Liveness probe failed: no answer", 30)
	signalled := kubeletEvent("Killing", "compute", "Stopping container compute", 50)
	deleted := func(reason string, code int) []string {
		phase := map[bool]string{true: "Succeeded", false: "Failed"}[code == 0]
		return []string{running, deletedAt40 + status(phase, exits(code, 50), sandboxDown, disrupted(reason, 40))}
	}
	pending := func(own string) []string { return []string{status("Pending", own)} }

	return []ending{
		// The program ends by itself.
		{name: "exit 0", versions: []string{running, status("Succeeded", exits(0, 50))}, job: complete, want: "Succeeded 0"},
		{
			name:     "exit 3",
			versions: []string{running, status("Failed", exits(3, 50))},
			job:      failed,
			want:     "Failed NonZeroExitCode 3",
			words:    "code 3",
		},
		{name: "exit 255", versions: []string{status("Failed", exits(255, 50))}, job: failed, want: "Failed NonZeroExitCode 255"},
		{name: "out of memory", versions: []string{status("Failed", outOfMemory)}, job: failed, want: "Failed OOMKilled 137"},
		{name: "out of memory on a node that then evicts the pod", job: failed, want: "Failed OOMKilled 137",
			versions: []string{status("Failed", outOfMemory, byKubelet) + `, reason: Evicted`}},
		{name: "an exit code that the kubelet later forgets", job: failed, want: "Failed NonZeroExitCode 3",
			versions: []string{status("Running", exits(3, 50), sandboxUp), status("Failed", notFound)}},

		// The command cannot be run.
		{name: "a wrong command on containerd", job: failed, want: "Failed StartError 128", words: "not found",
			versions: []string{status("Failed", `terminated: {exitCode: 128, reason: StartError, message: not found, finishedAt: @1}`)}},
		{
			name:     "a wrong command on CRI-O with runc",
			want:     "Active StartError",
			words:    "nope",
			action:   batch.ActionDeleteJob,
			versions: pending(waits("CreateContainerError", `container create failed: msg="runc create failed: exec: \"nope\": permission denied"`)),
		},
		{name: "a wrong command on CRI-O with crun", want: "Active StartError", action: batch.ActionDeleteJob,
			versions: pending(waits("CreateContainerError", "container create failed: executable file `nope` not found in $PATH"))},
		{name: "no command at all", want: "Active StartError", action: batch.ActionDeleteJob,
			versions: pending(waits("CreateContainerError", "failed to generate spec: no command specified"))},
		{name: "a runtime that is slow to make the container", want: "Active CreateContainerError",
			versions: pending(waits("CreateContainerError", "context deadline exceeded"))},

		// The kubelet ends the pod, and nothing is deleted.
		{
			name:  "the time limit, and exit 0 on SIGTERM",
			job:   failed,
			want:  "Failed DeadlineExceeded 0",
			words: "100 seconds",
			versions: []string{
				running,
				status("Running", exits(0, 100), sandboxDown),
				status("Failed", exits(0, 100)) + `, reason: DeadlineExceeded`,
			},
		},
		{name: "the time limit before the image is pulled", job: failed, want: "Failed DeadlineExceeded",
			versions: []string{status("Failed", notFound) + `, reason: DeadlineExceeded`}},
		{name: "over its disk limit, and exit 0 on SIGTERM", own: smallDisk, job: complete, want: "Failed Evicted 0", words: "5Mi",
			versions: []string{running, status("Succeeded", exits(0, 50), sandboxDown)}, events: []string{overDisk}},
		{name: "over its disk limit, and killed", own: smallDisk, job: failed, want: "Failed Evicted 137", words: "5Mi",
			versions: []string{running, status("Failed", exits(137, 50), sandboxDown) + `, reason: Evicted, message: over 5Mi`}},
		{name: "over its disk limit after the program's end", own: smallDisk, job: complete, want: "Succeeded 0",
			versions: []string{running, status("Succeeded", exits(0, 48), sandboxDown)}, events: []string{overDisk}},
		{name: "evicted, and the container is removed unread", job: failed, want: "Failed Evicted", words: "low on memory",
			versions: []string{running, status("Failed", notFound) + `, reason: Evicted, message: low on memory`}},
		{name: "evicted, and the exit 0 is then forgotten", job: failed, want: "Failed Evicted 0",
			versions: []string{running, status("Running", exits(0, 50), sandboxDown), status("Failed", notFound) + `, reason: Evicted`}},
		{
			name:  "node pressure, preemption or shutdown, and exit 0 on SIGTERM",
			job:   complete,
			want:  "Failed Evicted 0",
			words: "TerminationByKubelet",
			versions: []string{
				running,
				status("Running", exits(0, 50), sandboxDown),
				status("Succeeded", exits(0, 50), sandboxDown, byKubelet),
			},
		},
		{name: "a node's shutdown, and exit 143", job: failed, want: "Failed Evicted 143", words: "node shutdown",
			versions: []string{status("Failed", exits(143, 50), byKubelet) + `, reason: Terminated, message: imminent node shutdown`}},
		{name: "a node's shutdown after the program was seen to end", job: complete, want: "Succeeded 0",
			versions: []string{status("Running", exits(0, 50), sandboxUp), status("Succeeded", exits(0, 50), sandboxDown, byKubelet)}},
		{
			name:     "an eviction whose first try fails to stop the sandbox",
			job:      complete,
			want:     "Failed Evicted 0",
			words:    "5Mi",
			events:   []string{overDisk},
			versions: []string{status("Running", exits(0, 50), sandboxUp), status("Succeeded", exits(0, 50), sandboxDown)},
		},
		{name: "a node that refuses the pod", job: failed, want: "Failed Evicted", words: "OutOfcpu",
			versions: []string{`phase: Failed, reason: OutOfcpu, message: no room`}},

		// The job's container fails a check.
		{
			name:     "a liveness probe, and exit 0 on SIGTERM",
			own:      probed,
			job:      complete,
			want:     "Failed ProbeFailed 0",
			words:    "liveness probe. no answer",
			versions: []string{running, status("Succeeded", exits(0, 50), sandboxDown)},
			events:   []string{unhealthy, signalled},
		},
		{name: "a liveness probe beside another container", own: probed, want: "Active 0", action: batch.ActionDeleteJob,
			versions: []string{beside(runs, "Running", exits(0, 50), sandboxUp)}, events: []string{unhealthy, signalled}},
		{
			name: "a liveness probe beside a container that never starts",
			own:  probed,
			job:  batch.ClusterJob{Gone: true},
			want: "Failed ProbeFailed 0",
			versions: []string{
				beside(waits("ImagePullBackOff", ""), "Pending", exits(0, 50), sandboxUp),
				deletedAt40 + beside(notFound, "Failed", exits(0, 50)),
			},
			events: []string{unhealthy, signalled},
		},
		{name: "an exit 0 whose events may be on their way, beside another container", own: probed, want: "Active 0",
			versions: []string{beside(runs, "Running", exits(0, 125), sandboxUp)}},
		{name: "a probe that fails and recovers", own: probed, job: complete, want: "Succeeded 0",
			versions: []string{status("Succeeded", exits(0, 50))}, events: []string{unhealthy}},
		{name: "a probe that failed before a drain", own: probed, job: failed, want: "Failed Evicted 143",
			versions: deleted("EvictionByEvictionAPI", 143), events: []string{unhealthy, signalled}},
		{
			name:     "a signal for another container",
			own:      probed,
			job:      complete,
			want:     "Succeeded 0",
			versions: []string{status("Succeeded", exits(0, 50))},
			events:   []string{unhealthy, kubeletEvent("Killing", "proxy", "Stopping container proxy", 20)},
		},
		{name: "a signal whose reason was dropped", own: smallDisk, job: complete, want: "Failed Evicted 0", words: "no event says why",
			versions: []string{status("Succeeded", exits(0, 50))}, events: []string{signalled}},
		{
			name:     "a postStart hook",
			own:      `lifecycle: {postStart: {sleep: {seconds: 1}}}`,
			job:      failed,
			want:     "Failed StartError 137",
			words:    "postStart",
			versions: []string{status("Running", exits(137, 50), sandboxUp), status("Failed", exits(137, 50))},
			events:   []string{kubeletEvent("FailedPostStartHook", "compute", "PostStartHook failed", 2)},
		},

		// Someone deletes the pod.
		{
			name:     "a drain, and exit 0 on SIGTERM",
			versions: deleted("EvictionByEvictionAPI", 0),
			job:      complete,
			want:     "Failed Evicted 0",
			words:    "EvictionAPI",
		},
		{
			name:     "the scheduler's preemption",
			versions: deleted("PreemptionByScheduler", 143),
			job:      failed,
			want:     "Failed Evicted 143",
			words:    "Scheduler",
		},
		{name: "a taint", versions: deleted("DeletionByTaintManager", 143), job: failed, want: "Failed Evicted 143", words: "Taint"},
		{name: "a person", job: failed, want: "Failed Evicted 143", words: "deleted",
			versions: []string{running, deletedAt40 + status("Failed", exits(143, 50))}},
		{name: "a drain, and the container is removed unread", job: failed, want: "Failed Evicted", words: "EvictionAPI",
			versions: []string{running, deletedAt40 + status("Failed", notFound, disrupted("EvictionByEvictionAPI", 40))}},
		{name: "a drain after the program's failure", job: failed, want: "Failed NonZeroExitCode 3",
			versions: []string{deletedAt40 + status("Failed", exits(3, 30), disrupted("EvictionByEvictionAPI", 40))}},
		{name: "an eviction that never came to a deletion", job: failed, want: "Failed NonZeroExitCode 3",
			versions: []string{status("Failed", exits(3, 50), disrupted("EvictionByEvictionAPI", 40))}},
		{
			name:     "a deadline that a policy put on the Job",
			want:     "Failed DeadlineExceeded 143",
			words:    "Job was active",
			versions: []string{running, deletedAt40 + status("Failed", exits(143, 50))},
			job: batch.ClusterJob{
				Verdict: api.PhaseFailed,
				Cause:   batch.Cause{Reason: "DeadlineExceeded", Message: "Job was active too long"},
			},
		},

		// The node fails.
		{
			name:     "a node's restart",
			versions: []string{running, status("Failed", rebooted)},
			job:      failed,
			want:     "Failed Evicted",
			words:    "restarted",
		},
		{
			name:     "a restart that wipes the containers",
			versions: []string{running, status("Failed", notFound)},
			job:      failed,
			want:     "Failed Evicted",
		},
		{name: "a restart under an init container", spec: initial, job: failed, want: "Failed Evicted",
			versions: []string{status("Failed", unstarted) + initState(rebooted)}},
		{name: "a restart that kills a sidecar", spec: sidecar, job: failed, want: "Failed Evicted",
			versions: []string{running, status("Failed", notFound) + initState(exits(137, 50))}},
		{name: "a node that is deleted", job: failed, want: "Failed Orphaned", words: "lost",
			versions: []string{running, status("Failed", runs, disrupted("DeletionByPodGC", 50))}},
		{name: "a node that is deleted after the program's end", job: failed, want: "Succeeded 0",
			versions: []string{beside(runs, "Failed", exits(0, 30), disrupted("DeletionByPodGC", 50))}},
		{
			name:     "a node that has just failed to end the pod",
			want:     "Active 0",
			words:    "cni failed",
			versions: []string{status("Running", exits(0, 90), sandboxUp)},
			events:   []string{kubeletEvent("FailedKillPod", "", "cni failed", 91)},
		},
		{
			name:     "a node that never ends the pod",
			versions: []string{status("Running", exits(0, 10), sandboxUp)},
			want:     "Active 0",
			action:   batch.ActionDeleteJob,
		},
		{name: "a node that does not answer", want: "Active NotReady", words: "stopped answering",
			versions: []string{status("Running", runs, `{type: Ready, status: "False"}`, `{type: ContainersReady, status: "True"}`)}},

		// Init containers and sidecars.
		{name: "an init container fails", spec: initial, job: failed, want: "Failed InitContainerFailed", words: "setup exited with code 2",
			versions: []string{status("Failed", unstarted) + initState(exits(2, 50))}},
		{
			name:     "an init container runs out of memory",
			spec:     initial,
			job:      failed,
			want:     "Failed InitContainerFailed",
			words:    "out of memory",
			versions: []string{status("Failed", unstarted) + initState(outOfMemory)},
		},
		{
			name:     "an init container's wrong command on CRI-O",
			spec:     initial,
			want:     "Active InitContainerFailed",
			action:   batch.ActionDeleteJob,
			versions: []string{status("Pending", unstarted) + initState(waits("CreateContainerError", "open executable: Permission denied"))},
		},
		{name: "an init container never ends", spec: initial, want: "Active Starting", words: "init container setup",
			versions: []string{status("Pending", unstarted) + initState(runs)}},
		{name: "a sidecar never starts up", spec: sidecar, want: "Active Starting", words: "sidecar setup",
			versions: []string{status("Pending", unstarted) + initState(runs)}},
		{name: "a sidecar keeps crashing", spec: sidecar, want: "Active CrashLoopBackOff", words: "container=setup",
			versions: []string{status("Pending", unstarted) + initState(waits("CrashLoopBackOff", "back-off restarting container=setup"))}},
		{name: "a sidecar is slow to stop", spec: sidecar, want: "Active 0", words: "The program has ended. Waiting for container setup",
			versions: []string{status("Running", exits(0, 50)) + initState(runs)}},
		{name: "a sidecar outlasts the time limit", spec: sidecar, job: failed, want: "Succeeded 0",
			versions: []string{status("Failed", exits(0, 90)) + initState(exits(137, 120)) + `, reason: DeadlineExceeded`}},
		{name: "a sidecar outlasts the time limit after a failure", spec: sidecar, job: failed, want: "Failed NonZeroExitCode 3",
			versions: []string{status("Failed", exits(3, 90)) + initState(exits(137, 120)) + `, reason: DeadlineExceeded`}},

		// A container that a webhook added.
		{
			name:     "it outlives a success",
			versions: []string{beside(runs, "Running", exits(0, 50))},
			want:     "Active 0",
			words:    "proxy",
			action:   batch.ActionDeleteJob,
		},
		{
			name:     "it outlives a failure",
			versions: []string{beside(runs, "Running", exits(3, 50))},
			want:     "Active 3",
			action:   batch.ActionDeleteJob,
		},
		{name: "it outlives a failure with a retry left", retries: 1, want: "Active Retrying 3", action: batch.ActionDeleteStrandedPods,
			job: batch.ClusterJob{HasActivePod: true}, versions: []string{beside(runs, "Running", exits(3, 50))}},
		{name: "it never starts", want: "Active 0", action: batch.ActionDeleteJob,
			versions: []string{beside(waits("ImagePullBackOff", ""), "Pending", exits(0, 50))}},
		{name: "it is stopped after a success", job: batch.ClusterJob{Gone: true}, want: "Succeeded 0",
			versions: []string{beside(runs, "Running", exits(0, 40)), deletedAt40 + beside(exits(143, 50), "Failed", exits(0, 40))}},
		{
			name:     "it fails while the program runs",
			versions: []string{beside(exits(9, 5), "Running", runs)},
			want:     "Active",
			words:    "running",
		},
		{
			name:     "it fails the pod of a success",
			versions: []string{beside(exits(9, 5), "Failed", exits(0, 50))},
			job:      failed,
			want:     "Succeeded 0",
		},
		{name: "it fails the pod of a success with a retry left", retries: 1, want: "Active 0", action: batch.ActionDeleteJob,
			versions: []string{beside(exits(9, 5), "Failed", exits(0, 50))}},
		{name: "it is about to fail the pod of a success with a retry left", retries: 1, want: "Active 0", action: batch.ActionDeleteJob,
			versions: []string{beside(exits(9, 5), "Running", exits(0, 50), sandboxUp)}},
		{name: "it outlives a container that was lost", job: batch.ClusterJob{Gone: true}, want: "Failed Evicted",
			versions: []string{beside(runs, "Running", notFound), deletedAt40 + beside(exits(0, 50), "Failed", notFound)}},
		{
			name: "it is evicted after a success",
			job:  failed,
			want: "Succeeded 0",
			versions: []string{
				beside(runs, "Running", exits(0, 30)),
				beside(exits(137, 50), "Failed", exits(0, 30), byKubelet) + `, reason: Evicted`,
			},
		},

		// The pod does not start.
		{name: "no node fits", spec: `nodeName: ""`, want: "Active Unschedulable", words: "Insufficient cpu",
			versions: []string{`conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: Insufficient cpu}]`}},
		{name: "a scheduling gate", spec: `nodeName: ""`, want: "Active HeldByController",
			versions: []string{`conditions: [{type: PodScheduled, status: "False", reason: SchedulingGated}]`}},
		{name: "a scheduler that is not installed", spec: `nodeName: "", schedulerName: volcano`, want: "Active Starting", words: "volcano",
			versions: []string{`phase: Pending`}},
		{name: "an image that cannot be pulled", versions: pending(waits("ErrImagePull", "not found")), want: "Active ImagePullBackOff"},
		{
			name:     "an invalid image name",
			versions: pending(waits("InvalidImageName", "")),
			want:     "Active Rejected",
			action:   batch.ActionDeleteJob,
		},
		{
			name:     "a component's Secret is missing",
			versions: pending(waits("CreateContainerConfigError", `secret "login" not found`)),
			want:     "Active MissingSecret",
		},
		{
			name:     "our own Secret is missing",
			versions: pending(waits("ContainerCreating", "")),
			want:     "Active MissingSecret",
			action:   batch.ActionRestoreSecret,
			events:   []string{kubeletEvent("FailedMount", "", `secret "shared" not found`, 5)},
		},
		{name: "the node has no network", versions: pending(waits("ContainerCreating", "")), want: "Active NetworkNotReady", words: "cni",
			events: []string{kubeletEvent("NetworkNotReady", "", "cni plugin not initialized", 5)}},
	}
}

func TestEveryWayThatAPodEndsOrHangs(t *testing.T) {
	for _, e := range endings() {
		t.Run(e.name, func(t *testing.T) {
			versions := e.readVersions(t)
			// A live read can be ahead of the watch, and a new leader's watch behind the store.
			late := append(versions[:len(versions):len(versions)], versions[0])
			for order, seen := range map[string][]batch.Pod{"in order": versions, "with a late repeat": late} {
				job, step := e.decide(seen, len(versions)-1)
				got := strings.TrimSpace(string(job.Phase) + " " + job.Reason)
				if job.ExitCode != nil {
					got += fmt.Sprint(" ", *job.ExitCode)
				}
				if got != e.want || step.Action != e.action || !strings.Contains(job.Message, e.words) {
					t.Errorf("%s: got %q, action %d and %q; want %q, action %d and %q",
						order, got, step.Action, job.Message, e.want, e.action, e.words)
				}
				if job.Phase == api.PhaseSucceeded && job.Failed != 0 || job.Phase == api.PhaseFailed && job.Failed == 0 && e.job.Failed > 0 {
					t.Errorf("%s: %s with %d failures", order, job.Phase, job.Failed)
				}
			}
		})
	}
}

func TestEventsAreReadLiveOnlyWhenNothingElseCanTell(t *testing.T) {
	needed := map[string]bool{
		"exit 0": false,
		"over its disk limit, and exit 0 on SIGTERM": true,
		"over its disk limit, and killed":            false,
		"a liveness probe, and exit 0 on SIGTERM":    true,
	}
	for _, e := range endings() {
		want, listed := needed[e.name]
		if !listed {
			continue
		}
		delete(needed, e.name)
		e.events = nil // their watch lags
		j := claimed(e.retries)
		e.job.UID = "job"
		step := batch.Decide(&batch.Batch{}, j, batch.Observation{Job: &e.job, Pods: e.readVersions(t)}, momentOfEnding)
		if asks := step.Action == batch.ActionConfirm; asks != want {
			t.Errorf("%s: asks for a live read: %t", e.name, asks)
		}
	}
	if len(needed) > 0 {
		t.Errorf("no such endings: %v", needed)
	}
}

func TestAResultThatAnEventMayOverturnIsHeldBack(t *testing.T) {
	e := ending{own: `resources: {limits: {ephemeral-storage: 5Mi}}`, versions: []string{status("Succeeded", exits(0, 129))}}
	job := batch.ClusterJob{UID: "job", Verdict: api.PhaseSucceeded, Ended: momentOfEnding.Now}
	j := claimed(0)

	step := batch.Decide(&batch.Batch{}, j, batch.Observation{Job: &job, Pods: e.readVersions(t), Confirmed: true}, momentOfEnding)

	if !j.Live() || !step.LookAt.After(momentOfEnding.Now) {
		t.Errorf("the job is %s, and the next step %+v", j.Phase, step)
	}
}

var (
	secondZero     = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	secondMark     = regexp.MustCompile(`@\d+`)
	momentOfEnding = batch.Moment{Now: secondZero.Add(130 * time.Second), LostNodeAfter: time.Hour}
)

func withTimes(text string) string {
	return secondMark.ReplaceAllStringFunc(text, func(mark string) string {
		seconds, _ := strconv.Atoi(mark[1:])
		return strconv.Quote(secondZero.Add(time.Duration(seconds) * time.Second).Format(time.RFC3339))
	})
}

// readVersions reads each version of the pod. The events arrive with the last, and explain all that is known by then.
func (e ending) readVersions(t *testing.T) (versions []batch.Pod) {
	spec := e.spec
	if !strings.Contains(spec, "nodeName") {
		spec = "nodeName: far, " + spec
	}
	for _, version := range e.versions {
		metadata, status, found := strings.Cut(version, " | ")
		if !found {
			metadata = ""
			status = version
		}
		pod := fromYAML[corev1.Pod](t, withTimes(fmt.Sprintf(
			"metadata: {name: pod, %s, %s}\nspec: {activeDeadlineSeconds: 100, containers: [{name: compute, %s}], %s}\nstatus: {startTime: @0, %s}",
			ourPod, metadata, e.own, spec, status)))
		versions = append(versions, *PodState("ours", &pod).Pod)
	}
	if len(e.events) == 0 {
		return versions
	}
	var warnings Warnings
	for _, event := range e.events {
		warnings = warnings.With(WarningOf(new(fromYAML[corev1.Event](t, withTimes(event)))))
	}
	known := versions[0]
	for _, version := range versions[1:] {
		known = batch.MergePod(known, version)
	}
	versions[len(versions)-1] = warnings.Explain(known, "compute")
	return versions
}

func claimed(retries int32) *batch.Job {
	j := &batch.Job{Attempt: 1, Phase: api.PhaseWaiting}
	j.Claim(batch.AttemptPolicy{BackoffLimit: retries}, "shared", 0)
	return j
}

// decide shows the rules one version at a time, and from the final one on also what became of the Job.
func (e ending) decide(versions []batch.Pod, final int) (api.JobStatus, batch.Step) {
	b := &batch.Batch{Name: sampleBatch}
	j := claimed(e.retries)
	var step batch.Step
	for i, pod := range versions {
		var job batch.ClusterJob
		if i == len(versions)-1 {
			job = e.job
		}
		job.UID = "job"
		step = batch.Decide(b, j, batch.Observation{Job: &job, Pods: []batch.Pod{pod}, Confirmed: i >= final}, momentOfEnding)
	}
	return b.JobStatus(j, nil), step
}
