package store

import (
	"errors"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

// openAsOwner opens a new database as an ordinary user, and gives a superuser's connection to it too.
func openAsOwner(t *testing.T) (*Store, *pgx.Conn) {
	t.Helper()
	_, admin := emptyDatabase(t)
	_, address := newOwner(t, admin, "secret")
	return openStore(t, Options{URL: address + "&password=secret"}), admin
}

func TestTakeoverEndsTheWritesOfAFrozenLeader(t *testing.T) {
	t.Parallel()
	s, admin := openAsOwner(t)
	ctx := t.Context()
	frozen, err := s.Acquire(ctx, "frozen")
	noError(t, err)
	thawed := make(chan struct{})
	thaw := sync.OnceFunc(func() { close(thawed) })
	defer thaw()

	// They queue for one row, so the idle limit alone would end them one after another.
	const writes = 2
	outcomes := make(chan error, writes)
	for range writes {
		go func() {
			outcomes <- frozen.write(ctx, func(t *tx) error {
				_, err := t.exec(`UPDATE installation SET namespace = 'written'`)
				<-thawed
				return err
			})
		}()
	}
	eventually(t, "one write to wait for the other", func() error {
		return admin.QueryRow(ctx, `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan()
	})
	execute(t, admin, `UPDATE lease SET expires = now() + interval '6 seconds'`)

	eventually(t, "a takeover", func() error {
		successor, err := s.Acquire(ctx, "successor")
		if successor == nil {
			return errors.Join(errors.New("the lease is held"), err)
		}
		return nil
	})

	thaw()
	const codeTerminated = "57P01"
	first, second := <-outcomes, <-outcomes
	if first == nil || second == nil {
		t.Errorf("a frozen leader's write was committed: %v, %v", first, second)
	}
	if !hasCode(first, codeTerminated) && !hasCode(second, codeTerminated) {
		t.Errorf("the takeover waited for both writes to time out: %v, %v", first, second)
	}
}

func TestTakeoverNeedsNoRightToEndSessions(t *testing.T) {
	t.Parallel()
	s, admin := openAsOwner(t)
	execute(t, admin, `REVOKE EXECUTE ON FUNCTION pg_terminate_backend FROM PUBLIC`)

	leader, err := s.Acquire(t.Context(), "replica")

	if leader == nil || err != nil {
		t.Errorf("a free lease gave %v, %v", leader, err)
	}
}
