package client

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
)

// placementFlags say where a job runs, and in how many pods.
type placementFlags struct {
	flags    *pflag.FlagSet
	cluster  string
	replicas int32
}

func (f *placementFlags) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVar(&f.cluster, "cluster", "", "run only in the cluster with this `name` (default the first that has room)")
	flags.Int32Var(&f.replicas, "replicas", 0, "run each job as this `number` of pods, which start, end and restart together")
	help.Put(flags, help.EachJob, "cluster", "replicas")
}

func (f *placementFlags) given() bool { return !isBlank(f.cluster) || f.flags.Changed("replicas") }

// apply lays the flags over some settings.
func (f *placementFlags) apply(settings *api.RadixJobComponentConfig) error {
	if !isBlank(f.cluster) {
		settings.Cluster = f.cluster
	}
	if f.flags.Changed("replicas") {
		if f.replicas < 1 {
			return fmt.Errorf("--replicas must be 1 or more, not %d", f.replicas)
		}
		settings.Replicas = &f.replicas
	}
	return nil
}

// applyToDraft sets the batch's defaults. If the user described only one job, they also win over that job's own settings.
func (f *placementFlags) applyToDraft(d *draft) error {
	if d.wrapped {
		job := &d.JobScheduleDescriptions[0]
		if !isBlank(f.cluster) {
			job.Cluster = ""
		}
		if f.flags.Changed("replicas") {
			job.Replicas = nil
		}
	}
	return f.apply(&d.DefaultRadixJobComponentConfig)
}

func isPlaced(settings api.RadixJobComponentConfig) bool {
	return settings.Cluster != "" || settings.Replicas != nil
}

// placesAnyJob reports whether a request has a cluster or replicas at any level.
func placesAnyJob(batch api.BatchScheduleDescription) bool {
	jobIsPlaced := func(job api.JobScheduleDescription) bool {
		return isPlaced(api.RadixJobComponentConfig{Cluster: job.Cluster, Replicas: job.Replicas})
	}
	return isPlaced(batch.DefaultRadixJobComponentConfig) || slices.ContainsFunc(batch.JobScheduleDescriptions, jobIsPlaced)
}

// checkPlacement keeps a cluster or replicas from a server that would only warn of them, and run one pod in its own cluster.
func (c *client) checkPlacement(ctx context.Context, placed bool) error {
	if !placed {
		return nil
	}
	return c.requireNewServer(ctx, "cluster and replicas")
}
