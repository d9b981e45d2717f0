//go:build !nolocalstack && unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func directoryWithRunner(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "batchyard-runner"), nil, 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestDevPrefersTheRunnerBesideItToTheOneOnPath(t *testing.T) {
	beside := directoryWithRunner(t)
	onPath := directoryWithRunner(t)
	t.Setenv("PATH", onPath)
	for programDir, want := range map[string]string{beside: beside, t.TempDir(): onPath} {
		got := findRunner(filepath.Join(programDir, "batchyard"))
		if got != filepath.Join(want, "batchyard-runner") {
			t.Errorf("for a program in %s: got %q, want the runner in %s", programDir, got, want)
		}
	}
}

func TestDevSaysWhyItHasNoRunner(t *testing.T) {
	for name, c := range map[string]struct {
		flags           devFlags
		path            string
		configuredImage string
		wantRunner      bool
		wantMessage     string
	}{
		"found":               {path: directoryWithRunner(t), wantRunner: true},
		"not found":           {path: t.TempDir(), wantMessage: "`make install`"},
		"an existing cluster": {flags: devFlags{kubeconfig: "k"}, path: directoryWithRunner(t), wantMessage: "runner.image"},
		"with an image":       {flags: devFlags{kubeconfig: "k"}, path: directoryWithRunner(t), configuredImage: "own"},
	} {
		t.Setenv("PATH", c.path)
		var said strings.Builder
		c.flags.runner = c.flags.chooseRunner(&said, c.configuredImage)
		if hasImage := c.flags.runnerImage() != ""; hasImage != c.wantRunner {
			t.Errorf("%s: the image is %q", name, c.flags.runnerImage())
		}
		if !strings.Contains(said.String(), c.wantMessage) || (c.wantMessage == "" && said.Len() > 0) {
			t.Errorf("%s: it said %q, want %q", name, said.String(), c.wantMessage)
		}
	}
}
