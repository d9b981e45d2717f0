package node

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// downwardFile gives the contents of a file in a downwardAPI volume.
func downwardFile(pod *corev1.Pod, item corev1.DownwardAPIVolumeFile) (string, error) {
	if item.FieldRef != nil {
		return podField(pod, item.FieldRef.FieldPath)
	}
	return resourceField(pod, item.ResourceFieldRef.ContainerName, item.ResourceFieldRef), nil
}

// podField gives the value of a fieldRef, such as metadata.name or metadata.labels['team'].
func podField(pod *corev1.Pod, path string) (string, error) {
	mapFields := map[string]map[string]string{
		"metadata.labels":      pod.Labels,
		"metadata.annotations": pod.Annotations,
	}
	for field, values := range mapFields {
		if key, ok := strings.CutPrefix(path, field+"['"); ok {
			return values[strings.TrimSuffix(key, "']")], nil
		}
		if path == field {
			return formatMap(values), nil
		}
	}
	switch path {
	case "metadata.name":
		return pod.Name, nil
	case "metadata.namespace":
		return pod.Namespace, nil
	case "metadata.uid":
		return string(pod.UID), nil
	case "spec.nodeName":
		return pod.Spec.NodeName, nil
	case "spec.serviceAccountName":
		return pod.Spec.ServiceAccountName, nil
	case "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs":
		return hostIP, nil
	}
	return "", fmt.Errorf("unsupported fieldPath: %s", path)
}

func formatMap(values map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, fmt.Sprintf("%s=%q", key, values[key]))
	}
	return strings.Join(lines, "\n")
}

// resourceField gives a request or a limit in units of the divisor, rounded up.
// A missing limit is the node's capacity.
func resourceField(pod *corev1.Pod, containerName string, ref *corev1.ResourceFieldSelector) string {
	var resources corev1.ResourceRequirements
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if c.Name == containerName {
			resources = c.Resources
		}
	}
	kind, name, _ := strings.Cut(ref.Resource, ".")
	amounts := resources.Requests
	if kind == "limits" {
		amounts = capacity()
		maps.Copy(amounts, resources.Limits)
	}
	amount := amounts[corev1.ResourceName(name)]
	divisor := ref.Divisor
	if divisor.IsZero() {
		divisor = resource.MustParse("1")
	}
	return strconv.FormatInt((amount.MilliValue()+divisor.MilliValue()-1)/divisor.MilliValue(), 10)
}
