package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// To copy a job or a batch, the server has the store rebuild a request from what is stored, and then
// submits that like any other. So a copy is checked against the current configuration, and runs under it.

// JobRequest rebuilds a request that runs the job again as a single job, with
// overrides (which may be nil) on top. Holds, start times and dependencies are left out.
func (s *Store) JobRequest(
	ctx context.Context, component, name string, overrides *batch.Settings,
) (api.JobScheduleDescription, error) {
	var request api.JobScheduleDescription
	err := s.readJob(ctx, component, name, func(t *tx, b *batch.Batch, j *batch.Job) error {
		// The job's own description comes first, and then the batch's defaults if it has any.
		rows, err := specTable.load(t, `
			FROM specs s
			WHERE batch = $1 AND position IN ($2, $3)
			ORDER BY position DESC`,
			b.Key, j.Spec, defaultsPosition)
		if err != nil {
			return err
		}
		spec := rows[0].Spec
		spec.Labels = j.Labels // which include the batch's
		if len(rows) > 1 {
			spec.Settings = batch.Merge(spec.Settings, rows[1].Settings)
		}
		request = describeCopy(spec, overrides)
		revision, err := s.revision(t, b.Revision)
		if err != nil {
			return err
		}
		readsUpstream := batch.IsTrue(cmp.Or(request.Upstream, revision.Settings.Upstream))
		if readsUpstream && (len(spec.DependsOn) > 0 || len(b.After) > 0) {
			return losesUpstream("job " + name)
		}
		request.Priority = b.Priority
		request.ReusePods = requestedReuse(revision, b)
		return nil
	})
	return request, err
}

// BatchRequest rebuilds a batch's request. With phases it is for only the jobs that are in those phases,
// and keeps only the dependencies among them. A copy of an open batch is closed. The layout is for plan.Copy.
func (s *Store) BatchRequest(
	ctx context.Context, component, name string, phases []api.Phase, overrides *batch.Settings,
) (request api.BatchScheduleDescription, layout batch.CopyLayout, err error) {
	b, specs, err := s.readBatchWithSpecs(ctx, component, name)
	if err != nil {
		return request, layout, err
	}
	if b.SpecCount == 0 {
		return request, layout, refuse(Invalid, "batch %s has no job to copy", b.Name)
	}
	request = api.BatchScheduleDescription{
		BatchID:          b.BatchID,
		Labels:           b.Labels,
		Priority:         b.Priority,
		MaxParallel:      b.MaxParallel,
		TolerateFailures: b.Tolerance,
	}
	if specs[0].position == defaultsPosition {
		request.DefaultRadixJobComponentConfig = specs[0].Settings
		specs = specs[1:] // from here on, a description's position is its index
	}
	revision, err := s.readRevision(ctx, b.Revision)
	if err != nil {
		return request, layout, err
	}
	request.ReusePods = requestedReuse(revision, b)
	readsUpstream := func(spec *specRow) bool {
		var overridden *bool
		if overrides != nil {
			overridden = overrides.Upstream
		}
		defaults := request.DefaultRadixJobComponentConfig
		return batch.IsTrue(cmp.Or(overridden, spec.Settings.Upstream, defaults.Upstream, revision.Settings.Upstream))
	}
	copyAfter(&request, b, slices.ContainsFunc(specs, readsUpstream))
	if overrides != nil && len(overrides.Files) > 0 {
		// Laid over each job, they would be stored once for each.
		request.DefaultRadixJobComponentConfig, overrides = moveFilesToDefaults(request.DefaultRadixJobComponentConfig, specs, *overrides)
	}
	if overrides != nil && overrides.Image != "" {
		request.DefaultRadixJobComponentConfig.ImageTagName = "" // it would replace the new image's tag
	}

	// A whole batch is asked for as it was the first time: by its descriptions, and how many jobs to make of them.
	if len(phases) == 0 && !b.HasDependencies {
		request.Count = &b.Count
		request.Until = b.Until
		request.JobScheduleDescriptions = describeCopies(specs, specs, overrides)
		return request, layout, nil
	}

	// Otherwise the jobs are chosen one by one. Those that share a description go on sharing it.
	var chosen []*specRow
	var specOf []int32
	newPosition := map[int32]int32{}
	err = s.eachMember(ctx, component, name, func(_ *batch.Batch, j *batch.Job, _ *batch.Spec) error {
		addedMeanwhile := int(j.Spec) >= len(specs)
		if addedMeanwhile || len(phases) > 0 && !slices.Contains(phases, j.Phase) {
			return nil
		}
		if _, listed := newPosition[j.Spec]; !listed {
			newPosition[j.Spec] = int32(len(chosen))
			chosen = append(chosen, specs[j.Spec])
		}
		specOf = append(specOf, newPosition[j.Spec])
		return nil
	})
	if err != nil {
		return request, layout, err
	}
	if len(chosen) == 0 {
		return request, layout, refuse(Invalid, "batch %s has no %s job to copy", b.Name, batch.PhasesInWords(phases, "or"))
	}
	for _, spec := range chosen {
		var needs []int32
		for _, position := range spec.DependsOn {
			if moved, listed := newPosition[position]; listed {
				needs = append(needs, moved)
			}
		}
		if readsUpstream(spec) && len(needs) < len(spec.DependsOn) {
			return request, layout, losesUpstream("the job " + batch.Excerpt(spec.JobID))
		}
		layout.DependsOn = append(layout.DependsOn, needs)
	}
	request.Count = new(int32(len(specOf)))
	request.JobScheduleDescriptions = describeCopies(chosen, specs, overrides)
	if !isCycle(specOf, len(chosen)) {
		layout.SpecOf = specOf
	}
	return request, layout, nil
}

