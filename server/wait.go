package server

import (
	"net/http"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

const (
	defaultWait = 30 * time.Second
	longestWait = time.Hour

	// A wait counts its jobs again whenever the change feed shows a change, but it cannot rely on that alone.
	// quietPoll covers the time when no replica leads, during which the feed does not move.
	quietPoll = 10 * time.Second
	// settlingPoll covers a request that reaches its last jobs without changing any, which makes no event.
	settlingPoll = 250 * time.Millisecond

	// shortestPause keeps a busy batch from being counted at each of its changes.
	shortestPause = 20 * time.Millisecond
	// pausePerScan makes a wait on a selector that matches many jobs check less often.
	// If counting takes 200 ms, it checks every 2 s.
	pausePerScan = 10
)

// A waitRequest is the checked parameters of GET /wait.
type waitRequest struct {
	target  store.Target
	goal    batch.WaitGoal
	timeout time.Duration
}

// Wait long-polls until batch.WaitGoal has a verdict. It holds no database connection between its counts.
func (s *Server) Wait(_ http.ResponseWriter, r *http.Request, params api.WaitParams) {
	c := callOf(r)
	wait, err := c.parseWait(params)
	if err != nil {
		c.fail(err)
		return
	}
	// Whether a missing target is an error depends on ?required, so await deals with that.
	err = c.checkParent(wait.target.Batch, wait.target.Job)
	if err != nil && !notFound(err) {
		c.fail(err)
		return
	}
	c.answer(c.await(wait))
}

func (c *call) parseWait(params api.WaitParams) (waitRequest, error) {
	var p parser
	target := store.Target{
		Job:      orElse(params.Job, ""),
		Batch:    orElse(params.Batch, ""),
		Selector: p.selector(params.Selector),
		// A job sees only its children, and all of those are generated.
		IncludeGenerated: orElse(params.IncludeGenerated, false) || c.job != nil,
		Parent:           c.parent(),
	}
	targets := 0
	for _, text := range []string{target.Job, target.Batch, strings.TrimSpace(orElse(params.Selector, ""))} {
		if text != "" {
			targets++
		}
	}
	if targets != 1 {
		p.refuse("batch", "give exactly one of job, batch and selector")
	}

	goal, err := batch.ParseWaitGoal(orElse(params.MinSucceeded, ""), orElse(params.Required, true))
	if err != nil {
		p.refuse("minSucceeded", "%v", err)
	}

	wait := waitRequest{target: target, goal: goal, timeout: defaultWait}
	if text := orElse(params.Timeout, ""); text != "" {
		timeout, ok := parseDuration(text)
		if !ok || timeout > longestWait {
			p.refuse("timeout", "must be seconds or a duration such as 5m, and at most an hour, not %.100q", text)
		}
		wait.timeout = timeout
	}
	return wait, p.err()
}

// await counts the target's jobs until there is a verdict. The last count begins after the deadline.
func (c *call) await(wait waitRequest) (api.WaitResult, error) {
	// The watch begins before the first count, so that no change falls between the two.
	changed, stop := c.server.store.Watch(c.component.Name, batchToWatch(wait.target))
	defer stop()

	deadline := c.began.Add(wait.timeout)
	mustExist := wait.goal.Required
	for {
		countedAt := time.Now()
		counts, err := c.server.store.WaitCounts(c.ctx, c.component.Name, wait.target)
		if err != nil && (mustExist || !notFound(err)) {
			return api.WaitResult{}, err
		}
		// A target that is deleted during the wait is not a 404. It is judged as having no jobs.
		mustExist = false

		result := waitResult(wait.goal, counts)
		if result.Result != batch.WaitUndecided || !countedAt.Before(deadline) {
			return result, nil
		}

		// Pausing for as long as the count took leaves the database at least half its time.
		pause := max(shortestPause, time.Since(countedAt), pausePerScan*counts.Scanned)
		if err := c.sleep(min(pause, time.Until(deadline)), nil); err != nil {
			return result, err
		}
		poll := quietPoll
		if counts.Settling {
			poll = settlingPoll
		}
		if err := c.sleep(min(poll, time.Until(deadline)), changed); err != nil {
			return result, err
		}
	}
}

// batchToWatch names the batch whose changes matter to a target. For a selector it is "", which means all.
func batchToWatch(target store.Target) string {
	if target.Job == "" {
		return strings.ToLower(target.Batch)
	}
	batchName, _, _ := batch.ParseJobName(target.Job)
	return batchName
}

func waitResult(goal batch.WaitGoal, counts store.WaitCounts) api.WaitResult {
	verdict, message := goal.Verdict(counts.WaitState)
	return api.WaitResult{
		Result:  verdict,
		Message: message,
		Counts:  counts.Counts,
		// An empty list must be [] in JSON, and not null.
		Pending:  append([]string{}, counts.Pending...),
		Excluded: append([]api.Exclusion{}, counts.Excluded...),
	}
}
