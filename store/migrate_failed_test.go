package store

import (
	"strings"
	"testing"
)

func TestFailedUpgradeLeavesTheVersionThatTheLastReleaseStartsOn(t *testing.T) {
	t.Parallel()
	options, conn := emptyDatabase(t)
	migrator, err := newMigrator(conn.Config())
	noError(t, err)
	defer migrator.Close()
	noError(t, migrator.Migrate(1))
	_, err = conn.Exec(t.Context(), `CREATE TABLE deleted_ids ()`)
	noError(t, err)

	_, err = Migrate(t.Context(), options)
	if err == nil || !strings.Contains(err.Error(), `"deleted_ids" already exists`) {
		t.Fatalf("got %v", err)
	}
	version, dirty, err := migrator.Version()
	noError(t, err)
	if version != 1 || dirty {
		t.Errorf("the version is %d, and dirty is %t", version, dirty)
	}
}
