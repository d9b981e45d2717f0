package store

import "github.com/batchyard/batchyard/internal/batch"

// specRows holds the whole descriptions of some jobs, with their payloads, and the defaults of their batches.
type specRows map[specKey]*batch.Spec

// load adds what it lacks for the jobs. It makes no query if it lacks nothing.
func (s specRows) load(t *tx, jobs []*batch.Job) error {
	var batches []int64
	var positions []int32
	for _, j := range jobs {
		for _, position := range []int32{j.Spec, defaultsPosition} {
			key := specKey{batch: j.Key.Batch, position: position}
			if s[key] == nil {
				s[key] = &batch.Spec{} // which it stays for the defaults of a single job
				batches = append(batches, key.batch)
				positions = append(positions, key.position)
			}
		}
	}
	if len(batches) == 0 {
		return nil
	}

	rows, err := specTable.load(t, `
		FROM unnest($1::bigint[], $2::integer[]) k (batch, position)
		JOIN specs s USING (batch, position)`,
		batches, positions)
	for _, row := range rows {
		s[row.specKey] = &row.Spec
	}
	return err
}

func (s specRows) of(j *batch.Job) *batch.Spec {
	return s[specKey{batch: j.Key.Batch, position: j.Spec}]
}

func (s specRows) defaultsOf(j *batch.Job) batch.Settings {
	return s[specKey{batch: j.Key.Batch, position: defaultsPosition}].Settings
}
