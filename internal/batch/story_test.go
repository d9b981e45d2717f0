package batch

import (
	"fmt"
	"strings"
	"time"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/batchyard/batchyard/api"
)

// A story takes one batch through the rules in memory, in edits as the store does.
type story struct {
	t       rapid.TB
	b       *Batch
	jobs    []*Job // by sequence number
	specs   []Spec
	until   *Until
	applied map[[2]int32]DependencyState // by needed job and dependant
	now     time.Time
	lazy    bool // requests and dependencies move only when the test says so

	loaded map[*Job]*Job
}

var storyRevision = &Revision{
	Component:    "compute",
	Settings:     Settings{Image: "app:1"},
	MaxResources: api.ResourceList{"memory": "300Mi"},
}

// PlanBatch is plan.Batch. That package imports this one, so plan_test.go hands it in from outside.
var PlanBatch func(*Revision, api.BatchScheduleDescription) (*Submission, Problems)

// beginStory submits a batch. A request with no descriptions gets one.
func beginStory(t rapid.TB, request string) *story {
	d := api.BatchScheduleDescription{}
	if err := yaml.UnmarshalStrict([]byte("{"+request+"}"), &d); err != nil {
		t.Fatal(err)
	}
	if d.JobScheduleDescriptions == nil {
		d.JobScheduleDescriptions = make([]api.JobScheduleDescription, 1)
	}
	submission, problems := PlanBatch(storyRevision, d)
	if problems != nil {
		t.Fatal(problems)
	}
	s := &story{t: t, specs: submission.Specs, applied: map[[2]int32]DependencyState{}, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	if d.Until != "" {
		s.until, _ = CompileUntil(d.Until)
	}
	var span Span
	s.b, span = Start(submission, "batch", "compute", "revision", s.now)
	s.makeJobs(span)
	for dependant, spec := range s.specs {
		for _, needed := range spec.DependsOn {
			s.applied[[2]int32{needed, int32(dependant)}] = DependencyPending
			s.jobs[needed].Needed = true
		}
	}
	return s
}

func (s *story) makeJobs(span Span) {
	for i := range span.Len {
		s.jobs = append(s.jobs, new(s.b.NewJob(span, i, &s.specs[s.b.SpecAt(span, i)])))
	}
}

func (s *story) load(seq int) *Job {
	j := s.jobs[seq]
	if s.loaded[j] == nil {
		s.loaded[j] = j.Clone()
	}
	s.b.CatchUp(j)
	return j
}

func (s *story) edit(change func()) {
	s.loaded = map[*Job]*Job{}
	change()
	for j, was := range s.loaded {
		s.b.Recount(was, j)
	}
	s.makeJobs(s.b.Settle(s.until, s.now))
	if !s.lazy {
		s.catchUp()
	}
}

// catchUp does all of the worker's backlog.
func (s *story) catchUp() {
	defer func(lazy bool) { s.lazy = lazy }(s.lazy)
	for s.lazy = true; len(s.b.Pending) > 0 || s.b.JobsWithStaleDependants > 0; {
		s.carryRequests(len(s.jobs))
		s.updateDependants(s.seqs()...)
	}
}

func (s *story) seqs() (all []int) {
	for seq := range s.jobs {
		all = append(all, seq)
	}
	return all
}

func (s *story) carryRequests(n int) {
	s.edit(func() {
		if len(s.b.Pending) > 0 {
			for seq := int(s.b.NextToCatchUp()); seq < min(int(s.b.NextToCatchUp())+n, len(s.jobs)); seq++ {
				s.load(seq)
			}
			s.b.Reached(s.b.NextToCatchUp() + int32(n))
		}
	})
}

// updateDependants applies the jobs' states to their dependants, in one edit and in this order.
func (s *story) updateDependants(seqs ...int) {
	s.edit(func() {
		var stale []*Job
		for _, seq := range seqs {
			if s.jobs[seq].DependantsStale {
				stale = append(stale, s.load(seq))
			}
		}
		for _, needed := range stale {
			needed.DependantsStale = false
			for dependant := range s.jobs {
				edge := [2]int32{needed.Key.Seq, int32(dependant)}
				if applied, ok := s.applied[edge]; ok && applied != needed.DependencyState() {
					s.load(dependant).ApplyDependency(s.b, applied, needed.DependencyState(), s.now)
					s.applied[edge] = needed.DependencyState()
				}
			}
		}
	})
}

func (s *story) mayStart(seq int) bool { return s.b.Launchable() && s.jobs[seq].Queued() }

func (s *story) claim(seq int) {
	if !s.mayStart(seq) {
		s.t.Fatalf("job %d may not start: %s", seq, s)
	}
	s.edit(func() {
		j := s.load(seq)
		j.Claim(storyRevision.AttemptPolicy(storyRevision.Effective(Settings{}, s.specs[j.Spec].Settings, j.Overrides)), "secret", 1)
	})
}

func (s *story) observe(seq int, o Observation) (step Step) {
	s.edit(func() {
		step = Decide(s.b, s.load(seq), o, Moment{Now: s.now, Epoch: 1, LostNodeAfter: time.Minute, HoldNameFor: time.Minute})
	})
	return step
}

func (s *story) runningPod() Observation {
	return Observation{
		Job:  &ClusterJob{UID: "uid", HadPod: true},
		Pods: []Pod{{Name: "pod", Node: "node", State: api.PodStateRunning, Started: s.now}},
	}
}

func (s *story) start(seqs ...int) {
	for _, seq := range seqs {
		s.claim(seq)
		s.observe(seq, s.runningPod())
	}
}

// end has the job's pod fail for the reason with exit code 3, or succeed if there is none.
func (s *story) end(seq int, reason string) {
	pod := s.jobs[seq].Current.lastPod()
	verdict := api.PhaseSucceeded
	pod.State = api.PodStateSucceeded
	pod.ExitCode = new(int32(0))
	pod.Done = true
	pod.Ended = s.now
	if reason != "" {
		pod.State = api.PodStateFailed
		pod.ExitCode = new(int32(3))
		pod.Cause = Cause{reason, "It failed."}
		verdict = api.PhaseFailed
	}
	s.observe(seq, Observation{Job: &ClusterJob{UID: "uid", Verdict: verdict, Ended: s.now}, Pods: []Pod{pod}, Confirmed: true})
}

// vanish shows the job's objects gone, as after a stop.
func (s *story) vanish(seq int) { s.observe(seq, Observation{Confirmed: true}) }

func (s *story) scale(count int32) {
	s.edit(func() {
		span, problems := s.b.Update(api.BatchUpdate{Count: &count}, s.now)
		s.makeJobs(span)
		if problems != nil {
			s.t.Fatal(problems)
		}
	})
}

func (s *story) pass(d time.Duration) {
	s.now = s.now.Add(d)
	s.edit(func() {
		for seq := range s.jobs {
			s.load(seq).EndBackoff(s.now)
		}
	})
}

// play takes steps such as "start 0, fail 0, restart Failed". A number names a job; with none, a request is on the batch.
func (s *story) play(steps string) *story {
	for step := range strings.SplitSeq(steps, ", ") {
		verb, argument, _ := strings.Cut(step, " ")
		seq := -1
		_, _ = fmt.Sscan(argument, &seq) // not every argument is a number
		switch {
		case step == "":
		case verb == "claim":
			s.claim(seq)
		case verb == "start":
			s.start(seq)
		case verb == "succeed", verb == "fail":
			if !s.jobs[seq].Live() {
				s.start(seq)
			}
			s.end(seq, map[string]string{"fail": ReasonExitCode}[verb])
		case verb == "gone":
			s.vanish(seq)
		case verb == "look":
			s.observe(seq, Observation{})
		case verb == "scale":
			s.scale(int32(seq))
		case verb == "wait":
			s.pass(time.Duration(seq) * time.Second)
		case verb == "upstream":
			s.edit(func() { s.b.ApplyDependency(s.b.After[0].Name, DependencyState(argument), s.now) })
		case seq >= 0:
			s.edit(func() { s.askJob(verb, s.load(seq)) })
		default:
			s.edit(func() { s.askBatch(verb, argument) })
		}
	}
	return s
}

func (s *story) askJob(verb string, j *Job) {
	switch verb {
	case "stop":
		j.RequestStop(StopRequested(), s.now)
	case "restart":
		j.RequestRestart(s.b, nil, s.now)
	case "suspend", "resume":
		j.Held = verb == "suspend"
	default:
		s.t.Fatalf("unknown step %s", verb)
	}
}

func (s *story) askBatch(verb, argument string) {
	switch verb {
	case "stop":
		s.b.RequestStop(StopRequested(), s.now)
	case "restart":
		var phases []api.Phase
		for _, phase := range strings.Fields(argument) {
			phases = append(phases, api.Phase(phase))
		}
		s.b.RequestRestart(phases, nil, s.now)
	case "suspend", "resume":
		s.b.Suspended = verb == "suspend"
	default:
		s.t.Fatalf("unknown step %s", verb)
	}
}

// String shows the batch's outcome or condition and its reason, then each job's reason or status, and #attempt after the first.
func (s *story) String() string {
	text := string(s.b.Condition)
	if s.b.Outcome != "" {
		text = string(s.b.Outcome)
	}
	text = strings.TrimSpace(text+" "+s.b.Reason()) + ":"
	for _, j := range s.jobs {
		switch status := s.b.JobStatus(j, nil); {
		case j.Removed && !j.Live():
			continue
		case status.Reason != "":
			text += " " + status.Reason
		default:
			text += " " + string(status.Status)
		}
		if j.Attempt > 1 {
			text += fmt.Sprint("#", j.Attempt)
		}
	}
	return text
}
