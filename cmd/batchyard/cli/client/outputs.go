package client

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
	"github.com/batchyard/batchyard/internal/attemptwindow"
)

// jobOutputs is what one attempt of a job has stored.
type jobOutputs struct {
	status  api.JobStatus
	attempt int32
	phase   api.Phase // of that attempt
	folder  string    // where its files go in a batch's download
	files   []api.OutputFile
	gap     string // why some or all of its outputs are missing
}

// listOutputs lists the outputs of a job, or of each of a batch's jobs. An attempt of 0 is each job's current one.
func (c *client) listOutputs(ctx context.Context, t target, attempt int32) ([]*jobOutputs, error) {
	var jobs []*jobOutputs
	if t.job != nil {
		jobs = append(jobs, &jobOutputs{status: *t.job})
	} else {
		members, err := c.jobs(ctx, t.name(), api.GetJobsParams{}, 0)
		if err != nil {
			return nil, err
		}
		for i, folder := range localfiles.JobFolders(members) {
			jobs = append(jobs, &jobOutputs{status: members[i], folder: folder})
		}
	}
	err := forEach(ctx, c, &meter{verb: "Listing"}, jobs, func(ctx context.Context, job *jobOutputs) error {
		return c.readOutputs(ctx, job, attempt)
	})
	return jobs, err
}

func (c *client) readOutputs(ctx context.Context, job *jobOutputs, attempt int32) error {
	// The number is always sent, so that a restart in the meantime does not mix the files of two attempts.
	job.attempt = job.status.Attempt
	if attempt > 0 {
		job.attempt = attempt
	}
	isCurrent := job.attempt == job.status.Attempt
	switch {
	case job.attempt > job.status.Attempt:
		job.gap = fmt.Sprintf("it has no attempt %d; its last is %d", job.attempt, job.status.Attempt)
		return nil
	case isCurrent && !jobEnded(job.status):
		job.gap = fmt.Sprintf("it has not ended, and is %s", job.status.Status)
		if job.attempt > 1 {
			job.gap += fmt.Sprintf("; --attempt %d gives the attempt before", job.attempt-1)
		}
		return nil
	}

	var err error
	job.files, err = c.outputFiles(ctx, job.status.Name, job.attempt)
	switch {
	case unknownRoute(err):
		return errNoFileSupport
	case notFound(err):
		job.gap = err.Error()
		return nil
	case err != nil:
		return err
	case isCurrent:
		job.gap = job.status.OutputError
		job.phase = job.status.Phase
		return nil
	}
	window, err := c.attempts(ctx, job.status, job.attempt, 1)
	earlier, _ := window.Find(job.attempt)
	job.gap = earlier.OutputError
	job.phase = earlier.Phase
	return err
}

func (c *client) outputFiles(ctx context.Context, jobName string, attempt int32) ([]api.OutputFile, error) {
	return call[[]api.OutputFile](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetJobFiles(ctx, jobName, &api.GetJobFilesParams{Attempt: new(int(attempt))})
	})
}

// attempts reads up to size of a job's attempts, around the one with a number.
func (c *client) attempts(ctx context.Context, job api.JobStatus, around int32, size int) (attemptwindow.Window, error) {
	readPage := func(page api.RequestEditorFn) ([]api.Attempt, error) {
		return call[[]api.Attempt](ctx, c, repeatable, func() (*http.Response, error) {
			return c.api.GetJobAttempts(ctx, job.Name, page)
		})
	}
	return attemptwindow.Read(readPage, job, around, size)
}

// outputsIfAny lists a job's outputs for a command that does not depend on them. It tries once, and
// known is false if the server is away or too old, or if the caller may not read them.
func (c *client) outputsIfAny(ctx context.Context, job api.JobStatus) (files []api.OutputFile, known bool) {
	send := func() (*http.Response, error) {
		return c.api.GetJobFiles(ctx, job.Name, &api.GetJobFilesParams{Attempt: new(int(job.Attempt))})
	}
	err := c.sendOnce(send, func(reply *http.Response) error { return c.readJSON(reply, &files) })
	return files, err == nil
}

// suggestDownload says how to get the outputs of a job or a batch, if it finds some among the jobs that have ended.
// It looks at three: the first, the first that succeeded, and the last, which may be a pipeline's last stage.
// If outputs were asked for and those have none, it says that.
func (c *client) suggestDownload(ctx context.Context, name string, ended []api.JobStatus) {
	if name == "" || len(ended) == 0 {
		return
	}
	succeeded := slices.IndexFunc(ended, func(job api.JobStatus) bool { return job.Phase == api.PhaseSucceeded })
	empty := 0
	for _, i := range slices.Compact([]int{0, max(succeeded, 0), len(ended) - 1}) {
		files, known := c.outputsIfAny(ctx, ended[i])
		if len(files) > 0 {
			c.say("To get the outputs: batchyard download %s --to out", c.nameOn(c.err, name))
			return
		}
		if known && ended[i].ExitCode != nil && ended[i].OutputError == "" {
			empty++
		}
	}
	switch {
	case !c.expectOutputs || empty == 0:
	case empty == len(ended):
		c.say("note: there are no outputs, because nothing was written under $BATCHYARD_OUTPUT_DIR")
	default:
		c.say("note: in a sample of %s, nothing was written under $BATCHYARD_OUTPUT_DIR, where outputs must go",
			display.Count(empty, "job"))
	}
}
