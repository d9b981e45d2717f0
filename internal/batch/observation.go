package batch

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// An Observation is what the worker knows of one attempt in the cluster.
type Observation struct {
	Job       *ClusterJob // its last known state; nil if it was never seen
	Pods      []Pod
	Warning   Cause // why the Job's controller could not make a pod
	Confirmed bool  // a live read went into this, so what is absent is gone
	Occupied  bool  // a placeholder, or someone else's Job, has the attempt's name
	TakenOver bool  // the attempt's Job is there, but has another controller or has lost our labels

	CreateFailure CreateFailure // of the latest create
	UnansweredAt  time.Time     // of the latest create that may still land
	DeleteError   string        // why the latest delete of the Job or a pod failed
}

// A CreateFailure is why an attempt's Job could not be created.
type CreateFailure struct {
	Cause
	Final bool
}

// A ClusterJob is the state of a Kubernetes Job.
type ClusterJob struct {
	UID       string
	Verdict   api.Phase // Succeeded for Complete, Failed for Failed, else empty
	Cause     Cause     // of the condition Failed
	HadPod    bool
	Failed    int32
	Suspended bool // by someone else: we never suspend a real Job
	Gone      bool
	// Finalizers are those that others have added. They keep a deleted Job for as long as they like.
	Finalizers []string

	Created, Started, Ended, DeletionBegan time.Time
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// absorb records what the observation adds to the attempt.
func (a *Attempt) absorb(o Observation) {
	for i := range a.Pods {
		if o.Confirmed && !slices.ContainsFunc(o.Pods, named(a.Pods[i].Name)) {
			a.Pods[i].Gone = true
		}
	}
	for _, seen := range o.Pods {
		i := slices.IndexFunc(a.Pods, named(seen.Name))
		known := i >= 0
		if seen.Report != nil && (!known || a.Pods[i].Ended.IsZero()) {
			a.Report = mergeReport(a.Report, seen.Report)
		}
		seen.Report = nil
		if known {
			a.Pods[i] = MergePod(a.Pods[i], seen)
		} else {
			a.Pods = append(a.Pods, seen)
		}
	}
	slices.SortStableFunc(a.Pods, func(x, y Pod) int { return x.Created.Compare(y.Created) })

	var failed, miscounted int32
	for _, pod := range a.Pods {
		if pod.ExitCode != nil {
			a.ExitCode = pod.ExitCode
		}
		if pod.succeeded() {
			// Kubernetes may count this pod as failed for another container's sake, and even replace it.
			if pod.CountedFailed || !pod.Done {
				miscounted = 1
			}
			break
		}
		if pod.State == api.PodStateFailed && !pod.Interrupted() && a.Policy.actionOn(pod) != api.FailureActionIgnore {
			failed++
		}
	}
	// The Job's own count lags, and during a deletion includes the pods killed by it.
	if o.Job != nil && o.Job.DeletionBegan.IsZero() {
		failed = max(failed, o.Job.Failed-miscounted)
	}
	a.Failed = max(a.Failed, failed)

	if o.Job != nil {
		a.Created, a.Started = earliest(a.Created, o.Job.Created), earliest(a.Started, o.Job.Started)
	}
	if len(a.Pods) > 0 || o.Job != nil && o.Job.HadPod {
		a.Phase = api.PhaseActive
	}
}

// hasUnseenPod reports whether the attempt waits on a pod that only the store knows of.
// Such a pod went before this leader's watch began, so no event will tell of it.
func (a *Attempt) hasUnseenPod(o Observation) bool {
	return slices.ContainsFunc(a.Pods, func(p Pod) bool {
		return !p.quiet() && !slices.ContainsFunc(o.Pods, named(p.Name))
	})
}

func named(name string) func(Pod) bool {
	return func(p Pod) bool { return p.Name == name }
}

// mergeReport lays the report that a program left on exit over the one that it sent.
func mergeReport(sent, left *api.Report) *api.Report {
	if sent == nil {
		return left
	}
	merged := api.Report{Progress: cmp.Or(left.Progress, sent.Progress), Message: cmp.Or(left.Message, sent.Message), Result: left.Result}
	if merged.Result == nil {
		merged.Result = sent.Result
	}
	if len(sent.Metrics)+len(left.Metrics) > 0 {
		merged.Metrics = api.Metrics{}
		maps.Copy(merged.Metrics, sent.Metrics)
		maps.Copy(merged.Metrics, left.Metrics)
	}
	return &merged
}
