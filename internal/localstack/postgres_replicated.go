package localstack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/internal/localstack/programs"
)

// Replication says whether a commit waits for the standby. The values are those of pg_stat_replication.sync_state.
type Replication string

const (
	// Synchronous replication loses no acknowledged commit. With no standby, commits wait for one.
	Synchronous Replication = "sync"
	// Asynchronous replication loses what the standby had not received.
	Asynchronous Replication = "async"
)

// ReplicatedPostgres is a primary and a streaming standby, which can fail over
// any number of times. Call its methods from one goroutine.
type ReplicatedPostgres struct {
	// URL names both servers, and connects as a superuser to the first that answers.
	URL string

	setup            *postgresSetup
	baseBackup       string // the path of pg_basebackup
	replication      Replication
	primary, standby *service
}

// StartReplicatedPostgres returns once the standby has caught up. It needs a new directory. ctx bounds only the start.
func StartReplicatedPostgres(
	ctx context.Context, options PostgresOptions, replication Replication,
) (*ReplicatedPostgres, error) {
	w, err := openWorkspace(options.Dir, options.Progress)
	if err != nil {
		return nil, err
	}
	setup, err := preparePostgres(ctx, w, options.NoFsync)
	if err != nil {
		w.close()
		return nil, err
	}
	// Either server may come to have either role, so both get all the settings.
	settings := []string{"wal_keep_size=1GB", "wal_retrieve_retry_interval=100ms"}
	if replication == Synchronous {
		// walreceiver is a standby's default name. With "*", Postgres could take pg_basebackup for the standby.
		settings = append(settings, "synchronous_standby_names=walreceiver")
	}
	r := &ReplicatedPostgres{
		setup:       setup,
		replication: replication,
		primary:     setup.service(postgresName, settings...),
		standby:     setup.service(postgresName+"-2", settings...),
	}
	if err := r.start(ctx); err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

func (r *ReplicatedPostgres) start(ctx context.Context) error {
	baseBackup, err := programs.FindBaseBackup(r.setup.programs["postgres"])
	if err != nil {
		return err
	}
	r.baseBackup = baseBackup
	if err := r.primary.start(ctx); err != nil {
		return err
	}
	if err := r.makeStandby(ctx); err != nil {
		return err
	}
	r.URL = r.setup.url(r.primary.port, r.standby.port)
	return nil
}

// Stop ends both servers and releases their directory.
func (r *ReplicatedPostgres) Stop() {
	r.primary.stop(postgresImmediateShutdown)
	r.standby.stop(postgresImmediateShutdown)
	r.setup.workspace.close()
}

// StopPrimary stops the primary and waits for it to exit. The standby goes on serving reads.
func (r *ReplicatedPostgres) StopPrimary(how Shutdown) { r.primary.stop(how.postgresSignal()) }

// StartPrimary starts the stopped primary again, and waits for the standby to follow it.
func (r *ReplicatedPostgres) StartPrimary(ctx context.Context) error {
	if err := r.primary.start(ctx); err != nil {
		return err
	}
	return r.awaitStandby(ctx)
}

// StopStandby stops the standby, so that it falls behind. Promote starts it again.
func (r *ReplicatedPostgres) StopStandby() { r.standby.stop(postgresFastShutdown) }

// Promote makes the standby the primary, after StopPrimary. The old primary's data
// is thrown away, and a new standby takes its port, so that URL stays right.
func (r *ReplicatedPostgres) Promote(ctx context.Context) error {
	if r.primary.pid() != 0 {
		return errors.New("stop the primary before promoting the standby")
	}
	if r.standby.pid() == 0 {
		if err := r.standby.start(ctx); err != nil {
			return err
		}
	}
	err := r.requireTrue(ctx, r.standby, `SELECT pg_promote(wait_seconds => $1)`, int(startTimeout.Seconds()))
	if err != nil {
		return fmt.Errorf("promote the standby: %w", err)
	}
	r.primary, r.standby = r.standby, r.primary
	return r.makeStandby(ctx)
}

// makeStandby replaces the standby's data with a copy of the primary's, and starts it.
func (r *ReplicatedPostgres) makeStandby(ctx context.Context) error {
	if err := os.RemoveAll(r.setup.workspace.path(r.standby.name)); err != nil {
		return err
	}
	backup := exec.CommandContext(ctx, r.baseBackup,
		"--host", "127.0.0.1",
		"--port", strconv.Itoa(r.primary.port),
		"--username", postgresUser,
		"--checkpoint", "fast",
		"--write-recovery-conf",
		"--no-manifest",
	)
	backup.Env = []string{"PGPASSWORD=" + r.setup.password}
	if err := r.setup.makeData(ctx, r.standby.name, backup); err != nil {
		return err
	}
	if err := r.standby.start(ctx); err != nil {
		return err
	}
	return r.awaitStandby(ctx)
}

// awaitStandby waits until the standby has caught up, and is synchronous or asynchronous as was asked for.
func (r *ReplicatedPostgres) awaitStandby(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	const isStreaming = `
		SELECT EXISTS (
			SELECT FROM pg_stat_replication
			WHERE application_name = 'walreceiver' AND state = 'streaming' AND sync_state = $1
		)`
	err := poll(ctx, func(ctx context.Context) error {
		return r.requireTrue(ctx, r.primary, isStreaming, string(r.replication))
	})
	if err != nil {
		return fmt.Errorf("wait for the standby (logs are in %s): %w", r.setup.workspace.path("logs"), err)
	}
	return nil
}

// requireTrue runs a query of one boolean on one server, and fails unless it is true.
func (r *ReplicatedPostgres) requireTrue(ctx context.Context, server *service, query string, args ...any) error {
	conn, err := pgx.Connect(ctx, r.setup.url(server.port))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var holds bool
	if err := conn.QueryRow(ctx, query, args...).Scan(&holds); err != nil {
		return err
	}
	if !holds {
		return fmt.Errorf("%s answered false", server.name)
	}
	return nil
}
