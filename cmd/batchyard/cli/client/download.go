package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

type downloadFlags struct {
	to        string
	attempt   int32 // 0 for the current one
	overwrite bool
}

func downloadCommand() *cobra.Command {
	var f downloadFlags
	cmd := &cobra.Command{
		Use:   "download NAME",
		Short: "Save the files that jobs wrote",
		Long: `Save the files that a job wrote under $BATCHYARD_OUTPUT_DIR. The job must have been run with --outputs.

For a batch, each job gets a folder, named by its id or else its index. Files that you have already are skipped, so it
is safe to run the command again.

The exit code is 1 if there are no outputs or some are missing, and 2 if a file could not be saved.

` + namesHelp,
		Example: `  batchyard download @mine --to out
  batchyard download nightly/north --attempt 1 --to first-try`,
		Args: arguments(1, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.to, "to", ".", "the `folder` to save into, which is made if it is missing")
	flags.Int32Var(&f.attempt, "attempt", 0, "the attempt's `number`, from 1 (default the current one)")
	flags.BoolVar(&f.overwrite, "overwrite", false, "replace local files that have the same name and other content")
	_ = cmd.MarkFlagDirname("to") // fails only for an unknown flag
	return readCommand(cmd, nil, func(ctx context.Context, c *client, args []string) error {
		if isBlank(f.to) {
			return errors.New("--to is empty; give it a folder, or leave it out")
		}
		if flags.Changed("attempt") && f.attempt < 1 {
			return fmt.Errorf("--attempt must be 1 or more, not %d", f.attempt)
		}
		return f.run(ctx, c, args[0])
	})
}

// A download is one output on its way to this machine.
type download struct {
	api.OutputFile
	job *jobOutputs

	fetched bool  // false if it was there already
	failure error // why it could not be saved
}

func (f *downloadFlags) run(ctx context.Context, c *client, reference string) error {
	t, err := c.find(ctx, reference, forReading)
	if err != nil {
		return err
	}
	jobs, err := c.listOutputs(ctx, t, f.attempt)
	if err != nil {
		return err
	}
	var downloads []*download
	var gaps []string
	for _, job := range jobs {
		for _, file := range job.files {
			downloads = append(downloads, &download{OutputFile: file, job: job})
		}
		if job.gap != "" {
			gaps = append(gaps, fmt.Sprintf("job %s: %s", cmp.Or(job.status.JobID, job.status.Name), job.gap))
		}
	}
	if len(downloads) > 0 {
		if err := f.saveAll(ctx, c, downloads); err != nil {
			return err
		}
	}
	c.sayFirstFew(gaps, "jobs lack some or all of their outputs")
	c.sayWithoutOutputs(jobs, len(downloads))
	c.sayUnsuccessful(jobs)

	var failures []api.FieldError
	for _, d := range downloads {
		if d.failure != nil {
			failures = append(failures, api.FieldError{Message: d.failure.Error()})
		}
	}
	switch {
	case len(failures) > 0:
		return errors.New(listProblems(failures))
	case len(gaps) > 0:
		return exitWith(ExitFailed, nil)
	case len(downloads) == 0:
		return exitWith(ExitFailed, fmt.Errorf("%s has no outputs. A job keeps only what it writes under "+
			"$BATCHYARD_OUTPUT_DIR, and only if it is submitted or restarted with --outputs", t.label()))
	}
	return nil
}

// sayWithoutOutputs explains the folders that a batch's download lacks, for jobs that stored nothing.
func (c *client) sayWithoutOutputs(jobs []*jobOutputs, files int) {
	var names []string
	for _, job := range jobs {
		if len(job.files) == 0 && job.gap == "" {
			names = append(names, job.folder)
		}
	}
	if files > 0 && len(names) > 0 {
		c.say("There are no outputs from %s: %s", display.Count(len(names), "job"), firstFew(names, shownFailures))
	}
}

// sayUnsuccessful keeps what a failed or stopped job left behind from being taken for a result.
func (c *client) sayUnsuccessful(jobs []*jobOutputs) {
	var names []string
	for _, job := range jobs {
		if len(job.files) > 0 && (job.phase == api.PhaseFailed || job.phase == api.PhaseStopped) {
			names = append(names, cmp.Or(job.folder, job.status.JobID, job.status.Name))
		}
	}
	if len(names) > 0 {
		c.say("warning: the files of %s that did not succeed may be incomplete: %s",
			display.Count(len(names), "job"), firstFew(names, shownFailures))
	}
}

// saveAll goes on after a file that cannot be saved, but not after losing the server.
func (f *downloadFlags) saveAll(ctx context.Context, c *client, downloads []*download) error {
	destination, err := localfiles.OpenDestination(f.to, f.overwrite)
	if err != nil {
		return err
	}
	defer destination.Close()

	m := &meter{verb: "Downloading"}
	for _, d := range downloads {
		m.totalBytes += d.Size
	}
	err = forEach(ctx, c, m, downloads, func(ctx context.Context, d *download) error {
		return c.save(ctx, m, destination, d)
	})
	if err != nil {
		return err
	}

	var fetched, present int
	var bytes int64
	for _, d := range downloads {
		switch {
		case d.failure != nil:
		case d.fetched:
			fetched++
			bytes += d.Size
		default:
			present++
		}
	}
	summary := fmt.Sprintf("Downloaded %s to %s", filesAndSize(fetched, bytes), strings.TrimSuffix(filepath.ToSlash(f.to), "/")+"/")
	if present > 0 {
		summary += fmt.Sprintf(", which had %d already", present)
	}
	c.say("%s", summary)
	return nil
}

func (c *client) save(ctx context.Context, m *meter, destination *localfiles.Destination, d *download) error {
	local := d.OutputFile
	if d.job.folder != "" {
		// Not path.Join, which would tidy away a ".." that Save must see and refuse.
		local.Path = d.job.folder + "/" + d.Path
	}
	t := &transfer{meter: m}
	fetched, err := destination.Save(ctx, local, func(partial *localfiles.Partial) error {
		return c.fetch(ctx, t, d, partial)
	})
	t.moveTo(d.Size)
	d.fetched = fetched
	if err == nil {
		return nil
	}

	if _, ok := errors.AsType[*localfiles.SaveError](err); ok {
		d.failure = err
		return nil
	}
	err = fmt.Errorf("cannot download %s: %w", path.Join(d.job.folder, d.Path), err)
	if notFound(err) {
		d.failure = err
		return nil
	}
	return err
}

// fetch writes one output's bytes. After a broken connection it asks for the rest.
func (c *client) fetch(ctx context.Context, t *transfer, d *download, partial *localfiles.Partial) error {
	defer t.end()
	send := func() (*http.Response, error) {
		params := &api.GetJobFileParams{Path: d.Path, Attempt: new(int(d.job.attempt))}
		if partial.Size() > 0 {
			params.Range = new(fmt.Sprintf("bytes=%d-", partial.Size()))
			params.IfRange = new(`"` + d.Sha256 + `"`)
		}
		return c.api.GetJobFile(t.begin(ctx), d.job.status.Name, params)
	}
	return c.sendWhileAdvancing(ctx, repeatable, t.advanced, send, func(reply *http.Response) error {
		defer reply.Body.Close()
		// A proxy may ignore Range, and send the whole file.
		if reply.StatusCode != http.StatusPartialContent {
			if err := partial.Reset(); err != nil {
				return err
			}
		}
		_, err := io.Copy(partial, t.follow(reply.Body, partial.Size()))
		if _, ok := errors.AsType[*localfiles.SaveError](err); ok {
			return err
		}
		// Only the size tells, since some proxies end a reply that they cut as if it were whole.
		if partial.Size() < d.Size {
			return c.connectionError(cmp.Or(err, io.ErrUnexpectedEOF))
		}
		return nil
	})
}
