package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

type scheduleSetFlags struct {
	runFlags
	cron        string
	timeZone    string
	concurrency string
	suspended   bool

	jobFlags []string // the names of the flags that describe a job, which a file does by itself
}

const scheduleSetExample = "batchyard schedule set nightly --cron '0 3 * * *' -- echo hello"

// interpreters has the program for each kind of script that may be given by mistake as the request's file.
var interpreters = map[string]string{".sh": "sh", ".bash": "bash", ".py": "python3", ".R": "Rscript", ".js": "node"}

var concurrencies = []string{string(api.ConcurrencyAllow), string(api.ConcurrencyForbid), string(api.ConcurrencyReplace)}

func scheduleSetCommand() *cobra.Command {
	var f scheduleSetFlags
	cmd := &cobra.Command{
		Use:   "set NAME --cron WHEN [flags] (FILE | -- COMMAND...)",
		Short: "Create a schedule, or replace yours of that name",
		Long: `Create a schedule, or replace yours of that name. Describe the work as for "batchyard run", or give a file as for
"batchyard submit".

--cron has five fields: minute, hour, day of the month, month and day of the week. '30 6 * * MON-FRI' is 06:30 on
weekdays. @hourly, @daily and '@every 90m' work too. The times are in UTC unless you give --time-zone.

Files and rows are read now, and every run gets those. After you change one, set the schedule again, with all of
its flags. A suspended schedule stays suspended unless you give --suspended=false.

Each run has the schedule's name as its id unless you give it another, so "batchyard logs NAME" shows the newest.`,
		Example: `  # Every night at 03:00 in Oslo, unless the last run has not ended
  batchyard schedule set nightly --cron '0 3 * * *' --time-zone Europe/Oslo \
    --concurrency Forbid --file report.py --outputs -- python3 report.py

  # A job for each site, every hour
  batchyard schedule set sites --cron @hourly --matrix site=north,south -- \
    ./check.sh '${row.site}'

  batchyard schedule set weekly batch.yaml --cron '0 6 * * MON'`,
		Annotations: map[string]string{namesSchedule: "yes"},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.cron, "cron", "", "`when` to run, as in '0 3 * * *'")
	flags.StringVar(&f.timeZone, "time-zone", "", "the `zone` of those times, as in Europe/Oslo (default UTC)")
	flags.StringVar(&f.concurrency, "concurrency", "",
		"the `rule` if the last run has not ended: Allow starts another, Forbid skips this one, Replace stops the last (default Allow)")
	flags.BoolVar(&f.suspended, "suspended", false, "submit nothing until the schedule is resumed")
	completeFlag(cmd, "concurrency", cobra.FixedCompletions(concurrencies, cobra.ShellCompDirectiveNoFileComp))
	others := flagNames(flags)
	f.registerJob(cmd)
	f.jobFlags = slices.DeleteFunc(flagNames(flags), func(name string) bool { return slices.Contains(others, name) })
	f.registerShared(cmd)
	flags.Lookup("dry-run").Usage = "check everything and show the jobs and the next run, but store nothing"
	return changeCommand(cmd, func(ctx context.Context, c *client, args []string) error { return f.set(ctx, c, cmd, args) })
}

func flagNames(flags *pflag.FlagSet) []string {
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// splitArguments gives the schedule's name, and either a file or a command. The command is empty for the component's own.
func (f *scheduleSetFlags) splitArguments(cmd *cobra.Command, args []string) (name, file string, command []string, err error) {
	dashes := cmd.ArgsLenAtDash()
	own := args
	if dashes >= 0 {
		own = args[:dashes]
		command = args[dashes:]
	}
	switch {
	case len(own) == 0:
		err = errors.New("the schedule's name is missing, as in: " + scheduleSetExample)
	case isBlank(f.cron):
		err = errors.New("--cron must say when to run, as in: " + scheduleSetExample)
	case (dashes < 0 && len(own) == 1) || (len(command) > 0 && isBlank(command[0])):
		err = errors.New("give a file, or a command after --, as in: " + scheduleSetExample)
	case len(own) > 2 || (len(own) == 2 && dashes >= 0):
		// Most likely the shell has split or expanded the value of --cron or of --file.
		err = fmt.Errorf("%q is one argument too many. Put the value of --cron and any pattern in quotes, "+
			"and -- before the command, as in: %s", own[min(2, len(own)-1)], scheduleSetExample)
	case len(own) == 2 && interpreters[filepath.Ext(own[1])] != "":
		err = fmt.Errorf("FILE is a request in YAML or JSON, and %s is a script. To run it, write: --file %[1]s -- %s %s",
			shellWord(own[1]), interpreters[filepath.Ext(own[1])], shellWord(localfiles.PathInJob(own[1])))
	case len(own) == 2:
		return own[0], own[1], nil, cmp.Or(checkScheduleName(own[0]), f.checkNoJobFlags(cmd, own[1]))
	default:
		return own[0], "", command, checkScheduleName(own[0])
	}
	return "", "", nil, err
}

func (f *scheduleSetFlags) checkNoJobFlags(cmd *cobra.Command, file string) error {
	if isBlank(file) {
		return errors.New("the file's name is empty")
	}
	for _, name := range f.jobFlags {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s goes with a command after --. With a file, put that setting in %s", name, fileName(file))
		}
	}
	return nil
}

