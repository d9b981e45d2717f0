package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
)

const (
	// shownCandidates bounds the search for a name, and the list in its error.
	shownCandidates = 5

	namesHelp = `NAME is the short name that "batchyard list" shows, a full name, your own id from --id, or the start of
a name or an id. @mine is the last thing that you submitted. BATCH/JOB is one job of a batch, as in @mine/north.`
)

// A purpose is what a name is looked up for. The more harm a wrong match can do, the stricter the search.
type purpose int

const (
	// forReading takes the newest of several that share an id. It also reads only one page of the jobs that match
	// a prefix, although a single job can be many pages behind a large batch whose name begins alike.
	forReading purpose = iota
	// forDepending is for --after. It takes the newest too, but otherwise searches as forChanging does.
	forDepending
	// forAdding is for --into and close. It is as strict as forChanging, but of several batches that share an id it takes the open one.
	forAdding
	// forChanging finds every match and refuses several. It also warns of a match that may not be what was meant.
	forChanging
)

var errNoMatch = errors.New("no batch or job matches")

// A deletedError is about an id whose batch or job has been deleted.
type deletedError struct{ api.Deleted }

func (e *deletedError) Error() string {
	return fmt.Sprintf("%q is already deleted; it was %s", e.ID, e.Name)
}

// find returns the one batch or job that a reference stands for. namesHelp lists the forms of a reference.
func (c *client) find(ctx context.Context, reference string, use purpose) (target, error) {
	switch {
	case isBlank(reference):
		return target{}, errors.New("the name is empty")
	case reference == mine:
		return c.findMine(ctx)
	case reference == latest:
		t, err := c.findLatest(ctx)
		if err != nil || use == forReading {
			return t, err
		}
		return t, c.warnUnlessMine(ctx, t)
	}

	found, err := c.findMatches(ctx, reference, use)
	switch {
	case err != nil:
		return target{}, err
	case len(found) == 0:
		return target{}, fmt.Errorf("%w %q%s", errNoMatch, reference, c.scheduleNote(ctx, reference))
	case len(found) > 1:
		return target{}, c.ambiguousError(reference, found)
	}
	return found[0], nil
}

// findMatches reads a reference as a name, an id, a short name, a prefix and BATCH/JOB, in that order.
// It returns the matches of the first reading that has any.
func (c *client) findMatches(ctx context.Context, reference string, use purpose) ([]target, error) {
	found, err := c.findByName(ctx, reference)
	if err != nil || len(found) > 0 {
		return found, err
	}
	found, err = c.findByFilter(ctx, api.GetBatchesParams{BatchID: &reference}, api.GetJobsParams{JobID: &reference}, use)
	switch {
	case len(found) <= 1 || use == forChanging:
	case use == forAdding:
		found, err = c.keepOpen(ctx, reference, found)
	default:
		found = c.keepNewest(reference, found)
	}
	// The search for a short name is slow in a long history, so a command that only reads does without it.
	if len(found) == 1 && use != forReading {
		c.warnOfHiddenShortName(ctx, reference, found[0])
	}
	if err != nil || len(found) > 0 {
		return found, err
	}
	found, err = c.findByShortName(ctx, reference)
	if err != nil || len(found) > 0 {
		return found, err
	}
	if err := c.checkNotDeleted(ctx, reference); err != nil {
		return nil, err
	}
	found, err = c.findByPrefix(ctx, reference, use)
	matchesEveryName := strings.HasPrefix("batch-", strings.ToLower(reference))
	if len(found) == 1 && use == forReading && matchesEveryName {
		c.say("note: every name starts with %q; this is %s", reference, found[0].label())
	}
	if err != nil || len(found) > 0 {
		return found, err
	}

	batch, member, _ := strings.Cut(reference, "/")
	// A JOB such as ".." would make the request's path lead to something other than a job.
	if batch == "" || strings.Trim(member, " \t./") == "" {
		return nil, nil
	}
	return c.findMember(ctx, batch, member, use)
}

