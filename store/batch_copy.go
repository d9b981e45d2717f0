package store

import (
	"context"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// JobRequest rebuilds a request that runs the job again as a single job, with
// overrides (which may be nil) on top. Holds and dependencies are left out.
func (s *Store) JobRequest(ctx context.Context, component, name string, overrides *batch.Settings) (request api.JobScheduleDescription, err error) {
	err = s.readJob(ctx, component, name, func(t *tx, b *batch.Batch, j *batch.Job) error {
		rows, err := specTable.load(t, `FROM specs s WHERE batch = $1 AND position IN ($2, $3) ORDER BY position DESC`, b.Key, j.Spec, defaultsPosition)
		if err != nil {
			return err
		}
		spec := rows[0].Spec
		if spec.Labels = j.Labels; len(rows) > 1 {
			spec.Settings = batch.Merge(spec.Settings, rows[1].Settings)
		}
		request = describeAgain(spec, overrides)
		request.Priority = b.Priority
		return nil
	})
	return request, err
}

func describeAgain(spec batch.Spec, overrides *batch.Settings) api.JobScheduleDescription {
	if spec.Suspend = false; overrides != nil {
		spec.Settings = batch.Override(*overrides, spec.Settings)
	}
	return batch.Describe(spec)
}

// BatchRequest rebuilds a batch's request. With phases it lists only the jobs
// now in those, and keeps only the dependencies among them.
func (s *Store) BatchRequest(ctx context.Context, component, name string, phases []api.Phase, overrides *batch.Settings) (api.BatchScheduleDescription, error) {
	var b *batch.Batch
	var rows []*specRow
	err := s.read(ctx, func(t *tx) (err error) {
		if b, err = findBatch(t, component, name, ""); err == nil {
			rows, err = specTable.load(t, `FROM specs s WHERE batch = $1 ORDER BY position`, b.Key)
		}
		return err
	})
	if err != nil {
		return api.BatchScheduleDescription{}, err
	}
	request := api.BatchScheduleDescription{BatchID: b.BatchID, Labels: b.Labels, Priority: b.Priority, MaxParallel: b.MaxParallel, TolerateFailures: b.Tolerance}
	for _, upstream := range b.After {
		if upstream.State != batch.DependencyMet {
			request.After = append(request.After, upstream.Name)
		}
	}
	if rows[0].position == defaultsPosition {
		request.DefaultRadixJobComponentConfig, rows = rows[0].Settings, rows[1:]
	}
	if overrides != nil && overrides.Image != "" {
		request.DefaultRadixJobComponentConfig.ImageTagName = "" // it would replace the new image's tag
	}

	chosen := rows
	if len(phases) == 0 && !b.HasDependencies {
		request.Count, request.Until = &b.Count, b.Until
	} else {
		chosen = nil
		err := s.eachMember(ctx, component, name, func(_ *batch.Batch, j *batch.Job, _ *batch.Spec) error {
			if len(phases) == 0 || slices.Contains(phases, j.Phase) {
				chosen = append(chosen, rows[j.Spec])
			}
			return nil
		})
		if err != nil {
			return request, err
		}
		if len(chosen) == 0 {
			return request, refuse(Invalid, "batch %s has no %s job to copy", b.Name, batch.PhasesInWords(phases, "or"))
		}
	}

	kept := make([]bool, len(rows))
	for _, row := range chosen {
		kept[row.position] = true
	}
	for _, row := range chosen {
		description := describeAgain(row.Spec, overrides)
		for _, position := range row.DependsOn {
			if kept[position] {
				description.DependsOn = append(description.DependsOn, rows[position].JobID)
			}
		}
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, description)
	}
	return request, nil
}
