package client

import (
	"context"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/decode"
	"github.com/batchyard/batchyard/internal/shortjobs"
)

// reusePodsFlag is --reuse-pods. Leaving it out differs from false: the request or the component then decides.
type reusePodsFlag struct {
	flags *pflag.FlagSet
	value bool
}

func (f *reusePodsFlag) register(flags *pflag.FlagSet, help string) {
	f.flags = flags
	flags.BoolVar(&f.value, "reuse-pods", false, help+"; --reuse-pods=false overrules the component's default")
}

// choice is nil if the flag was left out.
func (f *reusePodsFlag) choice() *bool {
	if !f.flags.Changed("reuse-pods") {
		return nil
	}
	return &f.value
}

// apply writes the flag into a request, in place of the request's own reusePods.
func (f *reusePodsFlag) apply(s *submission) error {
	if f.choice() == nil {
		return nil
	}
	var kind any = new(api.JobScheduleDescription)
	if s.isBatch {
		kind = new(api.BatchScheduleDescription)
	}
	body, err := decode.SetField(s.body, kind, "reusePods", strconv.FormatBool(f.value))
	if err != nil {
		return err
	}
	s.body = body
	return nil
}

// suggestReusePods tells the user if a batch's jobs are too short to be worth a pod each. It may be called on
// every poll: a command reads one sample of each batch, and makes the suggestion once.
func (c *client) suggestReusePods(ctx context.Context, b api.BatchStatus) {
	if c.suggestedReuse || c.lastSampled == b.Name || !shortjobs.WorthSampling(b) {
		return
	}
	c.lastSampled = b.Name

	// An error is dropped, because the command does not depend on the suggestion.
	sample, _ := c.jobs(ctx, b.Name, api.GetJobsParams{Phase: new("Succeeded")}, shortjobs.SampleSize)
	if !shortjobs.SuggestReuse(b, sample) {
		return
	}
	c.suggestedReuse = true
	c.say("hint: %s Submit it with --reuse-pods next time, to run them much faster in a few shared pods.", shortjobs.Finding)
}
