package chaos

import (
	"slices"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
)

func afterNoon(seconds int) time.Time { return noon.Add(time.Duration(seconds) * time.Second) }

// stampsOf gives the start and the end of a job that succeeds within one second.
func stampsOf(job string, second int) []Stamp {
	attempt := Attempt{job, 1}
	return []Stamp{{Record{attempt, Started, 0}, afterNoon(second)}, {Record{attempt, Finished, 0}, afterNoon(second)}}
}

func runEvent(schedule, name string, second int) api.Event {
	return api.Event{Time: afterNoon(second), Batch: api.BatchStatus{
		Name:        name,
		Labels:      api.Labels{scheduleLabel: schedule},
		Schedule:    schedule,
		SubmittedBy: "geo",
	}}
}

// soundLaterRun has faults from 5 s to 15 s after noon, a delayed job, an open batch of two jobs, and two schedules with two runs each.
func soundLaterRun() LaterEvidence {
	every := 10 * time.Second
	stopOfFirst := runEvent("replace", "r1", 16)
	stopOfFirst.Action = "Stop"
	return LaterEvidence{
		Faults:      []time.Time{afterNoon(5)},
		FaultsEnded: afterNoon(15),
		Delayed:     []DelayedJob{{Name: "delayed-0", Acknowledged: noon, StartAt: afterNoon(8)}},
		OpenBatches: []OpenBatch{{
			Name:      "open",
			ReusePods: true,
			Additions: []Addition{
				{Key: "first", JobIDs: []string{"a"}, Replies: [][]string{{"open-0"}, {"open-0"}}},
				{Key: "second", JobIDs: []string{"b"}, DependsOn: []string{"a"}, Replies: [][]string{{"open-1"}}},
			},
			BeforeClose: api.BatchStatus{Open: true, Condition: api.ConditionActive, Counts: api.Counts{Total: 2, Succeeded: 2}},
		}},
		Schedules: []Schedule{
			{Name: "forbid", Owner: "geo", Concurrency: api.ConcurrencyForbid, Every: every, FirstTick: noon},
			{Name: "replace", Owner: "geo", Concurrency: api.ConcurrencyReplace, Every: every, FirstTick: noon},
		},
		Events: []api.Event{
			{Action: "Close", Batch: api.BatchStatus{Name: "open", Condition: api.ConditionActive}},
			{Batch: api.BatchStatus{Name: "open", Condition: api.ConditionCompleted}},
			runEvent("forbid", "f1", 0),
			runEvent("forbid", "f2", 20),
			runEvent("replace", "r1", 9),
			stopOfFirst,
			runEvent("replace", "r2", 16),
		},
		Jobs: map[string]api.JobStatus{
			"delayed-0": {Phase: api.PhaseSucceeded},
			"open-0":    {Phase: api.PhaseSucceeded, JobID: "a"},
			"open-1":    {Phase: api.PhaseSucceeded, JobID: "b"},
		},
		KubeJobs: []*KubeJob{{Attempt: Attempt{"f1-0", 1}, Owner: "geo"}},
		Stamps: slices.Concat(
			stampsOf("delayed-0", 8),
			stampsOf("open-0", 9),
			stampsOf("open-1", 10),
			stampsOf("f1-0", 11),
			stampsOf("f2-0", 21),
		),
	}
}

