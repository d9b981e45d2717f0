package client

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/internal/batch"
)

// A full name has 46 or 55 characters, which leaves no room for much else on a line. So a terminal gets short names:
// the eight characters after a name's last hyphen. Scripts get full names. Every command takes both.

var shortNameForm = regexp.MustCompile(`^[0-9A-Za-z]{8}$`)

// searchPage is how many results of a search for a short name are read. It also finds ids that begin alike.
const searchPage = 100

// shortName gives the part of a batch's or a job's name after its last hyphen.
func shortName(name string) string { return name[strings.LastIndexByte(name, '-')+1:] }

// usesShortNames reports whether a person reads the screen, and the server can find what it shows.
func (c *client) usesShortNames(screen display.Screen) bool {
	return screen.IsTerminal() && !c.serverIsFirstRelease()
}

// nameOn gives the name of a batch or a job as the screen should show it.
func (c *client) nameOn(screen display.Screen, name string) string {
	if c.usesShortNames(screen) {
		return shortName(name)
	}
	return name
}

// jobNameOn is nameOn for a list in which the jobs of several batches are mixed. It gives a member as BATCH/JOB.
func (c *client) jobNameOn(screen display.Screen, job api.JobStatus) string {
	if job.BatchName != "" && c.usesShortNames(screen) {
		return shortName(job.BatchName) + "/" + shortName(job.Name)
	}
	return c.nameOn(screen, job.Name)
}

// findByShortName finds what has exactly this short name. The server's search matches more loosely,
// and one of release 1.0.0 ignores it, so each result is checked here.
func (c *client) findByShortName(ctx context.Context, reference string) ([]target, error) {
	if !shortNameForm.MatchString(reference) {
		return nil, nil
	}
	short := strings.ToLower(reference)
	var found []target
	batches, err := c.batches(ctx, api.GetBatchesParams{Search: &short}, searchPage)
	for _, b := range batches {
		if shortName(b.Name) == short {
			found = append(found, target{batch: &b})
		}
	}
	if err != nil || len(found) > 0 {
		return found, err
	}

	jobs, err := c.jobs(ctx, "", api.GetJobsParams{Search: &short}, searchPage)
	for _, job := range jobs {
		t := target{job: &job}
		// Events and "after" know a single job by the batch that wraps it.
		isItsWrapper := !t.isMember() && shortName(t.batchName()) == short
		if shortName(job.Name) == short || isItsWrapper {
			found = append(found, t)
		}
	}
	return found, err
}

// warnOfHiddenShortName is for an id that is also another's short name. The id wins, as it does in release 1.0.0.
func (c *client) warnOfHiddenShortName(ctx context.Context, id string, chosen target) {
	// An error is dropped, because the id has been found.
	hidden, _ := c.findByShortName(ctx, id)
	if len(hidden) > 0 && hidden[0].name() != chosen.name() {
		c.warn(fmt.Sprintf("%q is taken as the id of %s. It is also the short name of %s; give that full name if you mean it",
			id, chosen.name(), hidden[0].name()))
	}
}

// searchPrefix gives the prefix to list for --search. For a short name that begins no id, that is its full name.
func (c *client) searchPrefix(ctx context.Context, text string) (string, error) {
	if inBatch, member, isMember := strings.Cut(text, "/"); isMember && shortNameForm.MatchString(inBatch) {
		return c.fullNameUnlessPrefix(ctx, text, member)
	}
	return c.fullNameUnlessPrefix(ctx, text, text)
}

func (c *client) fullNameUnlessPrefix(ctx context.Context, text, short string) (string, error) {
	named, err := c.findByShortName(ctx, short)
	if err != nil || len(named) != 1 {
		return text, err
	}
	prefixed, err := c.findByPrefix(ctx, text, forReading)
	if err != nil || len(prefixed) > 0 {
		return text, err
	}
	return named[0].name(), nil
}

// isBatchName tells the full name of a batch from an id or the like.
func isBatchName(reference string) bool {
	lower := strings.ToLower(reference)
	return strings.HasPrefix(lower, "batch-") && batch.ValidName(lower)
}
