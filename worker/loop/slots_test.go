package loop_test

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/batchyard/batchyard/worker/loop"
)

func TestComponentsAndTheirBatchesTakeTurnsForSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots := loop.NewSlots(loop.SlotLimits{PerBatch: 1, PerComponent: 1, Total: 1})
		started := make(chan int64)
		queue := func(component string, batchKey int64) {
			go func() {
				release, err := slots.Acquire(t.Context(), component, batchKey)
				if err != nil {
					return
				}
				defer release()
				started <- batchKey
				release()
			}()
			synctest.Wait()
		}
		for range 3 {
			queue("busy", 1)
		}
		queue("busy", 2)
		queue("quiet", 3)

		var order []int64
		for range 5 {
			order = append(order, <-started)
			synctest.Wait()
		}
		if want := []int64{1, 3, 2, 1, 1}; !slices.Equal(order, want) {
			t.Errorf("the batches ran in the order %v, want %v", order, want)
		}
	})
}