// keepNewest chooses among the batches and single jobs that share an id, and says so.
// The jobs of batches have no such order, so it leaves the choice open if one of them has the id.
func (c *client) keepNewest(id string, found []target) []target {
	if slices.ContainsFunc(found, target.isMember) {
		return found
	}
	newest := newestOf(found)
	name := c.nameOn(c.err, newest.name())
	c.say("note: several have the id %q; this is the newest, %s", id, joinNonEmpty(" by ", name, newest.submitter()))
	return []target{newest}
}

// keepOpen chooses among the batches that share an id, as yesterday's closed "inbox" and today's open one do.
// A caller who has one of them means its own. Otherwise a repeated "close inbox" would close someone else's.
func (c *client) keepOpen(ctx context.Context, id string, found []target) ([]target, error) {
	own, err := c.batches(ctx, api.GetBatchesParams{BatchID: &id, Mine: new(true)}, 1)
	if err != nil {
		return nil, err
	}
	onlyOwn := len(own) > 0 || c.onlyViewsOthers(ctx)
	filter := api.GetBatchesParams{BatchID: &id, Condition: new("Waiting,Active"), Mine: optional(onlyOwn)}
	unfinished, err := c.batches(ctx, filter, largestPage)
	var open []target
	for _, b := range unfinished {
		if b.Open {
			open = append(open, target{batch: &b})
		}
	}
	if len(open) == 0 {
		return found, err
	}
	return open, nil
}

func newestOf(found []target) target {
	// Each list comes newest first, so the first of equals is the newer.
	return slices.MaxFunc(found, func(a, b target) int { return a.submitted().Compare(b.submitted()) })
}

func (c *client) ambiguousError(reference string, found []target) error {
	message := fmt.Sprintf("%q matches more than one; give one of these names:", reference)
	for _, t := range found[:min(len(found), shownCandidates)] {
		message += "\n  " + joinNonEmpty(" by ", c.nameOn(c.err, t.name()), t.submitter()) + "  " + t.summary()
	}
	if len(found) > shownCandidates {
		message += "\n  and more"
	}
	shareID := !slices.ContainsFunc(found, func(t target) bool { return t.isMember() || t.id() != reference })
	if shareID {
		newest := c.nameOn(c.err, newestOf(found).name())
		message += fmt.Sprintf("\nThe newest with this id is %s. %s is what you submitted last", newest, mine)
	}
	return errors.New(message)
}

// checkNotDeleted keeps a deleted exp-1 from being taken as the start of exp-10.
func (c *client) checkNotDeleted(ctx context.Context, id string) error {
	deleted, err := call[[]api.Deleted](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetDeleted(ctx, &api.GetDeletedParams{ID: id})
	})
	if len(deleted) > 0 {
		return &deletedError{Deleted: deleted[0]}
	}
	if unknownRoute(err) {
		// An older server does not remember deleted ids, so the user gets only findByPrefix's warning.
		return nil
	}
	return err
}

func (c *client) findByPrefix(ctx context.Context, prefix string, use purpose) ([]target, error) {
	found, err := c.findByFilter(ctx, api.GetBatchesParams{Q: &prefix}, api.GetJobsParams{Q: &prefix}, use)
	if len(found) == 1 && use != forReading {
		c.warn(fmt.Sprintf("%q is only the start of a name or id, and matches %s", prefix, found[0].label()))
	}
	return found, err
}

