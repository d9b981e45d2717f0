package batch

import (
	"testing"
	"time"
)

func TestANameIsFreedOnceNoCreateCanLandAndNobodyWantsTheJob(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	ended := Attempt{Ended: now.Add(-time.Minute)}
	held := Attempt{Ended: ended.Ended, NameHeldUntil: now.Add(time.Second)}
	noLongerHeld := Attempt{Ended: ended.Ended, NameHeldUntil: now}
	endedByAFastClock := Attempt{Ended: now.Add(time.Minute)}

	for name, c := range map[string]struct {
		attempt Attempt
		facts   ReleaseFacts
		want    ReleaseStep
	}{
		"nothing keeps it":        {ended, ReleaseFacts{JobPresent: true}, ReleaseStep{}},
		"a node's clock is ahead": {endedByAFastClock, ReleaseFacts{JobPresent: true}, ReleaseStep{}},
		"held and taken":          {held, ReleaseFacts{JobPresent: true}, ReleaseStep{Wait: time.Second}},
		"held and free":           {held, ReleaseFacts{}, ReleaseStep{Wait: time.Second, Occupy: true}},
		"held and removed":        {held, ReleaseFacts{Removed: true}, ReleaseStep{Wait: time.Second, Occupy: true}},
		"the hold is over":        {noLongerHeld, ReleaseFacts{}, ReleaseStep{}},
		"kept":                    {ended, ReleaseFacts{JobPresent: true, KeepFinishedFor: time.Hour}, ReleaseStep{Wait: 59 * time.Minute}},
		"kept for long enough":    {ended, ReleaseFacts{JobPresent: true, KeepFinishedFor: time.Minute}, ReleaseStep{}},
		"kept but removed":        {ended, ReleaseFacts{JobPresent: true, KeepFinishedFor: time.Hour, Removed: true}, ReleaseStep{}},
		"nothing left to keep":    {ended, ReleaseFacts{KeepFinishedFor: time.Hour}, ReleaseStep{}},
	} {
		c.facts.Now = now
		if got := DecideRelease(&c.attempt, c.facts); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
