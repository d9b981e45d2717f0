package console

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A span is part of a bar. Bars are SVG, whose attributes a strict content policy allows where it forbids styles.
type span struct {
	Class, Title string
	X, Width     percent
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// thinnest keeps one failure in 100,000, or a second in a day, in sight.
const thinnest percent = 0.6

// progress divides a bar among a batch's jobs. What is left is waiting.
func progress(c api.Counts) (spans []span) {
	parts := []struct {
		phase api.Phase
		jobs  int
	}{{api.PhaseSucceeded, c.Succeeded}, {api.PhaseFailed, c.Failed}, {api.PhaseStopped, c.Stopped}, {api.PhaseActive, c.Active}}
	var from percent
	for _, part := range parts {
		if part.jobs > 0 {
			width := max(thinnest, 100*percent(part.jobs)/percent(c.Total))
			spans = append(spans, span{string(part.phase), number(part.jobs) + " " + string(part.phase), from, width})
			from += width
		}
	}
	// Widening the thinnest parts may have overfilled the bar, and it must not look full while a job waits.
	room := percent(100)
	if c.Waiting > 0 {
		room -= thinnest
	}
	scale := room / max(room, from)
	for i := range spans {
		spans[i].X *= scale
		spans[i].Width *= scale
	}
	return spans
}

// A timeline puts one page of jobs on a common axis.
type timeline struct{ submitted, from, to, now time.Time }

// moments are when a job's current attempt was queued, created, running and over. A stage that it never reached has no length.
type moments struct{ queued, created, running, over time.Time }

func momentsOf(job api.JobStatus, now time.Time) moments {
	m := moments{over: cmp.Or(timeOf(job.Ended), now)}
	restarted, _ := time.Parse(time.RFC3339, job.Restart) // empty unless it was restarted
	m.created = cmp.Or(timeOf(job.Created), m.over)
	m.queued = earlier(later(job.Submitted, restarted), m.created)
	m.running = m.over
	for _, pod := range job.PodStatuses {
		if !pod.StartTime.IsZero() {
			m.running = earlier(m.running, pod.StartTime)
		}
	}
	return m
}

func ran(pods []api.PodStatus) bool {
	return slices.ContainsFunc(pods, func(pod api.PodStatus) bool { return !pod.StartTime.IsZero() })
}

func newTimeline(jobs []api.JobStatus, now time.Time) timeline {
	t, firstCreated := timeline{from: now, now: now}, now
	for _, job := range jobs {
		m := momentsOf(job, now)
		t.submitted, t.from, t.to, firstCreated = job.Submitted, earlier(t.from, m.queued), later(t.to, m.over), earlier(firstCreated, m.created)
	}
	// Deep in a large batch, the wait would leave no room for the work.
	if work := t.to.Sub(firstCreated); work > 0 {
		t.from = later(t.from, firstCreated.Add(-work/4))
	}
	t.to = later(t.to, t.from.Add(time.Second))
	return t
}

// Ticks labels the axis's start, middle and end with the time since the batch was submitted.
func (t timeline) Ticks() []string {
	label := func(at time.Time) string { return "+" + duration(at.Sub(t.submitted)) }
	return []string{label(t.from), label(t.from.Add(t.to.Sub(t.from) / 2)), label(t.to)}
}

// Spans draws a job.
func (t timeline) Spans(job api.JobStatus) (spans []span) {
	place := func(at time.Time) percent {
		return min(100, max(0, 100*percent(at.Sub(t.from))/percent(t.to.Sub(t.from))))
	}
	add := func(class, stage string, from, to time.Time) {
		width := max(thinnest, place(to)-place(from))
		spans = append(spans, span{class, stage + " " + duration(to.Sub(from)), min(place(from), 100-width), width})
	}
	m := momentsOf(job, t.now)
	add("queued", "Queued", m.queued, m.created)
	if job.Created != nil {
		add("starting", "Starting", m.created, m.running)
	}
	if ran(job.PodStatuses) {
		add(string(job.Phase), "Running", m.running, m.over)
	}
	return spans
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
