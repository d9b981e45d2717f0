package console

import (
	"github.com/go-chi/chi/v5"

	"github.com/batchyard/batchyard/api"
)

// scheduleActions gives the buttons of a schedule. The component's cron can only be run.
func scheduleActions(s api.Schedule) []action {
	run := action{Name: "run", Label: "Run now", HasKey: true}
	if s.Concurrency == api.ConcurrencyReplace {
		run.Question = "Run this schedule now?"
		run.Effect = "An earlier run that has not ended is stopped, and its work in progress is lost."
	}
	actions := []action{run}
	if !s.Configured {
		actions = append(actions, suspendOrResume(s.Suspended), action{
			Name:      "delete",
			Label:     "Delete",
			Question:  "Delete this schedule?",
			Effect:    "It submits nothing more. The runs that it has submitted stay, and go on.",
			LosesWork: true,
		})
	}
	for i := range actions {
		actions[i].Owner = s.Owner
	}
	return actions
}

func actOnSchedule(v *visit) error {
	if err := v.parseChange(maxActionBytes); err != nil {
		return err
	}
	form := v.request.PostForm
	owner := optional(form.Get("owner"))
	action := chi.URLParam(v.request, "action")
	next := v.SchedulePage(v.name, form.Get("owner"))
	notice := confirmation(action, "schedule", v.name)

	client := v.api()
	var err error
	switch action {
	case "run":
		params := &api.RunScheduleParams{Owner: owner, IdempotencyKey: optional(form.Get("key"))}
		_, err = read[api.ScheduleRun](client.RunSchedule(v.ctx, v.name, params))
		notice = "You submitted a run of this schedule."
	case "suspend":
		_, err = read[api.Schedule](client.SuspendSchedule(v.ctx, v.name, &api.SuspendScheduleParams{Owner: owner}))
	case "resume":
		_, err = read[api.Schedule](client.ResumeSchedule(v.ctx, v.name, &api.ResumeScheduleParams{Owner: owner}))
	case "delete":
		_, err = read[api.Status](client.DeleteSchedule(v.ctx, v.name, &api.DeleteScheduleParams{Owner: owner}))
		next = v.Base() + "/schedules"
	default:
		err = errNoSuchAction
	}
	if err != nil {
		return err
	}
	return v.redirect(next, notice)
}
