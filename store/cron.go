package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
)

// A component's cron ticks as any schedule does, and differs in two things. The configuration defines it, so its row
// counts only as a lock and a record. And its progress is in the table cron_schedules, which a leader of 1.0.0 reads
// and writes too. So the lease can pass between the versions in both directions with no tick lost or doubled.

// CronSubmitter is the name under which a component's cron submits its runs.
const CronSubmitter = batch.ConfiguredScheduleName

// FollowConfiguration brings the schedules in line with a configuration. A leader calls it at its start and after a reload.
//
// It makes each component's cron due for a look, since its times or its progress may have changed. It forgets any other
// cron: if that comes back, it does not make up for the ticks while it was away. And it deletes removed components' schedules.
func (l *Leader) FollowConfiguration(ctx context.Context, current *config.Config) error {
	withCron := []string{}
	for _, component := range current.Components {
		if component.Cron != nil {
			withCron = append(withCron, component.Name)
		}
	}
	return l.write(ctx, func(t *tx) error {
		t.queue(`DELETE FROM schedules WHERE component = ANY ($1)`, current.RemoveComponents)
		t.queue(`DELETE FROM schedules WHERE name = $1 AND component <> ALL ($2)`, batch.ConfiguredScheduleName, withCron)
		t.queue(`DELETE FROM cron_schedules WHERE component <> ALL ($1)`, withCron)
		for _, component := range withCron {
			addConfiguredSchedule(t, component)
		}
		t.queue(`UPDATE schedules SET version = version + 1, next_tick = $3 WHERE component = ANY ($1) AND name = $2`,
			withCron, batch.ConfiguredScheduleName, t.now)
		t.wake |= TopicSchedules
		return nil
	})
}

// addConfiguredSchedule gives a component's cron its row, unless it has one.
func addConfiguredSchedule(t *tx, component string) {
	t.queue(`INSERT INTO schedules (component, name, owner) VALUES ($1, $2, '') ON CONFLICT DO NOTHING`,
		component, batch.ConfiguredScheduleName)
}

// configuredSchedule gives the component's cron for a reader, or nil if it has none.
// row is nil if no leader of this version has seen that cron yet.
func configuredSchedule(t *tx, component *config.Component, row *batch.Schedule) (*batch.Schedule, error) {
	if component.Cron == nil {
		return nil, nil
	}
	if row == nil {
		row = &batch.Schedule{Component: component.Name}
	}
	component.Cron.Define(row)
	progress, err := readCronProgress(t, component.Name, "")
	if err != nil {
		return nil, err
	}
	row.NextTick = row.Timetable.Next(progress, t.now)
	return row, nil
}

// readCronProgress reads how far a component's cron has come. lock is empty or a locking clause.
func readCronProgress(t *tx, component, lock string) (batch.Progress, error) {
	progress := batch.Progress{}
	var text string
	var through time.Time
	err := t.each(`SELECT schedule, through FROM cron_schedules WHERE component = $1 `+lock,
		[]any{component}, []any{&text, &through}, func() { progress[text] = through })
	return progress, err
}

// writeCronProgress also forgets the expressions that the cron no longer has.
func writeCronProgress(t *tx, component string, progress batch.Progress) {
	t.queue(`DELETE FROM cron_schedules WHERE component = $1 AND schedule <> ALL ($2)`, component, slices.Collect(maps.Keys(progress)))
	for text, through := range progress {
		t.queue(`
			INSERT INTO cron_schedules VALUES ($1, $2, $3)
			ON CONFLICT (component, schedule) DO UPDATE SET through = $3`,
			component, text, through)
	}
}
