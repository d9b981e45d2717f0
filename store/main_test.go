package store

import (
	"log/slog"
	"os"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
	"github.com/batchyard/batchyard/internal/plan"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

var (
	testCall     = Call{Component: "compute"}
	testRevision = &batch.Revision{Component: "compute", Settings: batch.Settings{Image: "registry.example/compute:1"}}
)

// A failer is a testing.T or a rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func noError(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// errOf drops the first of two results.
func errOf(_ any, err error) error { return err }

func openStore(t *testing.T, options Options) *Store {
	t.Helper()
	options.Logger = slog.New(slog.DiscardHandler)
	s, err := Open(t.Context(), options)
	noError(t, err)
	t.Cleanup(s.Close)
	return s
}

func draftOf(t failer, request api.BatchScheduleDescription) *Draft {
	t.Helper()
	submission, problems := plan.Batch(testRevision, request)
	if problems != nil {
		t.Fatalf("%v", problems)
	}
	return NewDraft(submission, testRevision, testRevision.Name(), "")
}
