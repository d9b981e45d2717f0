//go:build unix

package runner

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// An oomCounter follows how many of the container's processes the kernel has killed for their memory.
type oomCounter struct {
	file  *os.File // nil where there is no such count, as on macOS
	count int64
}

// oomFiles lists where the count may be, best first, given the text of /proc/self/cgroup.
//
// A container usually has its own cgroup mounted as the root. A privileged one
// sees the node's whole tree, and finds itself in it by the path in that text.
func oomFiles(ownCgroups string) []string {
	const root = "/sys/fs/cgroup"
	var files []string
	for line := range strings.Lines(ownCgroups) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		controllers := strings.Split(fields[1], ",")
		own := fields[2]
		switch {
		case fields[1] == "": // cgroup v2
			files = append(files, path.Join(root, own, "memory.events"), path.Join(root, "memory.events"))
		case slices.Contains(controllers, "memory"): // cgroup v1
			files = append(files, path.Join(root, "memory", own, "memory.oom_control"), path.Join(root, "memory/memory.oom_control"))
		}
	}
	return files
}

// openOOMCounter uses the first of the files that exists.
func openOOMCounter(files []string) *oomCounter {
	counter := &oomCounter{}
	for _, name := range files {
		file, err := os.Open(name)
		if err == nil {
			counter.file = file
			counter.update()
			break
		}
	}
	return counter
}

// update reads the count again, and reports whether it has risen.
func (c *oomCounter) update() (rose bool) {
	if c.file == nil {
		return false
	}
	var text [512]byte
	n, _ := c.file.ReadAt(text[:], 0) // the file is shorter, so there is always an error
	for line := range bytes.Lines(text[:n]) {
		number, found := bytes.CutPrefix(line, []byte("oom_kill "))
		if !found {
			continue
		}
		count, err := strconv.ParseInt(string(bytes.TrimSpace(number)), 10, 64)
		if err == nil && count > c.count {
			c.count = count
			return true
		}
	}
	return false
}
