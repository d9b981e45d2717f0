package kube

import (
	"cmp"
	"regexp"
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
	WarningKill                         // why the kubelet ended a container
	WarningKillError                    // why it could not
)

var (
	failedProbe   = regexp.MustCompile(`failed (liveness|startup) probe`)
	containerPath = regexp.MustCompile(`^spec\.\w+\{(.+)\}$`)
)

// SeeWarning reads an event.
func SeeWarning(event *corev1.Event) *Warning {
	w := &Warning{ObjectMeta: identity(&event.ObjectMeta), At: utc(&event.LastTimestamp)}
	kill := func(why batch.Cause) {
		w.Kind = WarningKill
		w.Cause = why
		w.At = utc(&event.FirstTimestamp) // a repeat can come after the container's end
	}
	switch event.Reason {
	case "FailedCreate", "FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedPrepareDynamicResources",
		"FailedCreatePodContainer", "FailedCreatePodSandBox", "NetworkNotReady":
		w.Cause = obstacle(event.Reason, event.Message)
	case "Evicted", "Preempting":
		// Others, such as the vertical pod autoscaler and Karpenter, use these words for pods that they delete.
		if event.Source.Component == "kubelet" {
			kill(evicted(event.Message))
		}
	case "FailedPostStartHook":
		kill(startError("its postStart hook failed."))
	case "Killing":
		probe := failedProbe.FindStringSubmatch(event.Message)
		if probe != nil {
			kill(cause(batch.ReasonProbeFailed, "The kubelet ended the program because it failed its "+probe[1]+" probe."))
		}
	case "FailedKillPod":
		w.Kind = WarningKillError
		w.Cause = cause(event.Reason, event.Message)
	}
	if w.Cause.Reason == "" {
		return w
	}
	w.About = string(event.InvolvedObject.UID)
	w.AboutName = event.InvolvedObject.Name
	path := containerPath.FindStringSubmatch(event.InvolvedObject.FieldPath)
	if path != nil {
		w.Container = path[1]
	}
	return w
}

// Warnings are the events about one object that still matter.
type Warnings struct {
	Obstacle  *Warning // the latest
	killError *Warning
	kills     []*Warning // the first for each container, and for the whole pod
}

// With adds an event. They may come in any order, and more than once.
func (ws Warnings) With(w *Warning) Warnings {
	switch w.Kind {
	case WarningObstacle:
		if ws.Obstacle == nil || !w.At.Before(ws.Obstacle.At) {
			ws.Obstacle = w
		}
	case WarningKillError:
		ws.killError = w
	case WarningKill:
		kills := []*Warning{w}
		for _, known := range ws.kills {
			switch {
			case known.Container != w.Container:
				kills = append(kills, known)
			case known.At.Before(w.At):
				return ws
			}
		}
		ws.kills = kills
	}
	return ws
}

// Explain adds to a pod what its events say. container names the job's own.
func (ws Warnings) Explain(pod batch.Pod, container string) batch.Pod {
	if ws.Obstacle != nil && pod.State == api.PodStatePending {
		pod.Cause = cmp.Or(pod.Cause, ws.Obstacle.Cause)
	}
	if ws.killError != nil {
		pod.KillError = ws.killError.Cause.Message
	}
	for _, kill := range ws.kills {
		ours := kill.Container == "" || kill.Container == container
		// The kubelet dates both the event and the container's end, and sends the event before the signal.
		cameFirst := !pod.Ended.IsZero() && !pod.Ended.Before(kill.At) || pod.Ended.IsZero() && pod.Done
		if ours && cameFirst {
			pod = pod.CutShort(kill.Cause)
		}
	}
	return pod
}
