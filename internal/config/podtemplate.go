package config

import (
	"cmp"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
)

// checkPodTemplate finds what would be ignored, or clash with what each job adds.
// The rest is the cluster's to judge.
func (c checker) checkPodTemplate(at string, r *batch.Revision) {
	if r.PodTemplate == nil {
		return
	}
	c.checkPodMetadata(at, r.PodTemplate)
	c.checkPodSpec(at+".spec", &r.PodTemplate.Spec, r)
}

func (c checker) checkPodMetadata(at string, template *corev1.PodTemplateSpec) {
	c.checkUnreservedLabels(at+".metadata.labels", template.Labels)
	for _, fault := range metavalidation.ValidateLabels(template.Labels, nil) {
		c.Add(at+".metadata.labels", "%s", fault.ErrorBody())
	}
	for _, fault := range apivalidation.ValidateAnnotations(template.Annotations, nil) {
		c.Add(at+".metadata.annotations", "%s", fault.ErrorBody())
	}
	for _, key := range []string{"name", "generateName", "namespace", "finalizers", "ownerReferences"} {
		if c.Has(at + ".metadata." + key) {
			c.Add(at+".metadata."+key, "cannot be set: only labels and annotations reach the pod")
		}
	}
}

func (c checker) checkPodSpec(at string, pod *corev1.PodSpec, r *batch.Revision) {
	if pod.RestartPolicy != "" && pod.RestartPolicy != corev1.RestartPolicyNever {
		c.Add(at+".restartPolicy", "is always Never; use the component's backoffLimit or restartPolicy")
	}
	if pod.ActiveDeadlineSeconds != nil {
		c.Add(at+".activeDeadlineSeconds", "cannot be set; use the component's timeLimitSeconds")
	}
	volumes := map[string]bool{kube.PayloadVolume: true, kube.TokenVolume: true}
	for i, volume := range pod.Volumes {
		c.checkUniqueName(item(at+".volumes", i)+".name", volume.Name, volumes)
	}
	names := map[string]bool{r.Component: true}
	for i := range pod.InitContainers {
		at := item(at+".initContainers", i)
		container := &pod.InitContainers[i]
		c.checkOtherContainer(at, container, names, r.Component)
		c.checkMounts(at, container, volumes)
	}
	foundJobContainer := false
	for i := range pod.Containers {
		at := item(at+".containers", i)
		container := &pod.Containers[i]
		if container.Name == r.Component && !foundJobContainer {
			foundJobContainer = true
			c.checkJobContainer(at, container, r)
		} else {
			c.checkOtherContainer(at, container, names, r.Component)
		}
		c.checkMounts(at, container, volumes)
	}
}

// checkUniqueName also adds the name to those that are taken.
func (c checker) checkUniqueName(at, name string, taken map[string]bool) {
	c.checkRequired(at, name)
	if len(validation.IsDNS1123Label(name)) > 0 {
		c.Add(at, "%.100q is not a name: use up to 63 lower-case letters, digits and inner hyphens", name)
	} else if taken[name] {
		c.Add(at, "%s is already in use in the pod", name)
	}
	taken[name] = true
}

func (c checker) checkOtherContainer(at string, container *corev1.Container, names map[string]bool, component string) {
	c.checkUniqueName(at+".name", container.Name, names)
	if container.Image == "" {
		c.Add(at+".image", "is required; only the job's own container, which is named %s, gets the component's image", component)
	}
}

func (c checker) checkMounts(at string, container *corev1.Container, volumes map[string]bool) {
	for i, mount := range container.VolumeMounts {
		at := item(at+".volumeMounts", i)
		c.checkRequired(at+".mountPath", mount.MountPath)
		if !volumes[mount.Name] {
			c.Add(at+".name", "the podTemplate has no volume named %.100q", mount.Name)
		}
	}
}

// checkJobContainer also makes the container's image and resources the component's
// defaults, where it has none, so that its limits and dry runs see them.
func (c checker) checkJobContainer(at string, container *corev1.Container, r *batch.Revision) {
	for i, variable := range container.Env {
		if strings.HasPrefix(variable.Name, "BATCHYARD_") {
			c.Add(item(at+".env", i)+".name", "cannot be set: names that start with BATCHYARD_ are reserved; use another name")
		}
	}
	for i, mount := range container.VolumeMounts {
		if mount.Name == kube.PayloadVolume || mount.Name == kube.TokenVolume {
			c.Add(item(at+".volumeMounts", i)+".name", "is already mounted in the job's container; remove this mount")
		} else if strings.HasPrefix(path.Clean(mount.MountPath)+"/", r.PayloadPath+"/") {
			c.Add(item(at+".volumeMounts", i)+".mountPath", "is in %s, where the payload is mounted read-only", r.PayloadPath)
		}
	}
	r.Settings.Image = cmp.Or(r.Settings.Image, container.Image)
	own := container.Resources
	if r.Settings.Resources == nil && len(own.Requests)+len(own.Limits) > 0 {
		r.Settings.Resources = &api.Resources{Requests: amounts(own.Requests), Limits: amounts(own.Limits)}
	}
}

func amounts(list corev1.ResourceList) api.ResourceList {
	amounts := make(api.ResourceList, len(list))
	for name, quantity := range list {
		amounts[string(name)] = quantity.String()
	}
	return amounts
}
