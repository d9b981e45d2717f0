//go:build web

package web_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

const examples = "../../examples/"

func runExample(t *testing.T, e *harness.Env, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience) // it may have to compile
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(os.Environ(), "BATCHYARD_URL="+e.URL, "BATCHYARD_TOKEN="+token)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func wantLines(t *testing.T, output string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(output, line+"\n") {
			t.Errorf("no line %q in:\n%s", line, output)
		}
	}
}

func built(t *testing.T, file string) string {
	t.Helper()
	path := examples + "typescript/dist/" + file
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("the TypeScript example is not built; `make web` builds it, with Node 20 or later: %v", err)
	}
	return path
}

func TestGoExampleCollectsResults(t *testing.T) {
	t.Parallel()
	output := runExample(t, guarded(t), "go", "run", examples+"go")
	wantLines(t, output, "square-2 Succeeded 4", "square-3 Succeeded 9", "square-4 Succeeded 16")
}

func TestTypeScriptExampleRunsUnderNode(t *testing.T) {
	t.Parallel()
	output := runExample(t, guarded(t), "node", built(t, "node.js"))
	wantLines(t, output, "north Succeeded", "south Succeeded", "hello, north", "batch Succeeded")
}

func TestTypeScriptExampleStreamsEventsFromAnotherOrigin(t *testing.T) {
	t.Parallel()
	built(t, "page.js")
	origin := httptest.NewServer(http.FileServer(http.Dir(examples + "typescript")))
	t.Cleanup(origin.Close)
	e := guarded(t, fmt.Sprintf("cors: {allowedOrigins: [%q]}", origin.URL))
	b := openTab(t, origin.URL)
	b.fill("[name=url]", e.URL)
	b.press("button")
	b.await("pre", "needs a token")

	b.fill("[name=token]", token)
	b.press("button")

	b.await("pre", "batch Succeeded")
	wantLines(t, harness.Must(b.evaluate(`document.querySelector("pre").textContent`))(t), "south Succeeded", "hello, north")
}

func TestVolumeExampleWritesWhatItReports(t *testing.T) {
	t.Parallel()
	volume := t.TempDir()
	if err := os.Chmod(volume, 0o777); err != nil {
		t.Fatal(err)
	}
	settings := harness.Must(os.ReadFile(examples + "volume-output/batchyard.yaml"))(t)
	e := harness.New(t, strings.ReplaceAll(string(settings), "/tmp/batchyard-output", volume))

	batch := e.AwaitCompleted(e.SubmitBatch(harness.Must(os.ReadFile(examples + "volume-output/batch.yaml"))(t)).Name)

	if batch.Counts.Succeeded != 2 {
		t.Fatalf("got %s", harness.JSON(batch))
	}
	for line := range bytes.Lines(e.Get("/batches/" + batch.Name + "/results").Body) {
		var reported struct{ File, SHA256 string }
		if err := json.Unmarshal(harness.Decode[api.JobResult](t, harness.Reply{Body: line}).Result, &reported); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		written := harness.Must(os.ReadFile(filepath.Join(volume, reported.File)))(t)
		if len(written) != 8<<20 || fmt.Sprintf("%x", sha256.Sum256(written)) != reported.SHA256 {
			t.Errorf("the volume has %d bytes that do not match %s", len(written), line)
		}
	}
}
