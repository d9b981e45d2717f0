package batch

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	defaultMaxRestarts = 3
	defaultBackoff     = 10 * time.Second
	longestBackoff     = 10 * time.Minute
)

// conclude follows an ended attempt with the next one, or lets its result be the job's.
func (j *Job) conclude(b *Batch, now time.Time) {
	a := j.Current
	switch {
	case j.Restart && !j.Removed && !b.Removed:
		j.advance()
	case !j.Halting(b) && j.restartByPolicy(b, now):
	default:
		j.Phase, j.Running, j.Cause, j.Ended = a.Phase, false, a.Cause, a.Ended
		j.Stop, j.Restart = Cause{}, false
	}
	j.followDependencies(b, now)
}

// restartByPolicy queues another attempt if the restart policy asks for one.
func (j *Job) restartByPolicy(b *Batch, now time.Time) bool {
	a := j.Current
	policy := a.Policy.RestartPolicy
	if policy == nil || !policyCovers(policy.When, a) || b.UntilMet && a.Phase == api.PhaseSucceeded {
		return false
	}
	if policy.ResetAfterSeconds > 0 && a.runTime() >= time.Duration(policy.ResetAfterSeconds)*time.Second {
		j.Restarts = 0
	}
	if !restartsLeft(policy, j.Restarts, b.UntilMet) {
		return false
	}
	if a.Cause.Reason == ReasonOOMKilled && policy.MemoryFactor > 1 {
		ceiling := api.ResourceList{}
		if a.Policy.MaxMemory != "" {
			ceiling["memory"] = a.Policy.MaxMemory
		}
		if raised := RaiseMemory(a.Policy.Resources, policy.MemoryFactor, ceiling); raised != nil {
			j.override(&Settings{Resources: raised})
		}
	}

	wait := backoff(policy, j.Restarts, a.Phase)
	j.Restarts++
	j.advance()
	j.Cause.Message = fmt.Sprintf("Attempt %d succeeded.", a.Number)
	if a.Phase == api.PhaseFailed {
		j.Cause.Message = fmt.Sprintf("Attempt %d failed with %s: %s", a.Number, a.Cause.Reason, a.Cause.Message)
	}
	if wait > 0 {
		j.NotBefore = now.Add(wait)
	}
	return true
}

func policyCovers(when api.RestartWhen, a *Attempt) bool {
	if a.Phase == api.PhaseStopped || a.Cause.Reason == ReasonRejected || a.failedForGood() {
		return false
	}
	switch when {
	case api.RestartWhenAlways:
		return true
	case api.RestartWhenOnFailure:
		return a.Phase == api.PhaseFailed
	case api.RestartWhenOnInfrastructureFailure:
		return a.Cause.Reason == ReasonStartTimeout || a.Cause.Reason == ReasonEvicted || a.Cause.Reason == ReasonOrphaned
	default:
		return false
	}
}

func restartsLeft(policy *api.RestartPolicy, spent int32, untilMet bool) bool {
	if policy.MaxRestarts != nil {
		return spent < *policy.MaxRestarts
	}
	return policy.When == api.RestartWhenAlways && !untilMet || spent < defaultMaxRestarts
}

func backoff(policy *api.RestartPolicy, spent int32, after api.Phase) time.Duration {
	first := defaultBackoff
	if policy.BackoffSeconds != nil {
		first = time.Duration(*policy.BackoffSeconds) * time.Second
	}
	if after == api.PhaseSucceeded || first >= longestBackoff {
		return first
	}
	return min(first<<min(spent, 10), longestBackoff)
}
