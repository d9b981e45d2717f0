package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
)

// namesSchedule is the annotation of a command whose NAME is a schedule's.
const namesSchedule = "names a schedule"

func scheduleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "schedule",
		Aliases: []string{"schedules", "cron"},
		Short:   "Run a job or a batch again and again, such as every night",
		Long: "A schedule submits the same job or batch at set times, with its files, in your name. " +
			"Each user has their own schedules.",
		Example: `  batchyard schedule set nightly --cron '0 3 * * *' --time-zone Europe/Oslo \
    --file report.py -- python3 report.py
  batchyard schedule list
  batchyard schedule run nightly --wait`,
		Args: checkScheduleVerb,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	// Flags are parsed first, so "schedule create --cron" would only be told of an unknown flag.
	cmd.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		if failed != cmd {
			return err
		}
		return cmp.Or(checkScheduleVerb(cmd, cmd.Flags().Args()), err)
	})
	cmd.AddCommand(
		scheduleSetCommand(), scheduleListCommand(), scheduleGetCommand(), scheduleRunCommand(),
		scheduleSuspendCommand(), scheduleResumeCommand(), scheduleDeleteCommand(),
	)
	return cmd
}

// checkScheduleVerb refuses a word that is no subcommand, and answers the likely guesses.
func checkScheduleVerb(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && slices.Contains([]string{"create", "add", "update"}, args[0]) {
		return fmt.Errorf(`"schedule set" creates and replaces schedules, as in: %s`, scheduleSetExample)
	}
	return cobra.NoArgs(cmd, args)
}

// A scheduleAction is the body of a command on one schedule. owner is nil for the caller's own.
type scheduleAction func(ctx context.Context, c *client, name string, owner *string) error

// onSchedule completes the definition of a command that takes a schedule's name and --user, and gives its body.
func onSchedule(cmd *cobra.Command, run scheduleAction) action {
	cmd.Args = arguments(1, 1)
	cmd.Annotations = map[string]string{namesSchedule: "yes"}
	user := cmd.Flags().String("user", "", "the schedule of the user with this `name`, and not your own")
	return func(ctx context.Context, c *client, args []string) error {
		name := args[0]
		if err := checkScheduleName(name); err != nil {
			return err
		}
		if givenBlank(cmd.Flags(), "user") {
			return errors.New("--user is empty, so nothing was done")
		}
		owner, err := c.scheduleOwner(ctx, name, *user)
		if err != nil {
			return err
		}
		err = run(ctx, c, name, owner)
		switch {
		case unknownRoute(err):
			return tooOldFor("schedules")
		case notFound(err) && owner == nil:
			return c.pointToOtherOwners(ctx, name, err)
		}
		return err
	}
}

// checkScheduleName refuses a name that would make the request's path lead elsewhere. The server checks the rest.
func checkScheduleName(name string) error {
	if strings.Trim(name, " \t.") == "" || strings.Contains(name, "/") {
		return fmt.Errorf("%q is not a schedule's name: use lower-case letters, digits and hyphens, as in nightly-report", name)
	}
	return nil
}

func (c *client) schedules(ctx context.Context, filter api.GetSchedulesParams) ([]api.Schedule, error) {
	schedules, err := call[[]api.Schedule](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetSchedules(ctx, &filter)
	})
	if unknownRoute(err) {
		return nil, tooOldFor("schedules")
	}
	return schedules, err
}

// scheduleOwner gives the key of the owner that --user names. It also takes the key itself, since two owners can share a name.
func (c *client) scheduleOwner(ctx context.Context, name, user string) (*string, error) {
	if user == "" {
		return nil, nil
	}
	schedules, err := c.schedules(ctx, api.GetSchedulesParams{})
	if err != nil {
		return nil, err
	}
	var owners []string
	for _, s := range schedules {
		if s.Name == name && (s.SubmittedBy == user || s.Owner == user) {
			owners = append(owners, s.Owner)
		}
	}
	switch len(owners) {
	case 0:
		return nil, fmt.Errorf("%s has no schedule %q that you may see; for those that there are: batchyard schedule list", user, name)
	case 1:
		return &owners[0], nil
	}
	return nil, fmt.Errorf("several users called %s have a schedule %q; give --user one of %q", user, name, owners)
}

// pointToOtherOwners adds to the error of a schedule that the caller lacks, if another user has one of that name.
func (c *client) pointToOtherOwners(ctx context.Context, name string, missing error) error {
	schedules, _ := c.schedules(ctx, api.GetSchedulesParams{}) // the first error is the one that matters
	var users []string
	for _, s := range schedules {
		if s.Name == name {
			users = append(users, shellWord(s.SubmittedBy))
		}
	}
	switch len(users) {
	case 0:
		return missing
	case 1:
		return fmt.Errorf("you have no schedule %q, but %s has; if you mean that one, add --user %[2]s", name, users[0])
	}
	return fmt.Errorf("you have no schedule %q, but others have; add --user with one of: %s", name, strings.Join(users, ", "))
}

