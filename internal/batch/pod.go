package batch

import (
	"cmp"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A Pod is one pod of an attempt. It is a stored format, and outlasts the pod.
//
// State, Cause, ExitCode, Started and Ended are about the job's own container.
// The pod's phase is no guide to them: Kubernetes lets every container decide
// it, and calls a pod Succeeded whose program exited 0 on the kubelet's SIGTERM.
type Pod struct {
	Name         string       `json:"name"`
	Node         string       `json:"node,omitempty"`
	State        api.PodState `json:"state"`
	Shown        Cause        `json:"shown,omitzero"`    // Kubernetes' own words
	Cause        Cause        `json:"cause,omitzero"`    // why it waits or failed
	Unready      string       `json:"unready,omitempty"` // why it is not ready although its container runs
	ExitCode     *int32       `json:"exitCode,omitempty"`
	RestartCount int32        `json:"restartCount,omitempty"`
	ImageID      string       `json:"imageId,omitempty"`
	Done         bool         `json:"done,omitempty"` // all its containers have ended
	Gone         bool         `json:"gone,omitempty"`
	Forced       bool         `json:"forced,omitempty"` // deleted with no grace period

	// CutShortBy is why the kubelet ended the container without any deletion, or why the node was given up.
	CutShortBy Cause `json:"cutShortBy,omitzero"`
	// EndedFirst means that the container is known to have ended by itself, so CutShortBy is not about it.
	EndedFirst bool `json:"endedFirst,omitempty"`
	// Signalled means that the kubelet began to end the container before it ended. That outweighs EndedFirst.
	Signalled bool `json:"signalled,omitempty"`
	// MayEndSilently means that the kubelet may have ended the container in a way that only an event tells of.
	MayEndSilently bool `json:"mayEndSilently,omitempty"`
	// CountedFailed means that the pod's phase is Failed or is bound to be, which is what the Job's controller goes by.
	CountedFailed bool `json:"countedFailed,omitempty"`

	// Others names the other containers that run.
	Others []string `json:"others,omitempty"`
	// KeptAlive means that an ordinary container beside the job's has not ended. Unlike a sidecar, nothing will stop it.
	KeptAlive bool `json:"keptAlive,omitempty"`
	// DoneBy is when the pod's grace period after the program's end is over. It is zero once the pod is done.
	DoneBy time.Time `json:"doneBy,omitzero"`
	// Stuck means that the kubelet is long past DoneBy, and still has not ended the pod.
	Stuck bool `json:"stuck,omitempty"`
	// Finalizers are those that others have added.
	Finalizers []string `json:"finalizers,omitempty"`
	// KillError is what the kubelet said when it failed to stop the pod.
	KillError string `json:"killError,omitempty"`

	Created       time.Time `json:"created,omitzero"`
	Started       time.Time `json:"started,omitzero"`
	Ended         time.Time `json:"ended,omitzero"`
	DeletionBegan time.Time `json:"deletionBegan,omitzero"` // zero if the container was seen to end first
	DeleteBy      time.Time `json:"deleteBy,omitzero"`
	// GiveUpAt is when a shutdown stops waiting for this pod. It is set only once the pod is late.
	GiveUpAt time.Time `json:"giveUpAt,omitzero"`

	Report      *api.Report `json:"-"` // from the termination message
	ReportError string      `json:"reportError,omitempty"`
}

// Interrupted reports whether deletion began before the container ended. Times
// are whole seconds, and a tie counts as interrupted: that is how a program
// that exits at once on SIGTERM looks.
func (p Pod) Interrupted() bool {
	return !p.DeletionBegan.IsZero() && (p.Ended.IsZero() || !p.Ended.Before(p.DeletionBegan))
}

// NeedsEvents reports whether the container has ended, and only the pod's events can tell if the kubelet made it.
func (p Pod) NeedsEvents() bool {
	return p.MayEndSilently && !p.EndedFirst && !p.Interrupted() && p.CutShortBy.Reason == ""
}

// Stranded reports whether the program has ended in a pod that will not end by itself.
func (p Pod) Stranded() bool {
	return (p.KeptAlive || p.Stuck) && !p.quiet() && (p.succeeded() || p.failed())
}

// CutShort records that something other than the program ended the container.
// The pod has then failed for that cause, whatever its exit code, unless the container had ended first.
func (p Pod) CutShort(cause Cause) Pod {
	p.CutShortBy = cmp.Or(p.CutShortBy, cause)
	if p.CutShortBy.Reason != "" && p.containerIsOver() && (p.Signalled || !p.EndedFirst) {
		p.State = api.PodStateFailed
		p.Cause = p.CutShortBy
	}
	return p
}

// containerIsOver is true also of a container that was lost, and so has no time of its end.
func (p Pod) containerIsOver() bool {
	return p.Done || p.State == api.PodStateFailed || !p.Ended.IsZero()
}

func (p Pod) quiet() bool { return p.Done || p.Gone }

func (p Pod) succeeded() bool { return p.State == api.PodStateSucceeded && !p.Interrupted() }

func (p Pod) failed() bool { return p.State == api.PodStateFailed && !p.Interrupted() }

// outlivesProgram reports whether the program has ended while something keeps its pod from ending.
func (p Pod) outlivesProgram() bool {
	return !p.Ended.IsZero() && !p.quiet() && (p.KeptAlive || p.Stuck || len(p.Others) > 0 || p.KillError != "")
}

// MergePod folds a later sighting of a pod into an earlier one. What a pod did
// is never unlearned, however late or repeated the sighting.
//
// The container's fields come from the sighting that knows most about it. That is not
// always the last: the kubelet forgets an exit code once it has removed the container.
func MergePod(earlier, later Pod) Pod {
	merged, other := later, earlier
	if knowsMore(earlier, later) {
		merged, other = earlier, later
	}
	merged.Started = cmp.Or(merged.Started, other.Started)
	merged.ImageID = cmp.Or(merged.ImageID, other.ImageID)
	merged.Report = cmp.Or(merged.Report, other.Report)
	merged.ReportError = cmp.Or(merged.ReportError, other.ReportError)
	merged.Signalled = earlier.Signalled || later.Signalled
	merged.MayEndSilently = earlier.MayEndSilently || later.MayEndSilently

	merged.Done = earlier.Done || later.Done
	merged.CountedFailed = earlier.CountedFailed || later.CountedFailed
	merged.Gone = earlier.Gone || later.Gone
	merged.Forced = earlier.Forced || later.Forced
	merged.Finalizers = later.Finalizers
	merged.KillError = cmp.Or(later.KillError, earlier.KillError)
	switch {
	case merged.Done:
		merged.Others = nil
		merged.KeptAlive = false
		merged.DoneBy = time.Time{}
	case !later.Ended.IsZero():
		merged.Others = later.Others
		merged.KeptAlive = later.KeptAlive
	}

	merged.DeleteBy = earliest(earlier.DeleteBy, later.DeleteBy)
	merged.DeletionBegan = earliest(earlier.DeletionBegan, later.DeletionBegan)
	if endedBeforeDeletion(earlier) || endedBeforeDeletion(later) {
		merged.DeletionBegan = time.Time{}
	}
	return merged.CutShort(other.CutShortBy)
}

// knowsMore reports whether the earlier sighting says more of the container than the later.
func knowsMore(earlier, later Pod) bool {
	bothEnded := !earlier.Ended.IsZero() && !later.Ended.IsZero()
	switch {
	case bothEnded && earlier.RestartCount != later.RestartCount:
		return earlier.RestartCount > later.RestartCount
	case progress(earlier) != progress(later):
		return progress(earlier) > progress(later)
	default:
		return earlier.Done
	}
}

// progress ranks sightings: waiting, running, over with no end known, ended, and ended by itself.
func progress(p Pod) int {
	switch {
	case p.EndedFirst:
		return 4
	case !p.Ended.IsZero():
		return 3
	case p.containerIsOver():
		return 2
	case p.State != api.PodStatePending:
		return 1
	default:
		return 0
	}
}

func endedBeforeDeletion(p Pod) bool {
	return p.containerIsOver() && p.DeletionBegan.IsZero()
}
