package programs

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const (
	oldestPostgres = 15 // the oldest major version that Batchyard supports
	pinnedPostgres = 18 // the major version of the package that we install
)

var (
	postgres        = Package{Name: "postgresql", Version: "18.6", Programs: []string{"postgres", "initdb"}}
	postgresVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
)

// FindPostgres returns postgres and initdb of the given major version, which an
// existing data directory dictates. With 0, any supported version will do.
func FindPostgres(ctx context.Context, major int, progress io.Writer) (Paths, error) {
	// Look on PATH, and then where Debian installs each version, newest first.
	debianDirs, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	slices.Reverse(debianDirs)
	for _, dir := range append([]string{""}, debianDirs...) {
		paths, ok := postgres.lookIn(dir)
		if !ok {
			continue
		}
		found := majorVersion(ctx, paths["postgres"])
		fitsData := major == 0 || found == major
		if found >= oldestPostgres && fitsData {
			return paths, nil
		}
	}
	if major != 0 && major != pinnedPostgres {
		return nil, fmt.Errorf("the data was written by Postgres %d, which is not installed: "+
			"put that version on PATH, or use a new directory", major)
	}
	return postgres.install(ctx, progress)
}

// FindBaseBackup returns the pg_basebackup that was installed with postgres. One on PATH may be of an older version.
func FindBaseBackup(postgres string) (string, error) {
	installed, err := filepath.EvalSymlinks(postgres)
	if err != nil {
		return "", err
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(installed), "pg_basebackup"))
	if err != nil {
		return "", fmt.Errorf("a standby needs pg_basebackup beside %s: %w", installed, err)
	}
	return path, nil
}

// majorVersion returns 0 for a program that does not run or is not Postgres.
func majorVersion(ctx context.Context, path string) int {
	output, _ := exec.CommandContext(ctx, path, "--version").Output()
	match := postgresVersion.FindSubmatch(output)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major
}
