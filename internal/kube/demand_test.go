package kube

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/yaml"

	"github.com/batchyard/batchyard/internal/batch"
)

func TestDemandIsWhatTheManifestRequestsWithOrWithoutARunner(t *testing.T) {
	for name, c := range map[string]struct {
		template string
		settings string
		want     batch.Demand
	}{
		"nothing": {want: batch.Demand{"jobs": 1}},
		"a limit with no request is the request": {
			settings: `resources: {requests: {cpu: 250m}, limits: {cpu: "2", memory: 1Ki}}`,
			want:     batch.Demand{"jobs": 1, "cpu": 250, "memory": 1024},
		},
		"a request of zero stays zero": {
			settings: `resources: {requests: {cpu: "0"}, limits: {cpu: "2"}}`,
			want:     batch.Demand{"jobs": 1},
		},
		"GPUs of the node setting": {
			settings: `node: {gpuCount: "2"}`,
			want:     batch.Demand{"jobs": 1, "nvidia.com/gpu": 2},
		},
		"which a node type hides": {
			settings: `{node: {gpuCount: "2"}, runtime: {nodeType: large}}`,
			want:     batch.Demand{"jobs": 1},
		},
		"the template's own container": {
			template: `containers: [{name: compute, resources: {requests: {cpu: "3"}}}]`,
			want:     batch.Demand{"jobs": 1, "cpu": 3000},
		},
		"sidecars add up, and an init container counts if it is larger": {
			template: `
initContainers: [{name: fetch, resources: {requests: {cpu: 100m, memory: 8Ki}}}]
containers: [{name: proxy, resources: {limits: {cpu: 50m, memory: 1Ki}}}]`,
			settings: `resources: {requests: {cpu: "1", memory: 1Ki}}`,
			want:     batch.Demand{"jobs": 1, "cpu": 1050, "memory": 8192},
		},
		"the resources of the whole pod": {
			template: `resources: {requests: {cpu: "4"}, limits: {memory: 2Ki}}`,
			settings: `resources: {requests: {cpu: "1"}}`,
			want:     batch.Demand{"jobs": 1, "cpu": 4000, "memory": 2048},
		},
	} {
		t.Run(name, func(t *testing.T) {
			revision := &batch.Revision{
				Component:   "compute",
				PayloadPath: "/input",
				PodTemplate: &corev1.PodTemplateSpec{},
				NodeLabels:  batch.NodeLabels{GPU: "gpu", GPUResource: "nvidia.com/gpu", NodeType: "type"},
			}
			requested := batch.Settings{Command: []string{"true"}}
			for text, into := range map[*string]any{&c.template: &revision.PodTemplate.Spec, &c.settings: &requested} {
				if err := yaml.UnmarshalStrict([]byte(*text), into); err != nil {
					t.Fatal(err)
				}
			}
			settings := revision.Resolve(requested)
			if diff := cmp.Diff(c.want, Demand(revision, settings)); diff != "" {
				t.Errorf("the demand (-want +got):\n%s", diff)
			}

			runner := &RunnerLaunch{Image: "runner"}
			for _, launch := range []Launch{{}, {Runner: runner}, {Wrapper: runner}} {
				launch.Revision = revision
				launch.Settings = settings
				if diff := cmp.Diff(c.want, requestsOfManifest(t, launch)); diff != "" {
					t.Errorf("the manifest's requests (-want +got):\n%s", diff)
				}
			}
		})
	}
}

func requestsOfManifest(t *testing.T, launch Launch) batch.Demand {
	job, err := Job(launch)
	if err != nil {
		t.Fatal(err)
	}
	pod := &corev1.Pod{Spec: job.Spec.Template.Spec}
	defaultRequests(pod)
	requests := batch.Demand{"jobs": 1}
	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if !quantity.IsZero() {
			requests[string(name)] = batch.AmountOf(string(name), quantity)
		}
	}
	return requests
}
