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
	// failoverPoll is how often it tries meanwhile.
	failoverPoll = 500 * time.Millisecond
)

// Migrate brings the schema up to date, and returns its version.
func Migrate(ctx context.Context, options Options) (int, error) {
	err := migrateWhenWritable(ctx, options)
	return latestVersion(), err
}

// latestVersion is the number of migrations, since they are numbered from 1 with no gaps.
func latestVersion() int {
	ups, _ := fs.Glob(migrations.Files, "*.up.sql") // the pattern is valid
	return len(ups)
}

// migrateWhenWritable migrates, and waits for a failover to finish if it must. Any other
// error is likelier to be a wrong setting, which the operator should learn of at once.
func migrateWhenWritable(ctx context.Context, options Options) error {
	log := cmp.Or(options.Logger, slog.Default())
	deadline := time.Now().Add(failoverPatience)
	for first := true; ; first = false {
		err := migrateUp(ctx, options)
		failingOver := readOnly(err) || hasCode(err, codeCannotConnectNow)
		if !failingOver || time.Now().After(deadline) {
			return err
		}
		if first {
			log.Warn("waiting for Postgres to take writes", "atMost", failoverPatience.String(), "error", err)
		}
		if !timing.Sleep(ctx, failoverPoll) {
			return err
		}
	}
}

// migrateUp is one try at migrating. Replicas may run it at the same time: a lock lets one go first.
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
	// This one is held until conn is closed.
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

// createSchema makes the schema, if one is named and it is missing. It looks
// first, since even IF NOT EXISTS needs the right to create one.
func createSchema(ctx context.Context, conn *pgx.Conn, schema string) error {
	var exists bool
	row := conn.QueryRow(ctx, `SELECT $1 = '' OR EXISTS (SELECT FROM pg_namespace WHERE nspname::text = $1)`, schema)
	if err := row.Scan(&exists); err != nil {
		return err
	}
	if exists {
		return nil
	}
	_, err := conn.Exec(ctx, `CREATE SCHEMA `+pgx.Identifier{schema}.Sanitize())
	return err
}

// newMigrator sets golang-migrate up with the embedded migrations, on connections of its own.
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

// applyMigrations runs the migrations that the database lacks. It rejects a schema that is newer than this program.
func applyMigrations(migrator *migrate.Migrate) error {
	version, dirty, err := migrator.Version()
	if err != nil && !errors.Is(err, migrate.ErrNilVersion) {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if int(version) > latestVersion() {
		return fmt.Errorf("the database has schema version %d, but this Batchyard knows only up to %d: "+
			"run a newer Batchyard, or restore a backup from before the upgrade", version, latestVersion())
	}
	if dirty {
		if err := undoDirtyMark(migrator); err != nil {
			return fmt.Errorf("recover from an interrupted migration: %w", err)
		}
	}

	err = migrator.Up()
	if err == nil || errors.Is(err, migrate.ErrNoChange) {
		return nil
	}
	// The dirty mark would keep the release before this one from starting on its own schema.
	// If it cannot be undone here, the next migration does that.
	_ = undoDirtyMark(migrator)
	return explainFailedMigration(err)
}

// explainFailedMigration words the library's error for an operator.
func explainFailedMigration(err error) error {
	if failed, ok := errors.AsType[database.Error](err); ok {
		err = failed.OrigErr // without the migration's whole text
	}
	if hasCode(err, codeDuplicateTable) {
		return fmt.Errorf("migrate the database: %w: if that is another program's, %s", err, useOwnSchema)
	}
	return fmt.Errorf("migrate the database: %w", err)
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
