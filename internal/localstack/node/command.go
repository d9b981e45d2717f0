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

	"github.com/batchyard/batchyard/internal/runner/expand"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// command is a container with every reference resolved.
type command struct {
	argv       []string
	env        []string
	workingDir string
	hostname   string
	mounts     []mount // a mount comes before those inside it
	uid, gid   *int64  // nil unless the pod asks for them
}

// mount shows the host's source at target.
type mount struct {
	source, target string
	readOnly       bool
}

// command resolves the container's variables, mounts and arguments. It fails if a Secret or ConfigMap is missing.
//
// Only a sandbox can put a volume at its mount path. Without one, each variable or argument
// that is a path inside a mount is changed to the place where the file really is.
func (c *container) command() (command, error) {
	variables, err := c.environment()
	if err != nil {
		return command{}, err
	}
	mounts, err := c.mounts(variables)
	if err != nil {
		return command{}, err
	}
	ownSecurity := ptr.Deref(c.spec.SecurityContext, corev1.SecurityContext{})
	podSecurity := ptr.Deref(c.run.pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	result := command{
		workingDir: path.Join("/", c.spec.WorkingDir),
		hostname:   hostname(c.run.pod),
		mounts:     mounts,
		uid:        cmp.Or(ownSecurity.RunAsUser, podSecurity.RunAsUser),
		gid:        cmp.Or(ownSecurity.RunAsGroup, podSecurity.RunAsGroup),
	}

	var simulatedMounts []mount
	if c.run.node.config.Bubblewrap == "" {
		simulatedMounts = mounts
		result.workingDir, err = c.plainWorkingDir(hostPath(result.workingDir, mounts))
		if err != nil {
			return command{}, err
		}
	}
	for name, value := range variables {
		variables[name] = hostPath(value, simulatedMounts)
	}
	for _, word := range slices.Concat(c.spec.Command, c.spec.Args) {
		result.argv = append(result.argv, hostPath(expand.References(word, variables), simulatedMounts))
	}
	runner := c.run.node.config.Runner
	if runner != "" && len(result.argv) > 0 && result.argv[0] == protocol.ImageProgram {
		result.argv[0] = runner
	}

	// An image and a container runtime would set these three. If the
	// container sets one too, its value wins, because the last of two equal names counts.
	result.env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + cmp.Or(os.Getenv("HOME"), "/"),
		"HOSTNAME=" + result.hostname,
	}
	for name, value := range variables {
		result.env = append(result.env, name+"="+value)
	}
	return result, nil
}

// hostname cuts a long name as the kubelet does.
func hostname(pod *corev1.Pod) string {
	const maxLength = 63
	name := cmp.Or(pod.Spec.Hostname, pod.Name)
	return strings.TrimRight(name[:min(len(name), maxLength)], "-.")
}

// plainWorkingDir gives the working directory of a process with no sandbox. In place of the
// machine's root, or of a directory that does not exist, it makes an empty one.
func (c *container) plainWorkingDir(dir string) (string, error) {
	_, err := os.Stat(dir)
	if err == nil && dir != "/" {
		return dir, nil
	}
	dir = filepath.Join(c.run.dir, "volumes", ".work-"+c.spec.Name)
	return dir, os.MkdirAll(dir, 0o700)
}

// mounts lists the container's volume mounts and its termination message's file, which it creates empty.
func (c *container) mounts(variables map[string]string) ([]mount, error) {
	if err := writeFile(c.terminationFile(), nil, 0o666); err != nil {
		return nil, err
	}
	mounts := []mount{{source: c.terminationFile(), target: path.Join("/", c.spec.TerminationMessagePath)}}
	for _, m := range c.spec.VolumeMounts {
		volume := c.run.volumes[m.Name]
		subPath := cmp.Or(m.SubPath, expand.References(m.SubPathExpr, variables))
		if subPath != "" && !filepath.IsLocal(subPath) {
			return nil, fmt.Errorf("subPath %q must stay inside volume %q", subPath, m.Name)
		}
		source := filepath.Join(volume.path, subPath)
		if _, err := os.Stat(source); err != nil {
			if err := os.MkdirAll(source, 0o755); err != nil {
				return nil, fmt.Errorf("failed to prepare subPath for volumeMount %q: %w", m.Name, err)
			}
		}
		mounts = append(mounts, mount{
			source:   source,
			target:   path.Join("/", m.MountPath),
			readOnly: m.ReadOnly || volume.readOnly,
		})
	}
	slices.SortFunc(mounts, func(a, b mount) int { return cmp.Compare(a.target, b.target) })
	return mounts, nil
}

// hostPath returns where a path inside a mount really is. Any other value is returned as it came.
func hostPath(value string, mounts []mount) string {
	for _, m := range slices.Backward(mounts) {
		rest, hasPrefix := strings.CutPrefix(value, m.target)
		atBoundary := rest == "" || rest[0] == '/'
		if hasPrefix && atBoundary {
			return m.source + rest
		}
	}
	return value
}
