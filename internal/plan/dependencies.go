package plan

import (
	"cmp"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// The problems of an entry of dependsOn.
const (
	noSuchJobID    = "no job in this batch has the jobId %s"
	ambiguousJobID = "several jobs in this batch have the jobId %s"
)

// dependencies turns each job's dependsOn into positions in s.Specs. known has those already, if the request is a copy.
func (c *checker) dependencies(s *batch.Submission, descriptions []api.JobScheduleDescription, known [][]int32) {
	first := 0 // the first job that has dependsOn
	for first < len(descriptions) && len(descriptions[first].DependsOn) == 0 {
		first++
	}
	if first == len(descriptions) || c.full() {
		return
	}
	if s.Until != "" || int(s.Count) != len(descriptions) {
		c.index = first
		c.add("dependsOn",
			"needs each description to run exactly once, so it cannot be combined with until or another count")
		return
	}

	if known != nil {
		for i := range s.Specs {
			s.Specs[i].DependsOn = known[i]
		}
		return
	}

	positions := positionsByID(descriptions)
	for i := first; i < len(descriptions) && !c.full(); i++ {
		c.index = i
		s.Specs[i].DependsOn = c.dependsOn(descriptions[i].DependsOn, positions)
	}
	c.cycles(s.Specs)
}

func (c *checker) dependencyRule(rule api.DependencyRule) {
	if rule != "" && !rule.Valid() {
		c.add("dependencyRule", "must be Succeeded or Ended, not %s", batch.Excerpt(string(rule)))
	}
}

// dependencyRules works out the rule for each job's dependsOn, and the one for the batch's `after`.
func (c *checker) dependencyRules(s *batch.Submission, ofBatch api.DependencyRule, descriptions []api.JobScheduleDescription) {
	allSayEnded := len(descriptions) > 0
	for i := range descriptions {
		c.index = i
		own := descriptions[i].DependencyRule
		c.dependencyRule(own)
		s.Specs[i].AnyEnd = len(descriptions[i].DependsOn) > 0 && cmp.Or(own, ofBatch) == api.DependencyRuleEnded
		allSayEnded = allSayEnded && own == api.DependencyRuleEnded
	}
	anyEnd := ofBatch == api.DependencyRuleEnded || (ofBatch == "" && allSayEnded)
	s.DefaultAnyEnd = s.Open && ofBatch == api.DependencyRuleEnded
	s.AfterAnyEnd = anyEnd && len(s.After) > 0
}

// ambiguous is the position of a jobId that several jobs have. That is a problem only if a dependsOn names it.
const ambiguous = -1

func positionsByID(descriptions []api.JobScheduleDescription) map[string]int32 {
	positions := make(map[string]int32, len(descriptions))
	for i := range descriptions {
		id := descriptions[i].JobID
		if id == "" {
			continue
		}
		if _, taken := positions[id]; taken {
			positions[id] = ambiguous
		} else {
			positions[id] = int32(i)
		}
	}
	return positions
}

// dependsOn checks one job's list of ids, and returns their distinct positions in order.
func (c *checker) dependsOn(ids []string, positions map[string]int32) []int32 {
	var needs []int32
	for i, id := range ids {
		position, known := positions[id]
		switch {
		case !known:
			c.add(indexPath("dependsOn", i), noSuchJobID, batch.Excerpt(id))
		case position == ambiguous:
			c.add(indexPath("dependsOn", i), ambiguousJobID, batch.Excerpt(id))
		default:
			needs = append(needs, position)
		}
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

// cycles reports each dependency that closes a cycle.
//
// It is a depth-first search that follows each dependency once. One that leads back
// to a job on the current path closes a cycle. The search keeps its own stack,
// because a chain may be as long as the batch.
func (c *checker) cycles(specs []batch.Spec) {
	followed := make([]int, len(specs)) // how many of a job's dependencies the search has taken
	onPath := make([]bool, len(specs))
	var path []int32
	for root := range specs {
		path = append(path, int32(root))
		for len(path) > 0 && !c.full() {
			job := path[len(path)-1]
			needs := specs[job].DependsOn
			if followed[job] == len(needs) {
				onPath[job] = false
				path = path[:len(path)-1]
				continue
			}

			onPath[job] = true
			next := needs[followed[job]]
			followed[job]++
			if !onPath[next] {
				path = append(path, next)
				continue
			}
			c.index = int(job)
			c.add("dependsOn", "makes a cycle: %s would wait for itself through %s",
				batch.Excerpt(specs[job].JobID), batch.Excerpt(specs[next].JobID))
		}
	}
}
