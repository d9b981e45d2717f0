package client

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// print writes value as JSON or YAML if --output asks for that, and otherwise calls forPeople.
func (c *client) print(value any, forPeople func()) error {
	c.clearProgress()
	switch c.format {
	case "json", "jsonl":
		encoder := json.NewEncoder(c.out)
		encoder.SetEscapeHTML(false)
		if c.format == "json" {
			encoder.SetIndent("", "  ")
		}
		return encoder.Encode(value)
	case "yaml":
		// This is kubectl's writer. It follows the json tags, which the library that reads our YAML does not.
		text, err := yaml.Marshal(value)
		if err != nil {
			return err
		}
		_, err = c.out.Write(text)
		return err
	}
	forPeople()
	return nil
}

// showsTable reports whether --output asks for a format that is meant for people.
func (c *client) showsTable() bool { return c.format == "table" || c.format == "wide" }

// A listLayout says how printList shows one kind of entry.
type listLayout[T any] struct {
	limit int            // the most entries to show; 0 is all
	none  string         // what to say in place of an empty table
	name  func(T) string // for -o name
	table func([]T)
}

// printList writes entries in the chosen format, and says so if it left some out.
func printList[T any](c *client, entries []T, layout listLayout[T]) error {
	if layout.limit > 0 && len(entries) > layout.limit {
		entries = entries[:layout.limit]
		defer c.say("These are the first %d. --limit 0 shows all.", layout.limit)
	}
	return c.print(entries, func() {
		switch {
		case c.format == "name":
			for _, entry := range entries {
				c.out.Line("%s", layout.name(entry))
			}
		case len(entries) == 0:
			c.say("%s", layout.none)
		default:
			layout.table(entries)
		}
	})
}

// printTable writes a table with one row for each entry.
func printTable[T any](c *client, headings []string, entries []T, cells func(T) []string) {
	table := make([][]string, len(entries))
	for i, entry := range entries {
		table[i] = cells(entry)
	}
	c.out.Table(headings, table)
}

// printWork is printTable for batches or jobs. With -o wide it adds who submitted each.
func printWork[T any](c *client, headings []string, entries []T, submitter func(T) string, cells func(T) []string) {
	if c.format != "wide" {
		printTable(c, headings, entries, cells)
		return
	}
	printTable(c, append(headings, "USER"), entries, func(entry T) []string {
		return append(cells(entry), submitter(entry))
	})
}

// printJobs is printWork for jobs. With -o wide it also adds their clusters, if some job is outside the default one.
func (c *client) printJobs(headings []string, jobs []api.JobStatus, cells func(api.JobStatus) []string) {
	elsewhere := func(j api.JobStatus) bool { return j.Cluster != "" && j.Cluster != batch.DefaultCluster }
	if c.format != "wide" || !slices.ContainsFunc(jobs, elsewhere) {
		printWork(c, headings, jobs, jobSubmitter, cells)
		return
	}
	printTable(c, append(headings, "USER", "CLUSTER"), jobs, func(j api.JobStatus) []string {
		return append(cells(j), j.SubmittedBy, j.Cluster)
	})
}

func batchSubmitter(b api.BatchStatus) string { return b.SubmittedBy }

func jobSubmitter(j api.JobStatus) string { return j.SubmittedBy }

func (c *client) batchTable(batches []api.BatchStatus) {
	if c.out.IsTerminal() {
		all := make([]target, len(batches))
		for i := range batches {
			all[i] = target{batch: &batches[i]}
		}
		c.submissionTable(all)
		return
	}
	headings := []string{"NAME", "ID", "STATUS", "DONE", "FAILED", "AGE", "TOOK"}
	printWork(c, headings, batches, batchSubmitter, func(b api.BatchStatus) []string {
		return []string{
			b.Name,
			b.BatchID,
			batchState(b),
			doneOfTotal(b.Counts),
			number(optional(b.Counts.Failed)),
			age(timeOf(b.Created)),
			runTime(timeOf(b.Started), timeOf(b.Ended)),
		}
	})
}

func (c *client) jobTable(jobs []api.JobStatus) {
	headings := []string{"NAME", "ID", "STATUS", "REASON", "AGE", "TOOK"}
	c.printJobs(headings, jobs, func(j api.JobStatus) []string {
		took := runTime(timeOf(j.Started), timeOf(j.Ended))
		reason := j.Reason
		if c.out.IsTerminal() {
			reason = jobNote(j)
		}
		return []string{c.jobNameOn(c.out, j), j.JobID, string(j.Status), reason, age(j.Submitted), took}
	})
}

// memberTable lists the jobs of one batch. It shortens each name to the part that follows the batch's.
func (c *client) memberTable(jobs []api.JobStatus) {
	headings := []string{"JOB", "ID", "STATUS", "REASON", "ATTEMPT", "TOOK", "MESSAGE"}
	anyRanAgain := slices.ContainsFunc(jobs, func(j api.JobStatus) bool { return j.Attempt > 1 })
	c.printJobs(headings, jobs, func(j api.JobStatus) []string {
		took := runTime(timeOf(j.Started), timeOf(j.Ended))
		if c.out.IsTerminal() && j.Phase == api.PhaseSucceeded {
			j.Message = "" // it only repeats the status
		}
		message := joinNonEmpty(" ", cmp.Or(j.Message, reportText(j.Report)), reportErrorText(j.ReportError))
		if !strings.Contains(message, j.OutputError) {
			message = joinNonEmpty(" ", message, outputErrorText(j.OutputError))
		}
		attempt := number(&j.Attempt)
		if c.out.IsTerminal() && !anyRanAgain {
			attempt = "" // the empty column is left out, which makes room for the message
		}
		return []string{shortName(j.Name), j.JobID, string(j.Status), j.Reason, attempt, took, message}
	})
}
