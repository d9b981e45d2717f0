package config

import (
	"strings"
	"testing"
)

func TestAnOpenSchedulerPortBesideAScopeGetsAWarning(t *testing.T) {
	for grant, warns := range map[string]bool{"scope: all": false, "scope: own": true, "maxPriority: 0": true} {
		parsed, err := Parse([]byte(minimal + "  schedulerPort: 8000\n  openSchedulerPort: true\n" +
			"auth: {tokens: [{name: geo, sha256: " + strings.Repeat("ab", 32) + ", role: submitter, " + grant + "}]}\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(parsed.Warnings(), "\n"); strings.Contains(got, "openSchedulerPort") != warns {
			t.Errorf("%s: got %q", grant, got)
		}
	}
}
