package store

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
)

// scheduleTable has a row for each schedule. Its row lock guards the schedule's ticks and runs.
// The column request is large, and is read and written apart.
var scheduleTable = newTable("schedules", "s",
	[]field[batch.Schedule]{
		plain("key", "bigint", func(s *batch.Schedule) *int64 { return &s.Key }),
	},
	[]field[batch.Schedule]{
		plain("component", "text", func(s *batch.Schedule) *string { return &s.Component }),
		plain("name", "text", func(s *batch.Schedule) *string { return &s.Name }),
		plain("owner", "text", func(s *batch.Schedule) *string { return &s.Owner }),
		timestamp("created", func(s *batch.Schedule) *time.Time { return &s.Created }),
	},
	[]field[batch.Schedule]{
		plain("owner_name", "text", func(s *batch.Schedule) *string { return &s.OwnerName }),
		document("identity", "json", func(s *batch.Schedule) *batch.Identity { return &s.Identity }),
		plain("version", "bigint", func(s *batch.Schedule) *int64 { return &s.Version }),
		plain("cron", "text", func(s *batch.Schedule) *string { return &s.Cron }),
		plain("time_zone", "text", func(s *batch.Schedule) *string { return &s.TimeZone }),
		enum("concurrency", "text", func(s *batch.Schedule) *batch.CronPolicy { return &s.Policy }),
		plain("suspended", "boolean", func(s *batch.Schedule) *bool { return &s.Suspended }),
		enum("run_type", "text", func(s *batch.Schedule) *api.BatchType { return &s.RunType }),
		plain("work", "integer", func(s *batch.Schedule) *int32 { return &s.Work }),
		timestamp("through", func(s *batch.Schedule) *time.Time { return &s.Through }),
		timestamp("next_tick", func(s *batch.Schedule) *time.Time { return &s.NextTick }),
		document("last_run", "json", func(s *batch.Schedule) *api.ScheduleRun { return &s.LastRun }),
		document("last_skip", "json", func(s *batch.Schedule) *api.ScheduleSkip { return &s.LastSkip }),
		plain("skipping", "boolean", func(s *batch.Schedule) *bool { return &s.Skipping }),
		timestamp("updated", func(s *batch.Schedule) *time.Time { return &s.Updated }),
	},
)

// A ScheduleID names a schedule.
type ScheduleID struct {
	Component string
	Owner     string // empty for the component's cron
	Name      string
}

func idOf(s *batch.Schedule) ScheduleID {
	return ScheduleID{Component: s.Component, Owner: s.Owner, Name: s.Name}
}

// lockSchedule keeps other changes and ticks out. Unlike FOR UPDATE, it lets a foreign key to the schedule be checked.
const lockSchedule = `FOR NO KEY UPDATE`

// loadSchedule reads a schedule's row, or gives nil if there is none. lock is empty or a locking clause.
func loadSchedule(t *tx, id ScheduleID, lock string) (*batch.Schedule, error) {
	found, err := scheduleTable.load(t, `FROM schedules s WHERE (component, name, owner) = ($1, $2, $3) `+lock,
		id.Component, id.Name, id.Owner)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// findSchedule reads a schedule within the request's Scope. component gives the definition of its cron.
func findSchedule(t *tx, component *config.Component, id ScheduleID, lock string) (*batch.Schedule, error) {
	scope := t.scope()
	if !scope.covers(id.Owner) {
		if !scope.SeesOthers {
			return nil, noSuchSchedule(id)
		}
		// Nobody takes or waits for the lock of a schedule outside their scope.
		lock = ""
	}
	s, err := loadSchedule(t, id, lock)
	if err != nil {
		return nil, err
	}
	if id.Owner == "" && id.Name == batch.ConfiguredScheduleName {
		s, err = configuredSchedule(t, component, s)
		if err != nil {
			return nil, err
		}
	}
	if s == nil {
		return nil, noSuchSchedule(id)
	}
	if !scope.covers(id.Owner) {
		return nil, refuse(Forbidden, "schedule %s is not yours, and your role for this holds only for your own (scope: own)", id.Name)
	}
	return s, nil
}

func noSuchSchedule(id ScheduleID) error {
	if id.Owner == "" {
		return refuse(NotFound, "schedule %s not found in component %s", batch.Excerpt(id.Name), id.Component)
	}
	return refuse(NotFound, "schedule %s not found in component %s among those of the owner %s; each owner has its own names",
		batch.Excerpt(id.Name), id.Component, batch.Excerpt(id.Owner))
}

// loadRequest fills in the schedule's Request.
func loadRequest(t *tx, s *batch.Schedule) error {
	return t.scanRow(`SELECT request FROM schedules WHERE key = $1`, []any{s.Key}, &s.Request)
}

// parseTimetable fills in the Timetable of a user's schedule.
func parseTimetable(s *batch.Schedule) error {
	timetable, problems := config.ParseTimetable(s.Cron, s.TimeZone)
	if problems != nil {
		return fmt.Errorf("read the times of schedule %s: %s", s.Name, problems.Error())
	}
	s.Timetable = timetable
	return nil
}

func saveSchedule(t *tx, s *batch.Schedule) { scheduleTable.update(t, []*batch.Schedule{s}) }
