package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A row compares a measurement with its baseline.
type row struct {
	name, unit     string
	target         float64 // for the ratio; 0 is none
	atLeast        bool    // more is better
	ours, baseline func() float64
	baselineServer *server // if it is not the measured one
	settle         func()  // after each, outside the measurement
}

// compare runs the two sides in turn, swapping their order each round.
func (b *bench) compare(s *server, r row) {
	servers := []*server{s, cmp.Or(r.baselineServer, s)}
	sides := []func() float64{r.ours, r.baseline}
	var values [2][]float64
	var ratios []float64
	used := [2]map[string][]float64{{}, {}}
	for round := range b.rounds {
		for _, side := range []int{round % 2, 1 - round%2} {
			before := b.cpuSeconds(servers[side])
			values[side] = append(values[side], sides[side]())
			for name, seconds := range b.cpuSeconds(servers[side]) {
				used[side][name] = append(used[side][name], seconds-before[name])
			}
			if r.settle != nil {
				r.settle()
			}
		}
		ratios = append(ratios, values[0][round]/values[1][round])
		log.Printf("%s, round %d: %.4g against %.4g %s", r.name, round+1, values[0][round], values[1][round], r.unit)
	}

	fmt.Printf("\n%s\n  ratio %.2f (%.2f to %.2f)%s\n", r.name, median(ratios), slices.Min(ratios), slices.Max(ratios), verdict(median(ratios), r.target, r.atLeast))
	for side, label := range []string{"measured", "baseline"} {
		fmt.Printf("  %s %.5g %s; CPU seconds:", label, median(values[side]), r.unit)
		for _, name := range slices.Sorted(maps.Keys(used[side])) {
			fmt.Printf(" %s %.2f", name, median(used[side][name]))
		}
		fmt.Println()
	}
}

func verdict(value, target float64, atLeast bool) string {
	switch {
	case target == 0:
		return ""
	case value == target || value > target == atLeast:
		return fmt.Sprintf(", target %g: met", target)
	default:
		return fmt.Sprintf(", target %g: MISSED", target)
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// cpuSeconds reads each program's time so far, with its children's, from Linux's /proc.
func (b *bench) cpuSeconds(s *server) map[string]float64 {
	names := map[string]string{strconv.Itoa(os.Getpid()): "bench+node", strconv.Itoa(s.cmd.Process.Pid): "batchyard"}
	for name, pid := range b.stack.PIDs() {
		names[strconv.Itoa(pid)] = strings.TrimPrefix(name, "kube-")
	}
	seconds := map[string]float64{}
	for _, path := range must(filepath.Glob("/proc/[0-9]*/stat")) {
		text, err := os.ReadFile(path)
		if err != nil {
			continue // it has just exited
		}
		fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
		name, parent := names[filepath.Base(filepath.Dir(path))], fields[1]
		if name == "" && names[parent] == "postgres" {
			name = "postgres"
		}
		for _, ticks := range fields[11:15] {
			if name != "" {
				seconds[name] += must(strconv.ParseFloat(ticks, 64)) / 100
			}
		}
	}
	return seconds
}
