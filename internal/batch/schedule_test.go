package batch

import (
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/batchyard/batchyard/api"
)

var scheduleBegan = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func minutesIn(minutes int) time.Time { return scheduleBegan.Add(time.Duration(minutes) * time.Minute) }

func TestATimetableTicksOnceForAllThatIsDue(t *testing.T) {
	timetable := Timetable{"hourly": cron.Every(time.Hour), "slow": cron.Every(100 * time.Minute)}
	both := Progress{"hourly": scheduleBegan, "slow": scheduleBegan}
	tests := []struct {
		name     string
		before   Progress
		now      int
		wantDue  bool
		wantNext int
	}{
		{"nothing is due yet", both, 59, false, 60},
		{"one is due", both, 60, true, 100},
		{"missed ticks of both count as one, and move no later tick", both, 610, true, 660},
		{"a new expression has missed nothing", Progress{"slow": minutesIn(600)}, 610, false, 670},
		{"an expression that is gone does not tick", Progress{"old": scheduleBegan}, 610, false, 670},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			now := minutesIn(test.now)
			due, after := timetable.Advance(test.before, now)
			if next := timetable.Next(after, now); due != test.wantDue || !next.Equal(minutesIn(test.wantNext)) {
				t.Errorf("due is %v and the next tick %v, want %v and %v", due, next, test.wantDue, minutesIn(test.wantNext))
			}
			if dueAgain, _ := timetable.Advance(after, now); dueAgain {
				t.Error("the same tick is due twice")
			}
		})
	}
}

func TestOnlyNewTimesOrAResumeMoveASchedulesNextTick(t *testing.T) {
	hourly := func() *Schedule {
		return &Schedule{Cron: "@every 1h", Policy: CronAllow, Request: []byte("{}"), Timetable: Timetable{"": cron.Every(time.Hour)}}
	}
	tests := []struct {
		name         string
		wasSuspended bool
		change       func(*Schedule)
		wantNext     time.Time
		wantUpdated  int
	}{
		{"a repeat", false, func(*Schedule) {}, minutesIn(60), 0},
		{"another request", false, func(s *Schedule) { s.Request = []byte(`{"payload":"a"}`) }, minutesIn(60), 30},
		{"another policy", false, func(s *Schedule) { s.Policy = CronForbid }, minutesIn(60), 30},
		{"another cron", false, func(s *Schedule) { s.Cron = "@every 60m" }, minutesIn(90), 30},
		{"another zone", false, func(s *Schedule) { s.TimeZone = "Europe/Oslo" }, minutesIn(90), 30},
		{"a suspension", false, func(s *Schedule) { s.Suspended = true }, time.Time{}, 30},
		{"a resume", true, func(*Schedule) {}, minutesIn(90), 30},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var s Schedule
			first := hourly()
			first.Suspended = test.wasSuspended
			s.Define(first, scheduleBegan)
			second := hourly()
			test.change(second)
			s.Define(second, minutesIn(30))
			if !s.NextTick.Equal(test.wantNext) || !s.Updated.Equal(minutesIn(test.wantUpdated)) {
				t.Errorf("the next tick is %v, and it was updated at %v", s.NextTick, s.Updated)
			}
		})
	}
}

func TestAScheduleGivesTheReasonThatHoldsNow(t *testing.T) {
	skipped := func(reason string) api.ScheduleSkip { return api.ScheduleSkip{Reason: reason} }
	gone := NewSkip(ReasonOwnerGone, "The token is gone.")
	tests := []struct {
		name      string
		schedule  Schedule
		ownerGone *Skip
		want      string
	}{
		{"the latest tick was skipped", Schedule{LastSkip: skipped(ReasonPaused), Skipping: true}, nil, ReasonPaused},
		{"an earlier tick was", Schedule{LastSkip: skipped(ReasonPaused)}, nil, ""},
		{"a suspension wins over a skip", Schedule{Suspended: true, LastSkip: skipped(ReasonPaused), Skipping: true}, nil, ReasonSuspended},
		{"a missing owner wins over both", Schedule{Suspended: true}, gone, ReasonOwnerGone},
		{"the owner is back", Schedule{LastSkip: skipped(ReasonOwnerGone), Skipping: true}, nil, ""},
	}
	for _, test := range tests {
		if got := test.schedule.Status(test.ownerGone).Reason; got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestScheduleNames(t *testing.T) {
	for name, valid := range map[string]bool{
		"a": true, "nightly_report.v2-b": true, strings.Repeat("a", 63): true,
		"": false, "cron": false, "A": false, "a-": false, "..": false, "a b": false, "a\n": false, strings.Repeat("a", 64): false,
	} {
		if fault := ScheduleNameFault(name); (fault == "") != valid {
			t.Errorf("%q: got the fault %q", name, fault)
		}
	}
}

func TestAResumeOnASlowClockDoesNotBringATickBack(t *testing.T) {
	hourly, err := cron.ParseStandard("TZ=UTC 0 * * * *")
	if err != nil {
		t.Fatal(err)
	}
	s := Schedule{Timetable: Timetable{"": hourly}, Through: minutesIn(60), Suspended: true}
	s.SetSuspended(false, minutesIn(59))
	if !s.NextTick.Equal(minutesIn(120)) {
		t.Errorf("the tick at one o'clock has run, and the next is at %v", s.NextTick)
	}
}
