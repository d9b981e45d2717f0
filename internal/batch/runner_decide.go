package batch

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	// RunnerContainer is the init container that copies the runner into a shared pod.
	RunnerContainer = "batchyard-runner"

	// jobsPerFailedStart is how many queued jobs a runner that never started takes with it, in a batch with no
	// maxParallel. A batch's first runners together then fail as many as would have been starting in pods of their own.
	jobsPerFailedStart = 25

	// longestRunnerBackoff is where the doubling of the wait after a failed runner stops.
	longestRunnerBackoff = time.Minute
)

// A LastWord is what a runner left in its pod's termination message. It is a stored format.
// The type of that name in internal/runner/protocol says what it proves.
type LastWord struct {
	Process string  `json:"process"`
	Number  int64   `json:"number"`
	End     *RunEnd `json:"end,omitempty"`
}

// A Victim is a run whose log was not handed in, and can be had only from its pod's. It is a stored format.
type Victim struct {
	Seq     int32 `json:"seq"`
	Attempt int32 `json:"attempt"`
	Run     int   `json:"run"`
}

// A FailedStart asks for some of the queued jobs of a runner's shape to be failed, with [Job.FailForRunner].
type FailedStart struct {
	Jobs  int // at most
	Cause Cause
}

// Covers reports whether a queued job with these effective settings would have failed so in a pod of its own.
func (f FailedStart) Covers(r *Runner, j *Job, settings Settings, now time.Time) bool {
	if !SamePod(settings, r.Settings) {
		return false
	}
	if f.Cause.Reason != ReasonStartTimeout {
		return true
	}
	timeout := StartTimeoutOf(settings)
	return timeout > 0 && due(j.Updated.Add(timeout), now)
}

// DecideRunner is [Decide] for a runner. held is the job that it holds, or nil.
//
// The runner's Kubernetes Job is created, watched and deleted by the same rules as a job's. Only when
// its pod cannot be running any more does that touch the job that it holds, whatever silence came before.
func DecideRunner(b *Batch, r *Runner, held *Job, o Observation, m Moment) (Step, FailedStart) {
	if r.Over {
		return Step{}, FailedStart{}
	}
	a := r.Attempt
	if o.ClusterGivenUp {
		b.dismiss(r, m.Now)
	}

	// Decide reads what is wanted from a job and its batch. Holds, dependencies and until are not a runner's concern.
	standIn := &Job{Key: r.Key, Attempt: a.Number, Phase: a.Phase, Current: a}
	if r.Dismissed {
		standIn.Stop = Cause{Reason: ReasonStopRequested, Message: "The runner was no longer needed."}
	}
	step := Decide(&Batch{Removed: b.Removed}, standIn, o, m)

	pod := r.ownPod()
	r.ImageID = pod.ImageID
	r.Deadline = cmp.Or(pod.Deadline, r.Deadline)

	if Ended(a.Phase) {
		return step, b.endRunner(r, held, m.Now)
	}
	if b.Removed || a.givenUp() || !pod.DeleteBy.IsZero() || pod.containerIsOver() {
		b.retire(r, m.Now)
	}

	// A controller such as Kueue has taken the pod away, and would make another later. That one would be refused.
	if r.Process != "" && HeldReason(a.Cause.Reason) && !r.Dismissed {
		b.dismiss(r, m.Now)
		step.LookAt = m.Now
	}

	// To its jobs, a runner has started only once it has called.
	if r.starting() && !pod.Started.IsZero() && a.Policy.startTimeout() > 0 {
		deadline := pod.Started.Add(max(a.Policy.startTimeout(), leastTimeToCall))
		step.LookAt = earliest(step.LookAt, deadline)
		if due(deadline, m.Now) {
			const format = "The runner in pod %s did not call the server within %s. Check that pods can reach the configuration's url."
			a.GaveUp = Cause{Reason: ReasonStartTimeout, Message: fmt.Sprintf(format, pod.Name, deadline.Sub(pod.Started))}
			b.retire(r, m.Now)
		}
	}
	return step, FailedStart{}
}

// leastTimeToCall keeps a very short start time-out from ending a runner that is just about to call.
const leastTimeToCall = 10 * time.Second

// ownPod gives the pod of the process that has called, or before that the newest. It is the zero Pod if that was not seen.
func (r *Runner) ownPod() Pod {
	if r.Process == "" {
		return r.Attempt.lastPod()
	}
	if i := indexOfPod(r.Attempt.Pods, r.Pod); i >= 0 {
		return r.Attempt.Pods[i]
	}
	return Pod{}
}

// endRunner frees the slot of a runner whose attempt has ended, and draws the consequences for the jobs.
func (b *Batch) endRunner(r *Runner, held *Job, now time.Time) FailedStart {
	if held != nil {
		r.settleHeldJob(b, held, now)
	}
	b.changeRunner(r, func() {
		r.Retired = cmp.Or(r.Retired, now)
		r.Job = nil
		r.Over = true
	})

	if r.Process != "" || r.Attempt.Phase == api.PhaseStopped || r.Dismissed {
		return FailedStart{}
	}
	return b.noteFailedStart(r, now)
}

