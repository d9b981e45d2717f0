package loop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

// These tests run in a synctest bubble, where time passes only while every goroutine waits.

// A rig is a supervisor whose subscriptions the test raises.
type rig struct {
	*Supervisor
	ctx       context.Context
	committed Signal
	log       strings.Builder
	began     time.Time
	setAside  setAsideList
}

func newRig(t *testing.T) *rig {
	ctx, end := context.WithCancelCause(t.Context())
	r := &rig{ctx: ctx, committed: NewSignal(), began: time.Now()}
	r.Supervisor = &Supervisor{
		Clock:     timing.RealClock(),
		Logger:    slog.New(slog.NewTextHandler(&r.log, nil)),
		Subscribe: func(store.Topic) (<-chan struct{}, func()) { return r.committed, func() {} },
		End:       end,
		Store:     &r.setAside,
	}
	return r
}

// timesOfSteps runs the loop until it has taken count steps, and says when each began.
func (r *rig) timesOfSteps(count int, l Loop) []time.Duration {
	var times []time.Duration
	step := l.Step
	l.Step = func(ctx context.Context) (time.Duration, error) {
		times = append(times, time.Since(r.began))
		if len(times) == count {
			r.End(nil)
		}
		return step(ctx)
	}
	r.Repeat(r.ctx, l)
	r.Wait()
	return times
}

func wantTimes(t *testing.T, got []time.Duration, want ...time.Duration) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("steps began at %v, want %v", got, want)
	}
}

func idle(context.Context) (time.Duration, error) { return IdleWait, nil }

func TestALoopLooksAgainWhenWokenAndWhenNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		due := NewSignal()
		time.AfterFunc(time.Second, due.Raise)
		time.AfterFunc(2*time.Second, r.committed.Raise)
		times := r.timesOfSteps(4, Loop{Due: due, Step: idle})
		wantTimes(t, times, 0, time.Second, 2*time.Second, 2*time.Second+IdleWait)
	})
}

func TestDrainGoesOnAtOnceWhileThereIsMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		left := 3
		step := Drain(func(context.Context) (bool, error) {
			left--
			return left > 0, nil
		})
		wantTimes(t, newRig(t).timesOfSteps(4, Loop{Step: step}), 0, 0, 0, IdleWait)
	})
}

func TestAFailedStepIsRetriedAndAnOutageIsLoggedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		err    error
		logged int
	}{
		"an outage":     {io.ErrUnexpectedEOF, 1},
		"another error": {errors.New("a bad row"), 3},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t)
				fail := func(context.Context) (time.Duration, error) { return 0, c.err }
				wantTimes(t, r.timesOfSteps(4, Loop{Name: "count", Step: fail}), 0, RetryWait, 2*RetryWait, 3*RetryWait)
				if got := strings.Count(r.log.String(), "could not count"); got != c.logged {
					t.Errorf("logged %d times, want %d:\n%s", got, c.logged, &r.log)
				}
			})
		})
	}
}

func TestALostLeaseEndsEveryLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.Repeat(r.ctx, Loop{Step: idle})
		r.Repeat(r.ctx, Loop{Step: func(context.Context) (time.Duration, error) {
			return 0, fmt.Errorf("write: %w", store.ErrDeposed)
		}})
		r.Wait()
		if cause := context.Cause(r.ctx); !errors.Is(cause, store.ErrDeposed) {
			t.Errorf("the leadership ended with %v", cause)
		}
	})
}

func TestALoopThatIsAlwaysWokenSlowsWithTheCluster(t *testing.T) {
	for changes, want := range map[float64]time.Duration{0: shortestPause, 200: 200 * time.Millisecond, 1e6: longestPause} {
		synctest.Test(t, func(t *testing.T) {
			due := NewSignal()
			wakeAgain := func(context.Context) (time.Duration, error) {
				due.Raise()
				return IdleWait, nil
			}
			times := newRig(t).timesOfSteps(20, Loop{Due: due, Step: wakeAgain, Activity: func() float64 { return changes }})
			if times[stepsWithoutPause] != 0 {
				t.Errorf("after %v changes, the first steps were held up: %v", changes, times)
			}
			if pause := (times[19] - times[18]).Round(time.Millisecond); pause != want {
				t.Errorf("after %v changes the pause is %v, want %v", changes, pause, want)
			}
		})
	}
}

func TestAPanicInAStepIsAFailureOfThatStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		explode := func(context.Context) (time.Duration, error) { panic("a bad row") }
		wantTimes(t, r.timesOfSteps(2, Loop{Name: "count", Step: explode}), 0, RetryWait)
		if !strings.Contains(r.log.String(), "panic: a bad row") {
			t.Errorf("the log is:\n%s", &r.log)
		}
	})
}

func TestAPanicOutsideAStepEndsTheLeadershipAndNotTheProcess(t *testing.T) {
	r := newRig(t)
	r.Go(func() { panic("a bug") })
	r.Wait()
	if cause := context.Cause(r.ctx); cause == nil || !strings.Contains(cause.Error(), "a bug") {
		t.Errorf("the leadership ended with %v", cause)
	}
}
