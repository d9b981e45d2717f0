package console

import (
	"fmt"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	// maxBars keeps a bar wide enough to point at. In a longer period, each stands for several days.
	maxBars = 125
	// maxSeries is how many colours can be told apart. The remaining keys share a grey.
	maxSeries = 6
	// barShare is how much of its place a bar fills.
	barShare = 0.8
	// maxBarWidth, in percent, keeps the bars of a short period narrow.
	maxBarWidth = 8
)

// A usageChart has a stacked bar for each day. Like a plot, it is laid out in percentages.
type usageChart struct {
	X, Y       axis
	Blocks     []block
	Series     []series
	DaysPerBar int
}

// A block is one series' part of a bar.
type block struct {
	X, Y, Width, Height percent
	Class, Title        string
}

// A series is an owner, a label's value, or all the others together.
type series struct{ Name, Class string }

// A day counts from 1970. A time.Duration could not span every period that can be typed.
type day int

const secondsPerDay = 24 * 60 * 60

func parseDay(text string) (day, bool) {
	date, err := time.Parse(time.DateOnly, text)
	return day(date.Unix() / secondsPerDay), err == nil
}

func (d day) format(layout string) string {
	return time.Unix(int64(d)*secondsPerDay, 0).UTC().Format(layout)
}

// newUsageChart takes the period's totals with the largest first, and its daily rows in order.
func newUsageChart(q usageQuery, resource usageResource, totals, daily []api.UsageRow) usageChart {
	totals = slices.DeleteFunc(slices.Clone(totals), func(row api.UsageRow) bool { return resource.hours(row) == 0 })
	if len(totals) == 0 || len(daily) == 0 {
		return usageChart{}
	}
	first, last := chartedDays(q, daily)
	days := int(last-first) + 1
	chart := usageChart{Series: seriesOf(totals), DaysPerBar: (days + maxBars - 1) / maxBars}
	named := totals[:min(len(totals), maxSeries)]

	bars := make([][maxSeries + 1]float64, (days+chart.DaysPerBar-1)/chart.DaysPerBar)
	for _, row := range daily {
		date, _ := parseDay(row.Day)
		position := slices.IndexFunc(named, func(total api.UsageRow) bool { return total.Key == row.Key && total.Owner == row.Owner })
		if position < 0 {
			position = len(chart.Series) - 1
		}
		bars[int(date-first)/chart.DaysPerBar][position] += resource.hours(row)
	}
	chart.draw(bars, first, last, resource.Unit())
	return chart
}

// chartedDays gives the period, so that idle days at its ends show. One that is not given as dates ends where the rows do.
func chartedDays(q usageQuery, daily []api.UsageRow) (first, last day) {
	first, _ = parseDay(daily[0].Day)
	last, _ = parseDay(daily[len(daily)-1].Day)
	if since, ok := parseDay(q.Since); ok {
		first = min(first, since)
	}
	if until, ok := parseDay(q.Until); ok {
		last = max(last, until)
	}
	return first, last
}

func seriesOf(totals []api.UsageRow) []series {
	var all []series
	for i, total := range totals[:min(len(totals), maxSeries)] {
		all = append(all, series{Name: shorten(usageName(total), 40), Class: fmt.Sprintf("series-%d", i+1)})
	}
	if len(totals) > maxSeries {
		all = append(all, series{Name: quantity(len(totals)-maxSeries, "other"), Class: "series-rest"})
	}
	return all
}

// draw places the axes and the blocks. Each bar has an amount for each series.
func (c *usageChart) draw(bars [][maxSeries + 1]float64, first, last day, unit string) {
	var highest float64
	for _, bar := range bars {
		var sum float64
		for _, amount := range bar {
			sum += amount
		}
		highest = max(highest, sum)
	}
	if highest == 0 {
		return
	}
	top := 1.05 * highest
	c.Y = newAxis(column{}, linearScale(0, top, false), func(share float64) percent { return percent(100 - 100*share) })

	place := 100 / float64(len(bars))
	width := min(barShare*place, maxBarWidth)
	stride := (len(bars) + maxNumberTicks - 1) / maxNumberTicks
	layout := "Jan 2"
	if last-first > 365 {
		layout = time.DateOnly
	}
	var dates scale
	for i, bar := range bars {
		from := first + day(i*c.DaysPerBar)
		period := from.format(time.DateOnly)
		if c.DaysPerBar > 1 {
			period += " to " + min(last, from+day(c.DaysPerBar)-1).format(time.DateOnly)
		}
		middle := (float64(i) + 0.5) * place
		if i%stride == 0 {
			dates.ticks = append(dates.ticks, tick{share: middle / 100, label: from.format(layout)})
		}
		y := percent(100)
		for position, s := range c.Series {
			if bar[position] == 0 {
				continue
			}
			height := percent(100 * bar[position] / top)
			y -= height
			c.Blocks = append(c.Blocks, block{
				X:      percent(middle - width/2),
				Y:      y,
				Width:  percent(width),
				Height: height,
				Class:  s.Class,
				Title:  fmt.Sprintf("%s, %s: %s %s", period, s.Name, hoursText(bar[position]), unit),
			})
		}
	}
	c.X = newAxis(column{}, dates, func(share float64) percent { return percent(100 * share) })
}
