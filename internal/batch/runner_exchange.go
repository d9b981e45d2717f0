package batch

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	// longestIdle is how long a runner waits for a job that is not ready, such as a dependant of the last one.
	// It is about what another pod would cost.
	longestIdle = workWorthARunner

	// longestIdleWhileOpen is how long it waits for a job to be added to its batch. It must be below silencePatience.
	longestIdleWhileOpen = 15 * time.Second

	// An idle runner asks again after half of the time that it has been idle, up to longestIdlePause.
	longestIdlePause = 250 * time.Millisecond
)

// A RunnerCall is one exchange, as the runner sent it. An exchange has these steps:
//
//  1. [Runner.Judge] tells a new call from a repeat, and from one that is refused.
//  2. [Batch.TakeCall] stores the result of the runner's last job.
//  3. If [Batch.RetireOrServe] allows it, [Batch.Offer] offers the runner the next queued job of its shape.
//  4. If it has no job after that, [Batch.LeaveIdle] has it wait or retire.
//
// The reply follows from the runner's state alone, so a repeat gets the same one.
type RunnerCall struct {
	Process   string
	Number    int64
	Pod, Node string
	End       *RunEnd // of the job that the last reply gave
	Leaving   bool
}

// Judge says whether a call repeats the last one, or why it is refused.
func (r *Runner) Judge(call RunnerCall) (repeat bool, refusal string) {
	switch {
	case r.Over:
		return false, "this runner's pod has been given up"
	case r.Process != "" && call.Process != r.Process:
		return false, "another process of this runner's Kubernetes Job has called first"
	case r.Process != "" && call.Number == r.Exchanges:
		return true, ""
	case call.Number != r.Exchanges+1:
		// The call is a stale copy that nobody waits for, or the database has lost commits.
		return false, "the runner's exchanges are out of step with the database"
	case r.Job != nil && call.End == nil, r.Job == nil && call.End != nil:
		return false, "the runner and the database disagree on whether it holds a job"
	default:
		return false, ""
	}
}

// TakeCall applies a new call. j is the job that the runner holds, or nil.
func (b *Batch) TakeCall(r *Runner, j *Job, call RunnerCall, now time.Time) {
	r.Exchanges = call.Number
	if r.Process == "" {
		b.join(r, call, now)
	}
	if call.Leaving {
		b.retire(r, now)
	}
	if j == nil {
		return
	}

	end := j.Current.requireOutputs(*call.End)
	if end.Kind != RunNotStarted {
		j.Current.recordRunEnd(end, now)
		b.Crews.Runs++
		b.Crews.Seconds += end.Measured.Seconds
	}
	if end.Kind == RunCutShort && !j.Halting(b) {
		// The runner was signalled, and cannot know why. The job stays with it until its pod has told the cause.
		b.retire(r, now)
		return
	}
	j.finishRun(b, end.Kind, end.Cause, now)
	b.changeRunner(r, func() { r.Job = nil })
	r.StopSeen = time.Time{}
}

// join binds the runner to the process that has called. It also shows that runners of this shape can start.
func (b *Batch) join(r *Runner, call RunnerCall, now time.Time) {
	b.changeRunner(r, func() { r.Process = call.Process })
	r.Pod = call.Pod
	r.Node = call.Node
	r.Joined = now

	crew := b.ensureCrew(r.Shape)
	crew.LastJoined = now
	crew.Left = nil
	crew.Failures = 0
	crew.LastFailure = ""
	crew.FailingSince = time.Time{}
	crew.NotBefore = time.Time{}
}

