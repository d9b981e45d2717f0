//go:build upgrade

package upgrade_test

import (
	"strings"
	"testing"
)

func TestNewCLINeverLetsAnOldReplicaStartLaterWorkAtOnce(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, adminToken)
	c := cli{t, *newBinary, in.serve(*oldBinary)}
	name := c.expect(0, "", "submit", writeFile(t, `{"suspend": true, "jobScheduleDescriptions": [{}]}`))

	for _, args := range [][]string{
		{"run", "--in", "1h", "--", "true"},
		{"run", "--open"},
		{"run", "--into", name, "--", "true"},
		{"submit", writeFile(t, `{"startAt": "2099-01-01T00:00:00Z"}`)},
		{"submit", writeFile(t, `{"jobScheduleDescriptions": [{"startAt": "2099-01-01T00:00:00Z"}]}`)},
		{"submit", writeFile(t, `{"open": true, "jobScheduleDescriptions": [{}]}`)},
		{"update", name, "--in", "1h"},
		{"close", name},
		{"list", "schedules"},
	} {
		c.expect(2, "too old", args...)
	}
	if listed := c.expect(0, "", "list", "jobs", "-o", "name"); len(strings.Fields(listed)) != 1 {
		t.Errorf("there should be only the first job: %s", listed)
	}
}
