package client

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

// mostListedFiles bounds the reply to a dry run, which repeats the shared files for each job, to about 10 MB of them.
const mostListedFiles = 100_000

// trimSharedFiles drops the shared files that would make a dry run's reply too large, and gives how many that is.
// checkFiles has checked those of --file. One always stays, so the server still checks that the jobs may have files.
func (d *draft) trimSharedFiles() int {
	jobs := max(1, len(d.JobScheduleDescriptions))
	if d.Count != nil {
		jobs = max(jobs, int(*d.Count))
	}
	defaults := &d.DefaultRadixJobComponentConfig
	all := len(defaults.Files)
	kept := min(all, max(1, mostListedFiles/jobs))
	defaults.Files = defaults.Files[:kept]
	return all - kept
}

// showDryRun prints the jobs that the request would make.
func (c *client) showDryRun(s submission, t target) error {
	var jobs []api.JobStatus
	if t.job != nil {
		jobs = append(jobs, *t.job)
	} else {
		jobs = t.batch.JobStatuses
	}
	count := display.Count(len(jobs), "job")
	size := "makes " + count
	makesMore := t.batch != nil && t.batch.Until != "" && int(t.batch.Count) > len(jobs)
	if makesMore {
		size = fmt.Sprintf("starts with %s. It makes more until its condition holds, up to %d in all", count, t.batch.Count)
	}
	if s.into != nil {
		size = fmt.Sprintf("adds %s to %s", count, c.nameOn(c.err, s.into.Name))
	} else if s.open {
		size = "opens a batch with " + count
	}
	err := c.print(t.status(), func() { c.dryRunTable(s, jobs) })
	if len(s.files) > 0 {
		var paths []string
		for _, file := range s.files {
			paths = append(paths, file.Path)
		}
		c.say("It sends %s: %s", filesAndSize(len(paths), localfiles.TotalSize(s.files)), firstFew(paths, shownInputs))
	}
	if s.unlistedFiles > 0 && c.format != "table" {
		c.say("note: there are so many jobs that their settings leave out %s", display.Count(s.unlistedFiles, "shared file"))
	}
	if t.batch != nil {
		c.sayStartTime(firstStart(*t.batch))
	} else {
		c.sayStartTime(t.job.StartAt)
	}
	c.say("The request is valid, and %s. Nothing was submitted.", size)
	return err
}

func (c *client) dryRunTable(s submission, jobs []api.JobStatus) {
	if len(jobs) == 0 {
		return
	}
	headings := []string{"INDEX", "ID", "IMAGE", "COMMAND", "VARIABLES", "PAYLOAD"}
	anyPlaced := slices.ContainsFunc(jobs, func(job api.JobStatus) bool { return job.Resolved != nil && isPlaced(*job.Resolved) })
	if anyPlaced {
		headings = append(headings, "CLUSTER", "REPLICAS")
	}
	var table [][]string
	for i, job := range jobs {
		settings := cmp.Or(job.Resolved, new(api.RadixJobComponentConfig))
		command := strings.Join(slices.Concat(settings.Command, settings.Args), " ")
		payload := ""
		if s.sweep != nil {
			payload = s.sweep.row(i).Payload
		}
		cells := []string{fmt.Sprint(i), job.JobID, settings.Image, command, textPairs(settings.Variables), payload}
		if anyPlaced {
			cells = append(cells, settings.Cluster, number(settings.Replicas))
		}
		table = append(table, cells)
	}
	c.out.Table(headings, table)
}
