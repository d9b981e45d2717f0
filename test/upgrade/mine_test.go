//go:build upgrade

package upgrade_test

import "testing"

func TestNewCLINeverGuessesWhatIsMineOnAnOldReplica(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, adminToken)
	c := cli{t, *newBinary, in.serve(*oldBinary)}
	name := c.expect(0, "", "submit", writeFile(t, `{"jobId": "held", "suspend": true}`))

	c.expect(2, "too old", "delete", "@mine")
	c.expect(2, "only the start", "delete", "--strict", "hel")
	c.expect(0, name, "delete", "--strict", "@latest")
}
