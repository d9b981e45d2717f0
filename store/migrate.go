package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	pgxmigrate "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/batchyard/batchyard/migrations"
)

// Migrate brings the schema up to date, and returns its version.
func Migrate(ctx context.Context, options Options) (int, error) {
	config, err := poolConfig(options)
	if err != nil {
		return 0, err
	}
	return latestVersion(), migrateUp(ctx, config.ConnConfig, options.Schema)
}

func latestVersion() int {
	ups, _ := fs.Glob(migrations.Files, "*.up.sql") // the pattern is valid
	return len(ups)
}

func migrateUp(ctx context.Context, config *pgx.ConnConfig, schema string) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("connect to Postgres: %w", err)
	}
	defer conn.Close(context.WithoutCancel(ctx))

	// A current schema needs no session lock, which a transaction pooler could not hold.
	var version int
	if conn.QueryRow(ctx, `SELECT version FROM schema_migrations WHERE NOT dirty`).Scan(&version) == nil && version == latestVersion() {
		return nil
	}
	// The library's own lock covers neither making the schema nor recovering from a crash.
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('batchyard migrations'))`); err != nil {
		return fmt.Errorf("lock for migration: %w", err)
	}
	if err := createSchema(ctx, conn, schema); err != nil {
		return fmt.Errorf("create schema %q: %w", schema, err)
	}
	migrator, err := newMigrator(config)
	if err != nil {
		return fmt.Errorf("prepare migrations: %w", err)
	}
	defer migrator.Close()
	return applyMigrations(migrator)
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
		before := int(version) - 1
		if before == 0 {
			before = database.NilVersion
		}
		if err := migrator.Force(before); err != nil {
			return fmt.Errorf("recover from an interrupted migration: %w", err)
		}
	}
	if err := migrator.Up(); err != nil && !errors.Is(err, migrate.ErrNoChange) {
		var failed database.Error
		if errors.As(err, &failed) {
			err = failed.OrigErr // without the migration's whole text
		}
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}
