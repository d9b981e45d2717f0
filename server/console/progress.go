package console

import (
	"fmt"

	"github.com/batchyard/batchyard/api"
)

// A span is part of a bar. Bars are SVG, whose attributes a strict content policy allows where it forbids styles.
type span struct {
	Class, Title string
	X, Width     percent
}

// A percent is a share of a bar's length.
type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// thinnest is the least width of a span. It keeps one failure in 100,000 jobs, or one second in a day, in sight.
const thinnest percent = 0.6

// progress divides a bar among a batch's jobs. The part that is left empty stands for those that are waiting.
func progress(c api.Counts) []span {
	parts := []struct {
		phase api.Phase
		jobs  int
	}{
		{api.PhaseSucceeded, c.Succeeded},
		{api.PhaseFailed, c.Failed},
		{api.PhaseStopped, c.Stopped},
		{api.PhaseActive, c.Active},
	}
	var spans []span
	var filled percent
	for _, part := range parts {
		if part.jobs <= 0 {
			continue
		}
		width := max(thinnest, 100*percent(part.jobs)/percent(c.Total))
		spans = append(spans, span{
			Class: string(part.phase),
			Title: number(part.jobs) + " " + string(part.phase),
			X:     filled,
			Width: width,
		})
		filled += width
	}

	// Widening the thinnest parts may have overfilled the bar, and it must not look full while a job waits.
	room := percent(100)
	if c.Waiting > 0 {
		room -= thinnest
	}
	scale := room / max(room, filled)
	for i := range spans {
		spans[i].X *= scale
		spans[i].Width *= scale
	}
	return spans
}
