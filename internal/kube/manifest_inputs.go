package kube

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The volumes that we add to a pod, whose names a podTemplate may mount but not declare.
const (
	PayloadVolume = "batchyard-payload"
	TokenVolume   = "batchyard-token"
)

const (
	payloadFile = "payload"
	tokenFile   = "token"
)

// tokenDirectory is never in the payload's directory, which a job may well copy or list.
func (l *Launch) tokenDirectory() string {
	const usual = "/batchyard/auth"
	payload := path.Clean(l.Revision.PayloadPath)
	if strings.HasPrefix(usual+"/", payload+"/") || strings.HasPrefix(payload, usual+"/") {
		return "/batchyard-auth"
	}
	return usual
}

func (l *Launch) mountFiles(pod *corev1.PodSpec, container *corev1.Container) {
	mount := func(volume, secret, key, directory, file string) {
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{
				SecretName:  secret,
				Items:       []corev1.KeyToPath{{Key: key, Path: file}},
				DefaultMode: new(int32(0o444)), // the job may run as any user
			},
		}})
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: directory, ReadOnly: true})
	}
	switch {
	case l.PayloadSecret != nil:
		mount(PayloadVolume, l.PayloadSecret.Name, l.PayloadSecret.Key, l.Revision.PayloadPath, payloadFile)
	case l.HasPayload:
		mount(PayloadVolume, l.Secret, PayloadKey(l.attemptName()), l.Revision.PayloadPath, payloadFile)
	default:
		// A sidecar that reads payloads must not make a job without one invalid.
		for i := range pod.InitContainers {
			sidecar := &pod.InitContainers[i]
			sidecar.VolumeMounts = slices.DeleteFunc(sidecar.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == PayloadVolume })
		}
	}
	if l.Secret != "" {
		mount(TokenVolume, l.Secret, TokenKey(l.attemptName()), l.tokenDirectory(), tokenFile)
	}
}

// environment lists our variables, then the podTemplate's, which can so refer
// to ours, then the job's. A later one replaces an earlier one of its name.
func (l *Launch) environment(container *corev1.Container) []corev1.EnvVar {
	env := make([]corev1.EnvVar, 0, 13+len(container.Env)+len(l.Settings.Variables))
	// The kubelet expands $(NAME) and $$ in values; doubling every $ undoes both.
	literal := func(name, value string) {
		env = append(env, corev1.EnvVar{Name: name, Value: strings.ReplaceAll(value, "$", "$$")})
	}
	literal("BATCHYARD_JOB_NAME", l.JobName)
	literal("BATCHYARD_JOB_ID", l.JobID)
	literal("BATCHYARD_JOB_INDEX", strconv.Itoa(int(l.Index)))
	literal("BATCHYARD_BATCH_NAME", l.BatchName)
	literal("BATCHYARD_ATTEMPT", strconv.Itoa(int(l.Attempt)))
	literal("BATCHYARD_PAYLOAD_FILE", path.Join(l.Revision.PayloadPath, payloadFile))
	literal("BATCHYARD_URL", l.URL)
	literal("BATCHYARD_TOKEN_FILE", path.Join(l.tokenDirectory(), tokenFile))
	literal("BATCHYARD_REPORT_FILE", container.TerminationMessagePath)
	literal("RADIX_JOB_NAME", l.JobName)
	literal("RADIX_COMPONENT", l.Revision.Component)
	if len(l.Revision.Ports) > 0 {
		var numbers, names []string
		for _, port := range l.Revision.Ports {
			numbers, names = append(numbers, strconv.Itoa(int(port.Port))), append(names, port.Name)
		}
		literal("RADIX_PORTS", "("+strings.Join(numbers, " ")+")")
		literal("RADIX_PORT_NAMES", "("+strings.Join(names, " ")+")")
	}
	for _, variable := range container.Env {
		if !strings.HasPrefix(variable.Name, "BATCHYARD_") {
			env = slices.DeleteFunc(env, func(v corev1.EnvVar) bool { return v.Name == variable.Name })
			env = append(env, variable)
		}
	}
	env = slices.DeleteFunc(env, func(v corev1.EnvVar) bool {
		_, replaced := l.Settings.Variables[v.Name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(l.Settings.Variables)) {
		literal(name, l.Settings.Variables[name])
	}
	return env
}
