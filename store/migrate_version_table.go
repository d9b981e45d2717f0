package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// versionTableComment marks the table schema_migrations as ours.
//
// Many programs keep their schema's version in a table of that name, and those that use our library give it
// the same columns, so its rows cannot say whose it is. It is ours if our table installation is in the same
// schema. Until the first migration has made that table, this comment is the only proof.
const versionTableComment = "The version of the Batchyard schema"

// useOwnSchema is the advice for a database that another program uses too.
const useOwnSchema = "give Batchyard a schema of its own with --database-schema"

// A versionTable is the first schema_migrations on the search path. It is zero if there is none.
type versionTable struct {
	schema          string
	inCurrentSchema bool // which is where new tables go
	ours            bool
}

func findVersionTable(ctx context.Context, conn *pgx.Conn) (versionTable, error) {
	const sql = `
		SELECT n.nspname::text,
			n.nspname = current_schema(),
			obj_description(c.oid, 'pg_class') IS NOT DISTINCT FROM $1 OR EXISTS (
				SELECT FROM pg_class i JOIN pg_attribute a ON a.attrelid = i.oid
				WHERE i.relnamespace = n.oid AND i.relname = 'installation' AND a.attname = 'token_key'
			)
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.oid = to_regclass('schema_migrations')`
	var table versionTable
	err := conn.QueryRow(ctx, sql, versionTableComment).Scan(&table.schema, &table.inCurrentSchema, &table.ours)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return versionTable{}, fmt.Errorf("look for the table schema_migrations: %w", err)
	}
	return table, nil
}

// claimVersionTable finds our table or makes it, and refuses to share another program's.
// The caller must hold the migration lock.
func claimVersionTable(ctx context.Context, conn *pgx.Conn) (versionTable, error) {
	table, err := findVersionTable(ctx, conn)
	if err != nil || table.ours {
		return table, err
	}
	if table.inCurrentSchema {
		return table, fmt.Errorf("schema %q has a table schema_migrations but no Batchyard tables, "+
			"so it seems to be another program's: %s. Nothing was changed", table.schema, useOwnSchema)
	}
	// Statements that are sent together commit together, so a crash cannot leave the table without its comment.
	_, err = conn.Exec(ctx, `
		CREATE TABLE schema_migrations (version bigint NOT NULL PRIMARY KEY, dirty boolean NOT NULL);
		COMMENT ON TABLE schema_migrations IS '`+versionTableComment+`'`)
	if err != nil {
		return table, fmt.Errorf("create the table schema_migrations: %w", err)
	}
	return findVersionTable(ctx, conn)
}
