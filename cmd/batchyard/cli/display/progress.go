package display

import (
	"fmt"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/batchyard/batchyard/api"
)

const (
	widestBar    = 30
	narrowestBar = 10
	// rateWindow is how far back the rate looks, so that a slow start is soon forgotten.
	rateWindow = time.Minute
	// plainInterval keeps a long wait from flooding a CI log.
	plainInterval = 2 * time.Second
)

// Progress shows how a wait stands: as a bar that is redrawn on a terminal, and elsewhere as a line for each change.
type Progress struct {
	Screen Screen
	// OpenEnded leaves out the time left, for work whose total is known to grow.
	OpenEnded bool

	began     time.Time
	samples   []sample
	drawn     int // the columns that the bar's line takes
	lastPlain string
	plainAt   time.Time
}

type sample struct {
	at    time.Time
	ended int
	jobs  int // 0 under a caption, where the counts may be one job's percentages
}

func ended(c api.Counts) int { return c.Succeeded + c.Failed + c.Stopped }

// Update shows the counts. A caption, such as a single job's state, is shown in place of them.
func (p *Progress) Update(now time.Time, counts api.Counts, caption string) {
	next := sample{at: now, ended: ended(counts)}
	if caption == "" {
		next.jobs = counts.Total
	}
	p.record(next)
	text := Safe(caption)
	if text == "" {
		text = fmt.Sprintf("%d/%d done: %s", ended(counts), counts.Total, Counts(counts))
	}
	clock := Duration(now.Sub(p.began))
	if p.Screen.Width == nil {
		if text != p.lastPlain && now.Sub(p.plainAt) >= plainInterval {
			p.lastPlain, p.plainAt = text, now
			fmt.Fprintf(p.Screen, "[%s] %s%s\n", clock, text, p.forecast(now, counts))
		}
		return
	}
	if caption == "" {
		// The bar shows the successes, which leaves room for the forecast in 80 columns.
		rest := counts
		rest.Succeeded, rest.Waiting = 0, 0
		text = strings.TrimSuffix(fmt.Sprintf("%d/%d done, %s", ended(counts), counts.Total, Counts(rest)), ", "+Counts(api.Counts{}))
	}
	p.draw(counts, fmt.Sprintf(" %s  %s%s", clock, text, p.forecast(now, counts)))
}

func (p *Progress) draw(counts api.Counts, text string) {
	columns := p.Screen.Width() - 1 // a full line would wrap
	width := min(columns, max(narrowestBar, min(widestBar, columns-65)))
	text = runewidth.Truncate(text, columns-width, "")
	drawn := width + runewidth.StringWidth(text)
	fmt.Fprint(p.Screen, "\r", p.bar(counts, width), text, strings.Repeat(" ", max(0, min(p.drawn, columns)-drawn)))
	p.drawn = drawn
}

// Clear takes the bar off the screen, so that other text can follow.
func (p *Progress) Clear() {
	if p.drawn > 0 {
		fmt.Fprint(p.Screen, "\r", strings.Repeat(" ", min(p.drawn, p.Screen.Width()-1)), "\r")
		p.drawn = 0
	}
}

func (p *Progress) bar(counts api.Counts, width int) string {
	var bar strings.Builder
	var jobs, cells int
	for _, part := range []struct {
		status, cell string
		jobs         int
	}{{"Succeeded", "█", counts.Succeeded}, {"Failed", "▓", counts.Failed}, {"Stopped", "▓", counts.Stopped}, {"Active", "▒", counts.Active}} {
		if part.jobs == 0 {
			continue
		}
		jobs += part.jobs
		// One failure among thousands still gets a cell.
		end := min(width, max(cells+1, jobs*width/max(counts.Total, jobs)))
		bar.WriteString(p.Screen.paint(part.status, strings.Repeat(part.cell, end-cells)))
		cells = end
	}
	return bar.String() + strings.Repeat("░", width-cells)
}

func (p *Progress) record(next sample) {
	if p.began.IsZero() {
		p.began = next.at
	}
	switch last := len(p.samples) - 1; {
	case last >= 0 && next.ended < p.samples[last].ended: // a restart
		p.samples = []sample{next}
	case last < 0 || next.ended > p.samples[last].ended:
		p.samples = append(p.samples, next)
	}
	// Slow jobs keep enough history for a rate, however old.
	for len(p.samples) > 10 && next.at.Sub(p.samples[0].at) > rateWindow {
		p.samples = p.samples[1:]
	}
}

func (p *Progress) forecast(now time.Time, counts api.Counts) string {
	first, left := p.samples[0], counts.Total-ended(counts)
	done, took := ended(counts)-first.ended, now.Sub(first.at)
	if done <= 0 || took < time.Second || left <= 0 {
		return ""
	}
	rate, unit := float64(done)/took.Seconds(), "s"
	remaining := time.Duration(float64(left) / rate * float64(time.Second))
	for _, longer := range []string{"min", "h"} {
		if rate < 1 {
			rate, unit = rate*60, longer
		}
	}
	// A selector may match open-ended batches, and only its growing total shows that.
	growing := first.jobs > 0 && counts.Total > first.jobs
	if p.OpenEnded || growing {
		return fmt.Sprintf(" (%.1f/%s)", rate, unit)
	}
	return fmt.Sprintf(" (%.1f/%s, %s left)", rate, unit, Duration(max(remaining, time.Second)))
}

// Counts puts jobs by phase into words, leaving out the zeros.
func Counts(c api.Counts) string {
	var parts []string
	for _, part := range []struct {
		n    int
		word string
	}{
		{c.Succeeded, "succeeded"}, {c.Failed, "failed"}, {c.Stopped, "stopped"},
		{c.Running, "running"}, {c.Active - c.Running, "starting"}, {c.Waiting, "waiting"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.word))
		}
	}
	if len(parts) == 0 {
		return "no jobs"
	}
	return strings.Join(parts, ", ")
}
