package maintenance

import (
	"context"
	"errors"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/loop"
)

const (
	// noticeReloadWithin is how soon a changed schedule takes effect. Looking costs no query.
	noticeReloadWithin = 500 * time.Millisecond
	// cronActor is recorded as the submitter of a cron run.
	cronActor = store.CronSubmitter
)

// cronPolicies are keyed by the values of cron.concurrency.
var cronPolicies = map[string]batch.CronPolicy{
	config.ConcurrencyAllow:   batch.CronAllow,
	config.ConcurrencyForbid:  batch.CronForbid,
	config.ConcurrencyReplace: batch.CronReplace,
}

// startCronRuns is the step of the cron loop. The store decides what is due, so
// that no tick starts twice across leaders. The step only remembers when to ask it next.
func (s *Service) startCronRuns(ctx context.Context) (time.Duration, error) {
	current := s.Config()
	components := scheduledComponents(current)
	if current != s.cronConfig {
		if err := s.Store.KeepCronOf(ctx, components); err != nil {
			return 0, err
		}
		s.cronConfig = current
		clear(s.cronDueAt)
	}

	wait := noticeReloadWithin
	for _, name := range components {
		if s.Clock.Until(s.cronDueAt[name]) <= 0 {
			next, err := s.runCron(ctx, current.Component(name))
			switch {
			case store.Unavailable(err):
				return 0, err
			case errors.Is(err, store.ErrLocked):
				next = s.Clock.Now().Add(loop.LockedWait)
			case err != nil:
				// Only this component waits for the next try.
				s.Loops.Report(ctx, "start a cron run", err, "component", name)
				next = s.Clock.Now().Add(loop.RetryWait)
			}
			s.cronDueAt[name] = next
		}
		wait = min(wait, s.Clock.Until(s.cronDueAt[name]))
	}
	return wait, nil
}

func scheduledComponents(c *config.Config) []string {
	var names []string
	for _, component := range c.Components {
		if component.Cron != nil {
			names = append(names, component.Name)
		}
	}
	return names
}

// runCron starts the component's run if one is due, and says when to ask again.
func (s *Service) runCron(ctx context.Context, component *config.Component) (next time.Time, err error) {
	defer loop.RecoverAsError(&err)
	table, err := cronTableOf(component)
	if err != nil {
		return time.Time{}, err
	}
	result, err := s.Store.RunCron(ctx, table)
	if err != nil {
		return time.Time{}, err
	}

	if result.Started {
		s.Logger.Info("started a cron run", "component", component.Name, "job", batch.JobName(table.Run.Batch.Name, 0))
	} else if result.Skipped != "" {
		s.Logger.Info("skipped a cron tick", "component", component.Name, "why", result.Skipped)
	}
	if result.Next.IsZero() {
		// The cron library found no tick in the five years that it searches.
		return s.Clock.Now().AddDate(1, 0, 0), nil
	}
	return result.Next, nil
}

// cronTableOf gives the component's schedules, with the job to submit if one is due.
func cronTableOf(component *config.Component) (store.CronTable, error) {
	submission, problems := plan.Job(component.Revision, api.JobScheduleDescription{})
	if problems != nil {
		return store.CronTable{}, problems
	}
	schedules := map[string]cron.Schedule{}
	for i, text := range component.Cron.Schedules {
		schedules[text+" in "+component.Cron.TimeZone] = component.Cron.Parsed[i]
	}
	return store.CronTable{
		Schedules: schedules,
		Policy:    cronPolicies[component.Cron.Concurrency],
		MaxQueued: component.MaxQueued,
		Run:       store.NewDraft(submission, component.Revision, component.RevisionName, cronActor),
	}, nil
}