func TestLaterCheckerFindsEachKindOfViolation(t *testing.T) {
	type evidence = *LaterEvidence
	additions := func(e evidence) []Addition { return e.OpenBatches[0].Additions }
	setJob := func(name, id string, phase api.Phase) func(evidence) {
		return func(e evidence) { e.Jobs[name] = api.JobStatus{JobID: id, Phase: phase} }
	}
	addStamps := func(job string) func(evidence) {
		return func(e evidence) { e.Stamps = append(e.Stamps, stampsOf(job, 30)...) }
	}
	addEvent := func(event api.Event) func(evidence) {
		return func(e evidence) { e.Events = append(e.Events, event) }
	}

	for name, c := range map[string]struct {
		spoil func(evidence)
		want  string
	}{
		"a sound run": {func(evidence) {}, ""},

		"a job starts a second early": {func(e evidence) { e.Stamps[0].Time = afterNoon(7) }, StartedEarly},
		"a delayed job is gone":       {func(e evidence) { delete(e.Jobs, "delayed-0") }, Lost},
		"a delayed job still waits":   {setJob("delayed-0", "", api.PhaseWaiting), NeverEnded},
		"a delayed job fails":         {setJob("delayed-0", "", api.PhaseFailed), WrongResult},
		"a delayed job never ran":     {func(e evidence) { e.Stamps = e.Stamps[2:] }, WrongResult},
		"no job has a start time":     {func(e evidence) { e.Delayed = nil }, NotExercised},
		"no fault meets a wait":       {func(e evidence) { e.Faults[0] = afterNoon(9) }, NotExercised},

		"an added job is gone":     {func(e evidence) { delete(e.Jobs, "open-1") }, Lost},
		"a retry adds a job again": {setJob("open-2", "a", api.PhaseSucceeded), WrongAddition},
		"an unlisted job runs":     {addStamps("open-2"), WrongAddition},
		"a name is another job's":  {setJob("open-1", "a", api.PhaseSucceeded), WrongAddition},
		"a retry gets other names": {func(e evidence) { additions(e)[0].Replies[1] = []string{"open-1"} }, WrongAddition},
		"a reply names too many jobs": {func(e evidence) {
			e.OpenBatches[0].Additions = append(additions(e), Addition{JobIDs: []string{"c"}, Replies: [][]string{{"open-0", "open-1"}}})
		}, WrongAddition},
		"an added job starts twice":   {addStamps("open-1"), StartedTwice},
		"a dependant runs early":      {func(e evidence) { slices.Reverse(e.Stamps[3:5]) }, RanTooEarly},
		"a read shows it completed":   {func(e evidence) { e.OpenBatches[0].BeforeClose.Condition = api.ConditionCompleted }, CompletedEarly},
		"it closes by itself":         {func(e evidence) { e.OpenBatches[0].BeforeClose.Open = false }, CompletedEarly},
		"an event shows it completed": {func(e evidence) { slices.Reverse(e.Events[:2]) }, CompletedEarly},
		"a close has no event":        {func(e evidence) { e.Events = e.Events[1:] }, WrongEvents},
		"it never completes":          {func(e evidence) { e.Events[1].Batch.Condition = api.ConditionActive }, NeverEnded},
		"no batch is open":            {func(e evidence) { e.OpenBatches = nil }, NotExercised},
		"no addition is repeated":     {func(e evidence) { additions(e)[0].Replies = [][]string{{"open-0"}} }, NotExercised},
		"no addition has dependsOn":   {func(e evidence) { additions(e)[1].DependsOn = nil }, NotExercised},
		"no open batch runs dry":      {func(e evidence) { e.OpenBatches[0].BeforeClose.Counts.Succeeded = 1 }, NotExercised},

		"a tick runs twice":            {addEvent(runEvent("replace", "r3", 19)), TickRanTwice},
		"the next tick is on time":     {addEvent(runEvent("replace", "r3", 20)), ""},
		"a run precedes all ticks":     {addEvent(runEvent("replace", "r0", -1)), StartedEarly},
		"runs overlap under Forbid":    {func(e evidence) { slices.Reverse(e.Stamps[7:9]) }, RunsOverlap},
		"the API names another owner":  {func(e evidence) { e.Events[2].Batch.SubmittedBy = "cron" }, WrongOwner},
		"the API names no schedule":    {func(e evidence) { e.Events[2].Batch.Schedule = "" }, WrongOwner},
		"a pod has another owner":      {func(e evidence) { e.KubeJobs[0].Owner = "cron" }, WrongOwner},
		"no run follows the faults":    {func(e evidence) { e.Events = e.Events[:6] }, StoppedTicking},
		"no run comes during a fault":  {func(e evidence) { e.FaultsEnded = afterNoon(6) }, NotExercised},
		"no run outlasts a tick":       {func(e evidence) { e.Stamps[7].Time = afterNoon(10) }, NotExercised},
		"only one run of Forbid began": {func(e evidence) { e.Stamps = e.Stamps[:8] }, NotExercised},
		"Replace never stops a run":    {func(e evidence) { e.Events[5].Action = "" }, NotExercised},
	} {
		evidence := soundLaterRun()
		c.spoil(&evidence)
		findings := CheckLater(evidence)
		if (len(findings) == 0) != (c.want == "") || slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind != c.want }) {
			t.Errorf("%s: got %v, want only %q", name, findings, c.want)
		}
	}
}