// copyAfter gives a copy the batches that it must still wait for and, if its jobs read their results, all the others too.
func copyAfter(request *api.BatchScheduleDescription, b *batch.Batch, readsUpstream bool) {
	for _, upstream := range b.After {
		if upstream.State != batch.DependencyMet || readsUpstream {
			request.After = append(request.After, upstream.Name)
		}
	}
	if len(request.After) > 0 {
		request.DependencyRule = batch.RuleOf(b.AfterAnyEnd())
	}
}

// moveFilesToDefaults has the files of a copy's overrides win from among its defaults. It takes their paths out of the specs.
func moveFilesToDefaults(defaults batch.Settings, specs []*specRow, overrides batch.Settings) (batch.Settings, *batch.Settings) {
	replaced := map[string]bool{}
	for _, file := range overrides.Files {
		replaced[file.Path] = true
	}
	for _, spec := range specs {
		spec.Settings.Files = slices.DeleteFunc(spec.Settings.Files, func(file api.InputFile) bool { return replaced[file.Path] })
	}
	defaults.Files = batch.MergeFiles(overrides.Files, defaults.Files)
	overrides.Files = nil
	return defaults, &overrides
}

// losesUpstream refuses a copy that would run without the results that it is there to read.
func losesUpstream(job string) error {
	return refuse(Invalid, "%s reads its upstream, and a copy would lack the jobs that it depends on; restart it, or copy its whole batch", job)
}

func (s *Store) readRevision(ctx context.Context, name string) (revision *batch.Revision, err error) {
	err = s.read(ctx, func(t *tx) error {
		revision, err = s.revision(t, name)
		return err
	})
	return revision, err
}

// requestedReuse gives the batch's reusePods, or nil if that was its component's default. A copy then takes the current one.
func requestedReuse(revision *batch.Revision, b *batch.Batch) *bool {
	if revision.ReusePods == b.ReusePods {
		return nil
	}
	return new(b.ReusePods)
}

// isCycle reports whether the jobs take the descriptions in turn, as a request's count has them do.
func isCycle(specOf []int32, descriptions int) bool {
	for job, position := range specOf {
		if int(position) != job%descriptions {
			return false
		}
	}
	return true
}

// readBatchWithSpecs reads a batch and all its descriptions, in order. The defaults, if it has any, come first.
func (s *Store) readBatchWithSpecs(ctx context.Context, component, name string) (*batch.Batch, []*specRow, error) {
	var b *batch.Batch
	var specs []*specRow
	err := s.read(ctx, func(t *tx) (err error) {
		b, err = findBatch(t, component, name, "")
		if err != nil {
			return err
		}
		specs, err = specTable.load(t, `FROM specs s WHERE batch = $1 ORDER BY position`, b.Key)
		return err
	})
	return b, specs, err
}

// describeCopies describes those that were chosen of all a batch's descriptions, with the dependencies among them.
func describeCopies(chosen, all []*specRow, overrides *batch.Settings) []api.JobScheduleDescription {
	isChosen := make([]bool, len(all))
	for _, spec := range chosen {
		isChosen[spec.position] = true
	}
	var descriptions []api.JobScheduleDescription
	for _, spec := range chosen {
		description := describeCopy(spec.Spec, overrides)
		for _, position := range spec.DependsOn {
			if isChosen[position] {
				description.DependsOn = append(description.DependsOn, all[position].JobID)
			}
		}
		if len(description.DependsOn) > 0 {
			description.DependencyRule = batch.RuleOf(spec.AnyEnd)
		}
		descriptions = append(descriptions, description)
	}
	return descriptions
}

// describeCopy turns a stored description back into a request's, without its hold or start time, and with the overrides on top.
func describeCopy(spec batch.Spec, overrides *batch.Settings) api.JobScheduleDescription {
	spec.Suspend = false
	if overrides != nil {
		spec.Settings = batch.Override(*overrides, spec.Settings)
	}
	return batch.Describe(spec)
}
