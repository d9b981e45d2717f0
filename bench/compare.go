package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"
)

// noTarget is the target of a row that is only reported.
const noTarget = 0

// A row compares a measurement with its baseline.
type row struct {
	name    string
	unit    string
	target  float64 // for the ratio of ours to the baseline
	atLeast bool    // the target is a lower bound, and not an upper one
	noisy   bool    // it runs noisyFactor times as many rounds

	// ours and baseline each measure once.
	ours     func() float64
	baseline func() float64

	baselineServer *server // set if the baseline runs on another server than ours
	settle         func()  // if set, runs after each measurement, and is not measured
}

// noisyFactor steadies the median of a row whose single rounds vary by a factor of two.
const noisyFactor = 3

// A side is one of the two things that a row compares, with its results for each round.
type side struct {
	label   string
	measure func() float64
	server  *server

	values     []float64
	cpuSeconds map[string][]float64 // by program
}

// compare measures both sides of a row in each round, and prints the result.
// Their order alternates, so that neither always runs on what the other left behind.
func (b *bench) compare(s *server, r row) {
	ours := newSide("measured", r.ours, s)
	baseline := newSide("baseline", r.baseline, cmp.Or(r.baselineServer, s))
	order := []*side{ours, baseline}
	rounds := b.rounds
	if r.noisy {
		rounds *= noisyFactor
	}
	var ratios []float64
	for round := range rounds {
		for _, side := range order {
			b.measureOnce(side)
			if r.settle != nil {
				r.settle()
			}
		}
		slices.Reverse(order)
		ratios = append(ratios, ours.values[round]/baseline.values[round])
		log.Printf("%s, round %d: %.4g against %.4g %s", r.name, round+1, ours.values[round], baseline.values[round], r.unit)
	}

	fmt.Printf("\n%s\n  %s\n", r.name, describeRatios(ratios, r.target, r.atLeast))
	ours.print(r.unit)
	baseline.print(r.unit)
}

func newSide(label string, measure func() float64, s *server) *side {
	return &side{label: label, measure: measure, server: s, cpuSeconds: map[string][]float64{}}
}

// measureOnce adds one round's value to a side, with the CPU time that each program spent on it.
func (b *bench) measureOnce(s *side) {
	before := b.cpuSeconds(s.server)
	s.values = append(s.values, s.measure())
	for program, seconds := range b.cpuSeconds(s.server) {
		s.cpuSeconds[program] = append(s.cpuSeconds[program], seconds-before[program])
	}
}

func (s *side) print(unit string) {
	fmt.Printf("  %s %.5g %s; CPU seconds:", s.label, median(s.values), unit)
	for _, program := range slices.Sorted(maps.Keys(s.cpuSeconds)) {
		fmt.Printf(" %s %.2f", program, median(s.cpuSeconds[program]))
	}
	fmt.Println()
}

// describeRatios gives the median of the rounds' ratios, their range and the verdict.
func describeRatios(ratios []float64, target float64, atLeast bool) string {
	ratio := median(ratios)
	return fmt.Sprintf("ratio %.2f (%.2f to %.2f)%s", ratio, slices.Min(ratios), slices.Max(ratios), verdict(ratio, target, atLeast))
}

// verdict says whether a value meets its target, as the end of a line of output.
func verdict(value, target float64, atLeast bool) string {
	if target == noTarget {
		return ""
	}
	met := value <= target
	if atLeast {
		met = value >= target
	}
	if met {
		return fmt.Sprintf(", target %g: met", target)
	}
	return fmt.Sprintf(", target %g: MISSED", target)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// timed gives the seconds that do takes.
func timed(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

// medianOf repeats a measurement that is too short to trust once.
func medianOf(times int, measure func() float64) float64 {
	values := make([]float64, times)
	for i := range values {
		values[i] = measure()
	}
	return median(values)
}