func (f *scheduleSetFlags) set(ctx context.Context, c *client, cmd *cobra.Command, args []string) error {
	name, file, command, err := f.splitArguments(cmd, args)
	if err != nil {
		return err
	}
	if err := c.requireNewServer(ctx, "schedules"); err != nil {
		return err
	}
	f.defaultID = name
	var s submission
	if file != "" {
		s, _, err = f.prepareFile(ctx, c, file, true)
	} else {
		s, err = f.prepare(ctx, c, command)
	}
	if err != nil {
		return err
	}
	warnOfUnsentFiles(c, command, s.files)
	before, err := c.schedule(ctx, name, nil)
	replaces := err == nil
	if err != nil && !notFound(err) {
		return s.explainForSchedule(err)
	}
	if !cmd.Flags().Changed("suspended") {
		f.suspended = before.Suspended
	}

	description := api.ScheduleDescription{
		Cron:        f.cron,
		TimeZone:    f.timeZone,
		Concurrency: api.Concurrency(strings.TrimSpace(f.concurrency)),
		Suspended:   f.suspended,
		Request:     s.body,
	}
	schedule, err := call[api.Schedule](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.PutSchedule(ctx, name, &api.PutScheduleParams{DryRun: optional(f.dryRun), Strict: optional(c.strict)}, description)
	})
	if err != nil {
		return s.explainForSchedule(err)
	}
	c.warn(schedule.Warnings...)
	if replaces {
		f.sayReplaced(c, before, schedule)
	}
	if f.dryRun && c.format == "table" {
		return f.showDryRun(ctx, c, s, schedule)
	}
	return c.print(schedule, func() {
		c.out.Line("%s", nextRunSentence(schedule))
		c.hint("To try it now: batchyard schedule run %s --wait", name)
	})
}

// warnOfUnsentFiles does not wait for a run to fail, as "run" does, since nobody may be watching then.
// It only cautions, because the image may have a file of the same name.
func warnOfUnsentFiles(c *client, command []string, sent []*localfiles.File) {
	run := failedRun{sent: sent}
	for _, argument := range command {
		if filepath.IsLocal(argument) && run.localFileHint(argument) != "" {
			c.caution(fmt.Sprintf("%s is a file on this machine, and the runs will not get it. Send it with --file %s",
				argument, shellWord(argument)))
		}
	}
}

// sayReplaced names the settings that changed, since a flag that was left out goes back to its default.
func (f *scheduleSetFlags) sayReplaced(c *client, before, after api.Schedule) {
	if f.dryRun {
		c.say("This would replace your schedule %s.", after.Name)
	} else {
		c.say("Replaced your schedule %s.", after.Name)
	}
	for _, setting := range []struct{ flag, before, after string }{
		{flag: "--cron", before: before.Cron, after: after.Cron},
		{flag: "--time-zone", before: before.TimeZone, after: after.TimeZone},
		{flag: "--concurrency", before: string(before.Concurrency), after: string(after.Concurrency)},
	} {
		if setting.before != setting.after {
			c.say("  %s changes from %s to %s", setting.flag, shellWord(setting.before), shellWord(setting.after))
		}
	}
	if before.Suspended && after.Suspended {
		c.say("It is still suspended. To let it run: batchyard schedule resume %s", after.Name)
	}
}

// showDryRun shows the jobs of one run, which only a dry run of the request itself gives.
func (f *scheduleSetFlags) showDryRun(ctx context.Context, c *client, s submission, schedule api.Schedule) error {
	t, err := c.submit(ctx, s, f.startFlags, true)
	if err != nil {
		return s.explain(err)
	}
	if err := c.showDryRun(s, t); err != nil {
		return err
	}
	if schedule.NextRun.IsZero() {
		c.say("The schedule was not stored.")
	} else {
		c.say("The schedule was not stored. It would next run on %s.", nextRunText(schedule))
	}
	return nil
}

// scheduleFields names the fields of a schedule as the user gave them.
var scheduleFields = map[string]string{"cron": "--cron", "timeZone": "--time-zone", "concurrency": "--concurrency", "scheduleName": ""}

// explainForSchedule is explain for a request that was sent inside a schedule.
func (s submission) explainForSchedule(err error) error {
	reply, ok := errors.AsType[*errorReply](err)
	if !ok {
		return err
	}
	for i, problem := range reply.Details {
		field, isOwn := scheduleFields[problem.Field]
		if !isOwn {
			inRequest := strings.TrimPrefix(strings.TrimPrefix(problem.Field, "request"), ".")
			field = joinNonEmpty(": ", s.source, s.locate(inRequest))
		}
		reply.Details[i].Field = field
	}
	return err
}
