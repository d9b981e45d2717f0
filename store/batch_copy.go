package store

import (
	"context"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// To copy a job or a batch, the server has the store rebuild a request from what is stored, and then
// submits that like any other. So a copy is checked against the current configuration, and runs under it.

// JobRequest rebuilds a request that runs the job again as a single job, with
// overrides (which may be nil) on top. Holds and dependencies are left out.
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
		request.Priority = b.Priority
		request.ReusePods, err = s.requestedReuse(t, b)
		return err
	})
	return request, err
}

// BatchRequest rebuilds a batch's request. With phases it is for only the jobs that are in those phases,
// and keeps only the dependencies among them. specOf is for the batch.Submission that is made of it.
func (s *Store) BatchRequest(
	ctx context.Context, component, name string, phases []api.Phase, overrides *batch.Settings,
) (request api.BatchScheduleDescription, specOf []int32, err error) {
	b, specs, err := s.readBatchWithSpecs(ctx, component, name)
	if err != nil {
		return request, nil, err
	}
	request = api.BatchScheduleDescription{
		BatchID:          b.BatchID,
		Labels:           b.Labels,
		Priority:         b.Priority,
		MaxParallel:      b.MaxParallel,
		TolerateFailures: b.Tolerance,
	}
	err = s.read(ctx, func(t *tx) (err error) {
		request.ReusePods, err = s.requestedReuse(t, b)
		return err
	})
	if err != nil {
		return request, nil, err
	}
	for _, upstream := range b.After {
		if upstream.State != batch.DependencyMet {
			request.After = append(request.After, upstream.Name)
		}
	}
	if specs[0].position == defaultsPosition {
		request.DefaultRadixJobComponentConfig = specs[0].Settings
		specs = specs[1:] // from here on, a description's position is its index
	}
	if overrides != nil && overrides.Image != "" {
		request.DefaultRadixJobComponentConfig.ImageTagName = "" // it would replace the new image's tag
	}

	// A whole batch is asked for as it was the first time: by its descriptions, and how many jobs to make of them.
	if len(phases) == 0 && !b.HasDependencies {
		request.Count = &b.Count
		request.Until = b.Until
		request.JobScheduleDescriptions = describeCopies(specs, specs, overrides)
		return request, nil, nil
	}

	// Otherwise the jobs are chosen one by one. Those that share a description go on sharing it.
	var chosen []*specRow
	newPosition := map[int32]int32{}
	err = s.eachMember(ctx, component, name, func(_ *batch.Batch, j *batch.Job, _ *batch.Spec) error {
		if len(phases) > 0 && !slices.Contains(phases, j.Phase) {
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
		return request, nil, err
	}
	if len(chosen) == 0 {
		return request, nil, refuse(Invalid, "batch %s has no %s job to copy", b.Name, batch.PhasesInWords(phases, "or"))
	}
	request.Count = new(int32(len(specOf)))
	request.JobScheduleDescriptions = describeCopies(chosen, specs, overrides)
	if isCycle(specOf, len(chosen)) {
		return request, nil, nil
	}
	return request, specOf, nil
}

// requestedReuse gives the batch's reusePods, or nil if that was its component's default. A copy then takes the current one.
func (s *Store) requestedReuse(t *tx, b *batch.Batch) (*bool, error) {
	revision, err := s.revision(t, b.Revision)
	if err != nil || revision.ReusePods == b.ReusePods {
		return nil, err
	}
	return new(b.ReusePods), nil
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
		descriptions = append(descriptions, description)
	}
	return descriptions
}

// describeCopy turns a stored description back into a request's, without its hold and with the overrides on top.
func describeCopy(spec batch.Spec, overrides *batch.Settings) api.JobScheduleDescription {
	spec.Suspend = false
	if overrides != nil {
		spec.Settings = batch.Override(*overrides, spec.Settings)
	}
	return batch.Describe(spec)
}
