package node

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// volume is where a pod's volume is on this machine.
type volume struct {
	path     string
	readOnly bool
}

// prepareVolumes ignores, as the kubelet does, a volume that no container mounts.
func (p *podRun) prepareVolumes() (map[string]volume, error) {
	mounted := map[string]bool{}
	for _, c := range slices.Concat(p.inits, p.mains) {
		for _, m := range c.spec.VolumeMounts {
			mounted[m.Name] = true
		}
	}
	volumes := map[string]volume{}
	for _, spec := range p.pod.Spec.Volumes {
		if !mounted[spec.Name] {
			continue
		}
		prepared, err := p.prepareVolume(spec)
		if err != nil {
			return nil, fmt.Errorf("MountVolume.SetUp failed for volume %q : %w", spec.Name, err)
		}
		volumes[spec.Name] = prepared
	}
	return volumes, nil
}

func (p *podRun) prepareVolume(spec corev1.Volume) (volume, error) {
	if spec.HostPath != nil {
		return volume{path: spec.HostPath.Path}, prepareHostPath(spec.HostPath)
	}
	dir := filepath.Join(p.dir, "volumes", spec.Name)
	if err := os.MkdirAll(dir, 0o700); err != nil || spec.EmptyDir != nil {
		return volume{path: dir}, err
	}
	projected := asProjection(spec)
	if projected == nil {
		return volume{}, errors.New("the process node has only secret, configMap, downwardAPI, projected, emptyDir and hostPath volumes")
	}
	write := func(path string, contents []byte, mode *int32) error {
		return writeFile(filepath.Join(dir, path), contents, fs.FileMode(ptr.Deref(mode, ptr.Deref(projected.DefaultMode, 0o644))))
	}
	for _, source := range projected.Sources {
		if err := p.project(source, write); err != nil {
			return volume{}, err
		}
	}
	return volume{path: dir, readOnly: true}, nil
}

// asProjection returns nil for a volume that is not made of API objects.
func asProjection(spec corev1.Volume) *corev1.ProjectedVolumeSource {
	only := func(mode *int32, source corev1.VolumeProjection) *corev1.ProjectedVolumeSource {
		return &corev1.ProjectedVolumeSource{DefaultMode: mode, Sources: []corev1.VolumeProjection{source}}
	}
	if s := spec.Secret; s != nil {
		name := corev1.LocalObjectReference{Name: s.SecretName}
		return only(s.DefaultMode, corev1.VolumeProjection{Secret: &corev1.SecretProjection{LocalObjectReference: name, Items: s.Items, Optional: s.Optional}})
	}
	if m := spec.ConfigMap; m != nil {
		return only(m.DefaultMode, corev1.VolumeProjection{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: m.LocalObjectReference, Items: m.Items, Optional: m.Optional}})
	}
	if d := spec.DownwardAPI; d != nil {
		return only(d.DefaultMode, corev1.VolumeProjection{DownwardAPI: &corev1.DownwardAPIProjection{Items: d.Items}})
	}
	return spec.Projected
}

type fileWriter func(path string, contents []byte, mode *int32) error

func (p *podRun) project(source corev1.VolumeProjection, write fileWriter) error {
	switch {
	case source.Secret != nil:
		data, err := p.secret(source.Secret.Name, source.Secret.Optional)
		if err != nil {
			return err
		}
		return projectKeys(data, source.Secret.Items, source.Secret.Optional, "references non-existent secret key", write)
	case source.ConfigMap != nil:
		data, err := p.configMap(source.ConfigMap.Name, source.ConfigMap.Optional)
		if err != nil {
			return err
		}
		return projectKeys(data, source.ConfigMap.Items, source.ConfigMap.Optional, "configmap references non-existent config key", write)
	case source.DownwardAPI != nil:
		return p.projectFields(source.DownwardAPI.Items, write)
	case source.ServiceAccountToken != nil:
		return p.projectToken(source.ServiceAccountToken, write)
	default:
		return fmt.Errorf("the process node does not support the projection %s", &source)
	}
}

func projectKeys(data map[string][]byte, items []corev1.KeyToPath, optional *bool, missing string, write fileWriter) error {
	if len(items) == 0 {
		items = nil
		for key := range data {
			items = append(items, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	for _, item := range items {
		contents, found := data[item.Key]
		if !found && ptr.Deref(optional, false) {
			continue
		}
		if !found {
			return fmt.Errorf("%s: %s", missing, item.Key)
		}
		if err := write(item.Path, contents, item.Mode); err != nil {
			return err
		}
	}
	return nil
}

func (p *podRun) projectFields(items []corev1.DownwardAPIVolumeFile, write fileWriter) error {
	for _, item := range items {
		var value string
		var err error
		if item.FieldRef != nil {
			value, err = podField(p.pod, item.FieldRef.FieldPath)
		} else {
			value = resourceField(p.pod, item.ResourceFieldRef.ContainerName, item.ResourceFieldRef)
		}
		if err == nil {
			err = write(item.Path, []byte(value), item.Mode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *podRun) projectToken(source *corev1.ServiceAccountTokenProjection, write fileWriter) error {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: source.ExpirationSeconds,
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: p.pod.Name, UID: p.pod.UID},
	}}
	if source.Audience != "" {
		request.Spec.Audiences = []string{source.Audience}
	}
	issued, err := p.node.client.CoreV1().ServiceAccounts(p.pod.Namespace).CreateToken(p.stopping, p.pod.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("failed to fetch token: %w", err)
	}
	return write(source.Path, []byte(issued.Status.Token), nil)
}

func prepareHostPath(source *corev1.HostPathVolumeSource) error {
	kind := ptr.Deref(source.Type, corev1.HostPathUnset)
	info, err := os.Stat(source.Path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && (kind == corev1.HostPathUnset || kind == corev1.HostPathDirectoryOrCreate):
		return os.MkdirAll(source.Path, 0o755)
	case missing && kind == corev1.HostPathFileOrCreate:
		return os.WriteFile(source.Path, nil, 0o644)
	case kind == corev1.HostPathDirectory && (missing || err == nil && !info.IsDir()):
		return fmt.Errorf("hostPath type check failed: %s is not a directory", source.Path)
	case kind == corev1.HostPathFile && (missing || err == nil && info.IsDir()):
		return fmt.Errorf("hostPath type check failed: %s is not a file", source.Path)
	}
	return err
}

// writeFile replaces a file, even a read-only one, and sets its mode whatever the umask.
func writeFile(path string, contents []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	_ = os.Remove(path)
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}
