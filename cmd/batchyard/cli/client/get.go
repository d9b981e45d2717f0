package client

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/ranks"
	"github.com/batchyard/batchyard/internal/usagetext"
)

const (
	// shownMembers is the most jobs that the description of a batch lists.
	shownMembers = 20
	// shownAttempts is the most attempts that the description of a job lists.
	shownAttempts = 20
)

func getCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get NAME",
		Aliases: []string{"describe", "status"},
		Short:   "Show how a batch or a job is doing, and why it waits or failed",
		Long: "Show how a batch or a job is doing, and why it waits or failed. For a job, also show each attempt to run it, " +
			"the command and files that it got, and its outputs.\n\n" + namesHelp,
		Example: `  batchyard get @mine
  batchyard get nightly/north
  batchyard get nightly -o json`,
		Args: arguments(1, 1),
	}
	return readCommand(cmd, usualFormats, runGet)
}

func runGet(ctx context.Context, c *client, args []string) error {
	t, err := c.find(ctx, args[0], forReading)
	if err != nil {
		return err
	}
	if err := c.showTarget(ctx, t); err != nil {
		return err
	}
	// The suggestion comes last, so that a long description does not push it off the screen.
	if t.batch != nil {
		c.suggestReusePods(ctx, *t.batch)
	}
	return nil
}

func (c *client) showTarget(ctx context.Context, t target) error {
	switch {
	case c.format == "table" && t.job != nil:
		return c.describeJob(ctx, *t.job)
	case c.format == "table":
		return c.describeBatch(ctx, *t.batch)
	case t.job != nil:
		return c.print(t.job, nil)
	}
	// find reads a batch without its jobs.
	withJobs, err := c.batch(ctx, t.name(), true)
	if err != nil {
		return err
	}
	return c.print(&withJobs, nil)
}

func (c *client) describeBatch(ctx context.Context, b api.BatchStatus) error {
	members, err := c.membersToShow(ctx, b)
	if err != nil {
		return err
	}
	heldBack := ""
	if b.Counts.Waiting > 0 {
		// The table of jobs cuts a message short, and of a large batch it may have no job that waits.
		held, _ := c.findHeldByQueue(ctx, b.Name, nil)
		heldBack = reasonText(held)
	}
	open := ""
	if b.Open {
		open = "yes; to let it end: batchyard close " + c.nameOn(c.out, b.Name)
	}
	c.out.Fields([]display.Field{
		{Name: "Batch", Value: b.Name},
		{Name: "Id", Value: b.BatchID},
		{Name: "Status", Value: batchState(b)},
		{Name: "Reason", Value: b.Reason},
		{Name: "Message", Value: b.Message},
		{Name: "Jobs", Value: display.Counts(b.Counts)},
		{Name: "Held back", Value: heldBack},
		{Name: "Starts", Value: startText(target{batch: &b})},
		{Name: "Open", Value: open},
		{Name: "Failures", Value: pairs(b.Counts.FailedByReason, strconv.Itoa)},
		{Name: "Submitted", Value: joinNonEmpty(" by ", timeAndAge(timeOf(b.Created)), b.SubmittedBy)},
		{Name: "Ended", Value: timeAndAge(timeOf(b.Ended))},
		{Name: "Took", Value: runTime(timeOf(b.Started), timeOf(b.Ended))},
		{Name: "Max parallel", Value: number(optional(b.MaxParallel))},
		{Name: "Reuses pods", Value: yesOrBlank(b.ReusePods)},
		{Name: "Priority", Value: number(optional(b.Priority))},
		{Name: "Tolerates", Value: b.TolerateFailures},
		{Name: "Until", Value: b.Until},
		{Name: "Most jobs", Value: number(optional(b.Count))},
		{Name: "After", Value: strings.Join(b.After, " ")},
		{Name: "Dependency rule", Value: string(b.DependencyRule)},
		{Name: "Origin", Value: joinNonEmpty(" ", string(b.Origin), b.Parent)},
		{Name: "Schedule", Value: b.Schedule},
		{Name: "Labels", Value: textPairs(b.Labels)},
		{Name: "Revision", Value: b.DeploymentName},
	})
	if len(members) > 0 {
		c.out.Line("")
		c.memberTable(members)
	}
	if more := b.Counts.Total - len(members); more > 0 {
		c.out.Line("and %d more: batchyard list --batch %s", more, c.nameOn(c.out, b.Name))
	}
	return nil
}

// membersToShow gives all of a small batch's jobs, and of a large one the failed jobs first, then the active ones.
func (c *client) membersToShow(ctx context.Context, b api.BatchStatus) ([]api.JobStatus, error) {
	if b.Counts.Total <= shownMembers {
		return c.jobs(ctx, b.Name, api.GetJobsParams{}, shownMembers)
	}
	var members []api.JobStatus
	for _, phases := range []string{"Failed", "Active", "Waiting,Stopped,Succeeded"} {
		if len(members) == shownMembers {
			break
		}
		jobs, err := c.jobs(ctx, b.Name, api.GetJobsParams{Phase: &phases}, shownMembers-len(members))
		if err != nil {
			return nil, err
		}
		members = append(members, jobs...)
	}
	return members, nil
}

