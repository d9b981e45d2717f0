package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// shownRequestBytes is the most of a schedule's request that its page shows.
const shownRequestBytes = 16 << 10

func showSchedules(v *visit) error {
	chosen := selectionOf(v.Query)
	params := &api.GetSchedulesParams{SubmittedBy: optional(chosen.User), Mine: chosen.mine()}
	all, err := readListing[api.Schedule](v.api().GetSchedules(v.ctx, params))
	if err != nil {
		return err
	}
	page := pageOf(all.Rows, v.offset())
	page.Problem = all.Problem
	v.notePause()
	return v.render(http.StatusOK, "schedules", page)
}

type schedulePage struct {
	Schedule   api.Schedule
	Actions    []action
	Editable   bool   // only its owner can replace a schedule
	Request    string // empty if the visitor may not read it
	RequestCut bool
}

func showSchedule(v *visit) error {
	// The component's cron has a name that no other schedule can have.
	submitter := v.Query.Get("submittedBy")
	if submitter != "" && v.name != batch.ConfiguredScheduleName {
		return v.findSchedule(submitter)
	}
	s, err := read[api.Schedule](v.api().GetSchedule(v.ctx, v.name, &api.GetScheduleParams{Owner: v.parameter("owner")}))
	if err != nil {
		return v.deletedOr(err, "schedule", "/schedules")
	}
	own, err := v.ownsSchedule(s)
	if err != nil {
		return err
	}
	v.viewOnly = !own && !v.ChangesOthers()
	v.notePause()

	page := schedulePage{Schedule: s, Actions: scheduleActions(s), Editable: own && !s.Configured}
	if len(s.Request) > 0 {
		request, err := layOutRequest(s.Request)
		if err != nil {
			return err
		}
		page.RequestCut = len(request) > shownRequestBytes
		page.Request = strings.ToValidUTF8(request[:min(len(request), shownRequestBytes)], "")
	}
	return v.render(http.StatusOK, "schedule", page)
}

// findSchedule follows a link from a run, which knows its submitter's name but not the owner's key.
func (v *visit) findSchedule(submitter string) error {
	theirs, err := read[[]api.Schedule](v.api().GetSchedules(v.ctx, &api.GetSchedulesParams{SubmittedBy: &submitter}))
	if err != nil {
		return err
	}
	named := slices.DeleteFunc(theirs, func(s api.Schedule) bool { return s.Name != v.name })
	switch len(named) {
	case 0:
		return refuse(http.StatusNotFound, "The schedule %s has been deleted.", v.name)
	case 1:
		return v.redirect(v.SchedulePage(named[0].Name, named[0].Owner))
	default: // several owners share the name
		return v.redirect(v.Base() + "/schedules" + selection{User: submitter}.query())
	}
}

// ownsSchedule asks the API, since the visitor's own key is not known here.
// It says no for a viewer, who could not change the schedule anyway.
func (v *visit) ownsSchedule(s api.Schedule) (bool, error) {
	if !v.CanSubmit() {
		return false, nil
	}
	own, err := read[[]api.Schedule](v.api().GetSchedules(v.ctx, &api.GetSchedulesParams{Mine: new(true)}))
	return slices.ContainsFunc(own, func(other api.Schedule) bool { return other.Owner == s.Owner }), err
}

// SchedulePage is the address of a schedule. Each owner has its own names, so the address needs both.
func (v *visit) SchedulePage(name, owner string) string {
	address := v.Base() + "/schedules/" + url.PathEscape(name)
	if owner == "" {
		return address
	}
	return address + "?owner=" + url.QueryEscape(owner)
}

// RunPage is the address of the job or batch that a schedule submitted.
func (v *visit) RunPage(run api.ScheduleRun) string {
	if run.BatchType == api.BatchTypeJob {
		return v.Base() + "/jobs/" + run.Name
	}
	return v.Base() + "/batches/" + run.Name
}

// runBadge sums a run up in one word.
func runBadge(run api.ScheduleRun) string {
	switch {
	case run.Outcome != "":
		return string(run.Outcome)
	case run.Condition != "":
		return string(run.Condition)
	default:
		return "Deleted"
	}
}
