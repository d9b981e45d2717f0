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
	enabled, err := os.ReadFile(cgroupRoot + "/cgroup.subtree_control")
	isVersion2 := err == nil
	if isVersion2 {
		return version2Cgroups(name, strings.Fields(string(enabled)))
	}
	return version1Cgroups(name)
}

// version2Cgroups puts the node directly under the root. It cannot go under our own cgroup,
// because version 2 gives no controllers to the children of a cgroup that has processes.
func version2Cgroups(name string, enabledControllers []string) ([]string, error) {
	for _, controller := range []string{"cpu", "cpuset", "memory", "pids"} {
		if !slices.Contains(enabledControllers, controller) {
			return nil, fmt.Errorf("the %[1]s cgroup controller is off: run `echo +%[1]s >%[2]s/cgroup.subtree_control`",
				controller, cgroupRoot)
		}
	}
	return []string{filepath.Join(cgroupRoot, name)}, nil
}

// version1Cgroups puts the node under our own cgroup in each hierarchy, so that our limits hold for the node too.
func version1Cgroups(name string) ([]string, error) {
	mounts, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		return nil, err
	}
	memberships, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	var cgroups []string
	for line := range strings.Lines(string(mounts)) {
		// A line looks like "cgroup /sys/fs/cgroup/memory cgroup rw,memory 0 0".
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		mountPoint := fields[1]
		fsType := fields[2]
		options := strings.Split(fields[3], ",")
		if !strings.HasPrefix(mountPoint, cgroupRoot+"/") || !strings.HasPrefix(fsType, "cgroup") {
			continue
		}
		parent := filepath.Join(mountPoint, ownCgroup(string(memberships), fsType, options))
		if _, err := os.Stat(parent); err != nil {
			parent = mountPoint // In a container, the mount is our own cgroup.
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
		// A line looks like "4:cpu,cpuacct:/path". That of a version 2 hierarchy names no controllers.
		_, afterID, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, path, _ := strings.Cut(afterID, ":")
		first, _, _ := strings.Cut(controllers, ",")
		matchesVersion2 := first == "" && fsType == "cgroup2"
		if slices.Contains(options, first) || matchesVersion2 {
			return path
		}
	}
	return "/"
}
