package node

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// command is a container with every reference resolved.
type command struct {
	argv, env  []string
	workingDir string
	hostname   string
	mounts     []mount // parents before what is mounted inside them
	uid, gid   *int64
}

// mount shows the host's source at target.
type mount struct {
	source, target string
	readOnly       bool
}

func (c *container) command() (command, error) {
	pod := c.pod.pod
	variables, err := c.environment()
	if err != nil {
		return command{}, err
	}
	mounts, err := c.mounts(variables)
	if err != nil {
		return command{}, err
	}
	own, shared := ptr.Deref(c.spec.SecurityContext, corev1.SecurityContext{}), ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	result := command{
		workingDir: path.Join("/", c.spec.WorkingDir), hostname: hostname(pod), mounts: mounts,
		uid: cmp.Or(own.RunAsUser, shared.RunAsUser), gid: cmp.Or(own.RunAsGroup, shared.RunAsGroup),
	}
	locate := func(value string) string { return value }
	if c.pod.node.config.Bubblewrap == "" {
		locate = func(value string) string { return hostPath(value, mounts) }
		if result.workingDir, err = c.plainWorkingDir(locate(result.workingDir)); err != nil {
			return command{}, err
		}
	}
	for name, value := range variables {
		variables[name] = locate(value)
	}
	for _, word := range slices.Concat(c.spec.Command, c.spec.Args) {
		result.argv = append(result.argv, locate(expand(word, variables)))
	}
	// In place of what an image and a container runtime would set. The last of two equal names counts.
	result.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmp.Or(os.Getenv("HOME"), "/"), "HOSTNAME=" + result.hostname}
	for name, value := range variables {
		result.env = append(result.env, name+"="+value)
	}
	return result, nil
}

func hostname(pod *corev1.Pod) string {
	name := cmp.Or(pod.Spec.Hostname, pod.Name)
	return strings.TrimRight(name[:min(len(name), 63)], "-.")
}

// plainWorkingDir replaces the root, or a directory that a runtime would create, with an empty one.
func (c *container) plainWorkingDir(dir string) (string, error) {
	if _, err := os.Stat(dir); err == nil && dir != "/" {
		return dir, nil
	}
	dir = filepath.Join(c.pod.dir, "volumes", ".work-"+c.spec.Name)
	return dir, os.MkdirAll(dir, 0o700)
}

func (c *container) mounts(variables map[string]string) ([]mount, error) {
	if err := writeFile(c.terminationFile(), nil, 0o666); err != nil {
		return nil, err
	}
	mounts := []mount{{source: c.terminationFile(), target: path.Join("/", c.spec.TerminationMessagePath)}}
	for _, m := range c.spec.VolumeMounts {
		volume, subPath := c.pod.volumes[m.Name], cmp.Or(m.SubPath, expand(m.SubPathExpr, variables))
		if subPath != "" && !filepath.IsLocal(subPath) {
			return nil, fmt.Errorf("subPath %q must stay inside volume %q", subPath, m.Name)
		}
		source := filepath.Join(volume.path, subPath)
		if _, err := os.Stat(source); err != nil {
			if err := os.MkdirAll(source, 0o755); err != nil {
				return nil, fmt.Errorf("failed to prepare subPath for volumeMount %q: %w", m.Name, err)
			}
		}
		mounts = append(mounts, mount{source: source, target: path.Join("/", m.MountPath), readOnly: m.ReadOnly || volume.readOnly})
	}
	slices.SortFunc(mounts, func(a, b mount) int { return cmp.Compare(a.target, b.target) })
	return mounts, nil
}

// hostPath returns where a path inside a mount really is. Any other value is returned as it came.
func hostPath(value string, mounts []mount) string {
	for _, m := range slices.Backward(mounts) {
		if rest, ok := strings.CutPrefix(value, m.target); ok && (rest == "" || rest[0] == '/') {
			return m.source + rest
		}
	}
	return value
}
