package server

import (
	"cmp"
	"net/http"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// GetSchedules lists the component's schedules.
func (s *Server) GetSchedules(_ http.ResponseWriter, r *http.Request, params api.GetSchedulesParams) {
	c := callOf(r)
	schedules, err := s.store.Schedules(c.ctx, c.component)
	if err != nil {
		c.fail(err)
		return
	}
	submittedBy := orElse(params.SubmittedBy, "")
	mine := orElse(params.Mine, false)
	if mine || submittedBy != "" {
		c.Header().Set("X-Filtered-By", "submitter")
	}
	statuses := []api.Schedule{}
	for _, schedule := range schedules {
		wrongName := submittedBy != "" && schedule.OwnerName != submittedBy
		wrongOwner := mine && schedule.Owner != c.owner()
		if !wrongName && !wrongOwner {
			statuses = append(statuses, c.scheduleStatus(schedule))
		}
	}
	c.answer(statuses, nil)
}

// GetSchedule reads a schedule.
func (s *Server) GetSchedule(_ http.ResponseWriter, r *http.Request, name string, params api.GetScheduleParams) {
	c := callOf(r)
	c.answerSchedule(s.store.Schedule(c.ctx, c.component, c.scheduleID(name, params.Owner)))
}

// DeleteSchedule deletes a schedule.
func (s *Server) DeleteSchedule(_ http.ResponseWriter, r *http.Request, name string, params api.DeleteScheduleParams) {
	c := callOf(r)
	err := s.store.DeleteSchedule(c.ctx, c.component, c.scheduleID(name, params.Owner))
	c.acknowledge(err, "schedule %s successfully deleted", name)
}

// SuspendSchedule stops a schedule from ticking.
func (s *Server) SuspendSchedule(_ http.ResponseWriter, r *http.Request, name string, params api.SuspendScheduleParams) {
	c := callOf(r)
	c.answerSchedule(s.store.SuspendSchedule(c.ctx, c.component, c.scheduleID(name, params.Owner), true))
}

// ResumeSchedule lets a schedule tick again.
func (s *Server) ResumeSchedule(_ http.ResponseWriter, r *http.Request, name string, params api.ResumeScheduleParams) {
	c := callOf(r)
	c.answerSchedule(s.store.SuspendSchedule(c.ctx, c.component, c.scheduleID(name, params.Owner), false))
}

// scheduleID gives the schedule that a route names. It is the caller's own unless owner says otherwise.
// The component's cron needs no owner, since no other schedule can have its name.
func (c *call) scheduleID(name string, owner *string) store.ScheduleID {
	asked := orElse(owner, "")
	id := store.ScheduleID{Component: c.component.Name, Owner: cmp.Or(asked, c.owner()), Name: batch.CleanText(name)}
	if name == batch.ConfiguredScheduleName && (asked == "" || asked == batch.ConfiguredScheduleOwner) {
		id.Owner = ""
	}
	return id
}

func (c *call) scheduleStatus(schedule *batch.Schedule) api.Schedule {
	_, ownerGone := auth.OwnerLimits(c.policy.config.Auth, c.component, schedule)
	return schedule.Status(ownerGone)
}

// answerSchedule replies with the error if there is one, and otherwise with all that the caller may see of the schedule.
func (c *call) answerSchedule(schedule *batch.Schedule, err error) {
	if err != nil {
		c.fail(err)
		return
	}
	status := c.scheduleStatus(schedule)
	status.RecentRuns = schedule.StoredRuns
	status.Warnings = c.warnings
	// The request holds payloads and variables.
	confinedTo := c.ownerScope(api.RoleSubmitter)
	if c.mayReadPayloads() && (confinedTo == "" || confinedTo == schedule.Owner) {
		status.Request = schedule.Request
	}
	c.answer(status, nil)
}
