package loop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// A setAsideList keeps what a supervisor would show to callers.
type setAsideList struct {
	mu      sync.Mutex
	actions map[int64]string
}

func (l *setAsideList) RecordSetAside(_ context.Context, actions map[int64]string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.actions = actions
	return nil
}

func (l *setAsideList) BatchName(_ context.Context, key int64) (string, error) {
	return fmt.Sprint("batch-", key), nil
}

func (l *setAsideList) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return fmt.Sprint(l.actions)
}

func batchRow(key int64) Row { return Row{Batch: key} }

func TestARowThatKeepsFailingIsSetAsideAndTriedAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		defer r.End(nil)
		r.ShowSetAside(r.ctx)
		var calls []string
		task := Task[int64]{Action: "count", RowOf: batchRow, Do: func(_ context.Context, keys []int64) ([]int64, error) {
			calls = append(calls, fmt.Sprint(keys))
			if slices.Contains(keys, 2) {
				return nil, errors.New("a bad row")
			}
			return []int64{3}, nil
		}}
		runAndWait := func(wantCalls, wantLeft, wantShown string, wait time.Duration) {
			t.Helper()
			calls = nil
			left, err := task.Run(r.ctx, r.Supervisor, []int64{1, 2, 3})
			time.Sleep(wait)
			got := fmt.Sprint(calls, left, &r.setAside, err)
			if want := wantCalls + " " + wantLeft + " " + wantShown + " <nil>"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}

		runAndWait("[[1 2 3] [1] [2] [3]]", "{[3] [2]}", "map[]", RetryWait/2)
		runAndWait("[[1 3]]", "{[3] [2]}", "map[]", RetryWait)
		runAndWait("[[1 3] [2]]", "{[3] [2]}", "map[]", RetryWait)
		runAndWait("[[1 3] [2]]", "{[3] [2]}", "map[2:count]", RetryWait)
		runAndWait("[[1 3]]", "{[3] [2]}", "map[2:count]", setAsideRest)
		task.Do = func(context.Context, []int64) ([]int64, error) { return nil, nil }
		runAndWait("[]", "{[] []}", "map[]", RetryWait)
		if log := r.log.String(); strings.Count(log, "batch=batch-2") != 3 || !strings.Contains(log, "set aside: could not count") {
			t.Errorf("the log is:\n%s", log)
		}
	})
}

func TestARowThatPanicsIsSetAsideAtOnceAndForgottenWithItsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		defer r.End(nil)
		r.ShowSetAside(r.ctx)
		task := Task[int64]{Action: "count", RowOf: batchRow, Do: func(_ context.Context, keys []int64) ([]int64, error) {
			if slices.Contains(keys, 2) {
				panic("a bad row")
			}
			return nil, nil
		}}
		left, err := task.Run(r.ctx, r.Supervisor, []int64{1, 2})
		time.Sleep(RetryWait)
		if got := fmt.Sprint(left, &r.setAside, err); got != "{[] [2]} map[2:count] <nil>" {
			t.Errorf("got %s", got)
		}
		time.Sleep(setAsideRest + forgetFailureAfter)
		if got := r.setAside.String(); got != "map[]" {
			t.Errorf("long after its last try: %s", got)
		}
	})
}

func TestAnOutageIsBlamedOnNoRow(t *testing.T) {
	r := newRig(t)
	calls := 0
	task := Task[int64]{RowOf: batchRow, Do: func(context.Context, []int64) ([]int64, error) {
		calls++
		return nil, io.ErrUnexpectedEOF
	}}
	left, err := task.Run(r.ctx, r.Supervisor, []int64{1, 2})
	if err == nil || calls != 1 || len(left.Failed) != 2 || task.Resting(r.Supervisor, 1) {
		t.Errorf("got %v and %v after %d calls", left, err, calls)
	}
}

func TestALoopComesBackToALockedBatchAndServesTheOthersMeanwhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		stepsLeft := 2 // of the batch that is free
		turns := Turns{
			Find: func(context.Context, store.Cursors) ([]store.Turn, error) {
				found := []store.Turn{{Component: "locked", Batches: []int64{1}}}
				if stepsLeft > 0 {
					found = append(found, store.Turn{Component: "free", Batches: []int64{2}})
				}
				return found, nil
			},
			Do: func(_ context.Context, batches []int64) ([]int64, error) {
				if batches[0] == 2 {
					stepsLeft--
				}
				return []int64{1}, nil
			},
		}
		wantTimes(t, r.timesOfSteps(4, Loop{Step: turns.Step(r.Supervisor)}), 0, 0, 0, LockedWait)
	})
}

