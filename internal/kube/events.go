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

// A Warning is what Batchyard needs to know of an event about a Job or a pod.
// Some causes, such as a volume that cannot be mounted, show in no object's status.
type Warning struct {
	metav1.ObjectMeta // the event's name, namespace, UID and resource version only

	About     string // the object's UID; empty if the event explains nothing
	AboutName string // the object's name
	Container string // empty if it is about the whole object
	Kind      WarningKind
	Cause     batch.Cause
	At        time.Time // when it first happened, for a kill or a signal; otherwise when it last happened
}

// A WarningKind says what an event explains.
type WarningKind int

// The kinds of warning.
const (
	WarningObstacle  WarningKind = iota // why a pod is not made, or does not start
	WarningKill                         // why the kubelet ended a container or a whole pod
	WarningSignal                       // the kubelet signalled a container to stop, and may not say why
	WarningProbe                        // a failure of a probe that can get a container killed
	WarningKillError                    // why the kubelet could not end a pod
)

// firstCounts reports whether the first event of this kind matters, and not the latest. A kill or a
// signal counts only if it came before the container's end, and a repeat of it can come afterwards.
func (k WarningKind) firstCounts() bool {
	return k == WarningKill || k == WarningSignal
}

var (
	failedProbe   = regexp.MustCompile(`^(Liveness|Startup) probe failed:?`)
	containerPath = regexp.MustCompile(`^spec\.\w+\{(.+)\}$`) // such as spec.containers{compute}
)

// WarningOf reads an event.
func WarningOf(event *corev1.Event) *Warning {
	w := &Warning{ObjectMeta: identity(&event.ObjectMeta), At: utc(&event.LastTimestamp)}
	w.Kind, w.Cause = readEvent(event)
	if w.Cause.Reason == "" {
		return w
	}
	if w.Kind.firstCounts() {
		w.At = utc(&event.FirstTimestamp)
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
		match := failedProbe.FindStringSubmatch(event.Message)
		if match != nil {
			probe := strings.ToLower(match[1])
			output := event.Message[len(match[0]):]
			message := "The kubelet ended the program because it failed its " + probe + " probe." + output
			return WarningProbe, cause(batch.ReasonProbeFailed, message)
		}
	case "FailedKillPod":
		return WarningKillError, cause(event.Reason, event.Message)
	}
	return WarningObstacle, batch.Cause{}
}

// Warnings are the events about one object that still matter: one of each kind for each container.
type Warnings []*Warning

// With adds an event. Events may come in any order, and more than once.
func (ws Warnings) With(w *Warning) Warnings {
	i := slices.IndexFunc(ws, func(known *Warning) bool {
		return known.Kind == w.Kind && known.Container == w.Container
	})
	if i < 0 {
		return append(ws, w)
	}
	if w.supersedes(ws[i]) {
		ws[i] = w
	}
	return ws
}

// supersedes reports whether w takes the place of a known warning of the same kind.
func (w *Warning) supersedes(known *Warning) bool {
	isEarlier := w.At.Before(known.At)
	if w.Kind.firstCounts() {
		return isEarlier
	}
	return !isEarlier
}

// Obstacle gives the latest event that says why the object makes no progress, or nil.
func (ws Warnings) Obstacle() *Warning { return ws.find(WarningObstacle, "") }

// find gives the event of a kind that is about the container or its whole pod, or nil.
func (ws Warnings) find(kind WarningKind, container string) *Warning {
	for _, w := range ws {
		applies := w.Container == "" || w.Container == container
		if w.Kind == kind && applies {
			return w
		}
	}
	return nil
}

// Explain adds to a pod what its events say. container is the name of the job's container.
func (ws Warnings) Explain(pod batch.Pod, container string) batch.Pod {
	obstacle := ws.Obstacle()
	if obstacle != nil && pod.State == api.PodStatePending {
		pod.Cause = cmp.Or(pod.Cause, obstacle.Cause)
	}
	killError := ws.find(WarningKillError, container)
	if killError != nil {
		pod.KillError = killError.Cause.Message
	}

	kill := ws.find(WarningKill, container)
	if cameBeforeEnd(kill, pod) {
		// If the kubelet's first try to end a pod fails, it reports the container's end while the sandbox
		// still runs. That looks as if the container had ended by itself, and Signalled overrules it.
		pod.Signalled = kill.At.Before(pod.Ended)
		return pod.CutShort(kill.Cause)
	}

	// A probe may fail now and then and do no harm. It counts only if a signal followed that nothing else explains.
	signal := ws.find(WarningSignal, container)
	if !pod.NeedsEvents() || !cameBeforeEnd(signal, pod) {
		return pod
	}
	probe := ws.find(WarningProbe, container)
	if probe != nil {
		return pod.CutShort(probe.Cause)
	}
	return pod.CutShort(signal.Cause)
}

// cameBeforeEnd reports whether there is an event, and it came no later than the container's end. Both times
// are whole seconds on the node's clock. A tie counts, because the kubelet records the event before it signals.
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
