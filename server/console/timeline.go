package console

import (
	"cmp"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A timeline puts one page of jobs on a common axis.
type timeline struct {
	submitted time.Time // the axis is labelled with the time since this
	from, to  time.Time // the ends of the axis
	now       time.Time
}

// stageTimes are when a job's current attempt entered each stage.
// A stage that it never reached begins when the attempt is over, and so has no length.
type stageTimes struct {
	queued, created, running time.Time
	over                     time.Time // the present, if the attempt has not ended
}

func stageTimesOf(job api.JobStatus, now time.Time) stageTimes {
	over := cmp.Or(timeOf(job.Ended), now)
	created := cmp.Or(timeOf(job.Created), over)
	restarted, _ := time.Parse(time.RFC3339, job.Restart) // empty unless it was restarted
	queued := earlier(later(job.Submitted, restarted), created)
	running := over
	for _, pod := range job.PodStatuses {
		if !pod.StartTime.IsZero() {
			running = earlier(running, pod.StartTime)
		}
	}
	return stageTimes{queued: queued, created: created, running: running, over: over}
}

func anyStarted(pods []api.PodStatus) bool {
	return slices.ContainsFunc(pods, func(pod api.PodStatus) bool { return !pod.StartTime.IsZero() })
}

func newTimeline(jobs []api.JobStatus, now time.Time) timeline {
	t := timeline{from: now, now: now}
	firstCreated := now
	for _, job := range jobs {
		stages := stageTimesOf(job, now)
		t.submitted = job.Submitted
		t.from = earlier(t.from, stages.queued)
		t.to = later(t.to, stages.over)
		firstCreated = earlier(firstCreated, stages.created)
	}
	// Jobs late in a large batch are queued for far longer than they run, which would squeeze their work into a sliver.
	// So the time before the first of them was created gets at most a fifth of the axis.
	if work := t.to.Sub(firstCreated); work > 0 {
		t.from = later(t.from, firstCreated.Add(-work/4))
	}
	t.to = later(t.to, t.from.Add(2*time.Second)) // so that its three labels differ
	return t
}

// Ticks labels the axis's start, middle and end with the time since the batch was submitted.
func (t timeline) Ticks() []string {
	label := func(at time.Time) string { return "+" + duration(at.Sub(t.submitted)) }
	return []string{label(t.from), label(t.from.Add(t.to.Sub(t.from) / 2)), label(t.to)}
}

// Spans draws the stages that a job has reached.
func (t timeline) Spans(job api.JobStatus) []span {
	stages := stageTimesOf(job, t.now)
	spans := []span{t.span("queued", "Queued", stages.queued, stages.created)}
	// In a shared pod a job runs from the moment that it is claimed.
	ranAtOnce := anyStarted(job.PodStatuses) && !stages.running.After(stages.created)
	if job.Created != nil && !ranAtOnce {
		spans = append(spans, t.span("starting", "Starting", stages.created, stages.running))
	}
	if anyStarted(job.PodStatuses) {
		spans = append(spans, t.span(string(job.Phase), "Running", stages.running, stages.over))
	}
	return spans
}

func (t timeline) span(class, stage string, from, to time.Time) span {
	width := max(thinnest, t.position(to)-t.position(from))
	return span{
		Class: class,
		Title: stage + " " + duration(to.Sub(from)),
		X:     min(t.position(from), 100-width),
		Width: width,
	}
}

// position gives a time's place on the axis, or the nearer end if it lies outside.
func (t timeline) position(at time.Time) percent {
	return min(100, max(0, 100*percent(at.Sub(t.from))/percent(t.to.Sub(t.from))))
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
