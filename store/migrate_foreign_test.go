package store

import (
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

const golangMigrateTable = `CREATE TABLE schema_migrations (version bigint NOT NULL PRIMARY KEY, dirty boolean NOT NULL);`

// describeVersionTable gives the table's rows with the transactions that wrote them, and its comment.
func describeVersionTable(t *testing.T, conn *pgx.Conn) (description string) {
	t.Helper()
	noError(t, conn.QueryRow(t.Context(), `SELECT concat(string_agg(concat(m.xmin, m), ' '), obj_description('public.schema_migrations'::regclass))
		FROM public.schema_migrations m`).Scan(&description))
	return description
}

func TestAnotherProgramsMigrationsAreRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for name, foreign := range map[string]string{
		"clean at version 1":   golangMigrateTable + `INSERT INTO schema_migrations VALUES (1, false)`,
		"clean at version 2":   golangMigrateTable + `INSERT INTO schema_migrations VALUES (2, false)`,
		"clean at a timestamp": golangMigrateTable + `INSERT INTO schema_migrations VALUES (20240101120000, false)`,
		"dirty at version 1":   golangMigrateTable + `INSERT INTO schema_migrations VALUES (1, true)`,
		"dirty at version 2":   golangMigrateTable + `INSERT INTO schema_migrations VALUES (2, true)`,
		"empty":                golangMigrateTable,
		"with a table named as ours": golangMigrateTable + `INSERT INTO schema_migrations VALUES (1, false);
			CREATE TABLE installation (id text)`,
		"Rails":        `CREATE TABLE schema_migrations (version varchar PRIMARY KEY); INSERT INTO schema_migrations VALUES ('1'), ('20240101120000')`,
		"Rails, empty": `CREATE TABLE schema_migrations (version varchar PRIMARY KEY)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options, conn := emptyDatabase(t)
			execute(t, conn, "%s", foreign)
			rows := describeVersionTable(t, conn)
			objects := objectsIn(t, conn, "public")

			if _, err := Migrate(t.Context(), options); err == nil || !strings.Contains(err.Error(), "--database-schema") {
				t.Errorf("got %v", err)
			}
			options.Schema = "batchyard"
			submitOne(t, openStore(t, options))

			if after := describeVersionTable(t, conn); after != rows {
				t.Errorf("the table went from %q to %q", rows, after)
			}
			if after := objectsIn(t, conn, "public"); !slices.Equal(after, objects) {
				t.Errorf("the schema went from %v to %v", objects, after)
			}
		})
	}
}

func TestAnotherProgramsMigrationsLaterOnTheSearchPathAreNotTakenForOurs(t *testing.T) {
	t.Parallel()
	options, conn := emptyDatabase(t)
	execute(t, conn, golangMigrateTable+`INSERT INTO schema_migrations VALUES (%d, false); CREATE SCHEMA own`, latestVersion())
	rows := describeVersionTable(t, conn)
	options.URL += "&search_path=own,public"

	submitOne(t, openStore(t, options))

	if after := describeVersionTable(t, conn); after != rows {
		t.Errorf("the table went from %q to %q", rows, after)
	}
}

func TestOurTablesLaterOnTheSearchPathAreNotMadeAgain(t *testing.T) {
	t.Parallel()
	options, conn := emptyDatabase(t)
	migrator, err := newMigrator(conn.Config())
	noError(t, err)
	defer migrator.Close()
	noError(t, migrator.Steps(1))
	var installation string
	noError(t, conn.QueryRow(t.Context(), `SELECT id FROM installation`).Scan(&installation))
	execute(t, conn, `CREATE SCHEMA added_since`)
	options.URL += "&search_path=added_since,public"

	if s := openStore(t, options); s.Installation() != installation {
		t.Errorf("got installation %s, want %s", s.Installation(), installation)
	}
	if objects := objectsIn(t, conn, "added_since"); len(objects) > 0 {
		t.Errorf("the other schema has %v", objects)
	}
}
