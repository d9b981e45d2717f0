package plan

import (
	"strings"

	"github.com/batchyard/batchyard/internal/batch"
)

const (
	// maxProcessBytes bounds a job's variables, command and arguments together.
	// They are part of its Kubernetes Job, and etcd takes no object over 1.5 MiB.
	maxProcessBytes = 1 << 20

	// These allow for what a manifest needs around each variable and each argument.
	variableOverhead = 64
	argumentOverhead = 16
)

// A processSize is the room, in bytes, that the parts of a process take in a manifest.
type processSize struct{ variables, command, args int }

func (s processSize) total() int { return s.variables + s.command + s.args }

func sizeOfProcess(s *batch.Settings) processSize {
	size := processSize{command: sizeOfList(s.Command), args: sizeOfList(s.Args)}
	for name, value := range s.Variables {
		size.variables += sizeOfVariable(name, value)
	}
	return size
}

// sizeOfVariable counts each $ twice, as the manifest escapes it, and the name
// twice, as the API server's record of field owners repeats it.
func sizeOfVariable(name, value string) int {
	return 2*len(name) + len(value) + strings.Count(value, "$") + variableOverhead
}

func sizeOfList(list []string) int {
	size := 0
	for _, text := range list {
		size += len(text) + argumentOverhead
	}
	return size
}

func (c *checker) processSize(size int) {
	if size > maxProcessBytes {
		c.add("variables",
			"with command and args, take %d bytes of the pod; the limit is 1 MiB, so send large input as the payload",
			size)
	}
}
