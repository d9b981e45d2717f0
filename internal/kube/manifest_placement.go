package kube

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/batchyard/batchyard/internal/batch"
)

// place chooses the pod's nodes by node type, or else by GPU, or else by architecture. Only one of these
// applies, because the first two imply an architecture that the component's default might contradict.
func place(pod *corev1.PodSpec, container *corev1.Container, settings batch.Settings, labels batch.NodeLabels) {
	runtime := settings.Runtime
	gpus := batch.GPUCount(settings)
	switch {
	case runtime != nil && runtime.NodeType != "":
		placeOnNodeType(pod, labels.NodeType, runtime.NodeType)
	case gpus > 0:
		placeOnGPUNodes(pod, labels, settings.Node.Gpu)
		requestGPUs(container, corev1.ResourceName(labels.GPUResource), gpus)
	case runtime != nil && runtime.Architecture != "":
		selectNodes(pod, labels.Architecture, runtime.Architecture)
	}
}

// placeOnNodeType selects the nodes of a type, and tolerates the taint that keeps other pods off them.
func placeOnNodeType(pod *corev1.PodSpec, label, nodeType string) {
	selectNodes(pod, label, nodeType)
	pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
		Key:      label,
		Operator: corev1.TolerationOpEqual,
		Value:    nodeType,
		Effect:   corev1.TaintEffectNoSchedule,
	})
}

// placeOnGPUNodes selects nodes by a list of GPU types such as "v100, -k80", and tolerates the taints of GPU nodes.
func placeOnGPUNodes(pod *corev1.PodSpec, labels batch.NodeLabels, gpuTypes string) {
	wanted, excluded := batch.GPUTypes(gpuTypes)
	requireOfNodes(pod, labels.GPU, corev1.NodeSelectorOpIn, wanted)
	requireOfNodes(pod, labels.GPU, corev1.NodeSelectorOpNotIn, excluded)
	for _, taint := range []string{labels.GPU, labels.GPUResource} {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
			Key:      taint,
			Operator: corev1.TolerationOpExists,
			Effect:   corev1.TaintEffectNoSchedule,
		})
	}
}

func requestGPUs(container *corev1.Container, name corev1.ResourceName, count int64) {
	if container.Resources.Limits == nil {
		container.Resources.Limits = corev1.ResourceList{}
	}
	container.Resources.Limits[name] = *resource.NewQuantity(count, resource.DecimalSI)
	// A request for GPUs must equal the limit. Kubernetes sets it so if it is left out.
	delete(container.Resources.Requests, name)
}

func selectNodes(pod *corev1.PodSpec, label, value string) {
	if pod.NodeSelector == nil {
		pod.NodeSelector = map[string]string{}
	}
	pod.NodeSelector[label] = value
}

// requireOfNodes adds a requirement to the pod's node affinity. The podTemplate may have several
// nodeSelectorTerms, of which a node needs to match only one, so the requirement goes into each.
func requireOfNodes(pod *corev1.PodSpec, label string, operator corev1.NodeSelectorOperator, values []string) {
	if len(values) == 0 {
		return
	}
	pod.Affinity = cmp.Or(pod.Affinity, &corev1.Affinity{})
	pod.Affinity.NodeAffinity = cmp.Or(pod.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := cmp.Or(pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = required
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = make([]corev1.NodeSelectorTerm, 1)
	}
	requirement := corev1.NodeSelectorRequirement{Key: label, Operator: operator, Values: values}
	for i := range required.NodeSelectorTerms {
		alternative := &required.NodeSelectorTerms[i]
		alternative.MatchExpressions = append(alternative.MatchExpressions, requirement)
	}
}
