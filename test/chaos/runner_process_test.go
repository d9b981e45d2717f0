package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// findRunner gives the process id of a pod's runner, or 0. The process node runs inside the
// test's process, so it looks only among that one's descendants, and can find no other stack's.
func findRunner(pod string) int {
	for _, pid := range descendantsOf(os.Getpid()) {
		command := readProcessList(pid, "cmdline")
		isRunner := len(command) == 2 && filepath.Base(command[0]) == protocol.ProgramName && command[1] == protocol.CommandRun
		if isRunner && slices.Contains(readProcessList(pid, "environ"), protocol.VariablePod+"="+pod) {
			return pid
		}
	}
	return 0
}

// descendantsOf lists a parent before its children. So a runner comes before the copy of it that is about to become a job.
func descendantsOf(ancestor int) []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc") // with no entries nothing is found, and the fault counts as a miss
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil {
			parent := parentOf(pid)
			children[parent] = append(children[parent], pid)
		}
	}

	found := slices.Clone(children[ancestor])
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// parentOf gives 0 for a process that has gone.
func parentOf(pid int) (parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	afterName := string(stat[strings.LastIndexByte(string(stat), ')')+1:])
	var state string
	_, _ = fmt.Sscan(afterName, &state, &parent)
	return parent
}

func readProcessList(pid int, name string) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name)) // it may have gone
	return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
}