// RetireOrServe retires a runner with no job that should give its slot up, and reports whether it may have a job now.
func (b *Batch) RetireOrServe(r *Runner, now time.Time) bool {
	if !r.serving() || r.Job != nil {
		return false
	}

	crew := b.Crew(r.Shape)
	inTheWay := crew.YieldIn == nil || slices.Contains(crew.YieldIn, r.Cluster)
	othersWait := crew.Keep != nil && crew.Serving > *crew.Keep && inTheWay
	overLimit := b.MaxParallel > 0 && b.servingRunners() > b.MaxParallel
	old := now.Sub(r.Joined) >= runnerLife

	// A runner that has just started gets one job even if others wait. Otherwise
	// two batches could hand a slot back and forth, and neither would run anything.
	yields := othersWait && r.Runs > 0
	if b.Removed || b.onHold() || overLimit || old || yields {
		b.retire(r, now)
		return false
	}
	return b.letsJobsStart()
}

// EndMayChangeQueue reports whether the end of a run can stop the batch's other jobs. That
// is worked out only when the edit is saved, so no job may be handed out in the same edit.
func (b *Batch) EndMayChangeQueue(j *Job) bool {
	mayExceedTolerance := b.Tolerance != "" && j.Phase == api.PhaseFailed
	return mayExceedTolerance || b.untilUnmet()
}

// An OfferResult says what came of offering a job to a runner.
type OfferResult int

// The results of an offer.
const (
	OfferTaken       OfferResult = iota
	OfferWrongPod                // the job has moved to another lane, and the runner can take the next
	OfferRunnerSpent             // the runner has retired, and the job is still queued
)

// Offer starts a queued job of the runner's shape, if the runner suits it. settings are the job's effective ones.
func (b *Batch) Offer(r *Runner, j *Job, revision *Revision, settings Settings, now time.Time) OfferResult {
	// A shape is only a hash, and after a restart's overrides it says little. The settings decide.
	if !SamePod(settings, r.Settings) {
		j.Shape = j.Shape*31 + SharedShapeOf(settings)
		return OfferWrongPod
	}

	// A pod that was made for so long a job takes it as its first in any case, since a new one might be no better off.
	needed := time.Duration(*settings.TimeLimitSeconds+revision.GraceSeconds()) * time.Second
	madeForShorter := *r.Settings.TimeLimitSeconds < *RunnerSettings(settings).TimeLimitSeconds
	if now.Add(needed).After(r.Deadline) && (r.Runs > 0 || madeForShorter) {
		b.retire(r, now)
		return OfferRunnerSpent
	}

	j.beginRun(r, revision.AttemptPolicy(settings), now)
	b.changeRunner(r, func() { r.Job = new(j.Key.Seq) })
	r.Runs++
	r.IdleSince = time.Time{}
	return OfferTaken
}

// LeaveIdle deals with a serving runner that got no job. foundNone says that it was free to take one, and none was queued.
func (b *Batch) LeaveIdle(r *Runner, foundNone bool, now time.Time) {
	// A dependant or an instance is queued a moment after the end of another job.
	moreMayCome := b.Backlog() > 0 && (b.HasDependencies || b.Until != "")
	patience := longestIdle
	// Jobs that wait while this runner finds none may need another kind of pod, and so its slot.
	inTheWay := b.Backlog() > 0 && b.Live >= b.MostSlots()
	if b.Open && !inTheWay {
		moreMayCome = true
		patience = longestIdleWhileOpen
	}

	switch {
	case !r.serving() || r.Job != nil:
	case r.IdleSince.IsZero():
		// The queue does not show this edit yet, and the runner's own result may add to it.
		r.IdleSince = now
	case foundNone && !moreMayCome, now.Sub(r.IdleSince) >= patience:
		b.retire(r, now)
	}
}

// IdlePause is how long a runner with no job waits before it asks again.
func (r *Runner) IdlePause(now time.Time) time.Duration {
	return min(now.Sub(r.IdleSince)/2, longestIdlePause)
}

// AwaitsPodsEnd reports whether the job's program has ended, and the job waits only for its pod's cause.
func (j *Job) AwaitsPodsEnd() bool {
	return j.Running && j.Current.Shared() && !j.Current.lastPod().Ended.IsZero()
}
