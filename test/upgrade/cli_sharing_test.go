//go:build upgrade

package upgrade_test

import "testing"

func TestNewCLINeverWidensAChoiceOnAnOldReplica(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, adminToken)
	c := cli{t, *newBinary, in.serve(*oldBinary)}
	name := c.expect(0, "", "submit", writeFile(t, `{"suspend": true, "jobScheduleDescriptions": [{}]}`))

	for _, args := range [][]string{
		{"list", "--mine", "-o", "name"},
		{"list", "jobs", "--user", "geo", "-o", "name"},
		{"list", "--batch", name, "--user", "geo", "-o", "name"},
		{"stop", "--user", "geo"},
		{"suspend", "--mine"},
		{"resume", "-l", "team=geo"},
		{"delete", "--mine", "--dry-run"},
		{"pause"},
		{"unpause"},
		{"usage"},
	} {
		if printed := c.expect(2, "too old", args...); printed != "" {
			t.Errorf("%q printed %s", args, printed)
		}
	}
	c.expect(0, "Suspended", "get", name)
	c.expect(0, "No budgets", "list", "budgets")
}
