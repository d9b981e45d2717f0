package store

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A reader sees more than a job's row says: the batch's pending requests are applied, and the reason of a queued
// job is worked out. This file turns a filter on phase, status and reason into conditions on the rows. They must
// let every match through, and few others, since each row that passes is loaded and judged again.

// jobLags is the condition that the job j may not have seen all the requests of its batch b.
const jobLags = `(b.pending IS NOT NULL AND j.applied < b.last_request)`

// stateBranches gives the branches that can hold a match of the filter. It gives none if no job can pass.
func (s *Store) stateBranches(t *tx, q *query, view View, f Filter) ([]string, error) {
	if len(f.Phases) == 0 && len(f.Statuses) == 0 && len(f.Reasons) == 0 && !f.onlySuspended() {
		var branches []string
		for _, phase := range allPhases {
			branches = append(branches, inPhase(phase))
		}
		return branches, nil
	}

	pending, err := batchTable.load(t, `FROM batches b WHERE component = $1 AND pending IS NOT NULL`, view.Component)
	if err != nil {
		return nil, err
	}
	branches, err := s.waitingBranches(t, q, view, f, pending)
	if err != nil {
		return nil, err
	}
	if allows(f.Phases, api.PhaseActive) && f.allowsAnyStatus(api.StateActive, api.StateRunning, api.StateStopping) {
		branches = append(branches, inPhase(api.PhaseActive))
	}
	for _, phase := range allPhases {
		if f.allowsEnded(phase) {
			branches = append(branches, q.endedBranch(phase, f.Reasons))
		}
		if branch, needed := laggingBranch(f, phase, pending); needed {
			branches = append(branches, branch)
		}
	}
	return branches, nil
}

func inPhase(phase api.Phase) string { return fmt.Sprintf("j.phase = '%s'", phase) }

// allowsEnded reports whether a job that has ended in the phase can pass. Its status is its phase.
func (f Filter) allowsEnded(phase api.Phase) bool {
	return batch.Ended(phase) && allows(f.Phases, phase) && f.allowsAnyStatus(api.State(phase)) && !f.onlySuspended()
}

// allowsQueued reports whether a job that has no attempt yet can pass.
func (f Filter) allowsQueued() bool {
	allowsReason := len(f.Reasons) == 0 || slices.ContainsFunc(f.Reasons, batch.QueuedReason)
	return allows(f.Phases, api.PhaseWaiting) && f.allowsAnyStatus(api.StateWaiting) && allowsReason
}

// endedBranch goes by the stored reason, which is the one that an ended job shows.
func (q *query) endedBranch(phase api.Phase, reasons []string) string {
	if len(reasons) == 0 {
		return inPhase(phase)
	}
	return inPhase(phase) + q.bind(` AND j.reason <> '' AND j.reason = ANY ($)`, reasons)
}

// laggingBranch finds the jobs that are stored in the phase, and that a pending request may bring into the filter.
func laggingBranch(f Filter, stored api.Phase, pending []*batch.Batch) (branch string, needed bool) {
	passes := func(move batch.Move) bool {
		if move.Phase == api.PhaseWaiting {
			return f.allowsQueued()
		}
		return f.allowsEnded(move.Phase) && allows(f.Reasons, move.Reason)
	}
	var keys []int64
	for _, b := range pending {
		if slices.ContainsFunc(b.PendingMoves(stored), passes) {
			keys = append(keys, b.Key)
		}
	}
	if len(keys) == 0 {
		return "", false
	}
	// The index gives its rows in order for a range of batches, and not for a list of them.
	inRange := fmt.Sprintf("-j.batch BETWEEN %d AND %d", -slices.Max(keys), -slices.Min(keys))
	return inPhase(stored) + " AND " + inRange + " AND " + jobLags, true
}

// waitingBranches finds the jobs that are stored as Waiting and still are.
func (s *Store) waitingBranches(t *tx, q *query, view View, f Filter, pending []*batch.Batch) ([]string, error) {
	if !allows(f.Phases, api.PhaseWaiting) {
		return nil, nil
	}
	// Only a claimed job has a stored reason. There are few of those, and there may be very many others.
	var branches []string
	if f.allowsAnyStatus(api.StateWaiting, api.StateStopping) {
		branches = append(branches, inPhase(api.PhaseWaiting)+` AND j.reason <> ''`)
	}
	if len(f.Reasons) > 0 && f.allowsAnyStatus(api.StateWaiting) {
		shared, err := sharedPodBranches(t, view.Component, f.Reasons)
		if err != nil {
			return nil, err
		}
		branches = append(branches, shared...)
	}
	if !f.allowsQueued() {
		return branches, nil
	}

	queued := inPhase(api.PhaseWaiting)
	if len(f.Reasons) > 0 {
		hasReason, possible, err := s.queuedReasonCondition(t, q, view, f.Reasons)
		if err != nil || !possible {
			return branches, err
		}
		queued += " AND " + hasReason
	}
	var stopping []int64
	for _, b := range pending {
		if b.EndsWithStop() {
			stopping = append(stopping, b.Key)
		}
	}
	if len(stopping) > 0 {
		queued += q.bind(` AND NOT (j.batch = ANY ($) AND `+jobLags+`)`, stopping)
	}
	return append(branches, queued), nil
}

