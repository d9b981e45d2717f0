package node

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// environment resolves the container's variables in the kubelet's order, with its error messages.
func (c *container) environment() (map[string]string, error) {
	p := c.pod
	variables := map[string]string{
		"KUBERNETES_SERVICE_HOST": hostIP,
		"KUBERNETES_SERVICE_PORT": strconv.Itoa(p.node.config.APIServerPort),
	}
	for _, from := range c.spec.EnvFrom {
		var data map[string][]byte
		var err error
		switch {
		case from.SecretRef != nil:
			data, err = p.secret(from.SecretRef.Name, from.SecretRef.Optional)
		case from.ConfigMapRef != nil:
			data, err = p.configMap(from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		}
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			variables[from.Prefix+key] = string(value)
		}
	}
	for _, variable := range c.spec.Env {
		if variable.ValueFrom == nil {
			variables[variable.Name] = expand(variable.Value, variables)
			continue
		}
		value, found, err := c.valueFrom(variable.ValueFrom)
		if err != nil {
			return nil, err
		}
		if found {
			variables[variable.Name] = value
		}
	}
	return variables, nil
}

func (c *container) valueFrom(from *corev1.EnvVarSource) (value string, found bool, err error) {
	p := c.pod
	key := func(data map[string][]byte, err error, kind, name, key string, optional *bool) (string, bool, error) {
		value, found := data[key]
		if err == nil && !found && !ptr.Deref(optional, false) {
			err = fmt.Errorf("couldn't find key %s in %s %s/%s", key, kind, p.pod.Namespace, name)
		}
		return string(value), found, err
	}
	switch {
	case from.SecretKeyRef != nil:
		ref := from.SecretKeyRef
		data, err := p.secret(ref.Name, ref.Optional)
		return key(data, err, "Secret", ref.Name, ref.Key, ref.Optional)
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		data, err := p.configMap(ref.Name, ref.Optional)
		return key(data, err, "ConfigMap", ref.Name, ref.Key, ref.Optional)
	case from.FieldRef != nil:
		value, err = podField(p.pod, from.FieldRef.FieldPath)
	case from.ResourceFieldRef != nil:
		value = resourceField(p.pod, cmp.Or(from.ResourceFieldRef.ContainerName, c.spec.Name), from.ResourceFieldRef)
	default:
		err = fmt.Errorf("the process node does not support the variable source %s", from)
	}
	return value, true, err
}

// secret returns no data and no error for an optional Secret that is missing.
func (p *podRun) secret(name string, optional *bool) (map[string][]byte, error) {
	secret, err := p.node.client.CoreV1().Secrets(p.pod.Namespace).Get(p.stopping, name, metav1.GetOptions{})
	if err != nil {
		return nil, unlessOptional(err, "secret", name, optional)
	}
	return secret.Data, nil
}

func (p *podRun) configMap(name string, optional *bool) (map[string][]byte, error) {
	configMap, err := p.node.client.CoreV1().ConfigMaps(p.pod.Namespace).Get(p.stopping, name, metav1.GetOptions{})
	if err != nil {
		return nil, unlessOptional(err, "configmap", name, optional)
	}
	data := map[string][]byte{}
	maps.Copy(data, configMap.BinaryData)
	for key, value := range configMap.Data {
		data[key] = []byte(value)
	}
	return data, nil
}

func unlessOptional(err error, kind, name string, optional *bool) error {
	switch {
	case !apierrors.IsNotFound(err):
		return err
	case ptr.Deref(optional, false):
		return nil
	default:
		return fmt.Errorf("%s %q not found", kind, name)
	}
}

// expand replaces $(NAME) with a known variable's value and $$ with $. All else stays.
func expand(text string, variables map[string]string) string {
	var result strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		result.WriteString(before)
		if !found {
			return result.String()
		}
		inside, opened := strings.CutPrefix(after, "(")
		name, rest, closed := "", "", false
		if opened {
			name, rest, closed = strings.Cut(inside, ")")
		}
		if !closed {
			result.WriteByte('$')
			text = strings.TrimPrefix(after, "$")
			continue
		}
		value, known := variables[name]
		if !known {
			value = "$(" + name + ")"
		}
		result.WriteString(value)
		text = rest
	}
}

// podField is the downward API.
func podField(pod *corev1.Pod, path string) (string, error) {
	for field, values := range map[string]map[string]string{"metadata.labels": pod.Labels, "metadata.annotations": pod.Annotations} {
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

// resourceField gives a request or a limit in units of the divisor. A missing limit is the node's capacity.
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
	amount, divisor := amounts[corev1.ResourceName(name)], ref.Divisor
	if divisor.IsZero() {
		divisor = resource.MustParse("1")
	}
	return strconv.FormatInt((amount.MilliValue()+divisor.MilliValue()-1)/divisor.MilliValue(), 10)
}
