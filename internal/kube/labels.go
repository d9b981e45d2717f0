package kube

import (
	"strconv"
	"strings"
)

// The labels by which we know our own objects.
const (
	LabelInstallation = "batchyard.io/installation"
	LabelComponent    = "batchyard.io/component"
	LabelBatch        = "batchyard.io/batch"
	LabelJob          = "batchyard.io/job"
	LabelAttempt      = "batchyard.io/attempt"
	// LabelPlaceholder is "true" on a Job that only keeps a name occupied.
	LabelPlaceholder = "batchyard.io/placeholder"
	// LabelRunner is "true" on the Job and the pod of a runner. Their LabelJob is the runner's own name.
	LabelRunner = "batchyard.io/runner"
	// LabelWrapped is "true" on the Job and the pod of a job whose command a runner starts, so as to move its files.
	LabelWrapped = "batchyard.io/wrapped"
	// LabelPayloadFor is set by a Secret's owner, to the component whose jobs may read it.
	LabelPayloadFor = "batchyard.io/payload-for"
)

// Radix's labels, on which network policies and dashboards select.
const (
	labelRadixComponent = "radix-component"
	labelRadixBatch     = "radix-batch-name"
	labelRadixJob       = "radix-batch-job-name"
)

// ReservedLabel reports whether a label is ours or the Job controller's to set.
func ReservedLabel(key string) bool {
	switch key {
	case labelRadixComponent, labelRadixBatch, labelRadixJob, "job-name", "controller-uid":
		return true
	}
	return strings.HasPrefix(key, "batchyard.io/") || strings.HasPrefix(key, "batch.kubernetes.io/")
}

// labels gives our own labels for the attempt, together with those configured for its component.
// A later map overrides an earlier one, but none can set a reserved label.
func (l *Launch) labels(configured ...map[string]string) map[string]string {
	jobSuffix := l.JobName[strings.LastIndexByte(l.JobName, '-')+1:]
	labels := map[string]string{
		LabelInstallation:   l.Installation,
		LabelComponent:      l.Revision.Component,
		LabelBatch:          l.BatchName,
		LabelJob:            l.JobName,
		LabelAttempt:        strconv.Itoa(int(l.Attempt)),
		labelRadixComponent: l.Revision.Component,
		labelRadixBatch:     l.BatchName,
		labelRadixJob:       jobSuffix,
	}
	if l.Runner != nil {
		labels[LabelRunner] = "true"
	}
	if l.Wrapper != nil {
		labels[LabelWrapped] = "true"
	}
	for _, layer := range configured {
		for key, value := range layer {
			if !ReservedLabel(key) {
				labels[key] = value
			}
		}
	}
	return labels
}
