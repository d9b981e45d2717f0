package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
)

const (
	// noticeReloadWithin is how soon a changed schedule takes effect. Looking costs no query.
	noticeReloadWithin = 500 * time.Millisecond
	cronActor          = "cron"
)

// scheduler makes the step that starts cron runs. The store decides what is
// due. The step only remembers when to ask it next.
func (t *term) scheduler() step {
	var known *config.Config
	askAt := map[string]time.Time{}
	return func(ctx context.Context) (time.Duration, error) {
		if current := t.Config(); current != known {
			if err := t.leader.KeepCronOf(ctx, scheduledComponents(current)); err != nil {
				return 0, err
			}
			known = current
			clear(askAt)
		}
		wait := noticeReloadWithin
		var failures []error
		for _, name := range scheduledComponents(known) {
			if !askAt[name].After(time.Now()) {
				next, err := t.runCron(ctx, known.Component(name))
				if askAt[name] = next; err != nil {
					failures = append(failures, fmt.Errorf("component %s: %w", name, err))
				}
			}
			wait = min(wait, time.Until(askAt[name]))
		}
		return wait, errors.Join(failures...)
	}
}

func scheduledComponents(c *config.Config) (names []string) {
	for _, component := range c.Components {
		if component.Cron != nil {
			names = append(names, component.Name)
		}
	}
	return names
}

// runCron starts the component's run if one is due, and says when to ask again.
func (t *term) runCron(ctx context.Context, component *config.Component) (time.Time, error) {
	submission, problems := plan.Job(component.Revision, api.JobScheduleDescription{})
	if problems != nil {
		return time.Time{}, problems
	}
	table := store.CronTable{
		Schedules: map[string]cron.Schedule{}, MaxQueued: component.MaxQueued,
		Forbid: component.Cron.Concurrency == config.ConcurrencyForbid, Replace: component.Cron.Concurrency == config.ConcurrencyReplace,
		Run: store.NewDraft(submission, component.Revision, component.RevisionName, cronActor),
	}
	for i, text := range component.Cron.Schedules {
		table.Schedules[text+" in "+component.Cron.TimeZone] = component.Cron.Parsed[i]
	}
	turn, err := t.leader.RunCron(ctx, table)
	switch {
	case err != nil:
		return time.Time{}, err
	case turn.Started:
		t.Logger.Info("started a cron run", "component", component.Name, "job", batch.JobName(table.Run.Batch.Name, 0))
	case turn.Skipped != "":
		t.Logger.Info("skipped a cron tick", "component", component.Name, "why", turn.Skipped)
	}
	if turn.Next.IsZero() { // none in the five years that are searched
		return time.Now().AddDate(1, 0, 0), nil
	}
	return turn.Next, nil
}
