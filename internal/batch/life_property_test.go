package batch

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/batchyard/batchyard/api"
)

// drawStep picks something that can happen to the story next.
func drawStep(t *rapid.T, s *story, batchSteps ...string) string {
	seq := rapid.IntRange(0, len(s.jobs)-1).Draw(t, "job")
	j := s.jobs[seq].Clone()
	s.b.CatchUp(j)
	var verbs []string
	switch {
	case j.Live():
		verbs = []string{"succeed", "succeed", "fail", "gone"}
	case s.mayStart(seq):
		verbs = []string{"start", "start", "succeed", "fail"}
	}
	if !j.Removed {
		verbs = append(verbs, "stop", "restart")
	}
	if len(verbs) == 0 || rapid.IntRange(0, 3).Draw(t, "kind") == 3 {
		return rapid.SampledFrom(batchSteps).Draw(t, "request")
	}
	return fmt.Sprint(rapid.SampledFrom(verbs).Draw(t, "verb"), " ", seq)
}

func (s *story) checkCounters() {
	var counts api.Counts
	var live int32
	for _, j := range s.jobs {
		if !j.Removed {
			CountJobs(&counts, j.Phase, j.Running, j.Cause.Reason, 1)
		}
		if j.Live() {
			live++
		}
	}
	completed := s.b.Condition == api.ConditionCompleted
	if !reflect.DeepEqual(counts, s.b.Counts) || live != s.b.Live || completed != (s.b.unfinished() == 0) {
		s.t.Fatalf("the jobs add up to %+v and %d slots, but the batch is %+v", counts, live, s.b)
	}
}

func TestGradualRequestsEndAsImmediateOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		request := "count: 5, " + withRestartPolicy("when: OnFailure, maxRestarts: 1, backoffSeconds: 0")
		immediate := beginStory(t, request)
		gradual := beginStory(t, request)
		gradual.lazy = true
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			step := drawStep(t, gradual, "stop", "restart", "restart Failed", "restart Stopped Active", "scale 2", "scale 4", "scale 7")
			immediate.play(step)
			gradual.play(step).carryRequests(rapid.IntRange(0, 3).Draw(t, "carried"))
		}
		gradual.catchUp()
		if gradual.String() != immediate.String() {
			t.Fatalf("gradually %s\nat once   %s", gradual, immediate)
		}
		gradual.checkCounters()
	})
}

func TestJobsStartOnlyAfterWhatTheyNeedAndNoneIsLeftWaiting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		descriptions := []string{"{jobId: j0}"}
		anyEnd := make([]bool, 5)
		for i := 1; i < 5; i++ {
			needs := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, i-1), func(n int) string { return fmt.Sprint("j", n) }), 0, 2).Draw(t, "needs")
			anyEnd[i] = len(needs) > 0 && rapid.Bool().Draw(t, "anyEnd")
			description := fmt.Sprintf("{jobId: j%d, dependsOn: [%s], dependencyRule: %s}", i, strings.Join(needs, ", "), RuleOf(anyEnd[i]))
			descriptions = append(descriptions, description)
		}
		s := beginStory(t, "jobScheduleDescriptions: ["+strings.Join(descriptions, ", ")+"]")
		s.lazy = true
		ready := func(seq int) (all, possible bool) {
			all, possible = true, true
			for _, needed := range s.specs[seq].DependsOn {
				phase := s.jobs[needed].Phase
				met := phase == api.PhaseSucceeded || (anyEnd[seq] && Ended(phase))
				all = all && met
				possible = possible && (met || !Ended(phase))
			}
			return all, possible
		}
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			s.play(drawStep(t, s, "stop", "restart", "restart Failed", "restart Failed Stopped"))
			s.carryRequests(rapid.IntRange(0, 5).Draw(t, "carried"))
			s.updateDependants(rapid.Permutation(s.seqs()).Draw(t, "order")[:rapid.IntRange(0, 5).Draw(t, "updated")]...)
			for seq, j := range s.jobs {
				if anyEnd[seq] && j.Cause.Reason == ReasonDependencyFailed {
					t.Fatalf("job %d needs only an end, and was stopped for a failure: %s", seq, s)
				}
				if all, _ := ready(seq); s.mayStart(seq) && !all {
					t.Fatalf("job %d may start too early: %s", seq, s)
				}
			}
		}
		s.catchUp()
		s.checkCounters()
		for seq, j := range s.jobs {
			all, possible := ready(seq)
			if j.unclaimed() && (s.mayStart(seq) != all || !possible) || j.Cause.Reason == ReasonDependencyFailed && possible {
				t.Fatalf("job %d is out of step with what it needs: %s", seq, s)
			}
		}
	})
}

// A batch that has once been let go stays so, even if one of those in `after` is then restarted.
func TestABatchThatNeedsAnyEndWaitsForEachUpstreamAndIsNeverStoppedForIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := []string{strings.Repeat("a", NameLength), strings.Repeat("b", NameLength)}
		s := beginStory(t, "count: 2, dependencyRule: Ended, after: ["+strings.Join(names, ", ")+"]")
		s.lazy = true
		hasEnded := map[string]bool{}
		for range rapid.IntRange(1, 20).Draw(t, "steps") {
			if rapid.Bool().Draw(t, "upstreamChanges") {
				name := rapid.SampledFrom(names).Draw(t, "upstream")
				state := rapid.SampledFrom([]DependencyState{DependencyPending, DependencyMet, DependencyBroken}).Draw(t, "state")
				s.edit(func() { s.b.ApplyDependency(name, state, s.now) })
				hasEnded[name] = hasEnded[name] || state != DependencyPending
			} else {
				s.play(drawStep(t, s, "stop", "restart", "restart Failed Stopped"))
			}
			s.carryRequests(rapid.IntRange(0, 2).Draw(t, "carried"))

			allEnded := hasEnded[names[0]] && hasEnded[names[1]]
			caughtUp := len(s.b.Pending) == 0
			for seq, j := range s.jobs {
				switch {
				case j.Cause.Reason == ReasonDependencyFailed:
					t.Fatalf("job %d was stopped for a failure: %s", seq, s)
				case s.mayStart(seq) && !allEnded:
					t.Fatalf("job %d may start too early: %s", seq, s)
				case allEnded && caughtUp && j.unclaimed() && !s.mayStart(seq):
					t.Fatalf("job %d is left waiting: %s", seq, s)
				}
			}
		}
		s.catchUp()
		s.checkCounters()
	})
}
