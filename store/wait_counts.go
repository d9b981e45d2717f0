package store

import (
	"context"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// maxNamed bounds each list of names in a WaitCounts, so that a wait's reply is short for any number of jobs.
const maxNamed = 100

// A Target is the jobs that a wait is for: one job, one batch's, or a selector's.
type Target struct {
	Job, Batch       string
	Selector         labels.Selector
	IncludeGenerated bool   // with a selector, also count cron runs and child jobs
	Parent           string // with a selector, only what this job submitted
}

// WaitCounts is the state of a target's jobs at one moment.
type WaitCounts struct {
	batch.WaitState
	Pending  []string        // some of the jobs that have not ended
	Excluded []api.Exclusion // some of the cron runs and child jobs that the selector matches but leaves out
	Scanned  time.Duration   // how long the database took over a selector
}

// WaitCounts counts a target's jobs.
func (s *Store) WaitCounts(ctx context.Context, component string, target Target) (WaitCounts, error) {
	// Selectors queue separately, so that a slow one does not delay the waits for a name.
	slot := s.namedWaitSlot
	if target.Job == "" && target.Batch == "" {
		slot = s.selectorWaitSlot
	}
	var counts WaitCounts
	err := s.readInSlot(ctx, slot, func(t *tx) error {
		switch {
		case target.Job != "":
			return counts.readJob(t, component, target.Job)
		case target.Batch != "":
			return counts.readBatch(t, component, target.Batch)
		default:
			err := counts.readSelector(t, component, target)
			counts.Scanned = time.Since(t.now)
			return err
		}
	})
	return counts, err
}

func (w *WaitCounts) readJob(t *tx, component, name string) error {
	b, j, err := findJob(t, component, name)
	if err != nil {
		return err
	}
	w.WaitState = batch.WaitStateOfJob(b, j)
	if !batch.Ended(j.Phase) {
		w.Pending = []string{batch.JobName(b.Name, j.Key.Seq)}
	}
	return w.checkUpstreamChanges(t)
}

func (w *WaitCounts) readBatch(t *tx, component, name string) error {
	b, err := findBatch(t, component, name, "")
	if err != nil {
		return err
	}
	w.WaitState = batch.WaitStateOfBatch(b)
	if err := w.checkUpstreamChanges(t); err != nil {
		return err
	}
	// The batch's key is negated to match the index.
	const unfinished = `
		SELECT seq
		FROM jobs
		WHERE component = $1 AND phase IN ('Waiting', 'Active') AND -batch = $2 AND NOT removed
		LIMIT $3`
	var seq int32
	return t.each(unfinished, []any{component, -b.Key, maxNamed}, []any{&seq}, func() {
		w.Pending = append(w.Pending, batch.JobName(b.Name, seq))
	})
}

// checkUpstreamChanges keeps the wait open if the restart of an upstream batch may be on its way to the stopped jobs.
// The restart can arrive through a chain of batches, so a change that any batch has yet to apply counts.
func (w *WaitCounts) checkUpstreamChanges(t *tx) error {
	if !w.UpstreamRestartMatters() {
		return nil
	}
	const anyUnapplied = `SELECT EXISTS (SELECT FROM batch_dependencies WHERE NOT heard)`
	return t.scanRow(anyUnapplied, nil, &w.Settling)
}

// These conditions on a batch b repeat batch.WaitStateOfBatch, since a selector can match too many batches to load.
// The tests named TestSelectorAndBatchAgree... compare the two.
const (
	batchIsSettling       = `b.pending IS NOT NULL OR b.untold > 0`
	batchStoppedWhileOpen = `b.closed_by_stop AND b.stop_reason <> ''`
	// A batch whose upstream has failed makes no instances either. It has ended by the time that it has settled.
	batchMakesInstances = `b.until <> '' AND NOT b.until_met AND b.stop_reason = '' AND b.ended IS NULL`
)

// A jobSelection is the FROM and WHERE clauses that pick some jobs j, with their batches b.
type jobSelection struct {
	clauses string
	args    []any
}

func selectJobsOfTarget(component string, scope Scope, target Target) jobSelection {
	q := new(query)
	q.where(`j.component = $ AND NOT j.removed`, component)
	q.whereBatchOfJob(Filter{Parent: target.Parent}.within(scope))
	q.whereLabels("j.labels", target.Selector)
	clauses := `
		FROM jobs j
		JOIN batches b ON b.key = j.batch
		WHERE ` + strings.Join(q.conditions, " AND ")
	return jobSelection{clauses: clauses, args: q.args}
}

// and narrows the selection by a condition that takes no arguments.
func (s jobSelection) and(condition string) jobSelection {
	s.clauses += ` AND ` + condition
	return s
}

func (w *WaitCounts) readSelector(t *tx, component string, target Target) error {
	// One selector matches a few jobs and another most of them, so no one plan suits all.
	t.queue(`SET LOCAL plan_cache_mode = force_custom_plan`)

	jobs := selectJobsOfTarget(component, t.scope(), target)
	if !target.IncludeGenerated {
		if err := w.nameExcluded(t, jobs.and(`b.origin <> ''`)); err != nil {
			return err
		}
		jobs = jobs.and(`b.origin = ''`)
	}
	anyMakesInstances, err := w.countByPhase(t, jobs)
	if err != nil {
		return err
	}
	if err := w.checkUpstreamChanges(t); err != nil {
		return err
	}
	if err := w.checkOpenBatches(t, component, target); err != nil {
		return err
	}
	if anyMakesInstances {
		if err := w.countUnmade(t, jobs.and(batchMakesInstances)); err != nil {
			return err
		}
	}
	return w.namePending(t, jobs.and(`j.phase IN ('Waiting', 'Active')`))
}

// countByPhase also reports whether some job's batch still makes instances. Most do not, which saves a second scan.
func (w *WaitCounts) countByPhase(t *tx, jobs jobSelection) (anyMakesInstances bool, err error) {
	sql := `
		SELECT j.phase, j.running, j.reason, count(*),
			bool_or(` + batchIsSettling + `),
			bool_or(b.open),
			bool_or(` + batchStoppedWhileOpen + `),
			bool_or(` + batchMakesInstances + `)` +
		jobs.clauses + `
		GROUP BY 1, 2, 3`
	var (
		phase                             api.Phase
		reason                            string
		count                             int
		running, settling, makesInstances bool
		open, stoppedWhileOpen            bool
	)
	targets := []any{&phase, &running, &reason, &count, &settling, &open, &stoppedWhileOpen, &makesInstances}
	err = t.each(sql, jobs.args, targets, func() {
		batch.CountJobs(&w.Counts, phase, running, reason, count)
		w.Settling = w.Settling || settling
		w.Open = w.Open || open
		w.StoppedWhileOpen = w.StoppedWhileOpen || stoppedWhileOpen
		w.MayBeBlocked = w.MayBeBlocked || reason == batch.ReasonDependencyFailed
		anyMakesInstances = anyMakesInstances || makesInstances
	})
	return anyMakesInstances, err
}

// checkOpenBatches looks for an open batch that has no matching job yet. Its jobs will get its labels, and so match if those do.
func (w *WaitCounts) checkOpenBatches(t *tx, component string, target Target) error {
	if w.Open {
		return nil
	}
	q := new(query)
	q.where(`b.open AND b.component = $ AND (b.origin = '' OR $)`, component, target.IncludeGenerated)
	q.whereBatchOfJob(Filter{Parent: target.Parent}.within(t.scope()))
	q.whereLabels("b.labels", target.Selector)
	return t.scanRow(`SELECT EXISTS (SELECT FROM batches b WHERE `+strings.Join(q.conditions, " AND ")+`)`, q.args, &w.Open)
}

func (w *WaitCounts) countUnmade(t *tx, jobs jobSelection) error {
	perBatch := `SELECT DISTINCT b.key, b.count - b.next_index AS unmade` + jobs.clauses
	return t.scanRow(`SELECT sum(unmade) FROM (`+perBatch+`) growing`, jobs.args, &w.Unmade)
}

func (w *WaitCounts) nameExcluded(t *tx, jobs jobSelection) error {
	sql := `SELECT b.name, j.seq, CASE b.origin WHEN 'Cron' THEN 'CronRun' ELSE 'ChildJob' END` +
		jobs.clauses +
		` LIMIT ` + strconv.Itoa(maxNamed)
	var batchName, reason string
	var seq int32
	return t.each(sql, jobs.args, []any{&batchName, &seq, &reason}, func() {
		w.Excluded = append(w.Excluded, api.Exclusion{Name: batch.JobName(batchName, seq), Reason: reason})
	})
}

func (w *WaitCounts) namePending(t *tx, jobs jobSelection) error {
	sql := `SELECT b.name, j.seq` + jobs.clauses + ` LIMIT ` + strconv.Itoa(maxNamed)
	var batchName string
	var seq int32
	return t.each(sql, jobs.args, []any{&batchName, &seq}, func() {
		w.Pending = append(w.Pending, batch.JobName(batchName, seq))
	})
}
