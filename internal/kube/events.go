package kube

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A Warning is what we keep of an event about a Job or a pod. Some causes are told nowhere else.
type Warning struct {
	metav1.ObjectMeta // identity only

	About     string // the object's UID; empty if the event explains nothing
	AboutName string
	Container string // empty if it is about the whole object
	Kind      WarningKind
	Cause     batch.Cause
	At        time.Time
}

// A WarningKind says what an event explains.
type WarningKind int

// The kinds of warning.
const (
	WarningObstacle  WarningKind = iota // why a pod is not made, or does not start
	WarningKill                         // why the kubelet ended a container or a whole pod
	WarningSignal                       // that it did, for a reason that the event may not give
	WarningProbe                        // a failure of a probe that can get a container killed
	WarningKillError                    // why the kubelet could not end a pod
)

var (
	failedProbe   = regexp.MustCompile(`^(Liveness|Startup) probe failed:?`)
	containerPath = regexp.MustCompile(`^spec\.\w+\{(.+)\}$`)
)

// WarningOf reads an event.
func WarningOf(event *corev1.Event) *Warning {
	w := &Warning{ObjectMeta: identity(&event.ObjectMeta), At: utc(&event.LastTimestamp)}
	w.Kind, w.Cause = readEvent(event)
	if w.Cause.Reason == "" {
		return w
	}
	if w.Kind == WarningKill || w.Kind == WarningSignal {
		w.At = utc(&event.FirstTimestamp) // a repeat can come after the container's end
	}
	w.About = string(event.InvolvedObject.UID)
	w.AboutName = event.InvolvedObject.Name
	path := containerPath.FindStringSubmatch(event.InvolvedObject.FieldPath)
	if path != nil {
		w.Container = path[1]
	}
	return w
}

// readEvent gives no cause for an event that explains nothing.
func readEvent(event *corev1.Event) (WarningKind, batch.Cause) {
	switch event.Reason {
	case "FailedCreate", "FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedPrepareDynamicResources",
		"FailedCreatePodContainer", "FailedCreatePodSandBox", "NetworkNotReady":
		return WarningObstacle, obstacle(event.Reason, event.Message)
	case "Evicted", "Preempting":
		// Autoscalers use these words too, for pods that they delete.
		if event.Source.Component == "kubelet" {
			return WarningKill, evicted(event.Message)
		}
	case "FailedPostStartHook":
		return WarningKill, startError("its postStart hook failed.")
	case "Killing":
		return WarningSignal, cause(batch.ReasonEvicted, "The kubelet ended the program, and no event says why.")
	case "Unhealthy":
		probe := failedProbe.FindStringSubmatch(event.Message)
		if probe != nil {
			output := event.Message[len(probe[0]):]
			return WarningProbe, cause(batch.ReasonProbeFailed, "The kubelet ended the program because it failed its "+strings.ToLower(probe[1])+" probe."+output)
		}
	case "FailedKillPod":
		return WarningKillError, cause(event.Reason, event.Message)
	}
	return WarningObstacle, batch.Cause{}
}

// Warnings are the events about one object that still matter: one of each kind for each container.
type Warnings []*Warning

// With adds an event. They may come in any order, and more than once.
func (ws Warnings) With(w *Warning) Warnings {
	i := slices.IndexFunc(ws, func(known *Warning) bool { return known.Kind == w.Kind && known.Container == w.Container })
	if i < 0 {
		return append(ws, w)
	}
	firstCounts := w.Kind == WarningKill || w.Kind == WarningSignal
	if w.At.Before(ws[i].At) == firstCounts {
		ws[i] = w
	}
	return ws
}

// Obstacle gives the latest word on why the object makes no progress, or nil.
func (ws Warnings) Obstacle() *Warning { return ws.find(WarningObstacle, "") }

// find gives the event of a kind that is about the container or its whole pod, or nil.
func (ws Warnings) find(kind WarningKind, container string) *Warning {
	for _, w := range ws {
		if w.Kind == kind && (w.Container == "" || w.Container == container) {
			return w
		}
	}
	return nil
}

// Explain adds to a pod what its events say. container names the job's own.
func (ws Warnings) Explain(pod batch.Pod, container string) batch.Pod {
	if obstacle := ws.Obstacle(); obstacle != nil && pod.State == api.PodStatePending {
		pod.Cause = cmp.Or(pod.Cause, obstacle.Cause)
	}
	if killError := ws.find(WarningKillError, container); killError != nil {
		pod.KillError = killError.Cause.Message
	}
	if kill := ws.find(WarningKill, container); cameBeforeEnd(kill, pod) {
		// If the kubelet's first try to end a pod fails, it reports the container's end with the rest still running.
		pod.Signalled = kill.At.Before(pod.Ended)
		return pod.CutShort(kill.Cause)
	}

	// A probe may fail now and then and do no harm. It counts only if a signal followed that nothing else explains.
	signal := ws.find(WarningSignal, container)
	if !pod.NeedsEvents() || !cameBeforeEnd(signal, pod) {
		return pod
	}
	return pod.CutShort(cmp.Or(ws.find(WarningProbe, container), signal).Cause)
}

// cameBeforeEnd compares two times of the node's clock. The kubelet records an event before it sends the signal.
func cameBeforeEnd(w *Warning, pod batch.Pod) bool {
	switch {
	case w == nil:
		return false
	case pod.Ended.IsZero():
		return pod.Done
	default:
		return !pod.Ended.Before(w.At)
	}
}