func (c *client) describeJob(ctx context.Context, j api.JobStatus) error {
	window, err := c.attempts(ctx, j, j.Attempt, shownAttempts)
	if err != nil {
		return err
	}
	showCluster := c.clusterMatters(ctx, window.Attempts)
	c.out.Fields(jobFields(j, showCluster))
	c.out.Line("")
	c.attemptTable(window.Attempts, showCluster)
	for _, attempt := range window.Attempts {
		if attempt.Reason == batch.ReasonMoved {
			c.out.Line("%s", moveNote(attempt))
		}
	}
	for _, note := range window.DeletedNotes() {
		c.out.Line("%s", note)
	}
	if window.HasOlder() {
		c.out.Line("Older attempts are not shown. The oldest that is kept is attempt %d.", window.Oldest)
	}
	c.showInputs(window.Attempts)
	c.showPods(j)
	c.showOutputs(ctx, j)
	return nil
}

func jobFields(j api.JobStatus, showCluster bool) []display.Field {
	usage := usagetext.Of(j.Usage)
	cluster := ""
	if showCluster {
		cluster = j.Cluster
	}
	fields := []display.Field{
		{Name: "Job", Value: j.Name},
		{Name: "Id", Value: j.JobID},
		{Name: "Batch", Value: j.BatchName},
		{Name: "Status", Value: string(j.Status)},
		{Name: "Reason", Value: j.Reason},
		{Name: "Message", Value: j.Message},
		{Name: "Suspended", Value: yesOrBlank(j.Suspended)},
		{Name: "Dependency rule", Value: string(j.DependencyRule)},
		{Name: "Exit code", Value: number(j.ExitCode)},
		{Name: "Cluster", Value: cluster},
		{Name: "Replicas", Value: number(optional(j.Replicas))},
		{Name: "Failed rank", Value: number(j.FailedRank)},
		{Name: "Submitted", Value: joinNonEmpty(" by ", timeAndAge(j.Submitted), j.SubmittedBy)},
		{Name: "Starts", Value: startText(target{job: &j})},
		{Name: "Started", Value: timeAndAge(timeOf(j.Started))},
		{Name: "Ended", Value: timeAndAge(timeOf(j.Ended))},
		{Name: "Program time", Value: usage.Time},
		{Name: "CPU time", Value: usage.CPU},
		{Name: "Peak memory", Value: usage.PeakMemory},
		{Name: "Next attempt", Value: timeAndAge(j.NextAttempt)},
		{Name: "Origin", Value: joinNonEmpty(" ", string(j.Origin), j.Parent)},
		{Name: "Schedule", Value: j.Schedule},
		{Name: "Labels", Value: textPairs(j.Labels)},
		{Name: "Report", Value: reportText(j.Report)},
	}
	if j.Report != nil {
		fields = append(fields,
			display.Field{Name: "Metrics", Value: metricPairs(j.Report.Metrics)},
			display.Field{Name: "Result", Value: string(j.Report.Result)},
		)
	}
	return append(fields,
		display.Field{Name: "Report error", Value: j.ReportError},
		display.Field{Name: "Output error", Value: j.OutputError},
	)
}

func (c *client) attemptTable(attempts []api.Attempt, showCluster bool) {
	headings := []string{"ATTEMPT", "PHASE", "REASON", "EXIT", "TOOK", "IMAGE"}
	headings = append(headings, usageHeadings...)
	if showCluster {
		// It comes last, so that the other columns are where scripts expect them.
		headings = append(headings, "CLUSTER")
	}
	printTable(c, headings, attempts, func(a api.Attempt) []string {
		took := runTime(a.Started, a.Ended)
		cells := []string{fmt.Sprint(a.Attempt), string(a.Phase), a.Reason, number(a.ExitCode), took, a.Image}
		cells = append(cells, usageCells(a.Usage)...)
		if showCluster {
			cells = append(cells, a.Cluster)
		}
		return cells
	})
}

// showPods lists the ranks of a gang's current attempt, or the pods of any other job's.
func (c *client) showPods(j api.JobStatus) {
	if len(j.PodStatuses) == 0 {
		return
	}
	c.out.Line("")
	gang := ranks.Of(api.Attempt{Replicas: j.Replicas, FailedRank: j.FailedRank, PodStatuses: j.PodStatuses})
	if gang != nil {
		c.rankTable(gang)
	} else {
		c.podTable(j.PodStatuses)
	}
}

// podTable has a row for each run of the program, so a shared pod can be in it several times.
func (c *client) podTable(pods []api.PodStatus) {
	if c.out.IsTerminal() {
		// A pod's name is needed whole for kubectl, and leaves no room beside it.
		for _, p := range pods {
			state := joinNonEmpty(", ", string(p.ReplicaStatus.Status), p.Reason)
			c.out.Line("Pod %s", p.Name)
			c.out.Line("  %s", joinNonEmpty(" on node ", state, p.Node))
		}
		return
	}
	headings := []string{"POD", "STATUS", "REASON", "NODE"}
	printTable(c, headings, pods, func(p api.PodStatus) []string {
		return []string{p.Name, string(p.ReplicaStatus.Status), p.Reason, p.Node}
	})
}
