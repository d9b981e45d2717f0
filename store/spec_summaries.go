package store

import "github.com/batchyard/batchyard/internal/batch"

// A specSummary is a job's description without its payload, which may be large.
type specSummary struct {
	batch.Spec
	payloadBytes int
}

// specSummaries holds the descriptions of some jobs, and the defaults of their batches.
type specSummaries map[specKey]specSummary

// loadSpecSummaries reads the jobs' descriptions and their batches' defaults, each once.
// The batch of a single job has no row of defaults, and gets empty ones.
func loadSpecSummaries(t *tx, jobs []*batch.Job) (specSummaries, error) {
	summaries := specSummaries{}
	var batches []int64
	var positions []int32
	for _, j := range jobs {
		for _, position := range []int32{j.Spec, defaultsPosition} {
			key := specKey{batch: j.Key.Batch, position: position}
			if _, listed := summaries[key]; !listed {
				summaries[key] = specSummary{}
				batches = append(batches, key.batch)
				positions = append(positions, key.position)
			}
		}
	}

	const sql = `
		SELECT batch, position, job_id, labels, settings, payload_secret, depends_on, suspend, start_at, shape,
			coalesce(length(payload), 0)
		FROM unnest($1::bigint[], $2::integer[]) k (batch, position)
		JOIN specs USING (batch, position)`
	var key specKey
	var row specSummary
	targets := []any{
		&key.batch, &key.position, &row.JobID, jsonTarget{&row.Labels}, jsonTarget{&row.Settings},
		jsonTarget{&row.PayloadSecret}, jsonTarget{&row.DependsOn}, &row.Suspend, (*timeTarget)(&row.StartAt),
		&row.Shape, &row.payloadBytes,
	}
	err := t.each(sql, []any{batches, positions}, targets, func() {
		summaries[key] = row
		row = specSummary{} // or the next row's JSON would be decoded on top of this one's
	})
	return summaries, err
}

// of gives the job's own description.
func (s specSummaries) of(j *batch.Job) specSummary {
	return s[specKey{batch: j.Key.Batch, position: j.Spec}]
}

// effectiveSettings gives the settings that an attempt of the job runs with. The claim and the
// manifest both come through here, so that an attempt is judged by the settings that it was given.
func (s specSummaries) effectiveSettings(revision *batch.Revision, j *batch.Job, overrides *batch.Settings) batch.Settings {
	defaults := s[specKey{batch: j.Key.Batch, position: defaultsPosition}]
	return revision.Effective(defaults.Settings, s.of(j).Settings, overrides)
}
