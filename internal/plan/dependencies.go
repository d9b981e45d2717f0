package plan

import (
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// dependencies turns each job's dependsOn into positions in s.Specs.
func (c *checker) dependencies(s *batch.Submission, descriptions []api.JobScheduleDescription) {
	first := 0
	for first < len(descriptions) && len(descriptions[first].DependsOn) == 0 {
		first++
	}
	if first == len(descriptions) || c.full() {
		return
	}
	if s.Until != "" || int(s.Count) != len(descriptions) {
		c.index = first
		c.add("dependsOn", "needs each description to run exactly once, so it cannot be combined with until or another count")
		return
	}
	const ambiguous = -1
	positions := make(map[string]int32, len(descriptions))
	for i := range descriptions {
		id := descriptions[i].JobID
		if _, taken := positions[id]; taken {
			positions[id] = ambiguous
		} else if id != "" {
			positions[id] = int32(i)
		}
	}
	for i := first; i < len(descriptions) && !c.full(); i++ {
		c.index = i
		var needs []int32
		for n, id := range descriptions[i].DependsOn {
			switch position, known := positions[id]; {
			case !known:
				c.add(indexPath("dependsOn", n), "no job in this batch has the jobId %s", batch.Excerpt(id))
			case position == ambiguous:
				c.add(indexPath("dependsOn", n), "several jobs in this batch have the jobId %s", batch.Excerpt(id))
			default:
				needs = append(needs, position)
			}
		}
		slices.Sort(needs)
		s.Specs[i].DependsOn = slices.Compact(needs)
	}
	c.cycles(s.Specs)
}

// cycles reports each dependency that closes a cycle. The search keeps its own
// stack, because a chain may be as long as the batch.
func (c *checker) cycles(specs []batch.Spec) {
	followed := make([]int, len(specs)) // how many of a job's dependencies the search has taken
	onPath := make([]bool, len(specs))
	var path []int32
	for root := range specs {
		path = append(path, int32(root))
		for len(path) > 0 && !c.full() {
			job := path[len(path)-1]
			onPath[job] = followed[job] < len(specs[job].DependsOn)
			if !onPath[job] {
				path = path[:len(path)-1]
				continue
			}
			next := specs[job].DependsOn[followed[job]]
			followed[job]++
			if !onPath[next] {
				path = append(path, next)
				continue
			}
			c.index = int(job)
			c.add("dependsOn", "makes a cycle: %s would wait for itself through %s", batch.Excerpt(specs[job].JobID), batch.Excerpt(specs[next].JobID))
		}
	}
}
