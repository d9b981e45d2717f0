package slots

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
)

func TestKeysTakeTurnsForSharedSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := NewShared[string](1, 1)
		proceed := make(chan struct{})
		served := make(chan string, 6)
		for _, key := range strings.Split("a a a a b c", " ") {
			go func() {
				release, err := shared.Acquire(t.Context(), key)
				if err != nil {
					t.Error(err)
					return
				}
				defer release()
				served <- key
				<-proceed
			}()
			synctest.Wait()
		}
		close(proceed)
		var order string
		for range cap(served) {
			order += <-served
		}
		synctest.Wait()
		if order != "abcaaa" || len(shared.keyed.byKey) != 0 {
			t.Errorf("served %s, and %d keys are remembered", order, len(shared.keyed.byKey))
		}
	})
}

func TestAWaiterThatGivesUpHoldsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := NewShared[string](1, 1)
		release, _ := shared.Acquire(t.Context(), "holder")
		for _, key := range []string{"holder", "other"} {
			ctx, cancel := context.WithTimeout(t.Context(), 1)
			if _, err := shared.Acquire(ctx, key); err == nil {
				t.Errorf("%s got a slot that is taken", key)
			}
			cancel()
		}
		release()
		if len(shared.keyed.byKey) != 0 || !shared.total.TryAcquire(1) {
			t.Error("a slot is still held")
		}
	})
}
