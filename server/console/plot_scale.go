package console

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxNumberTicks = 6
	maxTextTicks   = 12
	// Longer labels would run into each other, or off the page.
	maxNumberLabel = 9
	maxTextLabel   = 12
)

// A scale places values along an axis.
type scale struct {
	share func(cell) float64 // from 0 at the axis's start to 1 at its end
	ticks []tick
	note  string
}

type tick struct {
	share float64
	label string
}

// scaleOf chooses the scale that suits some values, of which there is at least one and none is missing.
func scaleOf(cells []cell) scale {
	numbers := make([]float64, len(cells))
	whole := true
	for i, c := range cells {
		if c.kind == textCell {
			return textScale(cells)
		}
		numbers[i] = c.number
		whole = whole && c.number == math.Trunc(c.number)
	}
	slices.Sort(numbers)
	low := numbers[0]
	high := numbers[len(numbers)-1]
	median := numbers[len(numbers)/2]
	switch {
	case low == high:
		return constantScale(low)
	case low >= smallestSpan && high >= 99*low && median <= high/9:
		// On a linear scale, half of such values as 0.001, 0.01 and 0.1 would be squeezed into one end.
		return logScale(low, high)
	}
	return linearScale(low, high, whole)
}

// textScale spaces the distinct values evenly, in the table's order.
func textScale(cells []cell) scale {
	values := slices.Clone(cells)
	slices.SortFunc(values, func(a, b cell) int { return cmp.Or(compareCells(a, b, false), strings.Compare(a.text, b.text)) })
	values = slices.Compact(values)
	shares := make(map[string]float64, len(values))
	s := scale{share: func(c cell) float64 { return shares[c.text] }}
	stride := (len(values) + maxTextTicks - 1) / maxTextTicks
	for i, value := range values {
		shares[value.text] = (float64(i) + 0.5) / float64(len(values))
		if i%stride == 0 {
			s.ticks = append(s.ticks, tick{share: shares[value.text], label: shorten(value.text, maxTextLabel)})
		}
	}
	if stride > 1 {
		s.note = fmt.Sprintf("%d of %s labelled", len(s.ticks), quantity(len(values), "value"))
	}
	return s
}

func constantScale(value float64) scale {
	return scale{
		share: func(cell) float64 { return 0.5 },
		ticks: []tick{{share: 0.5, label: roughLabel(value)}},
	}
}

// logScale has ticks at powers of ten.
func logScale(low, high float64) scale {
	const slack = 1e-9 // Log10(0.001) is not quite -3
	from := math.Log10(low)
	to := math.Log10(high)
	s := scale{
		share: func(c cell) float64 { return (math.Log10(c.number) - from) / (to - from) },
		note:  "log scale",
	}
	first := int(math.Ceil(from - slack))
	last := int(math.Floor(to + slack))
	stride := (last-first)/maxNumberTicks + 1
	for power := first; power <= last; power += stride {
		s.ticks = append(s.ticks, tick{share: (float64(power) - from) / (to - from), label: numberLabel(decimal(1, power))})
	}
	return s
}

// smallestSpan is near where float64 starts to lose digits.
const smallestSpan = 1e-300

// linearScale has ticks at the multiples of a round step. If the values agree in so many
// digits that the labels would be long, they give the distance from the first tick.
func linearScale(low, high float64, whole bool) scale {
	share := func(value float64) float64 {
		if math.IsInf(high-low, 0) {
			return (value/2 - low/2) / (high/2 - low/2)
		}
		return (value - low) / (high - low)
	}
	s := scale{share: func(c cell) float64 { return share(c.number) }}

	if high-low < max(smallestSpan, 1e-12*math.Abs(high)) {
		// Round numbers between these two may not exist.
		s.ticks = []tick{{share: 0, label: "+0"}, {share: 1, label: "+" + roughLabel(high-low)}}
		s.note = "from " + cell{number: low}.Exact()
		return s
	}

	const gaps = maxNumberTicks - 1
	leastStep := high/gaps - low/gaps
	if whole {
		leastStep = max(leastStep, 1)
	}
	digit, power := roundStep(leastStep)
	var values []float64
	for multiple := int64(math.Floor(low / decimal(digit, power))); ; multiple++ {
		value := decimal(multiple*digit, power)
		if value > high {
			break
		}
		if value >= low {
			values = append(values, value)
			s.ticks = append(s.ticks, tick{share: share(value), label: numberLabel(value)})
		}
	}
	if slices.ContainsFunc(s.ticks, func(t tick) bool { return len(t.label) > maxNumberLabel }) {
		s.note = "from " + cell{number: values[0]}.Exact()
		for i := range s.ticks {
			s.ticks[i].label = "+" + numberLabel(decimal(int64(i)*digit, power))
		}
	}
	return s
}

// roundStep gives the first of 1, 2 and 5 times a power of ten that is large enough.
func roundStep(least float64) (digit int64, power int) {
	const slack = 1 - 1e-9 // for the rounding in least
	for power = int(math.Floor(math.Log10(least))); ; power++ {
		for _, digit := range []int64{1, 2, 5} {
			if decimal(digit, power) >= least*slack {
				return digit, power
			}
		}
	}
}

// decimal gives digits times ten to the power. Multiplying would make 0.30000000000000004 of 3 and -1.
func decimal(digits int64, power int) float64 {
	value, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", digits, power), 64) // too large a number is infinite, as it should be
	return value
}

// numberLabel writes a number in full, and shortly: 0.25, 1500, 2e-5, 1.5e9.
func numberLabel(value float64) string {
	size := math.Abs(value)
	if size == 0 {
		return "0"
	}
	if size >= 1e-4 && size < 1e7 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return shortExponent(strconv.FormatFloat(value, 'e', -1, 64))
}

// shortExponent makes 1.5e9 of 1.5e+09.
func shortExponent(text string) string {
	digits, exponent, _ := strings.Cut(text, "e")
	power, _ := strconv.Atoi(exponent)
	return digits + "e" + strconv.Itoa(power)
}

// roughLabel drops as many digits as it must for the label to fit.
func roughLabel(value float64) string {
	label := numberLabel(value)
	for decimals := maxNumberLabel; len(label) > maxNumberLabel && decimals >= 0; decimals-- {
		text := strconv.FormatFloat(value, 'e', decimals, 64)
		rounded, err := strconv.ParseFloat(text, 64)
		if err != nil { // it was rounded up beyond the largest float64
			label = shortExponent(text)
			continue
		}
		label = numberLabel(rounded)
	}
	return label
}

// shorten cuts the middle out of a long text, since names often differ only at one end.
func shorten(text string, length int) string {
	if utf8.RuneCountInString(text) <= length {
		return text
	}
	runes := []rune(text)
	head := (length - 1) / 2
	tail := length - 1 - head
	return string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
}
