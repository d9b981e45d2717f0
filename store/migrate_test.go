package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
)

func emptyDatabase(t *testing.T) (Options, *pgx.Conn) {
	t.Helper()
	options := Options{URL: pgtest.NewDatabase(t)}
	conn, err := pgx.Connect(t.Context(), options.URL)
	noError(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return options, conn
}

// objectsIn names a schema's tables, indexes, sequences, enums and functions, less the library's own.
func objectsIn(t *testing.T, conn *pgx.Conn, schema string) []string {
	t.Helper()
	rows, _ := conn.Query(t.Context(), `SELECT name::text FROM (SELECT relname, relnamespace FROM pg_class
		UNION ALL SELECT typname, typnamespace FROM pg_type WHERE typtype = 'e' UNION ALL SELECT proname, pronamespace FROM pg_proc) o (name, namespace)
		JOIN pg_namespace n ON n.oid = namespace WHERE nspname = $1 AND name NOT LIKE 'schema_migrations%' ORDER BY 1`, schema)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	noError(t, err)
	return names
}

func submitOne(t *testing.T, s *Store) string {
	t.Helper()
	draft := draftOf(t, api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)})
	noError(t, s.Submit(t.Context(), testCall, draft, 0))
	return draft.Batch.Name
}

func TestMigrationsGoUpDownAndUpAgain(t *testing.T) {
	t.Parallel()
	options, conn := emptyDatabase(t)
	s := openStore(t, options)
	submitOne(t, s)
	s.Close()
	first := objectsIn(t, conn, "public")

	migrator, err := newMigrator(conn.Config())
	noError(t, err)
	defer migrator.Close()
	noError(t, migrator.Down())
	if left := objectsIn(t, conn, "public"); len(left) > 0 {
		t.Errorf("going down left %v", left)
	}

	submitOne(t, openStore(t, options))
	if again := objectsIn(t, conn, "public"); !slices.Equal(first, again) {
		t.Errorf("got %v, and the first time %v", again, first)
	}
}

func TestReplicasMigrateAtTheSameTime(t *testing.T) {
	t.Parallel()
	options, _ := emptyDatabase(t)
	options.Schema = "batchyard"
	var replicas errgroup.Group
	for range 5 {
		replicas.Go(func() error {
			_, err := Migrate(t.Context(), options)
			return err
		})
	}
	noError(t, replicas.Wait())
	submitOne(t, openStore(t, options))
}

func TestInterruptedFirstMigrationIsRunAgain(t *testing.T) {
	t.Parallel()
	for name, left := range map[string]string{
		"before it began": `SELECT`,
		// A crash undoes the migration's transaction, but not the mark that the library set before it.
		"while it ran": `INSERT INTO schema_migrations VALUES (1, true)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options, conn := emptyDatabase(t)
			_, err := claimVersionTable(t.Context(), conn)
			noError(t, err)
			_, err = conn.Exec(t.Context(), left)
			noError(t, err)
			submitOne(t, openStore(t, options))
		})
	}
}

func TestFailedMigrationChangesNothingAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	options, conn := emptyDatabase(t)
	_, err := conn.Exec(t.Context(), `CREATE TABLE jobs ()`)
	noError(t, err)
	if _, err := Migrate(t.Context(), options); err == nil || !strings.Contains(err.Error(), `"jobs" already exists`) ||
		!strings.Contains(err.Error(), "--database-schema") {
		t.Errorf("got %v", err)
	}
	if objects := objectsIn(t, conn, "public"); !slices.Equal(objects, []string{"jobs"}) {
		t.Errorf("the failed migration left %v", objects)
	}
	_, err = conn.Exec(t.Context(), `DROP TABLE jobs`)
	noError(t, err)
	submitOne(t, openStore(t, options))
}

func TestNamedSchemasKeepInstallationsApart(t *testing.T) {
	t.Parallel()
	options, conn := emptyDatabase(t)
	one := openStore(t, Options{URL: options.URL, Schema: "team_a"})
	other := openStore(t, Options{URL: options.URL, Schema: "Team B"})
	name := submitOne(t, one)

	_, err := one.Batch(t.Context(), View{Component: "compute"}, name)
	noError(t, err)
	_, err = other.Batch(t.Context(), View{Component: "compute"}, name)
	if !isRefusal(err, NotFound) || one.Installation() == other.Installation() {
		t.Errorf("the other schema gave %v", err)
	}
	if objects := objectsIn(t, conn, "public"); len(objects) > 0 {
		t.Errorf("the default schema has %v", objects)
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	options, conn := emptyDatabase(t)
	version, err := Migrate(t.Context(), options)
	noError(t, err)
	_, err = conn.Exec(t.Context(), `UPDATE schema_migrations SET version = version + 1`)
	noError(t, err)
	if _, err := Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("schema version %d", version+1)) {
		t.Errorf("got %v", err)
	}
}
