package server

import (
	"fmt"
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
	// The change feed wakes a wait. These polls make it right without: while no
	// replica leads, and when a request reaches its last jobs and changes none.
	quietPoll    = 10 * time.Second
	settlingPoll = 250 * time.Millisecond
	// shortestRest keeps a busy batch from being counted at each of its changes.
	shortestRest = 20 * time.Millisecond
	// restPerScan keeps a selector, whose cost grows with its matches, to a tenth of a connection's time.
	restPerScan = 10
)

// A goal is what a wait is for.
type goal struct {
	target   store.Target
	least    *batch.Share // nil is all
	percent  bool
	required bool
	timeout  time.Duration
}

func (c *call) goal(params api.WaitParams) (goal, error) {
	var p parser
	g := goal{required: orElse(params.Required, true), timeout: defaultWait, target: store.Target{
		Job: orElse(params.Job, ""), Batch: orElse(params.Batch, ""), Selector: p.selector(params.Selector),
		IncludeGenerated: orElse(params.IncludeGenerated, false) || c.job != nil, Parent: c.parent(),
	}}
	targets := 0
	for _, given := range []bool{g.target.Job != "", g.target.Batch != "", strings.TrimSpace(orElse(params.Selector, "")) != ""} {
		if given {
			targets++
		}
	}
	if targets != 1 {
		p.refuse("batch", "give exactly one of job, batch and selector")
	}
	if text := orElse(params.MinSucceeded, ""); text != "" {
		share, err := batch.ParseShare(text)
		if g.least, g.percent = &share, strings.Contains(text, "%"); err != nil {
			p.refuse("minSucceeded", "%v", err)
		}
	}
	if text := orElse(params.Timeout, ""); text != "" {
		var ok bool
		if g.timeout, ok = duration(text); !ok || g.timeout > longestWait {
			p.refuse("timeout", "must be seconds or a duration such as 5m, and at most an hour, not %.100q", text)
		}
	}
	return g, p.err()
}

// Wait long-polls. It holds no database connection between its looks.
func (s *Server) Wait(_ http.ResponseWriter, r *http.Request, params api.WaitParams) {
	c := callOf(r)
	g, err := c.goal(params)
	if err == nil {
		err = c.checkParent(g.target.Batch, g.target.Job)
	}
	if err != nil && !notFound(err) { // the first look deals with what is missing
		c.fail(err)
		return
	}
	c.answer(c.await(g))
}

func (c *call) await(g goal) (api.WaitResult, error) {
	watched, _, _ := batch.ParseJobName(g.target.Job)
	changed, stop := c.server.store.Watch(c.component.Name, watched+strings.ToLower(g.target.Batch))
	defer stop()
	deadline := c.began.Add(g.timeout)
	for first := true; ; first = false {
		looked := time.Now()
		tally, err := c.server.store.WaitCounts(c.ctx, c.component.Name, g.target)
		if err != nil && (!notFound(err) || first && g.required) {
			return api.WaitResult{}, err
		}
		result := g.judge(tally)
		if result.Result != api.WaitVerdictTimedOut || !looked.Before(deadline) {
			return result, nil
		}
		poll := quietPoll
		if tally.Settling {
			poll = settlingPoll
		}
		// Resting as long as the look took leaves the database at least half its time.
		rest := max(shortestRest, time.Since(looked), restPerScan*tally.Scanned)
		if err := c.sleep(min(rest, time.Until(deadline)), nil); err != nil {
			return result, err
		}
		if err := c.sleep(min(poll, time.Until(deadline)), changed); err != nil {
			return result, err
		}
	}
}

// judge gives the result as it stands, which is TimedOut while it is open.
func (g goal) judge(tally store.WaitCounts) api.WaitResult {
	verdict, message := g.verdict(tally)
	return api.WaitResult{
		Result: verdict, Message: message, Counts: tally.Counts,
		Pending: append([]string{}, tally.Pending...), Excluded: append([]api.Exclusion{}, tally.Excluded...),
	}
}

func (g goal) verdict(tally store.WaitCounts) (api.WaitVerdict, string) {
	counts, b := tally.Counts, orElse(tally.Batch, api.BatchStatus{})
	needed, possible := counts.Total, counts.Succeeded+counts.Waiting+counts.Active+tally.Unmade
	if g.least != nil {
		needed = g.least.Ceil(counts.Total)
	}
	// A batch with `until` has no total to take a share of before it completes.
	growing := b.Until != "" && b.Condition != api.ConditionCompleted
	progress := fmt.Sprintf("%d of %d succeeded, with %d needed", counts.Succeeded, counts.Total, needed)
	switch {
	case tally.Settling:
		return api.WaitVerdictTimedOut, progress + "; a request has yet to reach some jobs."
	case growing && (g.least == nil || g.percent):
		return api.WaitVerdictTimedOut, b.Message
	case b.Until != "" && g.least == nil && b.Outcome == api.OutcomeSucceeded:
		return api.WaitVerdictSatisfied, b.Message
	case b.Until != "" && g.least == nil:
		return api.WaitVerdictFailed, b.Message
	case counts.Total == 0 && g.required:
		return api.WaitVerdictFailed, "No job matches."
	case counts.Total == 0:
		return api.WaitVerdictSatisfied, "No job matches, and none is required."
	case counts.Succeeded >= needed:
		return api.WaitVerdictSatisfied, progress + "."
	case possible < needed:
		return api.WaitVerdictFailed, fmt.Sprintf("%s, but no more than %d can succeed.", progress, possible)
	}
	return api.WaitVerdictTimedOut, progress + "."
}
