package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// podTemplate lays the job over its component's podTemplate.
func (l *Launch) podTemplate() (corev1.PodTemplateSpec, error) {
	var template corev1.PodTemplateSpec
	if l.Revision.PodTemplate != nil {
		l.Revision.PodTemplate.DeepCopyInto(&template)
	}
	template.ObjectMeta = metav1.ObjectMeta{Labels: l.labels(template.Labels, l.Revision.JobLabels), Annotations: template.Annotations}
	tellAutoscalers(&template.ObjectMeta, l.Settings.SafeToRestart)

	pod := &template.Spec
	pod.RestartPolicy = corev1.RestartPolicyNever
	// On the pod, the clock starts when it has a node; on the Job, time in the queue would count.
	if limit := l.Settings.TimeLimitSeconds; limit != nil {
		pod.ActiveDeadlineSeconds = new(*limit)
	}
	container := isolateJobContainer(pod, l.Revision.Component)
	if err := l.fillContainer(container); err != nil {
		return template, err
	}
	l.mountFiles(pod, container)
	container.Env = l.environment(container)
	place(pod, container, l.Settings, l.Revision.NodeLabels)
	secure(pod, l.Revision.Restricted)
	return template, nil
}

// tellAutoscalers says whether the pod may be evicted, in the words of Cluster Autoscaler and of Karpenter.
// If safe is nil the podTemplate decides: what it tells one autoscaler stands, and is passed on to the other.
func tellAutoscalers(pod *metav1.ObjectMeta, safe *bool) {
	safeToEvict := pod.Annotations[batch.AnnotationSafeToEvict]
	doNotDisrupt := pod.Annotations[batch.AnnotationDoNotDisrupt]
	switch {
	case safe != nil && *safe:
		metav1.SetMetaDataAnnotation(pod, batch.AnnotationSafeToEvict, "true")
		delete(pod.Annotations, batch.AnnotationDoNotDisrupt)
	case safe != nil:
		metav1.SetMetaDataAnnotation(pod, batch.AnnotationSafeToEvict, "false")
		metav1.SetMetaDataAnnotation(pod, batch.AnnotationDoNotDisrupt, "true")
	case safeToEvict == "false" && doNotDisrupt == "":
		metav1.SetMetaDataAnnotation(pod, batch.AnnotationDoNotDisrupt, "true")
	case safeToEvict == "" && doNotDisrupt != "":
		metav1.SetMetaDataAnnotation(pod, batch.AnnotationSafeToEvict, strconv.FormatBool(doNotDisrupt == "false"))
	}
}

// isolateJobContainer leaves the pod with the job's container alone. The others
// become native sidecars, which Kubernetes stops when that one ends.
func isolateJobContainer(pod *corev1.PodSpec, name string) *corev1.Container {
	own := corev1.Container{Name: name}
	for _, container := range pod.Containers {
		if container.Name == name {
			own = container
			continue
		}
		container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		pod.InitContainers = append(pod.InitContainers, container)
	}
	pod.Containers = []corev1.Container{own}
	return &pod.Containers[0]
}

func (l *Launch) fillContainer(container *corev1.Container) (err error) {
	s := l.Settings
	container.Image = s.Image
	container.ImagePullPolicy = cmp.Or(container.ImagePullPolicy, pullPolicy(s.Image))
	if s.Command != nil {
		container.Command = slices.Clone(s.Command)
	}
	if s.Args != nil {
		container.Args = slices.Clone(s.Args)
	}
	// The message is the job's report, so a log must not stand in for it.
	container.TerminationMessagePolicy = corev1.TerminationMessageReadFile
	container.TerminationMessagePath = cmp.Or(container.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	if s.RunAsUser != nil {
		container.SecurityContext = cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
		container.SecurityContext.RunAsUser = new(*s.RunAsUser)
	}
	for _, port := range l.Revision.Ports {
		container.Ports = slices.DeleteFunc(container.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.Name })
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Port, Protocol: corev1.ProtocolTCP})
	}
	if s.Resources == nil {
		return nil
	}
	if container.Resources.Requests, err = quantities(s.Resources.Requests); err != nil {
		return err
	}
	container.Resources.Limits, err = quantities(s.Resources.Limits)
	return err
}

// pullPolicy follows a moving tag, unless a pull cannot work or cannot bring anything new.
func pullPolicy(image string) corev1.PullPolicy {
	if strings.HasPrefix(image, "localhost/") || strings.Contains(image, "@") {
		return corev1.PullIfNotPresent
	}
	return corev1.PullAlways
}

func quantities(list api.ResourceList) (corev1.ResourceList, error) {
	if len(list) == 0 {
		return nil, nil
	}
	parsed := make(corev1.ResourceList, len(list))
	for name, text := range list {
		quantity, err := resource.ParseQuantity(text)
		if err != nil {
			return nil, fmt.Errorf("%q is not a quantity of %s", text, name)
		}
		parsed[corev1.ResourceName(name)] = quantity
	}
	return parsed, nil
}

// secure closes what the podTemplate has not opened on purpose.
func secure(pod *corev1.PodSpec, restricted bool) {
	pod.AutomountServiceAccountToken = cmp.Or(pod.AutomountServiceAccountToken, new(false))
	// With a Service for each job, links would grow every job's environment without bound.
	pod.EnableServiceLinks = cmp.Or(pod.EnableServiceLinks, new(false))
	pod.SecurityContext = cmp.Or(pod.SecurityContext, &corev1.PodSecurityContext{})
	if pod.OS != nil && pod.OS.Name == corev1.Windows {
		return // the API server refuses Linux's settings here
	}
	if pod.SecurityContext.SeccompProfile == nil {
		pod.SecurityContext.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	if restricted {
		pod.SecurityContext.RunAsNonRoot = new(true)
	}
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			containers[i].SecurityContext = cmp.Or(containers[i].SecurityContext, &corev1.SecurityContext{})
			secureContainer(containers[i].SecurityContext, restricted)
		}
	}
}

func secureContainer(security *corev1.SecurityContext, restricted bool) {
	// Kubernetes refuses to deny escalation to a container that has it anyway.
	privileged := security.Privileged != nil && *security.Privileged ||
		security.Capabilities != nil && slices.Contains(security.Capabilities.Add, "CAP_SYS_ADMIN")
	if security.AllowPrivilegeEscalation == nil && !privileged {
		security.AllowPrivilegeEscalation = new(false)
	}
	if restricted {
		security.Capabilities = cmp.Or(security.Capabilities, &corev1.Capabilities{})
		security.Capabilities.Drop = []corev1.Capability{"ALL"}
	}
}
