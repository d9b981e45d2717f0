package batch

import (
	"bytes"
	"fmt"
	"regexp"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A component's cron is a schedule too. No user's schedule can have its name, and no caller's key is its owner.
const (
	ConfiguredScheduleName = "cron"
	// ConfiguredScheduleOwner is what the API shows. The stored owner is empty, as is that of its runs.
	ConfiguredScheduleOwner = "configuration"
)

// Why a schedule does not tick, or why a tick submitted nothing. ReasonSuspended and ReasonPaused are used too.
const (
	ReasonOwnerGone            = "OwnerGone"
	ReasonEarlierRunUnfinished = "EarlierRunUnfinished"
	ReasonQueueFull            = "QueueFull"
	ReasonRequestInvalid       = "RequestInvalid"
	ReasonTickPostponed        = "TickPostponed"
)

// A Schedule submits the same request at each of its ticks.
type Schedule struct {
	Key       int64
	Component string
	Name      string
	Owner     string // as for a batch; empty for a component's cron
	OwnerName string
	Identity  Identity
	// Version grows with each change, so that a tick that was prepared before one is not committed after it.
	Version int64

	// What was asked for.
	Cron      string
	TimeZone  string
	Policy    CronPolicy
	Suspended bool
	RunType   api.BatchType
	Request   []byte // the JSON of a job's or a batch's description, by RunType; lists do not read it
	Work      int32  // what storing one run costs, in rows

	// Timetable is Cron in TimeZone, parsed. It is not stored.
	Timetable Timetable

	// What came of it.
	Through  time.Time // the ticks up to here have been dealt with
	NextTick time.Time // zero while it is suspended
	LastRun  api.ScheduleRun
	LastSkip api.ScheduleSkip
	Skipping bool // LastSkip is of the latest tick

	// StoredRuns are the newest of its runs that are not deleted, newest first. Only reads fill it in.
	StoredRuns []api.ScheduleRun

	Created, Updated time.Time
}

// An Identity is how a schedule's owner was let in. With it, the owner's rights can be looked up
// in a later configuration, when no token is at hand. It is empty for a caller that had no token.
type Identity struct {
	// Token is the name of a configured token, and Limits are those that it had.
	Token  string           `json:"token,omitempty"`
	Limits api.CallerLimits `json:"limits,omitzero"`

	// Issuer signed an OIDC token, and Claims are those of its claims that gave a role.
	Issuer string  `json:"issuer,omitempty"`
	Claims []Claim `json:"claims,omitempty"`
}

// A Claim is one value that an OIDC token for some audience held.
type Claim struct {
	Audience string `json:"audience"`
	Name     string `json:"name"`
	Value    string `json:"value"`
}

var scheduleName = regexp.MustCompile(`^[a-z0-9]([a-z0-9._-]{0,61}[a-z0-9])?$`)

// ScheduleNameFault says why a user's schedule cannot have the name. It is empty if the name is fine.
func ScheduleNameFault(name string) string {
	switch {
	case name == ConfiguredScheduleName:
		return "cron is the name of the schedule that only the configuration sets; choose another"
	case !scheduleName.MatchString(name):
		return Excerpt(name) + " is not a schedule's name: use up to 63 lower-case letters, digits and inner '-', '_' or '.'"
	default:
		return ""
	}
}

// Configured reports whether the schedule is a component's cron.
func (s *Schedule) Configured() bool { return s.Owner == "" }

// Define gives the schedule what is wanted of it, and keeps its record. A new schedule begins with no definition.
func (s *Schedule) Define(wanted *Schedule, now time.Time) {
	newTimes := s.Cron != wanted.Cron || s.TimeZone != wanted.TimeZone
	newRuns := s.Policy != wanted.Policy || !bytes.Equal(s.Request, wanted.Request)

	// Even a repeat brings the owner's name and claims up to date.
	s.OwnerName = wanted.OwnerName
	s.Identity = wanted.Identity
	s.Version++

	s.Cron = wanted.Cron
	s.TimeZone = wanted.TimeZone
	s.Timetable = wanted.Timetable
	s.Policy = wanted.Policy
	s.RunType = wanted.RunType
	s.Request = wanted.Request
	s.Work = wanted.Work
	if newTimes || newRuns {
		s.Updated = now
		s.Skipping = false
	}
	if newTimes {
		s.countFrom(now)
	}
	s.SetSuspended(wanted.Suspended, now)
}

// SetSuspended suspends or resumes the schedule. Ticks that fell in between are not made up for.
func (s *Schedule) SetSuspended(suspended bool, now time.Time) {
	if s.Suspended == suspended {
		return
	}
	s.Suspended = suspended
	s.Updated = now
	s.Version++
	s.countFrom(now)
}

// countFrom forgets all earlier ticks.
func (s *Schedule) countFrom(now time.Time) {
	// This replica's clock may be behind the leader's, and a tick that has run must not come again.
	s.Through = latest(s.Through, now)
	s.NextTick = time.Time{}
	if !s.Suspended {
		s.NextTick = s.Timetable.Next(nil, s.Through)
	}
}

// RecordSkip notes that the latest tick submitted nothing.
func (s *Schedule) RecordSkip(cause Cause, now time.Time) {
	s.LastSkip = api.ScheduleSkip{Time: now, Reason: cause.Reason, Message: CleanText(cause.Message)}
	s.Skipping = true
}

// Status renders the schedule without its request and recent runs.
// ownerGone says why its owner may no longer submit, and is nil if the owner may.
func (s *Schedule) Status(ownerGone *Skip) api.Schedule {
	status := api.Schedule{
		Name:        s.Name,
		Owner:       s.Owner,
		SubmittedBy: s.OwnerName,
		Configured:  s.Configured(),
		Cron:        s.Cron,
		TimeZone:    s.TimeZone,
		Concurrency: api.Concurrency(s.Policy),
		Suspended:   s.Suspended,
		NextRun:     s.NextTick,
		LastRun:     s.lastRun(),
		Created:     s.Created,
		Updated:     s.Updated,
	}
	if s.Configured() {
		status.Owner = ConfiguredScheduleOwner
	}
	if s.LastSkip.Reason != "" {
		status.LastSkip = new(s.LastSkip)
	}

	var cause Cause
	switch {
	case ownerGone != nil:
		cause = ownerGone.Cause
		status.NextRun = time.Time{}
	case s.Suspended:
		cause = Cause{Reason: ReasonSuspended, Message: "The schedule is suspended, and does not tick until it is resumed."}
	case s.Skipping && s.LastSkip.Reason != ReasonOwnerGone: // an owner that was gone is back
		cause = Cause{Reason: s.LastSkip.Reason, Message: s.LastSkip.Message}
	}
	status.Reason = cause.Reason
	status.Message = cause.Message
	return status
}

// lastRun prefers the stored run, which has its outcome. That is also how a run that 1.0.0 submitted is found.
func (s *Schedule) lastRun() *api.ScheduleRun {
	if len(s.StoredRuns) > 0 && !s.StoredRuns[0].Submitted.Before(s.LastRun.Submitted) {
		return new(s.StoredRuns[0])
	}
	if s.LastRun.Name == "" {
		return nil
	}
	return new(s.LastRun)
}

// AsRun names the batch as a schedule's run. It leaves out what changes later.
func (b *Batch) AsRun() api.ScheduleRun {
	run := api.ScheduleRun{Name: b.Name, BatchType: b.Type, Submitted: b.Created}
	if b.Type == api.BatchTypeJob {
		run.Name = JobName(b.Name, 0)
	}
	return run
}

// A Skip is the error that says why a schedule submits nothing now.
type Skip struct{ Cause }

// NewSkip makes a Skip whose message is a whole sentence.
func NewSkip(reason, format string, args ...any) *Skip {
	return &Skip{Cause{Reason: reason, Message: fmt.Sprintf(format, args...)}}
}

func (s *Skip) Error() string { return s.Message }

// UnderRequest turns the problems of a submit's body into those of a schedule, which has that body as its request.
func (p Problems) UnderRequest() Problems {
	var moved Problems
	for _, problem := range p {
		field := "request"
		if problem.Field != "" {
			field += "." + problem.Field
		}
		moved = append(moved, api.FieldError{Field: field, Message: problem.Message})
	}
	return moved
}
