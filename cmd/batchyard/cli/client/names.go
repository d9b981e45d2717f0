package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

const (
	// shownCandidates bounds the search for a name, and the list in its error.
	shownCandidates = 5

	namesHelp = `NAME is a name, a batchId or jobId, or a unique prefix of one. @mine is your newest batch or single job, and @latest is
anyone's. BATCH/JOB is a job of a batch, by its jobId or the end of its name.`
)

// A target is a batch or a job, as it stood when it was looked up.
type target struct {
	batch *api.BatchStatus
	job   *api.JobStatus
}

func (t target) name() string {
	if t.job != nil {
		return t.job.Name
	}
	return t.batch.Name
}

// batchName names the target's batch, which for a single job is the one that wraps it.
func (t target) batchName() string {
	if t.job != nil {
		return strings.TrimSuffix(t.job.Name, "-"+suffix(t.job.Name))
	}
	return t.batch.Name
}

func (t target) status() any {
	if t.job != nil {
		return t.job
	}
	return t.batch
}

// idNote gives the user's own id for the target, to follow its name. It is empty if there is none.
func (t target) idNote() string {
	switch {
	case t.job != nil && t.job.JobID != "":
		return fmt.Sprintf(" (jobId %q)", t.job.JobID)
	case t.job == nil && t.batch.BatchID != "":
		return fmt.Sprintf(" (batchId %q)", t.batch.BatchID)
	}
	return ""
}

func (t target) label() string { return t.name() + t.idNote() }

// summary tells a target from others like it.
func (t target) summary() string {
	if t.job != nil {
		return strings.TrimSpace(fmt.Sprintf("job, %s, %s old  %s", t.job.Status, age(t.job.Submitted), display.Safe(t.job.JobID)))
	}
	return strings.TrimSpace(fmt.Sprintf("batch, %s, %s old  %s", batchState(*t.batch), age(timeOf(t.batch.Created)), display.Safe(t.batch.BatchID)))
}

func suffix(jobName string) string { return jobName[strings.LastIndexByte(jobName, '-')+1:] }

// A search is how far to look for a second match of a prefix.
type search bool

const (
	// The API lists single jobs among the members of batches, so one can hide behind a large batch whose name begins alike.
	firstPage search = false
	// exhaustive is for commands that change their target. It also warns of a match that may not be what was meant.
	exhaustive search = true
)

var errNoMatch = errors.New("no batch or job matches")

// A deletedError is about an id whose batch or job has been deleted.
type deletedError struct{ api.Deleted }

func (e *deletedError) Error() string {
	return fmt.Sprintf("%q is already deleted; it was %s", e.ID, e.Name)
}

func (c *client) find(ctx context.Context, reference string, how search) (target, error) {
	if strings.TrimSpace(reference) == "" {
		return target{}, errors.New("the name is empty")
	}
	if reference == mine {
		return c.findMine(ctx)
	}
	if reference == latest {
		t, err := c.findLatest(ctx)
		if err == nil && how == exhaustive {
			err = c.warnUnlessMine(ctx, t)
		}
		return t, err
	}
	found, err := c.findByName(ctx, reference)
	if err == nil && len(found) == 0 {
		found, err = c.findByFilter(ctx, api.GetBatchesParams{BatchID: &reference}, api.GetJobsParams{JobID: &reference}, how)
	}
	if err == nil && len(found) == 0 {
		err = c.checkNotDeleted(ctx, reference)
	}
	if err == nil && len(found) == 0 {
		found, err = c.findByPrefix(ctx, reference, how)
	}
	if batch, member, ok := strings.Cut(reference, "/"); err == nil && len(found) == 0 && ok && batch != "" && strings.Trim(member, " \t./") != "" {
		found, err = c.findMember(ctx, batch, member, how)
	}
	switch {
	case err != nil:
		return target{}, err
	case len(found) == 0:
		return target{}, fmt.Errorf("%w %q", errNoMatch, reference)
	case len(found) == 1:
		return found[0], nil
	}
	message := fmt.Sprintf("%q matches more than one; give more of the name:", reference)
	for _, t := range found[:min(len(found), shownCandidates)] {
		message += "\n  " + t.name() + "  " + t.summary()
	}
	if len(found) > shownCandidates {
		message += "\n  and more"
	}
	return target{}, errors.New(message)
}

