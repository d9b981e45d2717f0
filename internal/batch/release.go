package batch

import "time"

// ReleaseFacts are what decides, beside the attempt itself, whether an ended attempt's objects may go.
type ReleaseFacts struct {
	Now time.Time
	// JobPresent says that a Job of ours, the real one or a placeholder, has the attempt's name.
	JobPresent bool
	// Removed says that the job or its batch has been deleted.
	Removed         bool
	KeepFinishedFor time.Duration
}

// A ReleaseStep is what to do about an ended attempt's objects. The zero value says to delete them.
type ReleaseStep struct {
	// Wait is how long they must stay.
	Wait time.Duration
	// Occupy asks for a placeholder under the attempt's name meanwhile.
	Occupy bool
}

// DecideRelease says whether an ended attempt's name may be freed. Two things keep it taken:
//
//  1. A create that got no answer may still land. If it found the name free, it would run
//     the job after its end. So some Job must have the name until NameHeldUntil.
//  2. The configuration may ask to keep finished Jobs for people to inspect. That
//     is only a convenience, so it gives way when the job is deleted.
func DecideRelease(a *Attempt, facts ReleaseFacts) ReleaseStep {
	held := a.NameHeldUntil.Sub(facts.Now)
	if held > 0 {
		return ReleaseStep{Wait: held, Occupy: !facts.JobPresent}
	}

	worthKeeping := facts.KeepFinishedFor > 0 && facts.JobPresent && !facts.Removed
	keepLeft := facts.KeepFinishedFor - facts.Now.Sub(a.Ended)
	if worthKeeping && keepLeft > 0 {
		return ReleaseStep{Wait: keepLeft}
	}
	return ReleaseStep{}
}
