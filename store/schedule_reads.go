package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
)

// recentRuns is how many runs are read with one schedule.
const recentRuns = 10

// Schedules lists a component's schedules within the request's Scope, by name and then owner.
// Each has its newest stored run, and no request.
func (s *Store) Schedules(ctx context.Context, component *config.Component) (schedules []*batch.Schedule, err error) {
	err = s.read(ctx, func(t *tx) error {
		schedules, err = scheduleTable.load(t, `FROM schedules s WHERE component = $1 AND owner <> '' AND $2 IN ('', owner)`,
			component.Name, t.scope().Owner)
		if err != nil {
			return err
		}
		if component.Cron != nil && t.scope().covers("") {
			configured, err := findSchedule(t, component, ScheduleID{Component: component.Name, Name: batch.ConfiguredScheduleName}, "")
			if err != nil {
				return err
			}
			schedules = append(schedules, configured)
		}
		return loadStoredRuns(t, 1, schedules...)
	})
	slices.SortFunc(schedules, func(a, b *batch.Schedule) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Owner, b.Owner))
	})
	return schedules, err
}

// Schedule reads one schedule, with its request and its recent runs.
func (s *Store) Schedule(ctx context.Context, component *config.Component, id ScheduleID) (schedule *batch.Schedule, err error) {
	err = s.read(ctx, func(t *tx) error {
		schedule, err = findSchedule(t, component, id, "")
		if err != nil {
			return err
		}
		return loadDetails(t, schedule)
	})
	return schedule, err
}

func loadDetails(t *tx, s *batch.Schedule) error {
	if err := loadRequest(t, s); err != nil {
		return err
	}
	return loadStoredRuns(t, recentRuns, s)
}

// newestRuns selects up to $2 runs of each of the schedules $1, newest first. It asks for a range
// of one schedule and orders by that, as newestOfOwner does, and for the same reason.
const newestRuns = `
	SELECT k.position, run.name, run.type, run.created, run.condition, run.outcome, run.ended
	FROM unnest($1::text[]) WITH ORDINALITY k (schedule, position), LATERAL (
		SELECT b.key, b.name, b.type, b.created, b.condition, b.outcome, b.ended FROM batches b
		WHERE ` + scheduleOfRun + ` BETWEEN k.schedule AND k.schedule AND origin = 'Cron' AND NOT removed
		ORDER BY ` + scheduleOfRun + ` DESC, key DESC
		LIMIT $2) run
	ORDER BY k.position, run.key DESC`

// loadStoredRuns fills in up to limit of each schedule's StoredRuns.
func loadStoredRuns(t *tx, limit int, schedules ...*batch.Schedule) error {
	var ids []string
	for _, s := range schedules {
		ids = append(ids, idOf(s).asInRuns())
	}
	var position int
	var b batch.Batch
	targets := []any{&position, &b.Name, &b.Type, (*timeTarget)(&b.Created), &b.Condition, &b.Outcome, (*timeTarget)(&b.Ended)}
	return t.each(newestRuns, []any{ids, limit}, targets, func() {
		run := b.AsRun()
		run.Condition = b.Condition
		run.Outcome = b.Outcome
		run.Ended = b.Ended
		s := schedules[position-1]
		s.StoredRuns = append(s.StoredRuns, run)
	})
}
