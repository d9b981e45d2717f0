package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

// A draft is a request that flags can still change. It has the form of a batch even if it is a single job.
type draft struct {
	api.BatchScheduleDescription
	isBatch bool
	// wrapped means that the user described one job, and has never seen the batch around it.
	wrapped bool
}

// wrap puts a job in a batch, and moves to the batch what is about the request as a whole.
func wrap(job api.JobScheduleDescription, batch api.BatchScheduleDescription) api.BatchScheduleDescription {
	batch.Labels = nil // the job keeps them
	batch.Priority = job.Priority
	batch.Suspend = job.Suspend
	batch.ReusePods = job.ReusePods
	batch.DependencyRule = job.DependencyRule
	batch.StartAt = job.StartAt
	job.Priority = 0
	job.Suspend = false
	job.ReusePods = nil
	job.DependencyRule = ""
	job.StartAt = time.Time{}

	// As defaults these are sent once for all rows, and give way to the flags.
	defaults := &batch.DefaultRadixJobComponentConfig
	defaults.Files = mergeFiles(defaults.Files, job.Files)
	defaults.Outputs = cmp.Or(job.Outputs, defaults.Outputs)
	defaults.Upstream = cmp.Or(job.Upstream, defaults.Upstream)
	job.Files = nil
	job.Outputs = nil
	job.Upstream = nil

	batch.JobScheduleDescriptions = []api.JobScheduleDescription{job}
	return batch
}

// encode gives the request's body. For a single job it undoes wrap.
func (d draft) encode() ([]byte, error) {
	if d.isBatch {
		if d.JobScheduleDescriptions == nil {
			d.JobScheduleDescriptions = []api.JobScheduleDescription{} // an open batch's empty list is not null
		}
		return json.Marshal(d.BatchScheduleDescription)
	}
	job := d.JobScheduleDescriptions[0]
	job.Labels = merged(job.Labels, d.Labels)
	job.Priority = d.Priority
	job.Suspend = d.Suspend
	job.ReusePods = d.ReusePods
	job.DependencyRule = d.DependencyRule
	job.StartAt = d.StartAt

	// A job's description has every field of the settings, but the generated types are unrelated.
	// So the settings are copied by way of JSON.
	settings, err := json.Marshal(d.DefaultRadixJobComponentConfig)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(settings, &job); err != nil {
		return nil, err
	}
	return json.Marshal(job)
}

func (d *draft) setDefaultID(id string) {
	if d.isBatch {
		d.BatchID = cmp.Or(d.BatchID, id)
		return
	}
	job := &d.JobScheduleDescriptions[0]
	job.JobID = cmp.Or(job.JobID, id)
}

func (d draft) allKeepOutputs() bool {
	return !slices.ContainsFunc(d.JobScheduleDescriptions, func(job api.JobScheduleDescription) bool {
		return !isOn(cmp.Or(job.Outputs, d.DefaultRadixJobComponentConfig.Outputs))
	})
}

// requestFlags are those that run, submit and "schedule set" share.
type requestFlags struct {
	startFlags
	batch     batchFlags
	staging   stagingFlags
	placement placementFlags
	reusePods reusePodsFlag
	priority  priorityFlag
	dryRun    bool
	// defaultID is the id of a job or a batch that is given none.
	defaultID string

	// A schedule has none of these.
	startTime startTimeFlags
	openBatch openBatchFlags
}

// registerLater adds the flags for a start time and for open batches.
func (f *requestFlags) registerLater(cmd *cobra.Command) {
	f.startTime.register(cmd)
	help.Put(cmd.Flags(), help.Start, "at", "in")
	f.openBatch.register(cmd)
}

func (f *requestFlags) checkLater(cmd *cobra.Command) error {
	return cmp.Or(f.startTime.check(cmd), f.openBatch.check(cmd))
}

// applyLater lays the flags of registerLater over a draft.
func (f *requestFlags) applyLater(ctx context.Context, c *client, d *draft, s *submission) error {
	if f.startTime.given() || f.openBatch.given() || startsLaterOrIsOpen(d.BatchScheduleDescription) {
		if err := c.requireNewServer(ctx, laterFeatures); err != nil {
			return err
		}
	}
	if err := f.openBatch.apply(ctx, c, d, s); err != nil {
		return err
	}
	s.open = d.Open
	if !f.startTime.given() {
		return nil
	}
	var err error
	d.StartAt, err = f.startTime.resolve(c)
	f.startAt = d.StartAt
	return err
}

