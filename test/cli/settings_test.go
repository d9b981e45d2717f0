package cli_test

import "testing"

func TestSettingsCannotChangeReusePods(t *testing.T) {
	c := user(t, "default")
	for _, settings := range []string{"reusePods: false", `{"reusePods": true, "backoffLimit": 1}`} {
		// The settings are read before the name is looked up, so no batch is needed.
		c.exits(2, "copy", "nightly", "--settings", c.file("settings.yaml", settings)).says("reusePods is fixed at submit")
	}
}
