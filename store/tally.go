package store

import (
	"context"
	"strings"
	"time"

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

// A WaitCounts is how a target's jobs stand.
type WaitCounts struct {
	Counts   api.Counts
	Batch    *api.BatchStatus // if the target is a batch
	Settling bool             // a request or a dependency has yet to reach some jobs, so the counts decide nothing
	Unmade   int              // instances that `until` batches may yet make
	Pending  []string
	Excluded []api.Exclusion
	Scanned  time.Duration // how long a selector took the database
}

// WaitCounts counts a target's jobs.
func (s *Store) WaitCounts(ctx context.Context, component string, target Target) (tally WaitCounts, err error) {
	held := s.namedWaitSlot
	if target.Job == "" && target.Batch == "" {
		held = s.selectorWaitSlot
	}
	err = s.readInSlot(ctx, held, func(t *tx) error {
		switch {
		case target.Job != "":
			return tally.ofJob(t, component, target.Job)
		case target.Batch != "":
			return tally.ofBatch(t, component, target.Batch)
		default:
			defer func() { tally.Scanned = time.Since(t.now) }()
			return tally.ofSelector(t, component, target)
		}
	})
	return tally, err
}

func (tally *WaitCounts) ofJob(t *tx, component, name string) error {
	b, j, err := findJob(t, component, name)
	if err != nil {
		return err
	}
	if batch.CountJobs(&tally.Counts, j.Phase, j.Running, j.Cause.Reason, 1); !batch.Ended(j.Phase) {
		tally.Pending = []string{batch.JobName(b.Name, j.Key.Seq)}
	}
	if j.Cause.Reason != batch.ReasonDependencyFailed {
		return nil
	}
	tally.Settling = len(b.Pending) > 0 || b.JobsWithStaleDependants > 0
	return tally.noteUnheard(t, len(b.After) > 0)
}

// noteUnheard keeps jobs that an upstream batch stopped from deciding a wait
// while news of its restart may be on its way, perhaps through other batches.
func (tally *WaitCounts) noteUnheard(t *tx, hasUpstream bool) error {
	if !hasUpstream || tally.Settling || tally.Counts.Stopped == 0 {
		return nil
	}
	return t.each(`SELECT EXISTS (SELECT FROM batch_dependencies WHERE NOT heard)`, nil, []any{&tally.Settling}, func() {})
}

func (tally *WaitCounts) ofBatch(t *tx, component, name string) error {
	b, err := findBatch(t, component, name, "")
	if err != nil {
		return err
	}
	tally.Counts, tally.Batch, tally.Settling = b.Counts, new(b.Status(nil)), len(b.Pending) > 0 || b.JobsWithStaleDependants > 0
	tally.Unmade = b.Unmade()
	if err := tally.noteUnheard(t, len(b.After) > 0); err != nil {
		return err
	}
	var seq int32
	return t.each(`SELECT seq FROM jobs WHERE component = $1 AND phase IN ('Waiting', 'Active') AND -batch = $2 AND NOT removed LIMIT $3`,
		[]any{component, -b.Key, maxNamed}, []any{&seq}, func() { tally.Pending = append(tally.Pending, batch.JobName(b.Name, seq)) })
}

const makesInstances = `b.until <> '' AND NOT b.until_met AND b.stop_reason = '' AND b.ended IS NULL`

func (tally *WaitCounts) ofSelector(t *tx, component string, target Target) error {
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
	var running, settling, growing, anyGrowing, blocked bool
	var n int
	err := t.each(`SELECT j.phase, j.running, j.reason, count(*), bool_or(b.pending IS NOT NULL OR b.untold > 0),
			bool_or(`+makesInstances+`)`+counted+` GROUP BY 1, 2, 3`,
		q.args, []any{&phase, &running, &reason, &n, &settling, &growing}, func() {
			batch.CountJobs(&tally.Counts, phase, running, reason, n)
			tally.Settling, anyGrowing = tally.Settling || settling, anyGrowing || growing
			blocked = blocked || reason == batch.ReasonDependencyFailed
		})
	if err == nil {
		err = tally.noteUnheard(t, blocked)
	}
	if err == nil && anyGrowing {
		err = t.each(`SELECT sum(unmade) FROM (SELECT DISTINCT b.key, b.count - b.next_index AS unmade`+counted+` AND `+makesInstances+`) growing`,
			q.args, []any{&tally.Unmade}, func() {})
	}
	if err != nil {
		return err
	}
	return t.each(`SELECT b.name, j.seq`+counted+` AND j.phase IN ('Waiting', 'Active') LIMIT 100`, q.args, []any{&batchName, &seq},
		func() { tally.Pending = append(tally.Pending, batch.JobName(batchName, seq)) })
}
