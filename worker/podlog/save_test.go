package podlog

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/workertest"
)

func TestALogCountsAsSavedOnlyOnceItIs(t *testing.T) {
	postgres, err := localstack.StartPostgres(t.Context(), localstack.PostgresOptions{Dir: t.TempDir(), NoFsync: true})
	workertest.NoError(t, err)
	t.Cleanup(postgres.Stop)
	rig := workertest.New(t, postgres.URL, "")
	conn, err := pgx.Connect(t.Context(), postgres.URL)
	workertest.NoError(t, err)
	defer conn.Close(t.Context())
	run := func(sql string) {
		_, err := conn.Exec(t.Context(), sql)
		workertest.NoError(t, err)
	}

	p := New(Options{Store: rig.Leader, Loops: rig.Loops, OnCaptureOver: func(store.AttemptRef) {}})
	ended := func(pod string) *capture {
		c := &capture{of: p.captures, limit: 100, LogPiece: store.LogPiece{AttemptRef: rig.ClaimOne(), Pod: pod, Final: true}}
		fmt.Fprint(c, "text")
		return c
	}

	run(`ALTER TABLE logs ADD CHECK (pod <> 'damaged')`)
	damaged := ended("damaged")
	sound := ended("sound")
	_, _ = p.save(t.Context())
	tail, err := rig.Store.LogTail(t.Context(), sound.AttemptRef, sound.Pod)
	if err != nil || string(tail.Text) != "text" || !sound.saved || damaged.saved {
		t.Errorf("beside a log that Postgres refuses, another is stored as %q (%v); saved: %v, %v", tail.Text, err, sound.saved, damaged.saved)
	}

	late := ended("late")
	run(`UPDATE lease SET epoch = epoch + 1`)
	if _, err := p.save(t.Context()); err == nil || late.saved {
		t.Errorf("after a takeover the error is %v, and saved is %v", err, late.saved)
	}
}
