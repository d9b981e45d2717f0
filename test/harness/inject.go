package harness

import (
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/internal/localstack"
)

// InjectedContainer is the name of the container that InjectContainer adds.
const InjectedContainer = "mesh-proxy"

// Endless is a script that runs until SIGTERM, and then exits with 0.
const Endless = `trap 'exit 0' TERM; while :; do sleep 0.2; done`

// InjectContainer has a webhook add an ordinary container that runs the script, as a service mesh does.
// It is added to the pods that chosen picks by their JSON, or to all if chosen is nil.
func (e *Env) InjectContainer(script string, chosen func(manifest string) bool) {
	e.T.Helper()
	container := corev1.Container{
		Name:    InjectedContainer,
		Image:   localstack.BusyboxImage,
		Command: []string{"sh", "-c", script},
	}
	e.AddWebhook(Webhook{Resource: "pods", Answer: func(manifest string) admissionv1.AdmissionResponse {
		if chosen != nil && !chosen(manifest) {
			return admissionv1.AdmissionResponse{Allowed: true}
		}
		return AllowWithAddition("/spec/containers/-", container)
	}})
}
