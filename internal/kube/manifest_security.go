package kube

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// secure gives a safe default to each security setting that the podTemplate leaves unset.
// If restricted is true, it also forbids root and drops all capabilities, as Pod Security's level "restricted" demands.
func secure(pod *corev1.PodSpec, restricted bool) {
	pod.AutomountServiceAccountToken = cmp.Or(pod.AutomountServiceAccountToken, new(false))
	// Links put variables for every Service into the environment. With a Service for each job, it would grow without bound.
	pod.EnableServiceLinks = cmp.Or(pod.EnableServiceLinks, new(false))
	pod.SecurityContext = cmp.Or(pod.SecurityContext, &corev1.PodSecurityContext{})

	// The API server does not accept the remaining settings on a Windows pod.
	if pod.OS != nil && pod.OS.Name == corev1.Windows {
		return
	}
	if pod.SecurityContext.SeccompProfile == nil {
		pod.SecurityContext.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	if restricted {
		pod.SecurityContext.RunAsNonRoot = new(true)
	}
	for i := range pod.InitContainers {
		secureContainer(&pod.InitContainers[i], restricted)
	}
	for i := range pod.Containers {
		secureContainer(&pod.Containers[i], restricted)
	}
}

func secureContainer(container *corev1.Container, restricted bool) {
	container.SecurityContext = cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
	security := container.SecurityContext

	// Such a container can always escalate its privileges, and Kubernetes rejects a manifest that says otherwise.
	privileged := security.Privileged != nil && *security.Privileged
	hasSysAdmin := security.Capabilities != nil && slices.Contains(security.Capabilities.Add, "CAP_SYS_ADMIN")
	canAlwaysEscalate := privileged || hasSysAdmin
	if security.AllowPrivilegeEscalation == nil && !canAlwaysEscalate {
		security.AllowPrivilegeEscalation = new(false)
	}
	if restricted {
		security.Capabilities = cmp.Or(security.Capabilities, &corev1.Capabilities{})
		security.Capabilities.Drop = []corev1.Capability{"ALL"}
	}
}
