package worker

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/localstack/pgtest"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/workertest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func TestOnlyASuccessfulRenewalAddsTimeToTheLease(t *testing.T) {
	rig := workertest.New(t, pgtest.NewDatabase(t), "")
	clock, fake := workertest.FakeClock()
	held := &lease{leader: rig.Leader, clock: clock}
	if left := held.timeLeft(); left != 0 {
		t.Fatalf("before any renewal, %v are left", left)
	}

	workertest.NoError(t, held.renew(t.Context(), ""))
	fake.Step(3 * time.Second)
	workertest.NoError(t, held.resign(t.Context()))
	_, err := rig.Store.Acquire(t.Context(), "successor")
	workertest.NoError(t, err)

	err = held.renew(t.Context(), "")
	if left := held.timeLeft(); !errors.Is(err, store.ErrDeposed) || left != store.LeaseDuration-3*time.Second {
		t.Errorf("the renewal after a takeover gave %v, and %v are left", err, left)
	}
}
