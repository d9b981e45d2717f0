package batch

import "time"

// holdNameForLateCreate extends the time for which a create of the attempt's Job may still land.
//
// A create that went unanswered may yet reach the API server. So may one from an
// earlier leader, because the lease fences Postgres and not Kubernetes. Nobody
// knows whether or when that leader sent one, so it counts as sent just now.
func (a *Attempt) holdNameForLateCreate(o Observation, m Moment) {
	sent := o.UnansweredAt
	if a.UID == "" && a.Epoch != m.Epoch {
		sent = m.Now
		a.Epoch = m.Epoch
	}
	if sent.IsZero() {
		return
	}
	until := sent.Add(m.HoldNameFor)
	if until.After(a.NameHeldUntil) {
		a.NameHeldUntil = until
	}
}

// createMayLand reports whether a create that was sent earlier may still make the Job.
func (a *Attempt) createMayLand(now time.Time) bool {
	return now.Before(a.NameHeldUntil)
}

// CreateInDoubt reports whether the attempt has no known Job, although a create may have made one.
func (a *Attempt) CreateInDoubt() bool { return a.UID == "" && !a.NameHeldUntil.IsZero() }

// mayExistUnseen reports whether such a create may have made the Job already, without the watch showing it.
func (a *Attempt) mayExistUnseen(o Observation) bool {
	return !a.NameHeldUntil.IsZero() && !o.Confirmed
}

// decideUncreated decides for an attempt whose Kubernetes Job has never been seen.
// It asks for the Job to be created, unless the attempt is no longer wanted.
func decideUncreated(b *Batch, j *Job, o Observation, m Moment) Step {
	a := j.Current
	if o.CreateFailure.Final && !a.givenUp() {
		a.GaveUp = Cause{Reason: ReasonRejected, Message: o.CreateFailure.Message}
	}
	if a.CreateInDoubt() && !a.givenUp() {
		a.Moving = false
	}
	if a.Moving && !a.givenUp() {
		a.GaveUp = a.movedCause()
	}

	switch {
	case j.Halting(b) || a.givenUp():
		return endUncreated(b, j, o, m)

	case b.UntilMet && j.Attempt == 1:
		// The batch met its until condition after this instance was claimed.
		// An instance with a Job is left to finish, so be sure that there is none.
		if a.mayExistUnseen(o) {
			return Step{Action: ActionConfirm}
		}
		j.Removed = true
		return endUncreated(b, j, o, m)

	case j.Held || b.HoldsJobs():
		return holdUncreated(b, j, o, m)
	}

	a.noteCreateFailure(o.CreateFailure, m.Now)
	if a.givenUp() {
		return endUncreated(b, j, o, m)
	}
	return Step{Action: ActionCreate}
}

// endUncreated ends an attempt that has no Job. There is nothing to delete, but
// a late create would run the program after the job had been reported as ended.
// So while one may land, a placeholder must take the Job's name first.
func endUncreated(b *Batch, j *Job, o Observation, m Moment) Step {
	a := j.Current
	if !o.Occupied {
		if a.createMayLand(m.Now) {
			return Step{Action: ActionOccupy}
		}
		if a.mayExistUnseen(o) {
			return Step{Action: ActionConfirm}
		}
	}
	a.end(judge(b, j, nil), m.Now)
	return Step{}
}

// holdUncreated sends a suspended or postponed job back to the queue, which frees its slot.
//
// The job keeps its attempt number and needs the same name when it is resumed,
// so a placeholder is of no use. While a create may land, the attempt stays live,
// and a Job that does appear is adopted and runs.
func holdUncreated(b *Batch, j *Job, o Observation, m Moment) Step {
	a := j.Current
	if a.mayExistUnseen(o) {
		return Step{Action: ActionConfirm}
	}
	if a.createMayLand(m.Now) {
		a.Cause = holdCause(b, j)
		a.Stage = StageBlocked
		a.StartClock = time.Time{}
		return Step{LookAt: a.NameHeldUntil}
	}
	if j.Broken > 0 {
		// A dependency has failed since the claim. That change has already been
		// applied to this job, so back in the queue it would wait for ever.
		j.Stop = Cause{Reason: ReasonDependencyFailed, Message: dependsOnFailed}
		return endUncreated(b, j, o, m)
	}
	j.Current = nil
	j.Cause = Cause{}
	return Step{}
}