// sharedPodBranches finds the queued jobs of batches with runners that may show one of the reasons. Such a job
// may show its runners' reason, and its lane may be closed, so queuedReasonCondition does not know of it.
func sharedPodBranches(t *tx, component string, reasons []string) ([]string, error) {
	batches, err := batchTable.load(t, `FROM batches b WHERE has_crews AND component = $1 ORDER BY key`, component)
	var keys []string
	var first, last int64
	for _, b := range batches {
		mayShow := func(reason string) bool {
			return batch.SharedReason(reason) || slices.Contains(b.RunnerReasons(), reason)
		}
		if b.Counts.Waiting > 0 && slices.ContainsFunc(reasons, mayShow) {
			keys = append(keys, strconv.FormatInt(b.Key, 10))
			first = cmp.Or(first, b.Key)
			last = b.Key
		}
	}
	if len(keys) == 0 {
		return nil, err
	}
	inBatches := fmt.Sprintf("-j.batch BETWEEN %d AND %d AND j.batch + 0 IN (%s)", -last, -first, strings.Join(keys, ", "))
	return []string{inPhase(api.PhaseWaiting) + " AND " + inBatches}, err
}

// queuedReasonCondition gives the condition that the queued job j of the batch b shows one of the reasons.
// It repeats batch.queuedCause, and a test checks that the two agree. possible is false if no job can.
func (s *Store) queuedReasonCondition(t *tx, q *query, view View, reasons []string) (condition string, possible bool, err error) {
	state, err := s.queueCache.loadIfStale(t, view.Limits)
	if err != nil {
		return "", false, err
	}
	wanted := func(reason string) bool { return slices.Contains(reasons, reason) }

	// The jobs that nothing of their own holds back have a reason for each shape.
	pools, err := loadOpenPools(t, []string{view.Component})
	if err != nil {
		return "", false, err
	}
	shapes := []int64{}
	for _, pool := range pools {
		if slices.ContainsFunc(view.Limits.PossibleReasons(&state.usage, pool), wanted) {
			shapes = append(shapes, pool.Shape)
		}
	}

	// A pause or an outage is the reason of all those jobs.
	paused, err := pausedComponents(t)
	if err != nil {
		return "", false, err
	}
	ofSome, ofAll := state.reasonsOfNoCluster(view)
	ofAll = cmp.Or(state.outage.Reason, ofAll)
	mayLackCluster := slices.ContainsFunc(ofSome, wanted)
	if paused[view.Component] != nil {
		ofAll = batch.ReasonPaused
	}

	// A batch has no open lanes while its jobs are being brought up to date, so their shapes are not among those.
	const outOfDate = `(b.pending IS NOT NULL OR b.reopened)`
	var anyOutOfDate bool
	err = t.scanRow(`
		SELECT EXISTS (SELECT FROM batches WHERE component = $1 AND pending IS NOT NULL)
			OR EXISTS (SELECT FROM batches WHERE component = $1 AND untold > 0 AND NOT removed AND reopened)`,
		[]any{view.Component}, &anyOutOfDate)
	if err != nil {
		return "", false, err
	}

	isOwn := func(reason string) bool { return batch.QueuedReason(reason) && !batch.SharedReason(reason) }
	if len(shapes) == 0 && !anyOutOfDate && !wanted(ofAll) && !mayLackCluster && !slices.ContainsFunc(reasons, isOwn) {
		return "", false, nil
	}
	condition = q.bind(`CASE
		WHEN `+jobLags+` THEN true
		WHEN b.removed OR j.removed THEN $
		WHEN j.held OR b.suspended THEN $
		WHEN j.unmet > 0 OR b.after::jsonb @> '[{"standing": "Pending"}]' OR b.after::jsonb @> '[{"standing": "Broken"}]' THEN $
		WHEN b.not_before IS NOT NULL OR j.not_before = j.start_at THEN $
		WHEN j.not_before IS NOT NULL THEN $
		WHEN $ THEN $
		WHEN $ THEN true
		WHEN b.max_parallel > 0 AND b.live >= b.max_parallel THEN $
		ELSE j.shape = ANY ($) OR `+outOfDate+` OR $ AND `+batchIsSetAside+`
		END`,
		wanted(batch.ReasonRemoving),
		wanted(batch.ReasonSuspended),
		wanted(batch.ReasonWaitingForDependency),
		wanted(batch.ReasonScheduled),
		wanted(batch.ReasonRestartBackoff),
		ofAll != "", wanted(ofAll),
		mayLackCluster,
		wanted(batch.ReasonBatchMaxParallel),
		shapes, wanted(batch.ReasonSetAside))
	return condition, true, nil
}
