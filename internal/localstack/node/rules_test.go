package node

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestHostPathUsesTheInnermostMount(t *testing.T) {
	mounts := []mount{{source: "/outer", target: "/in"}, {source: "/inner", target: "/in/side"}}
	for value, want := range map[string]string{
		"/in": "/outer", "/in/file": "/outer/file", "/in/side/file": "/inner/file", "/input": "/input", "see /in": "see /in",
	} {
		if got := hostPath(value, mounts); got != want {
			t.Errorf("hostPath(%q) = %q, want %q", value, got, want)
		}
	}
}

func TestLogKeepsItsLinesHoweverTheyAreWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	rapid.Check(t, func(t *rapid.T) {
		anyPiece := rapid.SampledFrom([]string{"\n", "a", "b\nc\n", "\x00\xff", strings.Repeat("long", 10000)})
		pieces := rapid.SliceOfN(anyPiece, 0, 12).Draw(t, "pieces")
		tail := rapid.IntRange(-1, 5).Draw(t, "tail")
		file, err := os.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		log := &stamper{file: file}
		for _, piece := range pieces {
			if _, err := log.Write([]byte(piece)); err != nil {
				t.Fatal(err)
			}
		}
		lines := strings.SplitAfter(strings.Join(pieces, ""), "\n")
		if tail >= 0 {
			lines = lines[max(0, len(lines)-1-tail):]
		}
		if got, want := lastOutput(path, int64(tail), 1<<20), strings.Join(lines, ""); got != want {
			t.Fatalf("got %d bytes, want %d", len(got), len(want))
		}
	})
}
