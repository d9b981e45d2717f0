package radix

import (
	"cmp"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/batchyard/batchyard/internal/batch"
)

// pullSecret names the Secret that the operator is asked to create for private registries.
const pullSecret = "private-image-hubs"

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// buildPodTemplate stands in for Radix's platform features. It refers to objects
// that Radix made, so each gets a note that says how to make it.
func (im *importer) buildPodTemplate(j *job, source string) *corev1.PodTemplateSpec {
	template := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		SecurityContext: &corev1.PodSecurityContext{RunAsNonRoot: new(true)},
		Containers:      []corev1.Container{{Name: j.Name}},
	}}
	pod := &template.Spec
	if len(im.app.Spec.PrivateImageHubs) > 0 {
		pod.ImagePullSecrets = []corev1.LocalObjectReference{{Name: pullSecret}}
	}
	if j.ReadOnlyFileSystem != nil && *j.ReadOnlyFileSystem {
		pod.Containers[0].SecurityContext = &corev1.SecurityContext{ReadOnlyRootFilesystem: new(true)}
	}
	if len(j.Secrets) > 0 {
		secret := objectName(j.Name, "secrets")
		for _, name := range j.Secrets {
			addSecretVariable(pod, secret, name)
		}
		im.note("%s: create the Secret %s with the keys %s.", j.Name, secret, strings.Join(j.Secrets, ", "))
	}
	if client := j.Identity.Azure.ClientID; client != "" {
		pod.ServiceAccountName = objectName(j.Name, "sa")
		template.Labels = map[string]string{"azure.workload.identity/use": "true"}
		im.note("%s: create the ServiceAccount %s with the annotation azure.workload.identity/client-id=%s, "+
			"and give that identity a federated credential for it in the new cluster.", j.Name, pod.ServiceAccountName, client)
	}
	for _, vault := range j.SecretRefs.AzureKeyVaults {
		im.mountVault(pod, j.Name, vault)
	}
	for _, mount := range j.VolumeMounts {
		im.mountVolume(pod, j.Name, mount, source)
	}
	return template
}

func (im *importer) mountVault(pod *corev1.PodSpec, jobName string, vault keyVault) {
	class := objectName(jobName, vault.Name)
	mount := corev1.VolumeMount{
		Name:      objectName("vault", vault.Name),
		MountPath: cmp.Or(vault.Path, "/mnt/azure-key-vault/"+vault.Name),
		ReadOnly:  true,
	}
	addVolume(pod, mount, corev1.VolumeSource{
		CSI: &corev1.CSIVolumeSource{
			Driver:           "secrets-store.csi.k8s.io",
			ReadOnly:         new(true),
			VolumeAttributes: map[string]string{"secretProviderClass": class},
		},
	})
	var objects, keys []string
	for _, item := range vault.Items {
		objects = append(objects, item.Name)
		if item.EnvVar != "" {
			addSecretVariable(pod, class, item.EnvVar)
			keys = append(keys, item.Name+" as "+item.EnvVar)
		}
	}
	im.note("%s: install the Secrets Store CSI driver and create the SecretProviderClass %s, "+
		"which reads %s from the key vault %s.", jobName, class, strings.Join(objects, ", "), vault.Name)
	if len(keys) > 0 {
		im.note("%s: have the secretObjects of %s write the Secret %[2]s, with %s.", jobName, class, strings.Join(keys, ", "))
	}
}

func (im *importer) mountVolume(pod *corev1.PodSpec, jobName string, mount volumeMount, source string) {
	inPod := corev1.VolumeMount{Name: objectName(mount.Name), MountPath: mount.Path}
	if mount.EmptyDir != nil {
		var scratch corev1.EmptyDirVolumeSource
		size := mount.EmptyDir.SizeLimit
		if batch.AmountExceeds(size, "0") {
			scratch.SizeLimit = new(resource.MustParse(size))
		} else if size != "" {
			im.file.Add(source+".volumeMounts", "the sizeLimit %q of %s is not a size such as 100Mi", size, mount.Name)
		}
		addVolume(pod, inPod, corev1.VolumeSource{EmptyDir: &scratch})
		return
	}
	claim := objectName(jobName, mount.Name)
	storage := mount.source()
	// Radix mounts storage read-only unless told otherwise.
	inPod.ReadOnly = storage.AccessMode == "" || strings.EqualFold(storage.AccessMode, string(corev1.ReadOnlyMany))
	addVolume(pod, inPod, corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
	})
	im.note("%s: create the PersistentVolumeClaim %s for the Azure storage %q, "+
		"with the mount's owner and cache options on its volume.", jobName, claim, storage.Storage)
}

// addVolume adds a volume to the pod, and mounts it in the job's container.
func addVolume(pod *corev1.PodSpec, mount corev1.VolumeMount, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: mount.Name, VolumeSource: source})
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, mount)
}

// addSecretVariable sets a variable of the job's container from the Secret's key of the same name.
func addSecretVariable(pod *corev1.PodSpec, secret, name string) {
	key := &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: secret},
		Key:                  name,
	}
	variable := corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: key}}
	pod.Containers[0].Env = append(pod.Containers[0].Env, variable)
}

// objectName joins words into a DNS label.
func objectName(words ...string) string {
	name := notInNames.ReplaceAllString(strings.ToLower(strings.Join(words, "-")), "-")
	return strings.Trim(name[:min(len(name), 63)], "-")
}