func attemptOf(component string, batchKey int64, seq int) store.AttemptRef {
	return store.AttemptRef{Component: component, Job: batch.JobKey{Batch: batchKey, Seq: int32(seq)}}
}

func TestAQueueTakesTurnsAndHandsEachAttemptToOneTaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		defer r.End(nil)
		queue := NewQueue(r.ctx, r.Supervisor, func(string) float64 { return 0 })
		groups := map[string]chan []store.AttemptRef{"busy": make(chan []store.AttemptRef), "quiet": make(chan []store.AttemptRef)}
		for seq := range maxGroup {
			queue.Add(attemptOf("busy", 1, seq))
			queue.Add(attemptOf("busy", 1, seq))
		}
		late := attemptOf("busy", 2, 0)
		queue.Add(late)
		queue.Serve(func(_ context.Context, group []store.AttemptRef) { groups[group[0].Component] <- group })

		// The busy component's handler is stuck until its group is received.
		queue.Add(attemptOf("quiet", 3, 0))
		<-groups["quiet"]
		if group := <-groups["busy"]; len(group) != maxGroup || group[1] != late {
			t.Fatalf("the first group has %d attempts, and its second is %v", len(group), group[1])
		}

		queue.Add(late)
		if group := <-groups["busy"]; !slices.Equal(group, []store.AttemptRef{attemptOf("busy", 1, maxGroup-1)}) {
			t.Errorf("while an attempt is in work, the next group is %v", group)
		}
		queue.Done(late)
		if group := <-groups["busy"]; !slices.Equal(group, []store.AttemptRef{late}) {
			t.Errorf("once it is done, the next group is %v", group)
		}
	})
}

func TestInTurnAlternatesComponentsAndThenBatches(t *testing.T) {
	refs := []store.AttemptRef{attemptOf("a", 1, 0), attemptOf("a", 1, 1), attemptOf("a", 2, 0), attemptOf("b", 3, 0)}
	got := InTurn(refs, func(ref store.AttemptRef) store.AttemptRef { return ref })
	if want := []store.AttemptRef{refs[0], refs[3], refs[2], refs[1]}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestARowThatTimesOutIsTriedAloneAndRestsForLonger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		const timeout = 30 * time.Second
		task := Task[int64]{RowOf: batchRow, Do: func(_ context.Context, keys []int64) ([]int64, error) {
			if !slices.Contains(keys, 1) {
				return nil, nil
			}
			time.Sleep(timeout)
			return nil, &pgconn.PgError{Code: "57014"}
		}}
		left, err := task.Run(r.ctx, r.Supervisor, []int64{1, 2})
		time.Sleep(timeout)
		if err != nil || !slices.Equal(left.Failed, []int64{1}) || !task.Resting(r.Supervisor, 1) {
			t.Errorf("got %v and %v", left, err)
		}
	})
}

func TestABacklogGivesWayToAWriteBackThatFoundItsBatchLocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		defer r.End(nil)
		var lock sync.Mutex
		endless := Turns{
			Find: func(context.Context, store.Cursors) ([]store.Turn, error) {
				return []store.Turn{{Batches: []int64{1}}}, nil
			},
			Do: func(ctx context.Context, batches []int64) ([]int64, error) {
				if !lock.TryLock() {
					return batches, nil
				}
				defer lock.Unlock()
				r.Clock.Sleep(ctx, 77*time.Millisecond)
				return nil, nil
			},
		}
		r.Repeat(r.ctx, Loop{Step: endless.Step(r.Supervisor)})
		synctest.Wait()

		queue := NewQueue(r.ctx, r.Supervisor, func(string) float64 { return 1e6 })
		tries := 0
		queue.Serve(func(_ context.Context, group []store.AttemptRef) {
			defer queue.Done(group[0])
			tries++
			if lock.TryLock() || tries == 100 {
				r.End(nil)
				return
			}
			queue.AddLeftovers(Leftovers[store.AttemptRef]{Locked: group})
		})
		queue.Add(attemptOf("compute", 1, 0))
		r.Wait()
		if tries != 5 {
			t.Errorf("the write-back took %d tries, want the first after the backlog's step", tries)
		}
	})
}

func TestABacklogIsNotStarvedByGivingWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		for {
			r.WantBatch(1)
			if _, free := r.giveWay([]int64{1}); len(free) > 0 || time.Since(r.began) > time.Second {
				break
			}
			time.Sleep(LockedWait)
		}
		if waited := time.Since(r.began); waited != giveWayFor {
			t.Errorf("the backlog had its next try after %v", waited)
		}
	})
}
