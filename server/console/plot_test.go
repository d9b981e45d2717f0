package console

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/batchyard/batchyard/api"
)

func numberCells(numbers ...float64) []cell {
	var cells []cell
	for _, number := range numbers {
		cells = append(cells, cell{number: number})
	}
	return cells
}

func textCells(texts ...string) []cell {
	var cells []cell
	for _, text := range texts {
		cells = append(cells, cell{kind: textCell, text: text})
	}
	return cells
}

func TestAxesHaveRoundAndShortLabels(t *testing.T) {
	for name, test := range map[string]struct {
		cells        []cell
		labels, note string
	}{
		"fractions":      {numberCells(0.1, 0.35, 0.6), "0.1 0.2 0.3 0.4 0.5 0.6", ""},
		"around zero":    {numberCells(-7, 12), "-5 0 5 10", ""},
		"two indexes":    {numberCells(0, 1), "0 1", ""},
		"one point":      {numberCells(0.123456789123), "0.1234568", ""},
		"equal values":   {numberCells(3, 3, 3), "3", ""},
		"learning rates": {numberCells(0.001, 0.01, 0.1), "0.001 0.01 0.1", "log scale"},
		"many decades":   {numberCells(1e-30, 1, 1e30), "1e-30 1e-19 1e-8 1000 1e14 1e25", "log scale"},
		"evenly spread":  {numberCells(1, 250, 500, 1000), "200 400 600 800 1000", ""},
		"tiny":           {numberCells(1e-12, 3e-12), "1e-12 1.5e-12 2e-12 2.5e-12 3e-12", ""},
		"huge":           {numberCells(-math.MaxFloat64, math.MaxFloat64), "-1e308 0 1e308", ""},
		"close together": {numberCells(1700000001, 1700000004), "+0 +1 +2 +3", "from 1700000001"},
		"neighbours":     {numberCells(0.3, 0.30000000000000004), "+0 +5.551e-17", "from 0.3"},
		"text":           {textCells("sgd", "adam", "sgd", "a-very-long-name-7"), "a-ver…name-7 adam sgd", ""},
		"much text":      {textCells(strings.Split("abcdefghijklm", "")...), "a c e g i k m", "7 of 13 values labelled"},
	} {
		s := scaleOf(test.cells)
		var labels []string
		for _, tick := range s.ticks {
			labels = append(labels, tick.label)
		}
		if got := strings.Join(labels, " "); got != test.labels || s.note != test.note {
			t.Errorf("%s: got %q and %q, want %q and %q", name, got, s.note, test.labels, test.note)
		}
	}
}

func TestAnyNumbersFitOnTheirAxis(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.Float64(), 1, 3).Draw(t, "numbers")
		if rapid.Bool().Draw(t, "close together") {
			numbers = []float64{numbers[0], numbers[0] * (1 - rapid.Float64Range(0, 1e-6).Draw(t, "distance"))}
		}
		cells := numberCells(numbers...)
		s := scaleOf(cells)
		onAxis := func(share float64) bool { return share > -0.001 && share < 1.001 }
		for _, c := range cells {
			if !onAxis(s.share(c)) {
				t.Errorf("%v is at %v", c.number, s.share(c))
			}
		}
		if len(s.ticks) == 0 || len(s.ticks) > maxNumberTicks {
			t.Errorf("the ticks are %v", s.ticks)
		}
		for _, tick := range s.ticks {
			if !onAxis(tick.share) || len(tick.label) > maxNumberLabel+1 {
				t.Errorf("a tick is %v", tick)
			}
		}
	})
}

func TestAPlotOfManyJobsIsThinnedAndKeepsItsOutliers(t *testing.T) {
	const jobs = 20_000
	outliers := map[int]float64{777: 50, 778: 25, 15_001: -50}
	table := newMetricsTable()
	for i := range jobs {
		loss := 5*math.Sin(float64(i)) + outliers[i]
		table.add(metricsRow{Name: fmt.Sprint(i), Index: int32(i)}, api.Metrics{"loss": loss}, "")
	}
	table.add(metricsRow{Name: "no metrics", Index: jobs}, nil, "")

	p := newPlot(table.rows, byIndex, table.metricColumns()[0])

	if p.Jobs != jobs || len(p.Points) > maxPoints || len(p.Points) < maxPoints/2 {
		t.Errorf("got %d points for %d jobs", len(p.Points), p.Jobs)
	}
	for index := range outliers {
		if !slices.ContainsFunc(p.Points, func(p point) bool { return p.Job == fmt.Sprint(index) }) {
			t.Errorf("job %d has no point", index)
		}
	}
}
