// Package pgtest gives each test an empty database on a real Postgres server.
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }
//
//	func TestSomething(t *testing.T) { url := pgtest.NewDatabase(t); ... }
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/internal/localstack"
)

// serverURL is set by Run before any test starts.
var serverURL string

// Run starts one Postgres, runs the tests, removes it and returns the exit code.
func Run(m *testing.M) int {
	dir, err := os.MkdirTemp("", "batchyard-pgtest-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	options := localstack.PostgresOptions{Dir: dir, Progress: os.Stderr, NoFsync: true, NoAutovacuum: true}
	postgres, err := localstack.StartPostgres(context.Background(), options)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer postgres.Stop()
	serverURL = postgres.URL
	return m.Run()
}

// NewDatabase returns the URL of a new database on Run's server. It is dropped when the test ends.
func NewDatabase(t testing.TB) string {
	t.Helper()
	if serverURL == "" {
		t.Fatal("pgtest.NewDatabase needs pgtest.Run in TestMain")
	}
	return NewDatabaseOn(t, serverURL)
}

// NewDatabaseOn is NewDatabase for another server, such as a Stack's.
func NewDatabaseOn(t testing.TB, server string) string {
	t.Helper()
	address, err := url.Parse(server)
	if err != nil {
		t.Fatalf("parse the server's URL: %v", err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	if err := execute(server, "CREATE DATABASE "+name); err != nil {
		t.Fatalf("create database %s: %v", name, err)
	}
	t.Cleanup(func() {
		// A fault test may leave the server stopped, which is no failure.
		if err := execute(server, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Logf("drop database %s: %v", name, err)
		}
	})
	address.Path = "/" + name
	return address.String()
}

// NewReplicated starts a primary and a standby for one test, which may do to them what it likes.
func NewReplicated(t testing.TB, replication localstack.Replication) *localstack.ReplicatedPostgres {
	t.Helper()
	options := localstack.PostgresOptions{Dir: t.TempDir(), NoFsync: true}
	servers, err := localstack.StartReplicatedPostgres(t.Context(), options, replication)
	if err != nil {
		t.Fatalf("start Postgres with a standby: %v", err)
	}
	t.Cleanup(servers.Stop)
	return servers
}

func execute(server, statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
