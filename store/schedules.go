package store

import (
	"bytes"
	"context"
	"errors"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
)

// These bound the list of schedules, which has no pages, and the ticks that can be due at once.
const (
	maxSchedulesOfOwner     = 100
	maxSchedulesOfComponent = 1000
)

// errDryRun rolls a dry run's transaction back.
var errDryRun = errors.New("it was a dry run")

// PutSchedule creates or replaces one of the caller's schedules, and gives it as it now is.
// sample is a run of it, which is checked against what is stored but not submitted.
//
// A dry run stores nothing. As for a submit, it does not need the files to have been uploaded.
func (s *Store) PutSchedule(
	ctx context.Context, call Call, wanted *batch.Schedule, sample *Draft, dryRun bool,
) (schedule *batch.Schedule, err error) {
	wanted.Work = int32(sample.work())
	err = s.changeSchedule(ctx, idOf(wanted), func(t *tx) error {
		if err := refuseBesideFirstRelease(t, "schedules"); err != nil {
			return err
		}
		if err := checkUpstream(t, sample.Batch); err != nil {
			return underRequest(err)
		}
		schedule, err = lockOrAddSchedule(t, idOf(wanted))
		if err != nil {
			return err
		}
		if err := defineSchedule(t, schedule, wanted); err != nil {
			return err
		}
		if err := loadStoredRuns(t, recentRuns, schedule); err != nil {
			return err
		}
		if dryRun {
			return errDryRun
		}
		t.wake |= TopicSchedules
		return underRequest(useScheduleInputs(t, schedule.Key, call, sample))
	})
	if errors.Is(err, errDryRun) {
		return schedule, nil
	}
	return schedule, err
}

// lockOrAddSchedule locks a user's schedule. If there is none, it adds one with no definition, within the limits.
func lockOrAddSchedule(t *tx, id ScheduleID) (*batch.Schedule, error) {
	s, err := loadSchedule(t, id, lockSchedule)
	if err != nil || s != nil {
		return s, err
	}

	// A component's schedules are added one at a time, so that two cannot both take the last place or the same name.
	t.queue(`SELECT pg_advisory_xact_lock('schedules'::regclass::oid::integer, hashtext($1))`, id.Component)
	s, err = loadSchedule(t, id, lockSchedule)
	if err != nil || s != nil {
		return s, err
	}
	if err := checkRoomForSchedule(t, id); err != nil {
		return nil, err
	}
	t.queue(`INSERT INTO schedules (component, name, owner, created) VALUES ($1, $2, $3, $4)`, id.Component, id.Name, id.Owner, t.now)
	return loadSchedule(t, id, "")
}

func checkRoomForSchedule(t *tx, id ScheduleID) error {
	var ofOwner, ofComponent int
	err := t.scanRow(`SELECT count(*) FILTER (WHERE owner = $2), count(*) FROM schedules WHERE component = $1 AND owner <> ''`,
		[]any{id.Component, id.Owner}, &ofOwner, &ofComponent)
	switch {
	case err != nil:
		return err
	case ofOwner >= maxSchedulesOfOwner:
		return refuse(Conflict, "you have %d schedules in component %s, which is the limit for one owner; delete one first",
			ofOwner, id.Component)
	case ofComponent >= maxSchedulesOfComponent:
		return refuse(Conflict, "component %s has %d schedules, which is the limit; one must be deleted first", id.Component, ofComponent)
	default:
		return nil
	}
}

// defineSchedule stores what is wanted of a locked schedule.
func defineSchedule(t *tx, s, wanted *batch.Schedule) error {
	if err := loadRequest(t, s); err != nil {
		return err
	}
	if !bytes.Equal(s.Request, wanted.Request) {
		t.queue(`UPDATE schedules SET request = $2 WHERE key = $1`, s.Key, wanted.Request)
	}
	s.Define(wanted, t.now)
	saveSchedule(t, s)
	return nil
}

// SuspendSchedule suspends or resumes a user's schedule, and gives it as it now is.
func (s *Store) SuspendSchedule(
	ctx context.Context, component *config.Component, id ScheduleID, suspended bool,
) (schedule *batch.Schedule, err error) {
	err = s.changeSchedule(ctx, id, func(t *tx) error {
		schedule, err = lockUsersSchedule(t, component, id)
		if err != nil {
			return err
		}
		if err := parseTimetable(schedule); err != nil {
			return err
		}
		schedule.SetSuspended(suspended, t.now)
		saveSchedule(t, schedule)
		t.wake |= TopicSchedules
		return loadDetails(t, schedule)
	})
	return schedule, err
}

// DeleteSchedule deletes a user's schedule, and lets go of its files. Its runs stay.
func (s *Store) DeleteSchedule(ctx context.Context, component *config.Component, id ScheduleID) error {
	return s.changeSchedule(ctx, id, func(t *tx) error {
		schedule, err := lockUsersSchedule(t, component, id)
		if err != nil {
			return err
		}
		t.queue(`DELETE FROM schedules WHERE key = $1`, schedule.Key)
		return nil
	})
}

// changeSchedule runs a request's transaction that locks a schedule.
func (s *Store) changeSchedule(ctx context.Context, id ScheduleID, body func(*tx) error) error {
	release, err := s.admitScheduleChange(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	return s.write(ctx, body)
}

// admitScheduleChange is admitChange for a schedule. A tick holds the schedule's lock for as long as
// its run takes to store, and the requests that wait for it must not take up all connections meanwhile.
func (s *Store) admitScheduleChange(ctx context.Context, id ScheduleID) (release func(), err error) {
	line := batchRef{component: id.Component, name: id.asInRuns()} // it has spaces, and so is no batch's name
	return s.admission.wait(ctx, "other changes to the schedule", func(ctx context.Context) (func(), error) {
		return s.admission.changes.Acquire(ctx, line)
	})
}

// lockUsersSchedule locks a schedule for a change, and refuses a component's cron.
func lockUsersSchedule(t *tx, component *config.Component, id ScheduleID) (*batch.Schedule, error) {
	s, err := findSchedule(t, component, id, lockSchedule)
	if err != nil {
		return nil, err
	}
	if s.Configured() {
		return nil, refuse(Conflict, "this is the cron of component %s, which only the configuration changes; "+
			"an admin can pause the component to have its ticks skipped", id.Component)
	}
	return s, nil
}

// underRequest puts the problems in err, if it has any, under a schedule's field request.
func underRequest(err error) error {
	if problems, ok := errors.AsType[batch.Problems](err); ok {
		return problems.UnderRequest()
	}
	return err
}
