package node

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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

// prepareVolumes makes the pod's volumes on this machine. Like the kubelet, it ignores one that no container mounts.
func (p *podRun) prepareVolumes() (map[string]volume, error) {
	mounted := map[string]bool{}
	for _, c := range p.containers() {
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
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return volume{}, err
	}
	if spec.EmptyDir != nil {
		return volume{path: dir}, nil
	}

	projected := asProjection(spec)
	if projected == nil {
		return volume{}, errors.New(
			"the process node has only secret, configMap, downwardAPI, projected, emptyDir and hostPath volumes")
	}
	defaultMode := ptr.Deref(projected.DefaultMode, 0o644)
	write := func(path string, contents []byte, mode *int32) error {
		return writeFile(filepath.Join(dir, path), contents, fs.FileMode(ptr.Deref(mode, defaultMode)))
	}
	for _, source := range projected.Sources {
		if err := p.project(source, write); err != nil {
			return volume{}, err
		}
	}
	return volume{path: dir, readOnly: true}, nil
}

// asProjection turns a secret, configMap or downwardAPI volume into the projected volume that means
// the same, so that one piece of code serves all four. It returns nil for any other kind of volume.
func asProjection(spec corev1.Volume) *corev1.ProjectedVolumeSource {
	var defaultMode *int32
	var source corev1.VolumeProjection
	switch {
	case spec.Secret != nil:
		defaultMode = spec.Secret.DefaultMode
		source.Secret = &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: spec.Secret.SecretName},
			Items:                spec.Secret.Items,
			Optional:             spec.Secret.Optional,
		}
	case spec.ConfigMap != nil:
		defaultMode = spec.ConfigMap.DefaultMode
		source.ConfigMap = &corev1.ConfigMapProjection{
			LocalObjectReference: spec.ConfigMap.LocalObjectReference,
			Items:                spec.ConfigMap.Items,
			Optional:             spec.ConfigMap.Optional,
		}
	case spec.DownwardAPI != nil:
		defaultMode = spec.DownwardAPI.DefaultMode
		source.DownwardAPI = &corev1.DownwardAPIProjection{Items: spec.DownwardAPI.Items}
	default:
		return spec.Projected
	}
	return &corev1.ProjectedVolumeSource{DefaultMode: defaultMode, Sources: []corev1.VolumeProjection{source}}
}

// A fileWriter writes a file into a volume. If mode is nil, the volume's default applies.
type fileWriter func(path string, contents []byte, mode *int32) error

// project writes the files of one source of a projected volume.
func (p *podRun) project(source corev1.VolumeProjection, write fileWriter) error {
	switch {
	case source.Secret != nil:
		ref := source.Secret
		data, err := p.secret(ref.Name, ref.Optional)
		if err != nil {
			return err
		}
		return projectKeys(data, ref.Items, ref.Optional, "references non-existent secret key", write)
	case source.ConfigMap != nil:
		ref := source.ConfigMap
		data, err := p.configMap(ref.Name, ref.Optional)
		if err != nil {
			return err
		}
		return projectKeys(data, ref.Items, ref.Optional, "configmap references non-existent config key", write)
	case source.DownwardAPI != nil:
		return p.projectFields(source.DownwardAPI.Items, write)
	case source.ServiceAccountToken != nil:
		return p.projectToken(source.ServiceAccountToken, write)
	default:
		return fmt.Errorf("the process node does not support the projection %s", &source)
	}
}

// projectKeys writes a file for each item, or for every key if there are no items.
// missing is the kubelet's message for a key that does not exist.
func projectKeys(data map[string][]byte, items []corev1.KeyToPath, optional *bool, missing string, write fileWriter) error {
	if len(items) == 0 {
		items = nil // so that append cannot write into the pod's spec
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
		value, err := downwardFile(p.pod, item)
		if err != nil {
			return err
		}
		if err := write(item.Path, []byte(value), item.Mode); err != nil {
			return err
		}
	}
	return nil
}

func (p *podRun) projectToken(source *corev1.ServiceAccountTokenProjection, write fileWriter) error {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: source.ExpirationSeconds,
		BoundObjectRef: &authenticationv1.BoundObjectReference{
			APIVersion: "v1",
			Kind:       "Pod",
			Name:       p.pod.Name,
			UID:        p.pod.UID,
		},
	}}
	if source.Audience != "" {
		request.Spec.Audiences = []string{source.Audience}
	}
	accounts := p.node.client.CoreV1().ServiceAccounts(p.pod.Namespace)
	issued, err := accounts.CreateToken(p.stopping, p.pod.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("failed to fetch token: %w", err)
	}
	return write(source.Path, []byte(issued.Status.Token), nil)
}

// prepareHostPath creates or checks a hostPath, as its type says.
func prepareHostPath(source *corev1.HostPathVolumeSource) error {
	info, err := os.Stat(source.Path)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return err
	}
	switch ptr.Deref(source.Type, corev1.HostPathUnset) {
	case corev1.HostPathUnset, corev1.HostPathDirectoryOrCreate:
		if missing {
			return os.MkdirAll(source.Path, 0o755)
		}
	case corev1.HostPathFileOrCreate:
		if missing {
			return os.WriteFile(source.Path, nil, 0o644)
		}
	case corev1.HostPathDirectory:
		if missing || !info.IsDir() {
			return fmt.Errorf("hostPath type check failed: %s is not a directory", source.Path)
		}
	case corev1.HostPathFile:
		if missing || info.IsDir() {
			return fmt.Errorf("hostPath type check failed: %s is not a file", source.Path)
		}
	}
	return err // not nil only if a socket or a device is missing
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
