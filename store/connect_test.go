package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
)

// eventually repeats a check until it passes. Its limit bounds a hang, and measures nothing.
func eventually(t *testing.T, what string, check func() error) {
	t.Helper()
	limit := time.After(time.Minute)
	for {
		err := check()
		if err == nil {
			return
		}
		select {
		case <-limit:
			t.Fatalf("gave up waiting for %s: %v", what, err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func execute(t *testing.T, conn *pgx.Conn, format string, args ...any) {
	t.Helper()
	_, err := conn.Exec(t.Context(), fmt.Sprintf(format, args...))
	noError(t, err)
}

func trySubmit(t *testing.T, s *Store) error {
	t.Helper()
	draft := draftOf(t, api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)})
	return s.Submit(t.Context(), testCall, draft, 0)
}

// endStoreSessions returns once the sessions are gone.
func endStoreSessions(t *testing.T, s *Store, admin *pgx.Conn) {
	t.Helper()
	// The store's own goroutines may be opening a connection. It would not be in
	// pg_stat_activity yet, and would live on with the password and settings that it began with.
	eventually(t, "the pools to finish connecting", func() error {
		connecting := s.requestPool.Stat().ConstructingConns() + s.workerPool.Stat().ConstructingConns()
		if connecting > 0 {
			return fmt.Errorf("%d connections are being opened", connecting)
		}
		return nil
	})
	execute(t, admin, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
		WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`)
}

// setNewSessionsReadOnly leaves the open sessions as they are.
func setNewSessionsReadOnly(t *testing.T, admin *pgx.Conn, readOnly bool) {
	t.Helper()
	execute(t, admin, `ALTER DATABASE %s SET default_transaction_read_only = %t`, admin.Config().Database, readOnly)
}

// newOwner makes an ordinary user who owns the database, and returns its name and its URL, with no password.
func newOwner(t *testing.T, admin *pgx.Conn, password string) (user, address string) {
	t.Helper()
	user = "user_" + strings.ToLower(rand.Text())
	execute(t, admin, `CREATE ROLE %s LOGIN PASSWORD '%s'`, user, password)
	execute(t, admin, `ALTER DATABASE %s OWNER TO %s`, admin.Config().Database, user)
	parsed, err := url.Parse(admin.Config().ConnString())
	noError(t, err)
	parsed.User = url.User(user)
	return user, parsed.String()
}

func TestWritesAndReadinessReturnAfterASpellOfReadOnlySessions(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		parameter      string
		readsMeanwhile bool
	}{
		"by default":                  {"", false},
		"target_session_attrs stands": {"&target_session_attrs=any", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx := t.Context()
			options, admin := emptyDatabase(t)
			options.URL += c.parameter
			s := openStore(t, options)
			batchName := submitOne(t, s)
			leader, err := s.Acquire(ctx, "replica")
			noError(t, err)

			setNewSessionsReadOnly(t, admin, true)
			endStoreSessions(t, s, admin)

			if _, err := s.Batch(ctx, View{Component: testCall.Component}, batchName); (err == nil) != c.readsMeanwhile {
				t.Errorf("a read gave %v", err)
			}
			for what, err := range map[string]error{"Ping": s.Ping(ctx), "Submit": trySubmit(t, s), "Renew": leader.Renew(ctx, "")} {
				if !Unavailable(err) {
					t.Errorf("%s gave %v while sessions were read-only", what, err)
				}
			}

			setNewSessionsReadOnly(t, admin, false)

			eventually(t, "readiness", func() error { return s.Ping(ctx) })
			eventually(t, "a submit", func() error { return trySubmit(t, s) })
			eventually(t, "a renewal", func() error { return leader.Renew(ctx, "") })
		})
	}
}

// A startLog calls warned at each warning.
type startLog struct {
	slog.Handler
	warned context.CancelFunc
}

func (l startLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (l startLog) Handle(context.Context, slog.Record) error {
	l.warned()
	return nil
}

func TestStartWaitsForReadOnlySessionsToPassBeforeItMigrates(t *testing.T) {
	t.Parallel()
	for _, parameter := range []string{"", "&target_session_attrs=any"} {
		options, admin := emptyDatabase(t)
		setNewSessionsReadOnly(t, admin, true)
		warning, warned := context.WithCancel(t.Context())
		defer warned()
		options.URL += parameter
		options.Logger = slog.New(startLog{slog.DiscardHandler, warned})
		migrated := make(chan error, 1)
		go func() {
			_, err := Migrate(t.Context(), options)
			migrated <- err
		}()
		select {
		case err := <-migrated:
			t.Fatalf("with %q the start did not wait: %v", parameter, err)
		case <-warning.Done():
		}

		setNewSessionsReadOnly(t, admin, false)

		noError(t, <-migrated)
		submitOne(t, openStore(t, options))
	}
}

func TestARefusedConnectionCostsNoWorkingOne(t *testing.T) {
	t.Parallel()
	_, admin := emptyDatabase(t)
	user, address := newOwner(t, admin, "secret")
	s := openStore(t, Options{URL: address + "&password=secret"})
	held, err := s.requestPool.Acquire(t.Context())
	noError(t, err)
	defer held.Release() // or a failure would leave the pool's Close waiting
	// Once it is released, the connection itself belongs to whoever takes it next.
	closed := held.Conn().PgConn().CleanupDone()
	// The feed's poll may take a connection at any time, so the pool needs a second for the submit.
	spare, err := s.requestPool.Acquire(t.Context())
	noError(t, err)
	spare.Release()
	execute(t, admin, `ALTER ROLE %s CONNECTION LIMIT 0`, user)

	// Each level holds one connection more, until the pool needs a new one.
	var nest func(*tx) error
	nest = func(*tx) error { return s.read(t.Context(), nest) }
	if err := nest(nil); !Unavailable(err) || !strings.Contains(err.Error(), "too many connections") {
		t.Errorf("with no connection to be had, got %v", err)
	}
	held.Release()

	// No new connection can be made, so only one that was kept can serve this.
	submitOne(t, s)
	select {
	case <-closed:
		t.Error("a working connection was closed")
	default:
	}
}

func TestNoRequestFailsOnConnectionsThatPostgresHasClosed(t *testing.T) {
	t.Parallel()
	options, admin := emptyDatabase(t)
	s := openStore(t, options)
	var fill func(depth int) error
	fill = func(depth int) error {
		if depth == 0 {
			return nil
		}
		return s.read(t.Context(), func(*tx) error { return fill(depth - 1) })
	}
	noError(t, fill(requestConnections-1))

	// This does not wait, since the pool tests by itself any connection that has been idle for a second.
	execute(t, admin, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`)

	submitOne(t, s)
}

func TestNewConnectionsUseTheRotatedPassword(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options func(address, file string) Options
		line    string
	}{
		"a password file, which wins over the URL": {
			func(address, file string) Options {
				return Options{URL: address + "&password=stale", PasswordFile: file}
			},
			"%s\r\n",
		},
		"a file that the URL names": {
			func(address, file string) Options { return Options{URL: address + "&passfile=" + url.PathEscape(file)} },
			"*:*:*:*:%s\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, admin := emptyDatabase(t)
			user, address := newOwner(t, admin, "first @/%")
			file := filepath.Join(t.TempDir(), "password")
			noError(t, os.WriteFile(file, fmt.Appendf(nil, c.line, "first @/%"), 0o600))
			s := openStore(t, c.options(address, file))
			submitOne(t, s)
			// A listener that was still connecting would outlive the old password, and prove nothing below.
			eventually(t, "the first listener", func() error { return checkListeners(t, admin, 1) })

			execute(t, admin, `ALTER ROLE %s PASSWORD 'second'`, user)
			noError(t, os.Remove(file))
			endStoreSessions(t, s, admin)
			if err := trySubmit(t, s); !Unavailable(err) {
				t.Errorf("with no password, got %v", err)
			}
			noError(t, os.WriteFile(file, fmt.Appendf(nil, c.line, "second"), 0o600))

			eventually(t, "a submit", func() error { return trySubmit(t, s) })
			eventually(t, "the listener", func() error { return checkListeners(t, admin, 1) })
			_, err := s.Acquire(t.Context(), "replica")
			noError(t, err)
		})
	}
}

// checkListeners counts the sessions whose last statement was LISTEN.
func checkListeners(t *testing.T, admin *pgx.Conn, want int) error {
	var got int
	err := admin.QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_activity
		WHERE datname = current_database() AND state = 'idle' AND query LIKE 'LISTEN %'`).Scan(&got)
	if err == nil && got != want {
		return fmt.Errorf("%d sessions listen, want %d", got, want)
	}
	return err
}

func TestABadPasswordFileIsNamed(t *testing.T) {
	t.Parallel()
	options, _ := emptyDatabase(t)
	options.PasswordFile = filepath.Join(t.TempDir(), "password")
	if _, err := Migrate(t.Context(), options); !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), options.PasswordFile) {
		t.Errorf("a missing file gave %v", err)
	}
	noError(t, os.WriteFile(options.PasswordFile, []byte("\n"), 0o600))
	if _, err := Migrate(t.Context(), options); err == nil || !strings.Contains(err.Error(), options.PasswordFile+" is empty") {
		t.Errorf("an empty file gave %v", err)
	}
}
