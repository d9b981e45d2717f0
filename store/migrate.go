package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	pgxmigrate "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/migrations"
)

const (
	// failoverPatience is how long a start waits for a database that answers but takes no writes.
	failoverPatience = time.Minute
	failoverPoll     = 500 * time.Millisecond
)

// Migrate brings the schema up to date, and returns its version.
func Migrate(ctx context.Context, options Options) (int, error) {
	return latestVersion(), migrateWhenWritable(ctx, options)
}

func latestVersion() int {
	ups, _ := fs.Glob(migrations.Files, "*.up.sql") // the pattern is valid
	return len(ups)
}

// migrateWhenWritable sits out a failover. Any other error is likelier to be a
// wrong setting, which the operator should hear of at once.
func migrateWhenWritable(ctx context.Context, options Options) error {
	deadline := time.Now().Add(failoverPatience)
	for first := true; ; first = false {
		err := migrateUp(ctx, options)
		failingOver := readOnly(err) || hasCode(err, codeCannotConnectNow)
		if !failingOver || time.Now().After(deadline) {
			return err
		}
		if first {
			cmp.Or(options.Logger, slog.Default()).Warn("waiting for Postgres to take writes", "atMost", failoverPatience.String(), "error", err)
		}
		if !timing.Sleep(ctx, failoverPoll) {
			return err
		}
	}
}

func migrateUp(ctx context.Context, options Options) error {
	conn, err := connect(ctx, options)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))

	// A current schema needs no session lock, which a transaction pooler could not hold.
	if schemaIsCurrent(ctx, conn) {
		return nil
	}
	if err := checkWritable(ctx, conn); err != nil {
		return err
	}
	// The library's own lock covers neither making the schema nor recovering from a crash.
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('batchyard migrations'))`); err != nil {
		return fmt.Errorf("lock for migration: %w", err)
	}
	if err := createSchema(ctx, conn, options.Schema); err != nil {
		return fmt.Errorf("create schema %q: %w", options.Schema, err)
	}
	table, err := claimVersionTable(ctx, conn)
	if err != nil {
		return err
	}
	if !table.inCurrentSchema {
		// The library would start afresh in the first schema of the search path.
		options.Schema = table.schema
	}
	config, err := readSettings(options)
	if err != nil {
		return err
	}
	migrator, err := newMigrator(config.ConnConfig)
	if err != nil {
		return fmt.Errorf("prepare migrations: %w", err)
	}
	defer migrator.Close()
	return applyMigrations(migrator)
}

// schemaIsCurrent answers false on an error, which the migration then meets again and reports.
func schemaIsCurrent(ctx context.Context, conn *pgx.Conn) bool {
	table, err := findVersionTable(ctx, conn)
	if err != nil || !table.ours {
		return false
	}
	var version int
	err = conn.QueryRow(ctx, `SELECT version FROM schema_migrations WHERE NOT dirty`).Scan(&version)
	return err == nil && version == latestVersion()
}

// createSchema looks first, since even IF NOT EXISTS needs the right to create one.
func createSchema(ctx context.Context, conn *pgx.Conn, schema string) error {
	var exists bool
	err := conn.QueryRow(ctx, `SELECT $1 = '' OR EXISTS (SELECT FROM pg_namespace WHERE nspname::text = $1)`, schema).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, `CREATE SCHEMA `+pgx.Identifier{schema}.Sanitize())
	}
	return err
}

func newMigrator(config *pgx.ConnConfig) (*migrate.Migrate, error) {
	source, err := iofs.New(migrations.Files, ".")
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*config)
	driver, err := pgxmigrate.WithInstance(db, &pgxmigrate.Config{})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return migrate.NewWithInstance("embedded", source, "postgres", driver)
}

func applyMigrations(migrator *migrate.Migrate) error {
	version, dirty, err := migrator.Version()
	switch {
	case err != nil && !errors.Is(err, migrate.ErrNilVersion):
		return fmt.Errorf("read the schema version: %w", err)
	case int(version) > latestVersion():
		return fmt.Errorf("the database has schema version %d, but this Batchyard knows only up to %d: run a newer Batchyard, or restore a backup from before the upgrade", version, latestVersion())
	case dirty:
		if err := undoDirtyMark(migrator); err != nil {
			return fmt.Errorf("recover from an interrupted migration: %w", err)
		}
	}
	if err := migrator.Up(); err != nil && !errors.Is(err, migrate.ErrNoChange) {
		// The mark would keep the release before this one from starting on its own schema.
		// If it cannot be undone now, the next migration does that.
		_ = undoDirtyMark(migrator)

		var failed database.Error
		if errors.As(err, &failed) {
			err = failed.OrigErr // without the migration's whole text
		}
		if hasCode(err, codeDuplicateTable) {
			return fmt.Errorf("migrate the database: %w: if that is another program's, %s", err, useOwnSchema)
		}
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

// undoDirtyMark sets the version back after a migration that did not commit. The library marks
// the new version as dirty beforehand, and each migration clears the mark in its own transaction.
func undoDirtyMark(migrator *migrate.Migrate) error {
	version, dirty, err := migrator.Version()
	if err != nil || !dirty {
		return err
	}
	if version == 1 {
		return migrator.Force(database.NilVersion)
	}
	return migrator.Force(int(version) - 1)
}
