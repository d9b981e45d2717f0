package display

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/batchyard/batchyard/api"
)

const (
	maxBarWidth = 30
	minBarWidth = 10
	// textWidth is the room that the bar tries to leave for the text beside it.
	textWidth = 65

	// rateWindow is how far back the rate looks, so that a slow start is soon forgotten.
	rateWindow = time.Minute
	// minSamples are kept however old they are, so that slow jobs have a rate too.
	minSamples = 10

	// plainInterval is the least time between two lines on a pipe. It keeps a long wait from flooding a CI log.
	plainInterval = 2 * time.Second
)

// Progress shows how far a wait has come. On a terminal it redraws a bar. Elsewhere it writes a line for each change.
type Progress struct {
	Screen Screen
	// OpenEnded leaves out the time left, for work whose total is known to grow.
	OpenEnded bool
	// Note follows the counts, as in "3/3 done, still open".
	Note string

	began   time.Time
	samples []sample // oldest first

	drawnWidth int // the columns that the bar's line takes on a terminal

	// The last line that was written to a pipe, and when.
	plainText string
	plainAt   time.Time
}

// A sample records a moment at which more jobs had ended. The rate is worked out from the oldest one.
type sample struct {
	at    time.Time
	ended int
	total int // 0 under a caption, where the counts may be one job's percentages
}

func ended(c api.Counts) int { return c.Succeeded + c.Failed + c.Stopped }

// Update shows the counts. A caption, such as a single job's state, is shown in place of them.
func (p *Progress) Update(now time.Time, counts api.Counts, caption string) {
	next := sample{at: now, ended: ended(counts)}
	if caption == "" {
		next.total = counts.Total
	}
	p.record(next)

	elapsed := Duration(now.Sub(p.began))
	forecast := p.forecast(now, counts)
	note := ""
	if p.Note != "" {
		note = ", " + p.Note
	}
	if p.Screen.IsTerminal() {
		text := cmp.Or(Safe(caption), barText(counts)+note)
		line := fmt.Sprintf(" %s  %s%s", elapsed, text, forecast)
		barWidth := p.barWidth()
		// Under a caption an empty bar says nothing, so it gives way to the text.
		if caption != "" && ended(counts) == 0 && barWidth+runewidth.StringWidth(line) > p.columns() {
			barWidth = 0
		}
		p.draw(counts, barWidth, line)
		return
	}
	text := cmp.Or(Safe(caption), doneText(counts)+": "+Counts(counts)+note)
	if text != p.plainText && now.Sub(p.plainAt) >= plainInterval {
		p.plainText = text
		p.plainAt = now
		fmt.Fprintf(p.Screen, "[%s] %s%s\n", elapsed, text, forecast)
	}
}

func doneText(counts api.Counts) string {
	return fmt.Sprintf("%d/%d done", ended(counts), counts.Total)
}

// barText leaves out the jobs that succeeded or wait. The bar shows those, and the forecast needs the room.
func barText(counts api.Counts) string {
	others := counts
	others.Succeeded = 0
	others.Waiting = 0
	words := Counts(others)
	if words == noJobs {
		return doneText(counts)
	}
	return doneText(counts) + ", " + words
}

// HasRoomFor reports whether a terminal can show all of a caption.
func (p *Progress) HasRoomFor(caption string) bool {
	const longestElapsed = " 59m59s  "
	return runewidth.StringWidth(longestElapsed+Safe(caption)) <= p.columns()
}

// columns is one less than the terminal has, since a full line would wrap.
func (p *Progress) columns() int { return p.Screen.Width() - 1 }

func (p *Progress) barWidth() int {
	wanted := max(minBarWidth, min(maxBarWidth, p.columns()-textWidth))
	return min(wanted, p.columns())
}

// draw overwrites the current line with the bar and text.
func (p *Progress) draw(counts api.Counts, barWidth int, text string) {
	columns := p.columns()
	text = runewidth.Truncate(text, columns-barWidth, "")
	width := barWidth + runewidth.StringWidth(text)
	// Spaces cover what is left of a longer line that was drawn before.
	leftOver := max(0, min(p.drawnWidth, columns)-width)
	fmt.Fprint(p.Screen, "\r", p.bar(counts, barWidth), text, strings.Repeat(" ", leftOver))
	p.drawnWidth = width
}

// Clear takes the bar off the screen, so that other text can follow.
func (p *Progress) Clear() {
	if p.drawnWidth > 0 {
		fmt.Fprint(p.Screen, "\r", strings.Repeat(" ", min(p.drawnWidth, p.Screen.Width()-1)), "\r")
		p.drawnWidth = 0
	}
}

// bar shares out width cells among the phases, in proportion to their jobs.
func (p *Progress) bar(counts api.Counts, width int) string {
	segments := []struct {
		status string
		cell   string
		jobs   int
	}{
		{status: "Succeeded", cell: "█", jobs: counts.Succeeded},
		{status: "Failed", cell: "▓", jobs: counts.Failed},
		{status: "Stopped", cell: "▓", jobs: counts.Stopped},
		{status: "Active", cell: "▒", jobs: counts.Active},
	}
	var bar strings.Builder
	var jobsSoFar, cellsSoFar int
	for _, segment := range segments {
		if segment.jobs == 0 {
			continue
		}
		jobsSoFar += segment.jobs
		end := jobsSoFar * width / max(counts.Total, jobsSoFar)
		end = max(end, cellsSoFar+1) // one failure among thousands still gets a cell
		end = min(end, width)
		bar.WriteString(p.Screen.paint(segment.status, strings.Repeat(segment.cell, end-cellsSoFar)))
		cellsSoFar = end
	}
	return bar.String() + strings.Repeat("░", width-cellsSoFar)
}

// record keeps a sample if the number of ended jobs has changed, and drops those that are too old.
func (p *Progress) record(next sample) {
	if p.began.IsZero() {
		p.began = next.at
	}
	last := len(p.samples) - 1
	switch {
	case last < 0 || next.ended > p.samples[last].ended:
		p.samples = append(p.samples, next)
	case next.ended < p.samples[last].ended:
		// Jobs were restarted, so the earlier samples say nothing about the rate.
		p.samples = []sample{next}
	}
	for len(p.samples) > minSamples && next.at.Sub(p.samples[0].at) > rateWindow {
		p.samples = p.samples[1:]
	}
}

// forecast gives the rate and the time left, as in " (2.0/s, 40s left)". It is empty until there is a rate.
func (p *Progress) forecast(now time.Time, counts api.Counts) string {
	first := p.samples[0]
	done := ended(counts) - first.ended
	took := now.Sub(first.at)
	left := counts.Total - ended(counts)
	if done <= 0 || took < time.Second || left <= 0 {
		return ""
	}
	perSecond := float64(done) / took.Seconds()

	// A selector may match open-ended batches, and only its growing total shows that.
	growing := first.total > 0 && counts.Total > first.total
	if p.OpenEnded || growing {
		return fmt.Sprintf(" (%s)", rateText(perSecond))
	}
	remaining := time.Duration(float64(left) / perSecond * float64(time.Second))
	return fmt.Sprintf(" (%s, %s left)", rateText(perSecond), Duration(max(remaining, time.Second)))
}

// rateText uses the shortest unit of time in which at least one job ends.
func rateText(perSecond float64) string {
	perMinute := perSecond * 60
	switch {
	case perSecond >= 1:
		return fmt.Sprintf("%.1f/s", perSecond)
	case perMinute >= 1:
		return fmt.Sprintf("%.1f/min", perMinute)
	}
	return fmt.Sprintf("%.1f/h", perMinute*60)
}
