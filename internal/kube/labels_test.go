package kube

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func TestSubmitterLabelsAreValidAndDistinct(t *testing.T) {
	long := strings.Repeat("a", 63)
	names := map[string]string{} // by label
	for name, start := range map[string]string{
		"geo":                             "geo",
		"Geo":                             "Geo",
		"geo.":                            "geo.-",
		"geo@example.org":                 "geo_example.org-",
		"geo+example.org":                 "geo_example.org-",
		SubmitterLabel("geo@example.org"): "geo_example.org-",
		"system:serviceaccount:apps:web":  "system_serviceaccount_apps_web-",
		"_geo":                            "geo-",
		"地図":                              "",
		SubmitterLabel("地図"):              "",
		"-":                               "",
		long:                              long,
		long + "b":                        long[:46] + "-",
		long + "c":                        long[:46] + "-",
	} {
		label := SubmitterLabel(name)
		if faults := validation.IsValidLabelValue(label); label == "" || len(faults) > 0 || !strings.HasPrefix(label, start) {
			t.Errorf("%q gives %q, which should begin with %q: %v", name, label, start, faults)
		}
		if other, taken := names[label]; taken {
			t.Errorf("%q and %q both give %q", name, other, label)
		}
		names[label] = name
	}
}

func TestARunnersJobAndPodNameTheSubmitter(t *testing.T) {
	l := sampleLaunch(t, "podTemplate: {metadata: {annotations: {batchyard.io/submitter: other}}}", "command: [run]")
	l.Submitter = "geo"
	l.Runner = &RunnerLaunch{}
	job := manifestOf(t, l)
	pod := job.Spec.Template
	for _, got := range []string{
		job.Labels[LabelSubmitter], job.Annotations[AnnotationSubmitter], pod.Labels[LabelSubmitter], pod.Annotations[AnnotationSubmitter],
	} {
		if got != "geo" {
			t.Errorf("got %q", got)
		}
	}
}
