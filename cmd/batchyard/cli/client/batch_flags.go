package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
	"github.com/batchyard/batchyard/internal/batch"
)

// batchFlags make a batch of one job, and set the fields of a batch. They win over what a file says.
type batchFlags struct {
	flags          *pflag.FlagSet
	sweep          sweepFlags
	count          int32
	after          []string
	dependencyRule string
	maxParallel    int32
}

func (f *batchFlags) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.Int32Var(&f.count, "count", 0, "run this `number` of jobs, each with its own $BATCHYARD_JOB_INDEX; rows are repeated to reach it")
	f.sweep.register(flags)
	flags.StringArrayVar(&f.after, "after", nil, "start when the batch or single job with this `name` has succeeded; may be repeated")
	flags.StringVar(&f.dependencyRule, "dependency-rule", "",
		"with the `rule` Ended, start even if what it waits for fails (default Succeeded)")
	flags.Int32Var(&f.maxParallel, "max-parallel", 0,
		"run at most this `number` of jobs at once; 0 is no limit")
	help.Put(flags, help.ManyJobs, "count", "max-parallel")
	help.Put(flags, help.Start, "after", "dependency-rule")
}

// makeBatch reports whether the request is a batch even if it describes one job.
func (f *batchFlags) makeBatch() bool {
	return f.sweep.given() || f.flags.Changed("count") || len(f.after) > 0
}

// check finds flags that are wrong whatever the request is. templatePath is empty if that is not in a file.
func (f *batchFlags) check(templatePath string) error {
	switch {
	case f.flags.Changed("count") && (f.count < 1 || f.count > batch.MaxJobs):
		return fmt.Errorf("--count must be from 1 to %d, not %d", batch.MaxJobs, f.count)
	case f.maxParallel < 0:
		return fmt.Errorf("--max-parallel must be 0 or more, not %d", f.maxParallel)
	case slices.ContainsFunc(f.after, isBlank):
		// Taken as left out, it would start the jobs at once.
		return errors.New("--after is empty; give it a name, or leave it out")
	case !isBlank(f.dependencyRule) && f.rule() == "":
		return fmt.Errorf("--dependency-rule must be Succeeded or Ended, not %q", f.dependencyRule)
	}
	return f.sweep.check(templatePath)
}

// rule is empty unless --dependency-rule names one, in any case.
func (f *batchFlags) rule() api.DependencyRule {
	for _, rule := range []api.DependencyRule{api.DependencyRuleSucceeded, api.DependencyRuleEnded} {
		if strings.EqualFold(f.dependencyRule, string(rule)) {
			return rule
		}
	}
	return ""
}

var errMaxParallelOnAJob = errors.New("--max-parallel limits how many of a batch's jobs run at once, and this is a single job; " +
	"leave the flag out, or make a batch with --count, --matrix, --each or --each-file")

// apply sets the batch's fields. It leaves the sweep for later.
func (f *batchFlags) apply(ctx context.Context, c *client, d *draft) error {
	d.isBatch = d.isBatch || f.makeBatch()
	if f.flags.Changed("max-parallel") {
		if !d.isBatch {
			return errMaxParallelOnAJob
		}
		d.MaxParallel = f.maxParallel
	}
	if f.flags.Changed("count") {
		d.Count = &f.count
	}
	d.After = slices.Concat(d.After, f.after)
	for i, reference := range d.After {
		name, err := c.findDependency(ctx, reference)
		if err != nil {
			return fmt.Errorf("after: %w", err)
		}
		d.After[i] = name
	}
	if f.rule() != "" {
		d.DependencyRule = f.rule()
	}
	return nil
}

// findDependency gives the name that "after" takes for a batch or a single job.
func (c *client) findDependency(ctx context.Context, reference string) (string, error) {
	if isBatchName(reference) {
		return reference, nil
	}
	t, err := c.find(ctx, reference, forDepending)
	if err != nil {
		return "", err
	}
	if t.isMember() {
		return "", fmt.Errorf("%s is one job of a batch; --after can wait only for the whole batch, %s", t.label(), t.batchName())
	}
	return t.batchName(), nil
}
