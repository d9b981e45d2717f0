package client

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
)

// priorityFlag is --priority on a new request. Leaving it out differs from 0, which replaces a file's priority.
type priorityFlag struct {
	flags *pflag.FlagSet
	value int32
}

func (f *priorityFlag) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.Int32Var(&f.value, "priority", 0, "a higher `number` starts first; it may be negative")
	help.Put(flags, help.Start, "priority")
}

func (f *priorityFlag) given() bool { return f.flags.Changed("priority") }

// apply writes the flag into a request, in place of the request's own priority.
func (f *priorityFlag) apply(s *submission) error {
	if !f.given() {
		return nil
	}
	return s.setField("priority", fmt.Sprint(f.value))
}