const laterFeatures = "start times and open batches"

func startsLaterOrIsOpen(batch api.BatchScheduleDescription) bool {
	startsLater := func(job api.JobScheduleDescription) bool { return !job.StartAt.IsZero() }
	return batch.Open || !batch.StartAt.IsZero() || slices.ContainsFunc(batch.JobScheduleDescriptions, startsLater)
}

func (f *requestFlags) registerShared(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.staging.register(flags)
	f.placement.register(flags)
	f.batch.register(flags)
	f.priority.register(flags)
	f.reusePods.register(flags)
	flags.BoolVar(&f.dryRun, "dry-run", false, "check everything and show the jobs, but submit nothing")
}

// complete lays the flags over a draft, and uploads its files. All that can be checked is checked before that upload.
func (f *requestFlags) complete(ctx context.Context, c *client, d draft, s *submission) error {
	if err := f.applyLater(ctx, c, &d, s); err != nil {
		return err
	}
	d.ReusePods = cmp.Or(f.reusePods.choice(), d.ReusePods)
	if f.priority.given() {
		d.Priority = f.priority.value
	}
	if err := f.placement.applyToDraft(&d); err != nil {
		return err
	}
	if err := f.batch.apply(ctx, c, &d); err != nil {
		return err
	}
	var selection localfiles.Selection
	var err error
	selection.Shared, err = f.staging.apply(ctx, c, &d.DefaultRadixJobComponentConfig)
	if err != nil {
		return err
	}
	s.isBatch = d.isBatch
	s.wrapped = d.wrapped
	if f.batch.sweep.given() {
		s.sweep, err = f.batch.sweep.expand(ctx, c, &d, s.source)
		if err != nil {
			return err
		}
		selection.Items = s.sweep.items
	}
	d.setDefaultID(f.defaultID)
	if err := f.checkDependencies(d, *s); err != nil {
		return err
	}

	if err := c.checkPlacement(ctx, placesAnyJob(d.BatchScheduleDescription)); err != nil {
		return err
	}
	if err := c.checkFiles(ctx, selection, needsFileSupport(d.BatchScheduleDescription)); err != nil {
		return err
	}
	if err := f.confirm(ctx, c); err != nil {
		return err
	}
	if err := c.upload(ctx, selection.All(), f.dryRun); err != nil {
		return err
	}
	defaults := &d.DefaultRadixJobComponentConfig
	defaults.Files = mergeFiles(defaults.Files, inputFiles(selection.Shared))
	if len(selection.Items) > 0 {
		for i := range d.JobScheduleDescriptions {
			job := &d.JobScheduleDescriptions[i]
			job.Files = mergeFiles(job.Files, inputFiles(s.sweep.row(i).Files))
		}
	}
	if f.dryRun {
		s.unlistedFiles = d.trimSharedFiles()
	}
	s.files = selection.All()
	s.upstream = isOn(defaults.Upstream)
	c.expectOutputs = d.allKeepOutputs()
	if s.into != nil {
		s.body, err = d.encodeAddition()
	} else {
		s.body, err = d.encode()
	}
	return err
}

// checkDependencies refuses the flags that mean nothing unless the jobs wait for others.
func (f *requestFlags) checkDependencies(d draft, s submission) error {
	flag := "--after"
	waits := hasDependencies(d.BatchScheduleDescription) || d.Open // jobs that are added later may wait
	if s.into != nil {
		flag = "--depends-on"
		waits = waits || len(s.into.After) > 0
	}
	switch {
	case waits:
		return nil
	case f.batch.rule() != "":
		return errors.New("--dependency-rule needs something to wait for; give " + flag + " too")
	case f.staging.upstream:
		return errors.New("--upstream needs jobs to take the results from; name them with " + flag)
	}
	return nil
}

func (f *requestFlags) confirm(ctx context.Context, c *client) error {
	if f.dryRun {
		return c.refuseIfStrict() // there is nothing to ask about
	}
	return c.confirm(ctx, "Submit it anyway?")
}

func hasDependencies(batch api.BatchScheduleDescription) bool {
	depends := func(job api.JobScheduleDescription) bool { return len(job.DependsOn) > 0 }
	return len(batch.After) > 0 || slices.ContainsFunc(batch.JobScheduleDescriptions, depends)
}
