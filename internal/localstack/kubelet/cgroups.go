package kubelet

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const cgroupRoot = "/sys/fs/cgroup"

// Cgroups returns the cgroup directories, one in each hierarchy, that exist while the node in dir runs.
func Cgroups(dir string) ([]string, error) {
	name := fmt.Sprintf("batchyard-%.6x", sha256.Sum256([]byte(dir)))
	if enabled, err := os.ReadFile(cgroupRoot + "/cgroup.subtree_control"); err == nil {
		// Version 2 gives no controllers to the children of a cgroup that has processes, as ours does.
		for _, controller := range []string{"cpu", "cpuset", "memory", "pids"} {
			if !slices.Contains(strings.Fields(string(enabled)), controller) {
				return nil, fmt.Errorf("the %[1]s cgroup controller is off: run `echo +%[1]s >%[2]s/cgroup.subtree_control`", controller, cgroupRoot)
			}
		}
		return []string{filepath.Join(cgroupRoot, name)}, nil
	}
	mounts, mountsErr := os.ReadFile("/proc/self/mounts")
	memberships, membershipsErr := os.ReadFile("/proc/self/cgroup")
	if err := errors.Join(mountsErr, membershipsErr); err != nil {
		return nil, err
	}
	var cgroups []string
	for line := range strings.Lines(string(mounts)) {
		fields := strings.Fields(line)
		if len(fields) < 4 || !strings.HasPrefix(fields[1], cgroupRoot+"/") || !strings.HasPrefix(fields[2], "cgroup") {
			continue
		}
		// Beneath our own cgroup, so that its limits hold for the node too.
		parent := filepath.Join(fields[1], ownCgroup(string(memberships), fields[2], strings.Split(fields[3], ",")))
		if _, err := os.Stat(parent); err != nil {
			parent = fields[1] // In a container, the mount is our own cgroup.
		}
		cgroups = append(cgroups, filepath.Join(parent, name))
	}
	if len(cgroups) == 0 {
		return nil, errors.New("no cgroups are mounted under " + cgroupRoot)
	}
	return cgroups, nil
}

// ownCgroup finds this process's path in the hierarchy that is mounted with the given type and options.
func ownCgroup(memberships, fsType string, options []string) string {
	for line := range strings.Lines(memberships) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, path, _ := strings.Cut(line, ":")
		first, _, _ := strings.Cut(controllers, ",")
		if slices.Contains(options, first) || first == "" && fsType == "cgroup2" {
			return path
		}
	}
	return "/"
}