// scheduleNote ends the error for a name that matches no batch or job. It is empty unless a schedule has that name.
func (c *client) scheduleNote(ctx context.Context, name string) string {
	schedules, _ := c.schedules(ctx, api.GetSchedulesParams{}) // the first error is the one that matters
	if !slices.ContainsFunc(schedules, func(s api.Schedule) bool { return s.Name == name }) {
		return ""
	}
	return ", but a schedule has that name. To see it and its runs: batchyard schedule get " + name
}

func (c *client) schedule(ctx context.Context, name string, owner *string) (api.Schedule, error) {
	return call[api.Schedule](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetSchedule(ctx, name, &api.GetScheduleParams{Owner: owner})
	})
}

func scheduleRunCommand() *cobra.Command {
	var f startFlags
	cmd := &cobra.Command{
		Use:   "run NAME",
		Short: "Submit a schedule's job or batch now",
		Long: "Submit a schedule's job or batch now, and print its name. It works while the schedule is suspended too, " +
			"and does not move the next run. With --wait, a single job shows its output in place of its name.",
		Example: "  batchyard schedule run nightly --wait",
	}
	f.register(cmd)
	return changeCommand(cmd, onSchedule(cmd, func(ctx context.Context, c *client, name string, owner *string) error {
		if err := c.confirm(ctx, "Run the schedule "+name+"?"); err != nil {
			return err
		}
		run, err := startWork[api.ScheduleRun](ctx, c, f, func(key *string) (*http.Response, error) {
			return c.api.RunSchedule(ctx, name, &api.RunScheduleParams{Owner: owner, IdempotencyKey: key})
		})
		if err != nil {
			return err
		}
		t, err := c.find(ctx, run.Name, forReading)
		if err != nil {
			return fmt.Errorf("%s was submitted, but cannot be read: %w", run.Name, err)
		}
		if !f.waits() {
			return c.afterStart(ctx, t, f)
		}
		scheduled := c.scheduledRun(ctx, name, owner)
		c.expectOutputs = scheduled.outputs
		err = c.follow(ctx, t, f)
		if workFailed(err) {
			c.explainFailure(ctx, t, scheduled)
		}
		return err
	}))
}

// scheduledRun gives what the hints after a failure need to know of a schedule's request.
func (c *client) scheduledRun(ctx context.Context, name string, owner *string) failedRun {
	// Errors are dropped, because the run does not depend on its hints.
	schedule, _ := c.schedule(ctx, name, owner)
	found, err := inspectRequest(schedule.Request)
	if err != nil || len(found.JobScheduleDescriptions) == 0 {
		return failedRun{}
	}
	defaults := found.DefaultRadixJobComponentConfig
	first := found.JobScheduleDescriptions[0]
	run := failedRun{command: first.Command, outputs: found.allKeepOutputs(), upstream: isOn(defaults.Upstream) || isOn(first.Upstream)}
	if len(run.command) == 0 {
		run.command = defaults.Command
	}
	return run
}

func scheduleSuspendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "suspend NAME",
		Short:   "Make a schedule submit nothing until it is resumed",
		Long:    "Make a schedule submit nothing until it is resumed. What it has already submitted carries on.",
		Example: "  batchyard schedule suspend nightly",
	}
	return changeCommand(cmd, onSchedule(cmd, func(ctx context.Context, c *client, name string, owner *string) error {
		return c.switchSchedule(ctx, "Suspend the schedule "+name+"?", func() (*http.Response, error) {
			return c.api.SuspendSchedule(ctx, name, &api.SuspendScheduleParams{Owner: owner})
		})
	}))
}

func scheduleResumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resume NAME",
		Short:   "Let a suspended schedule run again",
		Long:    "Let a suspended schedule run again, from its next time on. The runs that it missed are not made up for.",
		Example: "  batchyard schedule resume nightly",
	}
	return changeCommand(cmd, onSchedule(cmd, func(ctx context.Context, c *client, name string, owner *string) error {
		return c.switchSchedule(ctx, "Resume the schedule "+name+"?", func() (*http.Response, error) {
			return c.api.ResumeSchedule(ctx, name, &api.ResumeScheduleParams{Owner: owner})
		})
	}))
}

func (c *client) switchSchedule(ctx context.Context, question string, send request) error {
	if err := c.confirm(ctx, question); err != nil {
		return err
	}
	schedule, err := call[api.Schedule](ctx, c, repeatable, send)
	if err != nil {
		return err
	}
	c.warn(schedule.Warnings...)
	return c.print(schedule, func() { c.out.Line("%s", nextRunSentence(schedule)) })
}

func scheduleDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete NAME",
		Aliases: []string{"rm"},
		Short:   "Delete a schedule",
		Long:    "Delete a schedule. What it has already submitted stays, and carries on.",
		Example: "  batchyard schedule delete nightly",
	}
	return changeCommand(cmd, onSchedule(cmd, func(ctx context.Context, c *client, name string, owner *string) error {
		if err := c.confirm(ctx, "Delete the schedule "+name+"?"); err != nil {
			return err
		}
		return c.sendChange(ctx, onlyOnce, "", func() (*http.Response, error) {
			return c.api.DeleteSchedule(ctx, name, &api.DeleteScheduleParams{Owner: owner})
		})
	}))
}