// checkNotDeleted keeps a deleted exp-1 from being taken as the start of exp-10.
func (c *client) checkNotDeleted(ctx context.Context, id string) error {
	deleted, err := call[[]api.Deleted](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetDeleted(ctx, &api.GetDeletedParams{ID: id})
	})
	if len(deleted) > 0 {
		return &deletedError{deleted[0]}
	}
	if unknownRoute(err) {
		return nil // the warning about a prefix is all that an older server allows
	}
	return err
}

func (c *client) findByPrefix(ctx context.Context, prefix string, how search) ([]target, error) {
	found, err := c.findByFilter(ctx, api.GetBatchesParams{Q: &prefix}, api.GetJobsParams{Q: &prefix}, how)
	if len(found) == 1 && how == exhaustive {
		c.warn([]string{fmt.Sprintf("%q is only the start of a name or id, and matches %s", prefix, found[0].label())})
	}
	return found, err
}

// findAll looks every name up before any is acted on. What is named twice comes once.
func (c *client) findAll(ctx context.Context, references []string, how search) ([]target, error) {
	var targets []target
	seen := map[string]bool{}
	for _, reference := range references {
		t, err := c.find(ctx, reference, how)
		if err != nil {
			return nil, err
		}
		if !seen[t.name()] {
			seen[t.name()] = true
			targets = append(targets, t)
		}
	}
	return targets, nil
}

func (c *client) findBatch(ctx context.Context, reference string, how search) (api.BatchStatus, error) {
	t, err := c.find(ctx, reference, how)
	if err != nil {
		return api.BatchStatus{}, err
	}
	if t.batch == nil {
		return api.BatchStatus{}, fmt.Errorf("%s is a job, and this needs a batch", t.name())
	}
	return *t.batch, nil
}

func (c *client) findByName(ctx context.Context, name string) ([]target, error) {
	if !strings.HasPrefix(name, "batch-") || strings.Contains(name, "/") {
		return nil, nil
	}
	batch, err := c.batch(ctx, name, false)
	if err == nil && batch.BatchType == api.BatchTypeBatch {
		return []target{{batch: &batch}}, nil
	} else if err != nil && !notFound(err) {
		return nil, err
	}
	job, err := c.job(ctx, name)
	if notFound(err) {
		return nil, nil
	}
	return []target{{job: &job}}, err
}

func (c *client) findByFilter(ctx context.Context, batchFilter api.GetBatchesParams, jobFilter api.GetJobsParams, how search) (found []target, err error) {
	batches, err := c.batches(ctx, batchFilter, shownCandidates+1)
	if err != nil {
		return nil, err
	}
	for _, batch := range batches {
		found = append(found, target{batch: &batch})
	}
	jobFilter.Limit = new(largestPage)
	seen := 0
	for job, err := range c.eachJob(ctx, "", jobFilter) {
		if err != nil {
			return nil, err
		}
		// A member's name begins with its batch's, and the prefix then means the batch.
		if jobFilter.Q == nil || !strings.HasPrefix(job.BatchName, strings.ToLower(*jobFilter.Q)) {
			found = append(found, target{job: &job})
		}
		if seen++; len(found) > shownCandidates || seen == largestPage && (how == firstPage || len(found) > 1) {
			break
		}
	}
	return found, nil
}

func (c *client) findMember(ctx context.Context, batchReference, member string, how search) (found []target, err error) {
	batch, err := c.findBatch(ctx, batchReference, how)
	if errors.Is(err, errNoMatch) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	jobs, err := c.jobs(ctx, batch.Name, api.GetJobsParams{JobID: &member}, shownCandidates+1)
	for _, job := range jobs {
		found = append(found, target{job: &job})
	}
	if err != nil || len(found) > 0 {
		return found, err
	}
	job, err := call[api.JobStatus](ctx, c, repeatable, func() (*http.Response, error) { return c.api.GetBatchJob(ctx, batch.Name, member) })
	if notFound(err) {
		return nil, nil
	}
	return []target{{job: &job}}, err
}

func timeOf(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}
