package store_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/internal/localstack/pgtest"
	"github.com/batchyard/batchyard/internal/localstack/programs"
	"github.com/batchyard/batchyard/migrations"
)

var snapshotDir = flag.String("snapshot", "", "keep this version's snapshot in the `directory`")

// A snapshot is a release's directory. released/README.md describes its files.
type snapshot struct {
	*testing.T
	dir string
}

func TestSnapshotsMigrateAndReadBack(t *testing.T) {
	t.Parallel()
	t.Run("current", func(t *testing.T) {
		s := snapshot{t, t.TempDir()}
		s.take(pgtest.NewDatabase(t))
		s.verify(pgtest.NewDatabase(t))
		if *snapshotDir != "" && !t.Failed() {
			s.check(os.RemoveAll(*snapshotDir))
			s.check(os.CopyFS(*snapshotDir, os.DirFS(s.dir)))
		}
	})
	releases, err := os.ReadDir("../released")
	if err != nil {
		t.Fatal(err)
	}
	for _, release := range releases {
		if release.IsDir() {
			t.Run(release.Name(), func(t *testing.T) {
				snapshot{t, filepath.Join("../released", release.Name())}.verify(pgtest.NewDatabase(t))
			})
		}
	}
}

// sessionLines differ with pg_dump's version, and older servers and clients refuse them.
var sessionLines = regexp.MustCompile(`(?m)^(\\(un)?restrict |SET transaction_timeout ).*\n`)

func (s snapshot) take(url string) {
	s.populate(url)
	s.requireRowsInEveryTable(url)
	s.write("database.sql", sessionLines.ReplaceAll(s.postgresClient("pg_dump", "--no-owner", "--no-privileges", url), nil))

	source, leader := s.lead(url)
	reading, err := json.MarshalIndent(s.readAll(source, leader), "", " ")
	s.check(err)
	s.write("database.json", append(reading, '\n'))

	contract, err := os.ReadFile("../openapi.yaml")
	s.check(err)
	s.write("openapi.yaml", contract)
	s.write("migrations.sha256", []byte(strings.Join(s.migrationChecksums(), "")))
}

func (s snapshot) verify(url string) {
	current := s.migrationChecksums()
	for line := range strings.Lines(string(s.read("migrations.sha256"))) {
		if !slices.Contains(current, line) {
			s.Errorf("%s was released, and has since been edited or removed: put it back, and add a new migration", strings.Fields(line)[1])
		}
	}

	dump := filepath.Join(s.dir, "database.sql")
	s.postgresClient("psql", "--no-psqlrc", "--set", "ON_ERROR_STOP=1", "--single-transaction", "--file", dump, url)
	restored, leader := s.lead(url)
	reading, err := json.Marshal(s.readAll(restored, leader))
	s.check(err)
	var then, now any
	s.check(json.Unmarshal(s.read("database.json"), &then))
	s.check(json.Unmarshal(reading, &now))
	s.requireKept("database.json", then, now)

	// A runner takes no more jobs once its pod is old, as any in a stored snapshot soon is.
	const rejuvenate = `UPDATE runners SET deadline = deadline + (now() - joined), joined = now() WHERE joined IS NOT NULL`
	s.postgresClient("psql", "--no-psqlrc", "--command", rejuvenate, url)
	s.carryOn(restored, leader)
}

// requireKept allows new fields, and no other difference.
func (s snapshot) requireKept(path string, then, now any) {
	switch then := then.(type) {
	case map[string]any:
		if now, ok := now.(map[string]any); ok {
			for _, key := range slices.Sorted(maps.Keys(then)) {
				s.requireKept(path+"."+key, then[key], now[key])
			}
			return
		}
	case []any:
		if now, ok := now.([]any); ok && len(now) == len(then) {
			for i := range then {
				s.requireKept(fmt.Sprintf("%s[%d]", path, i), then[i], now[i])
			}
			return
		}
	default:
		if then == now {
			return
		}
	}
	s.Errorf("%s was %.300v, but now reads as %.300v", path, fmt.Sprint(then), fmt.Sprint(now))
}

// requireRowsInEveryTable makes a new table join the snapshot, since an empty one survives any migration.
func (s snapshot) requireRowsInEveryTable(url string) {
	conn, err := pgx.Connect(s.Context(), url)
	s.check(err)
	defer conn.Close(s.Context())
	rows, _ := conn.Query(s.Context(), `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	s.check(err)
	for _, table := range tables {
		var filled bool
		s.check(conn.QueryRow(s.Context(), `SELECT EXISTS (SELECT FROM `+pgx.Identifier{table}.Sanitize()+`)`).Scan(&filled))
		if !filled {
			s.Errorf("table %s is empty: fill it in snapshot_populate_test.go, and read it in snapshot_read_test.go", table)
		}
	}
}

// migrationChecksums gives the lines that sha256sum would.
func (s snapshot) migrationChecksums() (lines []string) {
	names, err := fs.Glob(migrations.Files, "*.sql")
	s.check(err)
	for _, name := range names {
		text, err := migrations.Files.ReadFile(name)
		s.check(err)
		lines = append(lines, fmt.Sprintf("%x  migrations/%s\n", sha256.Sum256(text), name))
	}
	return lines
}

// postgresClient runs a program from beside the server, as pg_dump refuses a newer one.
func (s snapshot) postgresClient(program string, args ...string) []byte {
	s.Helper()
	paths, err := programs.FindPostgres(s.Context(), 0, os.Stderr)
	s.check(err)
	server, err := filepath.EvalSymlinks(paths["postgres"])
	s.check(err)
	var complaints bytes.Buffer
	cmd := exec.CommandContext(s.Context(), filepath.Join(filepath.Dir(server), program), args...)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return output
}

func (s snapshot) read(name string) []byte {
	s.Helper()
	contents, err := os.ReadFile(filepath.Join(s.dir, name))
	s.check(err)
	return contents
}

func (s snapshot) write(name string, contents []byte) {
	s.Helper()
	s.check(os.WriteFile(filepath.Join(s.dir, name), contents, 0o644))
}

func (s snapshot) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}
