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

// podTemplate starts from a copy of the component's podTemplate, and applies the job's settings to it.
func (l *Launch) podTemplate() (corev1.PodTemplateSpec, error) {
	var template corev1.PodTemplateSpec
	if l.Revision.PodTemplate != nil {
		l.Revision.PodTemplate.DeepCopyInto(&template)
	}
	template.ObjectMeta = metav1.ObjectMeta{
		Labels:      l.labels(template.Labels, l.Revision.JobLabels),
		Annotations: template.Annotations,
	}
	l.annotateSubmitter(&template.ObjectMeta)
	annotateForAutoscalers(&template.ObjectMeta, l.Settings.SafeToRestart)

	pod := &template.Spec
	pod.RestartPolicy = corev1.RestartPolicyNever
	// The time limit goes on the pod, whose clock starts when it has a node.
	// On the Job, the time spent waiting for a node would count too.
	if limit := l.Settings.TimeLimitSeconds; limit != nil {
		pod.ActiveDeadlineSeconds = new(*limit)
	}
	container := isolateJobContainer(pod, l.Revision.Component)
	if err := l.fillContainer(container); err != nil {
		return template, err
	}
	if l.Runner != nil {
		l.installRunner(pod, container)
	} else {
		l.mountFiles(pod, container)
		container.Env = l.environment(container)
	}
	if l.Wrapper != nil {
		if err := l.wrapCommand(pod, container); err != nil {
			return template, err
		}
	}
	place(pod, container, l.Settings, l.Revision.NodeLabels)
	secure(pod, l.Revision.Restricted)
	return template, nil
}

// annotateForAutoscalers says whether the pod may be evicted. Cluster Autoscaler reads safe-to-evict, and
// Karpenter reads do-not-disrupt. If safe is nil the podTemplate decides: an annotation that it sets for
// one autoscaler stays as it is, and is translated for the other.
func annotateForAutoscalers(pod *metav1.ObjectMeta, safe *bool) {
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

// isolateJobContainer makes the job's container the pod's only ordinary container, and returns it. The others
// become native sidecars, which Kubernetes stops when the job's container ends, so that they cannot keep the pod alive.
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

// fillContainer applies the job's settings to its container.
func (l *Launch) fillContainer(container *corev1.Container) error {
	settings := l.Settings
	container.Image = settings.Image
	container.ImagePullPolicy = cmp.Or(container.ImagePullPolicy, pullPolicy(settings.Image))
	if settings.Command != nil {
		container.Command = slices.Clone(settings.Command)
	}
	if settings.Args != nil {
		container.Args = slices.Clone(settings.Args)
	}
	// The termination message is read as the job's report, so the kubelet must not fall back to the log for it.
	container.TerminationMessagePolicy = corev1.TerminationMessageReadFile
	container.TerminationMessagePath = cmp.Or(container.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	if settings.RunAsUser != nil {
		container.SecurityContext = cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
		container.SecurityContext.RunAsUser = new(*settings.RunAsUser)
	}
	for _, port := range l.Revision.Ports {
		setPort(container, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Port, Protocol: corev1.ProtocolTCP})
	}
	return setResources(container, settings.Resources)
}

// setPort adds a port to the container, in place of any that has its name.
func setPort(container *corev1.Container, port corev1.ContainerPort) {
	container.Ports = slices.DeleteFunc(container.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.Name })
	container.Ports = append(container.Ports, port)
}

// setResources replaces the container's requests and limits, unless resources is nil.
func setResources(container *corev1.Container, resources *api.Resources) error {
	if resources == nil {
		return nil
	}
	requests, err := quantities(resources.Requests)
	if err != nil {
		return err
	}
	limits, err := quantities(resources.Limits)
	if err != nil {
		return err
	}
	container.Resources.Requests = requests
	container.Resources.Limits = limits
	return nil
}

// pullPolicy has an image pulled every time, because its tag may have moved. There are two exceptions:
// an image under localhost/ has no registry to be pulled from, and one named by its digest cannot change.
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
