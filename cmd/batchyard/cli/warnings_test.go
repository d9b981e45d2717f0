package cli

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDoubtfulConfigurationsLoadWithAWarning(t *testing.T) {
	const plain = "correct horse battery"
	dir := t.TempDir()
	write := func(name, text string) (path string) {
		path = filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	write("plain", plain+"\n")
	write("standard", "whsec_a2V5\n")
	write("mangled", "whsec_not base64\n")
	t.Setenv("PLAIN_SECRET", plain)

	for keys, want := range map[string]string{
		"name: 3d-render, schedulerPort: 8000":                  "components[0].name: 3d-render cannot name a Service",
		"name: a, variables: {SITES: north,south}":              `line 1: components[0].variables.south: the comma after`,
		"name: 3d-render":                                       "",
		"name: render-3d, schedulerPort: 8000":                  "",
		"name: a, notifications: {secret: " + plain + "}":       "components[0].notifications: the webhook secret in notifications.secret does not begin with whsec_",
		"name: a, notifications: {secret: a2V5}":                "does not begin with whsec_",
		"name: a, notifications: {secretFile: plain}":           "plain does not begin with whsec_",
		"name: a, notifications: {secretEnv: PLAIN_SECRET}":     "$PLAIN_SECRET does not begin with whsec_",
		"name: a, notifications: {secretFile: mangled}":         "is not base64",
		"name: a, notifications: {secret: whsec_a2V5}":          "",
		"name: a, notifications: {secretFile: standard}":        "",
		"name: a, notifications: {secretFile: only-in-the-pod}": "",
	} {
		path := write("batchyard.yaml", "components: [{image: busybox, "+keys+"}]")
		var checked, logged strings.Builder
		root := newRoot()
		root.SetArgs([]string{"config", "check", path})
		root.SetOut(new(strings.Builder))
		root.SetErr(&checked)
		if err := root.Execute(); err != nil {
			t.Errorf("%s: config check failed: %v", keys, err)
		}
		strict := newRoot()
		strict.SetArgs([]string{"config", "check", "--strict", path})
		strict.SetOut(new(strings.Builder))
		strict.SetErr(new(strings.Builder))
		if err := strict.Execute(); (err == nil) != (want == "") {
			t.Errorf("%s: config check --strict gave %v", keys, err)
		}
		served := configFile{path: path, log: slog.New(slog.NewTextHandler(&logged, nil))}
		if _, err := served.load(); err != nil {
			t.Errorf("%s: a server would not start: %v", keys, err)
		}

		for _, said := range []string{checked.String(), logged.String()} {
			if !strings.Contains(said, want) || (want == "") != (said == "") || strings.Contains(said, plain) {
				t.Errorf("%s: got %q, want %q", keys, said, want)
			}
		}
	}
}
