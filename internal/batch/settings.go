package batch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
)

const (
	defaultTimeLimit int64 = 12 * 3600
	// A job this long would keep an autoscaler from freeing its node for days.
	evictableTimeLimit int64 = 3 * 24 * 3600
)

// Merge lays a job's settings over its batch's defaults. The result shares no
// map with either; its lists and pointers may be shared, and are read-only.
//
// As in Radix, image and tag are independent, so a default tag applies to a
// job's own image, unless that is pinned by digest.
func Merge(over, under Settings) Settings {
	merged := Settings{
		Image:               cmp.Or(over.Image, under.Image),
		ImageTagName:        cmp.Or(over.ImageTagName, under.ImageTagName),
		Command:             listOver(over.Command, under.Command),
		Args:                listOver(over.Args, under.Args),
		Variables:           keysOver(over.Variables, under.Variables),
		Resources:           mergeResources(over.Resources, under.Resources),
		Node:                cmp.Or(over.Node, under.Node),
		Runtime:             cmp.Or(over.Runtime, under.Runtime),
		RunAsUser:           cmp.Or(over.RunAsUser, under.RunAsUser),
		TimeLimitSeconds:    cmp.Or(over.TimeLimitSeconds, under.TimeLimitSeconds),
		BackoffLimit:        cmp.Or(over.BackoffLimit, under.BackoffLimit),
		FailurePolicy:       cmp.Or(over.FailurePolicy, under.FailurePolicy),
		SafeToRestart:       cmp.Or(over.SafeToRestart, under.SafeToRestart),
		StartTimeoutSeconds: cmp.Or(over.StartTimeoutSeconds, under.StartTimeoutSeconds),
		RestartPolicy:       cmp.Or(over.RestartPolicy, under.RestartPolicy),
	}
	if strings.Contains(over.Image, "@") {
		merged.ImageTagName = over.ImageTagName
	}
	if over.Node != nil && under.Node != nil {
		merged.Node = &api.Node{Gpu: cmp.Or(over.Node.Gpu, under.Node.Gpu), GpuCount: cmp.Or(over.Node.GpuCount, under.Node.GpuCount)}
	}
	return merged
}

// Override lays the settings of a restart or a copy over earlier ones. It is
// Merge, except that a new image is not given the earlier tag: that tag may be
// what the caller is fixing.
func Override(over, earlier Settings) Settings {
	if over.Image != "" {
		earlier.ImageTagName = ""
	}
	return Merge(over, earlier)
}

// Resolve lays requested settings over the component's and fills in the fallbacks.
func (r *Revision) Resolve(requested Settings) Settings {
	s := Override(requested, r.Settings)
	s.Image, s.ImageTagName = WithTag(s.Image, s.ImageTagName), ""
	s.Node = cmp.Or(requested.Node, r.Settings.Node)
	s.Resources = r.resolveResources(requested.Resources)
	if s.TimeLimitSeconds == nil {
		s.TimeLimitSeconds = new(min(defaultTimeLimit, cmp.Or(r.MaxTimeLimit, defaultTimeLimit)))
	}
	if s.BackoffLimit == nil {
		s.BackoffLimit = new(int32)
	}
	if s.SafeToRestart == nil && !r.templateDecidesEviction() {
		s.SafeToRestart = new(*s.TimeLimitSeconds >= evictableTimeLimit)
	}
	return s
}

// SettingsOf picks the per-job settings out of a description.
func SettingsOf(d api.JobScheduleDescription) Settings {
	return Settings{
		Image: d.Image, ImageTagName: d.ImageTagName, Command: d.Command, Args: d.Args, Variables: d.Variables,
		Resources: d.Resources, Node: d.Node, Runtime: d.Runtime, RunAsUser: d.RunAsUser,
		TimeLimitSeconds: d.TimeLimitSeconds, BackoffLimit: d.BackoffLimit, FailurePolicy: d.FailurePolicy,
		SafeToRestart: d.SafeToRestart, StartTimeoutSeconds: d.StartTimeoutSeconds, RestartPolicy: d.RestartPolicy,
	}
}

// Describe gives a description that plans to spec again, but for its dependencies.
func Describe(spec Spec) api.JobScheduleDescription {
	s := spec.Settings
	return api.JobScheduleDescription{
		JobID: spec.JobID, Labels: spec.Labels, PayloadBase64: spec.Payload, PayloadSecretRef: spec.PayloadSecret, Suspend: spec.Suspend,
		Image: s.Image, ImageTagName: s.ImageTagName, Command: s.Command, Args: s.Args, Variables: s.Variables,
		Resources: s.Resources, Node: s.Node, Runtime: s.Runtime, RunAsUser: s.RunAsUser,
		TimeLimitSeconds: s.TimeLimitSeconds, BackoffLimit: s.BackoffLimit, FailurePolicy: s.FailurePolicy,
		SafeToRestart: s.SafeToRestart, StartTimeoutSeconds: s.StartTimeoutSeconds, RestartPolicy: s.RestartPolicy,
	}
}

// listOver tells an empty list, which clears, from an absent one.
func listOver(over, under []string) []string {
	if over != nil {
		return slices.Clip(over)
	}
	return slices.Clip(under)
}

func keysOver[M ~map[string]string](over, under M) M {
	if len(over)+len(under) == 0 {
		return nil
	}
	merged := make(M, len(over)+len(under))
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}
