package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

const (
	// largestScript is the most bytes in a sent file that is read for clues.
	largestScript = 256 << 10
	// fewFiles is how many files may be sent for all to be read. Of more, only those that the command names are.
	fewFiles = 10
)

// A failedRun is what is known of a run that has failed.
type failedRun struct {
	command  []string
	sent     []*localfiles.File
	outputs  bool
	upstream bool
	logEnd   string
}

// explainFailure names the mistakes that are common in a first run, if it finds their signs.
func (c *client) explainFailure(ctx context.Context, t target, run failedRun) {
	if job, found := c.jobToExplain(ctx, t); found {
		run.logEnd = c.lastLines(ctx, job.Name)
		run.sent = slices.Concat(run.sent, c.filesSentEarlier(ctx, job, run.sent))
	}
	for _, hint := range run.hints() {
		c.say("hint: %s", hint)
	}
}

// workFailed tells a wait that saw its work fail from one that broke off.
func workFailed(err error) bool {
	exit, ok := errors.AsType[*Exit](err)
	return ok && exit.Code == ExitFailed && exit.Cause == nil
}

func (c *client) jobToExplain(ctx context.Context, t target) (api.JobStatus, bool) {
	if t.job != nil {
		return *t.job, true
	}
	// These are the jobs that the command put into an open batch, whose other jobs say nothing about it.
	jobs := t.batch.JobStatuses
	if len(jobs) == 0 {
		jobs, _ = c.jobs(ctx, t.name(), api.GetJobsParams{Phase: new("Failed")}, 1)
	}
	if len(jobs) == 0 {
		return api.JobStatus{}, false
	}
	return jobs[0], true
}

// filesSentEarlier gives the files that a job got from its open batch or its schedule, and not from this command.
// They have no Source, since a file of that name on this machine may differ.
func (c *client) filesSentEarlier(ctx context.Context, job api.JobStatus, sent []*localfiles.File) []*localfiles.File {
	sentNow := map[string]bool{}
	for _, file := range sent {
		sentNow[file.Path] = true
	}
	window, _ := c.attempts(ctx, job, job.Attempt, 1)
	attempt, _ := window.Find(job.Attempt)
	var earlier []*localfiles.File
	for _, file := range attempt.Files {
		if !sentNow[file.Path] {
			earlier = append(earlier, &localfiles.File{Path: file.Path, Executable: file.Executable})
		}
	}
	return earlier
}

func (r failedRun) hints() []string {
	var hints []string
	add := func(hint string) {
		if hint != "" && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	for i, argument := range r.command {
		// The image most likely has a program such as /bin/sh too.
		if isSystemProgram := i == 0 && filepath.IsAbs(argument); !isSystemProgram {
			add(r.localFileHint(argument))
		}
	}

	texts := append([]string{r.logEnd}, r.command...)
	for _, file := range r.sent {
		if len(r.sent) <= fewFiles || r.names(file) {
			text := smallText(file)
			texts = append(texts, text)
			add(r.scriptHint(file, text))
		}
	}
	for _, directory := range []struct {
		variable, flags string
		given           bool
	}{
		{"BATCHYARD_OUTPUT_DIR", "--outputs", r.outputs},
		{"BATCHYARD_UPSTREAM_DIR", "--upstream and --after", r.upstream},
	} {
		mentions := func(text string) bool { return strings.Contains(text, directory.variable) }
		if !directory.given && slices.ContainsFunc(texts, mentions) {
			add(fmt.Sprintf("$%s is set only with %s", directory.variable, directory.flags))
		}
	}
	return hints
}

// localFileHint is about an argument that names a file which the job does not have at that path.
func (r failedRun) localFileHint(argument string) string {
	if _, value, isOption := strings.Cut(argument, "="); isOption && strings.HasPrefix(argument, "-") {
		argument = value
	}
	if info, err := os.Stat(argument); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	pathInJob := localfiles.PathInJob(argument)
	wasSent := slices.ContainsFunc(r.sent, func(file *localfiles.File) bool { return file.Path == pathInJob })
	keepsPath := filepath.IsLocal(argument)
	switch {
	case wasSent && keepsPath:
		return ""
	case wasSent:
		return fmt.Sprintf("the job finds %s as %s, in its working directory", argument, pathInJob)
	case keepsPath:
		return fmt.Sprintf("%s is a file on this machine, and the job did not get it. Send it with --file %s",
			pathInJob, shellWord(pathInJob))
	}
	return fmt.Sprintf("the job does not see this machine's %s. If you mean that file, send it with --file and call it %s in the command",
		argument, shellWord(pathInJob))
}

// scriptHint says why a file that was sent may not run.
func (r failedRun) scriptHint(file *localfiles.File, text string) string {
	isProgram := len(r.command) > 0 && path.Clean(r.command[0]) == file.Path
	firstLine, _, _ := strings.Cut(text, "\n")
	// Python and most other interpreters take CRLF. A shell does not, and nor does the line that begins with #!.
	needsLF := path.Ext(file.Path) == ".sh" || (isProgram && strings.HasPrefix(text, "#!"))
	for _, mistake := range []struct {
		made bool
		hint string
	}{
		{needsLF && strings.HasSuffix(firstLine, "\r"), "%s has Windows line ends (CRLF); save it with LF"},
		{isProgram && !strings.Contains(r.command[0], "/"), "a program with no / in its name is looked for in PATH; write ./%s"},
		{isProgram && !file.Executable, "%s is not executable; use chmod +x, or put its interpreter before it, such as sh"},
	} {
		if mistake.made {
			return fmt.Sprintf(mistake.hint, file.Path)
		}
	}
	return ""
}

// names reports whether the command has a file's path in it.
func (r failedRun) names(file *localfiles.File) bool {
	return slices.ContainsFunc(r.command, func(argument string) bool { return strings.Contains(argument, file.Path) })
}

// smallText is empty for a file that is large, binary or unreadable.
func smallText(file *localfiles.File) string {
	if file.Size > largestScript {
		return ""
	}
	data, err := os.ReadFile(file.Source)
	if err != nil || slices.Contains(data, 0) {
		return ""
	}
	return string(data)
}
