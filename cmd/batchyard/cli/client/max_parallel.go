package client

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/decode"
)

// maxParallelFlag is --max-parallel. Leaving it out differs from 0, which lifts the file's limit.
type maxParallelFlag struct {
	flags *pflag.FlagSet
	value int32
}

func (f *maxParallelFlag) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.Int32Var(&f.value, "max-parallel", 0,
		"run at most this `number` of the batch's jobs, or shared pods, at once; 0 lifts the file's limit")
}

// apply writes the flag into a request, in place of the request's own maxParallel.
// isTemplate says that --each will make a batch of the request.
func (f *maxParallelFlag) apply(s *submission, isTemplate bool) error {
	switch {
	case !f.flags.Changed("max-parallel"):
		return nil
	case f.value < 0:
		return fmt.Errorf("--max-parallel must be 0 or more, not %d", f.value)
	case !s.isBatch && !isTemplate:
		return errors.New("--max-parallel limits how many of a batch's jobs run at once, and this is a single job; " +
			"leave the flag out, or make a batch with --each")
	case !s.isBatch:
		s.maxParallel = f.value
		return nil
	}
	body, err := decode.SetField(s.body, new(api.BatchScheduleDescription), maxParallelField, fmt.Sprint(f.value))
	if err != nil {
		return err
	}
	s.body = body
	return nil
}
