package client

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
	"github.com/batchyard/batchyard/internal/shortjobs"
)

// reusePodsFlag is --reuse-pods. Leaving it out differs from false: the request or the component then decides.
type reusePodsFlag struct {
	flags *pflag.FlagSet
	value bool
}

func (f *reusePodsFlag) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.BoolVar(&f.value, "reuse-pods", false,
		"run the jobs one after another in a few shared pods, which is much faster for short jobs; =false turns that off")
	help.Put(flags, help.ManyJobs, "reuse-pods")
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
	return s.setField("reusePods", strconv.FormatBool(f.value))
}

// suggestReusePods tells the user if a batch's jobs are too short to be worth a pod each. It may be called on
// every poll: a command reads one sample of each batch, and makes the suggestion once.
func (c *client) suggestReusePods(ctx context.Context, b api.BatchStatus) {
	if c.reuseHintSettled || c.lastSampled == b.Name || !shortjobs.WorthSampling(b) {
		return
	}
	c.lastSampled = b.Name

	// An error is dropped, because the command does not depend on the suggestion.
	sample, _ := c.jobs(ctx, b.Name, api.GetJobsParams{Phase: new("Succeeded")}, shortjobs.SampleSize)
	if !shortjobs.SuggestReuse(b, sample) {
		return
	}
	// The answer holds for the whole component, so it is asked for only once.
	c.reuseHintSettled = true
	if !c.mayReusePods(ctx) {
		return
	}
	c.say("hint: %s Submit it with --reuse-pods next time, to run them much faster in a few shared pods.", shortjobs.Finding)
}

// mayReusePods asks with a dry run whether the server would accept reusePods from this caller, in this component.
// It tries once, and takes a missing answer for a no, because the command does not depend on the suggestion.
func (c *client) mayReusePods(ctx context.Context) bool {
	// Without a command the job could be refused for that, before the server looks at its own set-up for runners.
	job := api.JobScheduleDescription{ReusePods: new(true), Command: []string{"true"}}
	send := func() (*http.Response, error) {
		return c.api.CreateJob(ctx, &api.CreateJobParams{DryRun: new(true)}, job)
	}
	err := c.sendOnce(send, func(reply *http.Response) error { return reply.Body.Close() })
	reply, ok := errors.AsType[*errorReply](err)
	if !ok || reply.Code != http.StatusUnprocessableEntity {
		return err == nil
	}
	// A problem with another field, as where the command may not be overridden, is the trial job's own.
	return !slices.ContainsFunc(reply.Details, func(problem api.FieldError) bool { return problem.Field == "reusePods" })
}
