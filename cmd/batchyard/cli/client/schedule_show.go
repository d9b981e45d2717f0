package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// shownRequestLines is the most of a schedule's request that its description shows.
const shownRequestLines = 40

func scheduleListCommand() *cobra.Command {
	var f submitterFlags
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the schedules, with their next and last runs",
		Example: "  batchyard schedule list\n  batchyard schedule list --mine",
		Args:    arguments(0, 0),
	}
	f.register(cmd)
	return readCommand(cmd, append(slices.Clone(usualFormats), "name"), func(ctx context.Context, c *client, _ []string) error {
		if givenBlank(cmd.Flags(), "user") {
			return errors.New("--user is empty; give it a name, or leave it out")
		}
		return c.listSchedules(ctx, f)
	})
}

func (c *client) listSchedules(ctx context.Context, f submitterFlags) error {
	schedules, err := c.schedules(ctx, api.GetSchedulesParams{SubmittedBy: optional(f.user), Mine: optional(f.mine)})
	if err != nil {
		return err
	}
	return printList(c, schedules, listLayout[api.Schedule]{
		none:  "No schedules. To make one: batchyard schedule set --help",
		name:  func(s api.Schedule) string { return s.Name },
		table: c.scheduleTable,
	})
}

func (c *client) scheduleTable(schedules []api.Schedule) {
	severalOwners := slices.ContainsFunc(schedules, func(s api.Schedule) bool { return s.Owner != schedules[0].Owner })
	anyZone := slices.ContainsFunc(schedules, func(s api.Schedule) bool { return s.TimeZone != "UTC" })
	headings := []string{"SCHEDULE", "USER", "CRON", "TIME ZONE", "NEXT", "LAST", "STATUS"}
	printTable(c, headings, schedules, func(s api.Schedule) []string {
		// A terminal leaves out a column that is empty.
		if c.out.IsTerminal() && !severalOwners {
			s.SubmittedBy = ""
		}
		if c.out.IsTerminal() && !anyZone {
			s.TimeZone = ""
		}
		next := "never"
		switch {
		case s.Suspended:
			next = "suspended"
		case !s.NextRun.IsZero():
			next = fromNow(s.NextRun)
		}
		last := ""
		status := ""
		if s.LastRun != nil {
			last = age(s.LastRun.Submitted) + " ago"
			status = runState(*s.LastRun)
		}
		return []string{s.Name, s.SubmittedBy, s.Cron, s.TimeZone, next, last, status}
	})

	// A cause is a sentence, which a column would cut short.
	for _, s := range schedules {
		if s.Reason != "" && !s.Suspended {
			name := s.Name
			if severalOwners {
				name += " of " + s.SubmittedBy
			}
			c.out.Line("")
			c.out.Line("%s", joinNonEmpty(": ", name, s.Reason, s.Message))
		}
	}
}

func runState(run api.ScheduleRun) string {
	return cmp.Or(string(run.Outcome), string(run.Condition), "Deleted")
}

// nextRunText gives the next run in the schedule's own zone, and on the user's clock too if that shows another time.
func nextRunText(s api.Schedule) string {
	zone, err := time.LoadLocation(s.TimeZone)
	if err != nil {
		zone = time.UTC // a newer server may know zones that this program does not
	}
	there := s.NextRun.In(zone)
	here := s.NextRun.Local()
	text := momentText(there)
	if there.Format(time.DateTime) != here.Format(time.DateTime) {
		text += here.Format(" (Mon 15:04 your time)")
	}
	return text + ", " + fromNow(s.NextRun)
}

func nextRunSentence(s api.Schedule) string {
	switch {
	case s.Suspended:
		return fmt.Sprintf("The schedule %s is suspended.", s.Name)
	case s.NextRun.IsZero():
		return joinNonEmpty(" ", fmt.Sprintf("The schedule %s has no next run.", s.Name), s.Message)
	}
	return fmt.Sprintf("The schedule %s next runs on %s.", s.Name, nextRunText(s))
}

func scheduleGetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get NAME",
		Aliases: []string{"describe"},
		Short:   "Show a schedule, its recent runs and what it submits",
		Example: "  batchyard schedule get nightly\n  batchyard schedule get nightly --user geo -o yaml",
	}
	return readCommand(cmd, usualFormats, onSchedule(cmd, func(ctx context.Context, c *client, name string, owner *string) error {
		schedule, err := c.schedule(ctx, name, owner)
		if err != nil {
			return err
		}
		return c.print(schedule, func() { c.describeSchedule(schedule) })
	}))
}

func (c *client) describeSchedule(s api.Schedule) {
	var next, last, skipped string
	if !s.NextRun.IsZero() {
		next = nextRunText(s)
	}
	if run := s.LastRun; run != nil {
		last = timeAndAge(run.Submitted) + ", " + runState(*run)
	}
	if skip := s.LastSkip; skip != nil {
		skipped = joinNonEmpty(": ", timeAndAge(skip.Time), skip.Reason, skip.Message)
	}
	// The cause of the latest skip is said once.
	if s.LastSkip != nil && s.LastSkip.Reason == s.Reason {
		s.Reason = ""
		s.Message = ""
	}
	c.out.Fields([]display.Field{
		{Name: "Schedule", Value: s.Name},
		{Name: "User", Value: s.SubmittedBy},
		{Name: "Cron", Value: s.Cron},
		{Name: "Time zone", Value: s.TimeZone},
		{Name: "Concurrency", Value: string(s.Concurrency)},
		{Name: "Reason", Value: s.Reason},
		{Name: "Message", Value: s.Message},
		{Name: "Next run", Value: next},
		{Name: "Last run", Value: last},
		{Name: "Last skipped", Value: skipped},
		{Name: "Changed", Value: timeAndAge(s.Updated)},
	})
	if len(s.RecentRuns) > 0 {
		c.out.Line("")
		printTable(c, []string{"RUN", "STATUS", "AGE", "TOOK"}, s.RecentRuns, func(run api.ScheduleRun) []string {
			return []string{c.nameOn(c.out, run.Name), runState(run), age(run.Submitted), runTime(run.Submitted, run.Ended)}
		})
	}
	c.showScheduledRequest(s)
}

// showScheduledRequest shows nothing to a caller who may not read payloads, since the server leaves the request out.
func (c *client) showScheduledRequest(s api.Schedule) {
	text, err := yaml.JSONToYAML(s.Request)
	if len(s.Request) == 0 || err != nil {
		return
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	c.out.Line("")
	c.out.Line("It submits:")
	for _, line := range lines[:min(len(lines), shownRequestLines)] {
		c.out.Line("  %s", line)
	}
	if more := len(lines) - shownRequestLines; more > 0 {
		c.out.Line("and %d more lines, which -o yaml shows", more)
	}
}
