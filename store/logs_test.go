package store

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestLogPiecesJoinIntoOneTail(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ref := s.claim()[0]
	for _, step := range []struct {
		what   string
		offset int64
		text   string
		whole  bool
		want   string
		cut    bool
	}{
		{what: "a first piece", text: "012", want: "012"},
		{what: "the next", offset: 3, text: "34", want: "01234"},
		{what: "the same again", offset: 3, text: "34", want: "01234"},
		{what: "a new leader that has not caught up", text: "01", want: "01234"},
		{what: "an overlap that passes the limit", offset: 2, text: "234567", want: "234567", cut: true},
		{what: "a piece after a gap", offset: 10, text: "ab", want: "ab", cut: true},
		{what: "the end", offset: 12, whole: true, want: "ab", cut: true},
		{what: "a capture after a whole one", offset: 12, text: "c", want: "ab", cut: true},
	} {
		piece := LogPiece{AttemptRef: ref, Pod: "pod", Offset: step.offset, Text: []byte(step.text), Final: step.whole, Whole: step.whole}
		noError(t, s.leader.SaveLogs(t.Context(), []LogPiece{piece}, 6))
		if tail, err := s.LogTail(t.Context(), ref, "pod"); err != nil || string(tail.Text) != step.want || tail.Cut != step.cut {
			t.Fatalf("%s: got %q, cut %t, %v", step.what, tail.Text, tail.Cut, err)
		}
	}
}

func TestAnEarlierLogIsPreferredOnlyUntilTheCurrentAttemptHasRun(t *testing.T) {
	t.Parallel()
	started := &batch.Attempt{Stage: batch.StageStarted}
	exited := &batch.Attempt{ExitCode: new(int32(1))}
	for name, c := range map[string]struct {
		attempt  int32
		phase    api.Phase
		current  *batch.Attempt
		upcoming bool
		want     bool
	}{
		"a first attempt has none before it": {attempt: 1, phase: api.PhaseWaiting},
		"queued again":                       {attempt: 2, phase: api.PhaseWaiting, want: true},
		"claimed again":                      {attempt: 2, phase: api.PhaseWaiting, current: &batch.Attempt{}, want: true},
		"a follower waits for the next":      {attempt: 2, phase: api.PhaseWaiting, upcoming: true},
		"stopped before it ran again":        {attempt: 2, phase: api.PhaseStopped, upcoming: true, want: true},
		"started again":                      {attempt: 2, phase: api.PhaseActive, current: started},
		"exited before it was seen to start": {attempt: 2, phase: api.PhaseFailed, current: exited},
	} {
		j := new(batch.Job)
		j.Attempt = c.attempt
		j.Phase = c.phase
		j.Current = c.current
		if got := prefersEarlierLog(j, c.upcoming); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}
