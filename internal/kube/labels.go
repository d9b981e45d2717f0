package kube

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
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

// These say whose work a Job or a pod is, for cost tools. The label is SubmitterLabel of the annotation.
const (
	LabelSubmitter      = "batchyard.io/submitter"
	AnnotationSubmitter = "batchyard.io/submitter"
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
	if l.Submitter != "" {
		labels[LabelSubmitter] = SubmitterLabel(l.Submitter)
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

// submitterHashBytes makes it impractical to find a name with the label of another.
const submitterHashBytes = 8

var (
	unfitForLabel = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	endsLikeHash  = regexp.MustCompile(fmt.Sprintf(`(^|-)[0-9a-f]{%d}$`, 2*submitterHashBytes))
)

// SubmitterLabel gives a label value for a caller's name. A name that is a valid value stays as it is. Any
// other keeps its readable start and gets a hash, so that geo@example.org and geo+example.org stay apart.
// So does a name that ends like such a hash, or one caller could choose to be counted as another.
func SubmitterLabel(name string) string {
	if len(validation.IsValidLabelValue(name)) == 0 && !endsLikeHash.MatchString(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("-%x", sum[:submitterHashBytes])
	start := unfitForLabel.ReplaceAllString(name, "_")
	start = start[:min(len(start), validation.LabelValueMaxLength-len(suffix))]
	return strings.TrimLeft(start+suffix, "_.-")
}

// annotateSubmitter adds the exact name, which the label may not be able to hold.
func (l *Launch) annotateSubmitter(object *metav1.ObjectMeta) {
	if l.Submitter != "" {
		metav1.SetMetaDataAnnotation(object, AnnotationSubmitter, l.Submitter)
	}
}