// settleHeldJob ends the run of the one job that a runner held when its pod ended.
func (r *Runner) settleHeldJob(b *Batch, j *Job, now time.Time) {
	// 1. The runner has handed in the program's end, and only the cause was missing.
	if j.AwaitsPodsEnd() {
		j.finishRun(b, RunCutShort, r.causeOfEnd(), now)
		return
	}

	// 2. Its last word may show that the job never started, or how it ended. Otherwise the job ended with the pod.
	pod := r.ownPod()
	end := RunEnd{Kind: RunCutShort, Report: r.Attempt.Report, ReportError: pod.ReportError}
	if word := pod.LastWord; word != nil && word.Process == r.Process {
		switch {
		case word.Number == r.Exchanges:
			end = RunEnd{Kind: RunNotStarted}
		case word.Number == r.Exchanges+1 && word.End != nil:
			end = *word.End
		}
	}
	if end.Kind == RunSucceeded && j.Current.Policy.Outputs && !end.Outputs.Stored {
		// The program had ended, but the pod's end cut its outputs short.
		end.Kind = RunCutShort
	}
	if end.Kind == RunCutShort {
		end.Cause = r.causeOfEnd()
		if end.Cause.Reason == ReasonOOMKilled && end.ExitCode == nil {
			// The kernel kills the whole container, so the container's end is the program's.
			end.Kind = RunFailed
			end.ExitCode = pod.ExitCode
			end.Shown = pod.Shown
		}
		if r.Attempt.GaveUp.Reason == ReasonOrphaned {
			// The program may still be running, so a stop must not be shown as done.
			end.Kind = RunFailed
		}
	}

	if end.Kind != RunNotStarted {
		a := j.Current
		a.recordRunEnd(end, latest(a.lastPod().Started, earliest(pod.Ended, now)))
		if i := indexOfPod(r.Attempt.Pods, r.Pod); i >= 0 {
			r.Attempt.Pods[i].Victim = &Victim{Seq: j.Key.Seq, Attempt: a.Number, Run: a.RunNumber()}
		}
	}
	j.finishRun(b, end.Kind, end.Cause, now)
}

// causesOfPods are those that say what happened to a pod. Any other is about the runner's own exit code.
var causesOfPods = []string{
	ReasonOOMKilled, ReasonEvicted, ReasonOrphaned, ReasonDeadlineExceeded, ReasonProbeFailed, ReasonStartError,
}

// causeOfEnd says why the runner's pod ended, for a job that it cut short.
func (r *Runner) causeOfEnd() Cause {
	a := r.Attempt
	pod := r.ownPod()
	switch {
	case a.Phase == api.PhaseFailed && slices.Contains(causesOfPods, a.Cause.Reason):
		return a.Cause
	case pod.Interrupted() || slices.Contains(causesOfPods, pod.Cause.Reason):
		return failureOf(pod)
	case pod.ExitCode != nil:
		const format = "The runner in pod %s ended with exit code %d while the program ran."
		return Cause{Reason: ReasonEvicted, Message: fmt.Sprintf(format, pod.Name, *pod.ExitCode)}
	default:
		return Cause{Reason: ReasonOrphaned, Message: "The shared pod disappeared while the program ran, so the outcome is unknown."}
	}
}

// noteFailedStart deals with a runner that ended before its first call.
//
// If a pod of a job's own would have failed in the same way, jobs fail as they would have. Otherwise the fault is the
// runner's, and may pass. Its crew then backs off, and the jobs wait until their start time-out.
func (b *Batch) noteFailedStart(r *Runner, now time.Time) FailedStart {
	crew := b.ensureCrew(r.Shape)
	cause := r.Attempt.Cause
	othersServe := crew.Serving > 0

	failed := FailedStart{Jobs: jobsPerFailedStart, Cause: cause}
	if b.MaxParallel > 0 {
		failed.Jobs = 1
	}
	if !othersServe {
		switch {
		case cause.Reason == ReasonRejected, cause.Reason == ReasonStartTimeout:
			return failed
		case cause.Reason == ReasonInitFailed && !r.ownPod().RunnerNotCopied:
			return FailedStart{Jobs: 1, Cause: cause}
		}
	}

	crew.LastFailure = cause.Reason + ": " + cause.Message
	if cause.Reason == ReasonExitCode {
		const format = "Its runner exited with code %d. %s"
		crew.LastFailure = fmt.Sprintf(format, *cmp.Or(r.Attempt.ExitCode, new(int32)), r.ownPod().Shown.Message)
	}
	crew.FailingSince = cmp.Or(crew.FailingSince, r.Claimed)

	timeout := r.Attempt.Policy.startTimeout()
	if !othersServe && timeout > 0 && due(crew.FailingSince.Add(timeout), now) {
		const format = "No shared pod took the job within %s. %s"
		failed.Cause = Cause{Reason: ReasonStartTimeout, Message: fmt.Sprintf(format, timeout, crew.LastFailure)}
	} else {
		failed = FailedStart{}
	}

	// Runners that were started together fail together, and that counts once.
	if crew.Failures == 0 || !r.Claimed.Before(crew.NotBefore) {
		crew.NotBefore = now.Add(min(time.Second<<min(crew.Failures, maxDoublings), longestRunnerBackoff))
		crew.Failures++
	}
	return failed
}
