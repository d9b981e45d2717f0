package console

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/batchyard/batchyard/api"
)

const (
	// maxPoints keeps a page small and quick to draw.
	maxPoints = 2000
	// In a plot of more points than this they are drawn smaller, and the Tab key passes them by.
	// The table has the same links.
	fewPoints = pageSize
)

// A plot has a point for each job. Its places are percentages, so it fills any width while its text keeps its size.
type plot struct {
	X, Y   axis
	Points []point
	Jobs   int // how many have both values; more than there are points, if the plot is thinned
}

type point struct {
	X, Y  percent // from the left and from the top
	Job   string
	Phase api.Phase
	Title string
}

// A sample is a job that has both values.
type sample struct {
	row  *metricsRow
	x, y percent
}

func newPlot(rows []metricsRow, x, y column) plot {
	var samples []sample
	var xs, ys []cell
	for i := range rows {
		xCell := rows[i].Cell(x)
		yCell := rows[i].Cell(y)
		if xCell.kind != missingCell && yCell.kind != missingCell {
			samples = append(samples, sample{row: &rows[i]})
			xs = append(xs, xCell)
			ys = append(ys, yCell)
		}
	}
	p := plot{X: axis{Column: x}, Y: axis{Column: y}, Jobs: len(samples)}
	if len(samples) == 0 {
		return p
	}
	xScale := scaleOf(xs)
	yScale := scaleOf(ys)
	p.X = newAxis(x, xScale, fromLeft)
	p.Y = newAxis(y, yScale, fromTop)
	for i := range samples {
		samples[i].x = fromLeft(xScale.share(xs[i]))
		samples[i].y = fromTop(yScale.share(ys[i]))
	}
	for _, s := range thin(samples) {
		row := s.row
		title := fmt.Sprintf("%s (%s): %s %s, %s %s",
			cmp.Or(row.JobID, suffix(row.Name)), row.Phase, x.Name, shorten(row.Cell(x).String(), 80), y.Name, row.Cell(y))
		p.Points = append(p.Points, point{X: s.x, Y: s.y, Job: row.Name, Phase: row.Phase, Title: title})
	}
	// The last are drawn on top. Backwards by the alphabet, Succeeded comes before Failed, and so hides no failure.
	slices.SortStableFunc(p.Points, func(a, b point) int { return cmp.Compare(b.Phase, a.Phase) })
	return p
}

// Crowded reports whether the plot has many points.
func (p plot) Crowded() bool { return len(p.Points) > fewPoints }

// Phases are those that the points have, for the legend.
func (p plot) Phases() []api.Phase {
	var phases []api.Phase
	for _, point := range p.Points {
		if !slices.Contains(phases, point.Phase) {
			phases = append(phases, point.Phase)
		}
	}
	slices.Sort(phases)
	return phases
}

// thin lays a grid over too many samples, and keeps one in each square. The grid is as fine as maxPoints allows.
// Unlike taking every nth, this loses no outlier. The highest and the lowest are always kept.
func thin(samples []sample) []sample {
	if len(samples) <= maxPoints {
		return samples
	}
	byHeight := func(a, b sample) int { return cmp.Compare(a.y, b.y) }
	extremes := []sample{slices.MinFunc(samples, byHeight), slices.MaxFunc(samples, byHeight)}
	candidates := slices.Concat(extremes, samples)
	for side := percent(0.25); ; side *= 1.25 {
		kept := onePerSquare(candidates, side)
		if len(kept) <= maxPoints {
			return kept
		}
	}
}

// onePerSquare stops early once it has too many.
func onePerSquare(samples []sample, side percent) []sample {
	var kept []sample
	taken := map[[2]int]bool{}
	for _, s := range samples {
		square := [2]int{int(s.x / side), int(s.y / side)}
		if taken[square] {
			continue
		}
		taken[square] = true
		kept = append(kept, s)
		if len(kept) > maxPoints {
			break
		}
	}
	return kept
}

// plotMargin keeps the outermost points off the plot's edges.
const plotMargin = 4

func fromLeft(share float64) percent { return percent(plotMargin + share*(100-2*plotMargin)) }

func fromTop(share float64) percent { return 100 - fromLeft(share) }

type axis struct {
	Column column
	Note   string // how to read the labels
	Ticks  []placedTick
}

type placedTick struct {
	At    percent
	Label string
	// Class makes room on a phone, where a "low" label goes on a second line and a "minor" one is hidden.
	Class string
}

func newAxis(c column, s scale, place func(share float64) percent) axis {
	classes := []string{"", "low"}
	if len(s.ticks) > maxNumberTicks {
		classes = []string{"", "minor", "low", "minor"}
	}
	a := axis{Column: c, Note: s.note}
	for i, t := range s.ticks {
		a.Ticks = append(a.Ticks, placedTick{At: place(t.share), Label: t.label, Class: classes[i%len(classes)]})
	}
	return a
}
