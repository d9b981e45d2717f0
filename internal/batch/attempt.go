package batch

import (
	"cmp"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// An Attempt is one run of a job, as one Kubernetes Job. It ends only once its
// pods have, so an attempt that has not ended is one that holds a slot.
type Attempt struct {
	Job       JobKey
	Number    int32
	Component string
	Shape     int64
	Policy    AttemptPolicy
	Secret    string // the shared Secret with its token and payload
	Epoch     int64  // the lease under which it was last prepared for creation

	UID           string    // once set, the Job is never created again
	NameHeldUntil time.Time // a create may land until then
	StartClock    time.Time // since when it has waited for a container
	GaveUp        Cause     // committed before the Job is deleted for it

	Phase    api.Phase
	Stage    Stage
	Cause    Cause
	Failed   int32
	ExitCode *int32
	Pods     []Pod
	Report   *api.Report
	Released bool // nothing of it is left in the cluster

	// SentReportError says what was left out of the last report that the job sent over HTTP.
	SentReportError string

	Created, Started, Ended time.Time
}

// A Stage is how far an attempt has come towards a running container.
type Stage string

// The stages.
const (
	StageBlocked  Stage = "Blocked"  // by something of its own, which says nothing of jobs like it
	StageRefused  Stage = "Refused"  // the cluster pushes back
	StageUnplaced Stage = "Unplaced" // no pod on a node
	StagePlaced   Stage = "Placed"
	StageStarted  Stage = "Started"
)

// AttemptPolicy are the settings by which an attempt is judged. They are stored with
// it, so that watching it never reads the wide description.
type AttemptPolicy struct {
	Image         string             `json:"image,omitempty"`
	Resources     *api.Resources     `json:"resources,omitempty"`
	MaxMemory     string             `json:"maxMemory,omitempty"`
	BackoffLimit  int32              `json:"backoffLimit,omitempty"`
	FailurePolicy *api.FailurePolicy `json:"failurePolicy,omitempty"`
	StartTimeout  *int64             `json:"startTimeoutSeconds,omitempty"`
	RestartPolicy *api.RestartPolicy `json:"restartPolicy,omitempty"`
	HasService    bool               `json:"hasService,omitempty"`
	Overrides     *Settings          `json:"overrides,omitempty"`
}

// Effective gives the settings that an attempt runs with.
func (r *Revision) Effective(defaults, own Settings, overrides *Settings) Settings {
	requested := Merge(own, defaults)
	if overrides != nil {
		requested = Override(*overrides, requested)
	}
	return r.Resolve(requested)
}

// AttemptPolicy picks an attempt's terms from its effective settings.
func (r *Revision) AttemptPolicy(s Settings) AttemptPolicy {
	return AttemptPolicy{
		Image: s.Image, Resources: s.Resources, MaxMemory: r.MaxResources["memory"], BackoffLimit: *s.BackoffLimit,
		FailurePolicy: s.FailurePolicy, StartTimeout: s.StartTimeoutSeconds, RestartPolicy: s.RestartPolicy,
		HasService: len(r.Ports) > 0,
	}
}

// actionOn gives what the failure policy makes of a failed pod.
func (t AttemptPolicy) actionOn(pod Pod) api.FailureAction {
	if t.FailurePolicy == nil || pod.ExitCode == nil || *pod.ExitCode == 0 {
		return api.FailureActionCount
	}
	for _, rule := range t.FailurePolicy.Rules {
		if slices.Contains(rule.OnExitCodes.Values, *pod.ExitCode) == (rule.OnExitCodes.Operator == api.OperatorIn) {
			return rule.Action
		}
	}
	return api.FailureActionCount
}

func (a *Attempt) lastPod() Pod {
	if len(a.Pods) == 0 {
		return Pod{}
	}
	return a.Pods[len(a.Pods)-1]
}

// failedByRule reports whether the last pod's exit code matches a FailJob rule, so that Kubernetes makes no other.
func (a *Attempt) failedByRule() bool {
	last := a.lastPod()
	return last.State == api.PodStateFailed && a.Policy.actionOn(last) == api.FailureActionFailJob
}

// failedForGood reports whether a FailJob rule rules out a restart too. The rule is about the
// program's own exit codes, so one that came of an eviction's signal does not count.
func (a *Attempt) failedForGood() bool {
	last := a.lastPod()
	return a.failedByRule() && !last.Interrupted() && last.Cause.Reason != ReasonEvicted
}

// succeeded reports whether the program has run to a good end in any of the attempt's pods.
func (a *Attempt) succeeded() bool {
	return slices.ContainsFunc(a.Pods, Pod.succeeded)
}

// decided reports whether the pods seen so far fix the attempt's result.
func (a *Attempt) decided() bool {
	return a.succeeded() || a.lastPod().failed() && a.retriesSpent()
}

// reportError says what was wrong with the report file of the last pod that ended, or else with the last report sent.
func (a *Attempt) reportError() string {
	for _, pod := range slices.Backward(a.Pods) {
		if !pod.Ended.IsZero() {
			return cmp.Or(pod.ReportError, a.SentReportError)
		}
	}
	return a.SentReportError
}

func (a *Attempt) retriesSpent() bool {
	return a.Failed > a.Policy.BackoffLimit || a.failedByRule()
}

// runTime adds up how long the attempt's containers ran.
func (a *Attempt) runTime() (total time.Duration) {
	for _, pod := range a.Pods {
		end := pod.Ended
		if end.IsZero() {
			end = a.Ended
		}
		if !pod.Started.IsZero() {
			total += end.Sub(pod.Started)
		}
	}
	return total
}
