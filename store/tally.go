package store

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// maxNamed bounds the names in a tally.
const maxNamed = 100

// A Target is the jobs that a wait is for: one job, one batch's, or a selector's.
type Target struct {
	Job, Batch       string
	Selector         labels.Selector
	IncludeGenerated bool
	Parent           string // with a selector, only what this job submitted
}

// A Tally is how a target's jobs stand.
type Tally struct {
	Counts   api.Counts
	Batch    *api.BatchStatus // if the target is a batch
	Settling bool             // a request or a dependency has yet to reach some jobs, so the counts decide nothing
	Pending  []string
	Excluded []api.Exclusion
}

// Tally counts a target's jobs. Tallies take turns, so that any number of waits use one connection.
func (s *Store) Tally(ctx context.Context, component string, target Target) (tally Tally, err error) {
	select {
	case s.tallying <- struct{}{}:
		defer func() { <-s.tallying }()
	case <-ctx.Done():
		return tally, ctx.Err()
	}
	err = s.read(ctx, func(t *tx) error {
		switch {
		case target.Job != "":
			return tally.ofJob(t, component, target.Job)
		case target.Batch != "":
			return tally.ofBatch(t, component, target.Batch)
		default:
			return tally.ofSelector(t, component, target)
		}
	})
	return tally, err
}

func (tally *Tally) ofJob(t *tx, component, name string) error {
	b, j, err := findJob(t, component, name)
	if err != nil {
		return err
	}
	if batch.CountJobs(&tally.Counts, j.Phase, j.Running, j.Cause.Reason, 1); !batch.Ended(j.Phase) {
		tally.Pending = []string{batch.JobName(b.Name, j.Key.Seq)}
	}
	return nil
}

func (tally *Tally) ofBatch(t *tx, component, name string) error {
	b, err := findBatch(t, component, name, "")
	if err != nil {
		return err
	}
	tally.Counts, tally.Batch, tally.Settling = b.Counts, new(b.Status(nil)), len(b.Pending) > 0 || b.Untold > 0
	var seq int32
	return t.each(`SELECT seq FROM jobs WHERE component = $1 AND phase IN ('Waiting', 'Active') AND -batch = $2 AND NOT removed LIMIT $3`,
		[]any{component, -b.Key, maxNamed}, []any{&seq}, func() { tally.Pending = append(tally.Pending, batch.JobName(b.Name, seq)) })
}

func (tally *Tally) ofSelector(t *tx, component string, target Target) error {
	q := new(query)
	q.where(`j.component = $ AND NOT j.removed`, component)
	q.whereBatch(Filter{Parent: target.Parent})
	q.whereLabels("j.labels", target.Selector)
	matches := ` FROM jobs j JOIN batches b ON b.key = j.batch WHERE ` + strings.Join(q.conditions, " AND ")
	counted := matches
	var batchName, reason string
	var seq int32
	t.queue(`SET LOCAL plan_cache_mode = force_custom_plan`)
	if !target.IncludeGenerated {
		counted += ` AND b.origin = ''`
		err := t.each(`SELECT b.name, j.seq, CASE b.origin WHEN 'Cron' THEN 'CronRun' ELSE 'ChildJob' END`+matches+` AND b.origin <> '' LIMIT 100`,
			q.args, []any{&batchName, &seq, &reason}, func() {
				tally.Excluded = append(tally.Excluded, api.Exclusion{Name: batch.JobName(batchName, seq), Reason: reason})
			})
		if err != nil {
			return err
		}
	}

	var phase api.Phase
	var running, settling bool
	var n int
	err := t.each(`SELECT j.phase, j.running, j.reason, count(*), bool_or(b.pending IS NOT NULL OR b.untold > 0)`+counted+` GROUP BY 1, 2, 3`,
		q.args, []any{&phase, &running, &reason, &n, &settling}, func() {
			batch.CountJobs(&tally.Counts, phase, running, reason, n)
			tally.Settling = tally.Settling || settling
		})
	if err != nil {
		return err
	}
	return t.each(`SELECT b.name, j.seq`+counted+` AND j.phase IN ('Waiting', 'Active') LIMIT 100`, q.args, []any{&batchName, &seq},
		func() { tally.Pending = append(tally.Pending, batch.JobName(batchName, seq)) })
}
