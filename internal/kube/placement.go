package kube

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/batchyard/batchyard/internal/batch"
)

// place steers the pod by node type, or else by GPU, or else by architecture.
// The first two imply an architecture, which a default must not contradict.
func place(pod *corev1.PodSpec, container *corev1.Container, s batch.Settings, labels batch.NodeLabels) {
	switch gpus := batch.GPUCount(s); {
	case s.Runtime != nil && s.Runtime.NodeType != "":
		selectNodes(pod, labels.NodeType, s.Runtime.NodeType)
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
			Key: labels.NodeType, Operator: corev1.TolerationOpEqual, Value: s.Runtime.NodeType, Effect: corev1.TaintEffectNoSchedule,
		})
	case gpus > 0:
		wanted, excluded := batch.GPUTypes(s.Node.Gpu)
		requireOfNodes(pod, labels.GPU, corev1.NodeSelectorOpIn, wanted)
		requireOfNodes(pod, labels.GPU, corev1.NodeSelectorOpNotIn, excluded)
		for _, taint := range []string{labels.GPU, labels.GPUResource} {
			pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
		}
		if container.Resources.Limits == nil {
			container.Resources.Limits = corev1.ResourceList{}
		}
		name := corev1.ResourceName(labels.GPUResource)
		container.Resources.Limits[name] = *resource.NewQuantity(gpus, resource.DecimalSI)
		delete(container.Resources.Requests, name) // it must equal the limit, to which it defaults
	case s.Runtime != nil && s.Runtime.Architecture != "":
		selectNodes(pod, labels.Architecture, s.Runtime.Architecture)
	}
}

func selectNodes(pod *corev1.PodSpec, label, value string) {
	if pod.NodeSelector == nil {
		pod.NodeSelector = map[string]string{}
	}
	pod.NodeSelector[label] = value
}

// requireOfNodes adds to every term of the podTemplate's affinity, as a node needs to match only one.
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
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{Key: label, Operator: operator, Values: values})
	}
}