// findAll looks every name up before any is acted on. What is named twice comes once.
func (c *client) findAll(ctx context.Context, references []string, use purpose) ([]target, error) {
	var targets []target
	seen := map[string]bool{}
	for _, reference := range references {
		t, err := c.find(ctx, reference, use)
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

func (c *client) findBatch(ctx context.Context, reference string, use purpose) (api.BatchStatus, error) {
	t, err := c.find(ctx, reference, use)
	if err != nil {
		return api.BatchStatus{}, err
	}
	if t.batch == nil {
		return api.BatchStatus{}, fmt.Errorf("%s is a job; give the name of a batch", t.name())
	}
	return *t.batch, nil
}

// findByName looks a full name up directly. The batch that wraps a single job does not count as a batch.
func (c *client) findByName(ctx context.Context, name string) ([]target, error) {
	if !strings.HasPrefix(name, "batch-") || strings.Contains(name, "/") {
		return nil, nil
	}
	batch, err := c.batch(ctx, name, false)
	if err == nil && batch.BatchType == api.BatchTypeBatch {
		return []target{{batch: &batch}}, nil
	}
	if err != nil && !notFound(err) {
		return nil, err
	}
	job, err := c.job(ctx, name)
	if notFound(err) {
		return nil, nil
	}
	return []target{{job: &job}}, err
}

// findByFilter lists the batches and jobs that match. Several owners may well use one id, such as "nightly".
// A caller who sees them all but may change only its own means its own, if it has one.
func (c *client) findByFilter(
	ctx context.Context, batchFilter api.GetBatchesParams, jobFilter api.GetJobsParams, use purpose,
) ([]target, error) {
	found, err := c.listMatches(ctx, batchFilter, jobFilter, use)
	if err != nil || len(found) <= 1 || !c.onlyViewsOthers(ctx) {
		return found, err
	}
	batchFilter.Mine = new(true)
	jobFilter.Mine = new(true)
	own, err := c.listMatches(ctx, batchFilter, jobFilter, use)
	if err != nil || len(own) > 0 {
		return own, err
	}
	return found, nil
}

// onlyViewsOthers reports whether the caller sees others' work in the component, but may change only its own.
// It is false if that cannot be found out, which leaves the choice among the matches as it is for any other caller.
func (c *client) onlyViewsOthers(ctx context.Context) bool {
	me, err := c.me(ctx)
	if err != nil || len(me.Limits) == 0 {
		return false
	}
	component, err := c.ownComponent(ctx)
	if err != nil || component == nil {
		return false
	}
	return me.Limits[component.Name].RoleOverOthers == api.RoleViewer
}

// listMatches stops once it has more matches than an error could show.
func (c *client) listMatches(
	ctx context.Context, batchFilter api.GetBatchesParams, jobFilter api.GetJobsParams, use purpose,
) ([]target, error) {
	batches, err := c.batches(ctx, batchFilter, shownCandidates+1)
	if err != nil {
		return nil, err
	}
	var found []target
	for _, batch := range batches {
		found = append(found, target{batch: &batch})
	}

	jobFilter.Limit = new(largestPage)
	seen := 0
	for job, err := range c.eachJob(ctx, "", jobFilter) {
		if err != nil {
			return nil, err
		}
		// A job's name begins with its batch's. A prefix of that part means the batch and not each of its jobs.
		meansItsBatch := jobFilter.Q != nil && strings.HasPrefix(job.BatchName, strings.ToLower(*jobFilter.Q))
		if !meansItsBatch && !isOnlyJobOfAny(job, batches) {
			found = append(found, target{job: &job})
		}
		if len(found) > shownCandidates {
			break
		}
		seen++
		needsMorePages := use != forReading && len(found) <= 1
		if seen == largestPage && !needsMorePages {
			break
		}
	}
	return found, nil
}

// isOnlyJobOfAny reports whether one of the batches holds this job and no other, so that the two need no telling apart.
func isOnlyJobOfAny(job api.JobStatus, batches []api.BatchStatus) bool {
	return slices.ContainsFunc(batches, func(batch api.BatchStatus) bool {
		return batch.Name == job.BatchName && batch.Counts.Total == 1
	})
}

// findMember looks for a job of a batch by its jobId, and then by the end of its name.
func (c *client) findMember(ctx context.Context, batchReference, member string, use purpose) ([]target, error) {
	batch, err := c.findBatch(ctx, batchReference, use)
	if errors.Is(err, errNoMatch) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	jobs, err := c.jobs(ctx, batch.Name, api.GetJobsParams{JobID: &member}, shownCandidates+1)
	var found []target
	for _, job := range jobs {
		found = append(found, target{job: &job})
	}
	if err != nil || len(found) > 0 {
		return found, err
	}
	job, err := call[api.JobStatus](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.GetBatchJob(ctx, batch.Name, member)
	})
	if notFound(err) {
		return nil, nil
	}
	return []target{{job: &job}}, err
}
