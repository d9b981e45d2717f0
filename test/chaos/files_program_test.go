package chaos

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// useFiles defines the part of a program that reads its inputs and writes its outputs. Run.outputs says the same in Go.
// It does nothing in a job that has no files. It copies its upstream to where the test can read it without the server.
var useFiles = `
use_files() {
	[ -n "$SEED" ] || return 0
	run_dir=$(mktemp -d "$RUNS_DIR/XXXXXXXXXX")
	run=${run_dir##*/}
	heading="$BATCHYARD_JOB_NAME $BATCHYARD_ATTEMPT $run"
	echo "$heading $SEED began" >> "$RUNS_DIR/record"
	echo "$heading" > "${BATCHYARD_OUTPUT_DIR:?}/run-$run"
	{ echo "$heading"; cat data/own; } > "$BATCHYARD_OUTPUT_DIR/own"
	if [ $((SEED % ` + fmt.Sprint(largeOdds) + `)) = 0 ]; then { echo "$heading"; cat shared; } > "$BATCHYARD_OUTPUT_DIR/shared"; fi
	if [ -n "$BATCHYARD_UPSTREAM_DIR" ]; then cp -R "$BATCHYARD_UPSTREAM_DIR/." "$run_dir"; fi
	echo "$heading $SEED wrote" >> "$RUNS_DIR/record"
}`

// readRuns reads what useFiles has recorded so far, less the upstream. Any goroutine may call it.
func readRuns(dir string) (runs []Run, err error) {
	text, err := os.ReadFile(filepath.Join(dir, "record"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	places := map[string]int{}
	for line := range strings.Lines(string(text)) {
		if !strings.HasSuffix(line, "\n") {
			break // it is being written
		}
		var run Run
		var what string
		if _, err := fmt.Sscan(line, &run.Job, &run.Number, &run.ID, &run.Seed, &what); err != nil {
			return nil, fmt.Errorf("a program recorded %q: %w", line, err)
		}
		if what == "began" {
			places[run.ID] = len(runs)
			runs = append(runs, run)
		} else {
			runs[places[run.ID]].Wrote = true
		}
	}
	return runs, nil
}

// readUpstream reads a program's copy of its upstream. It gives nothing for one that had none.
func readUpstream(t *testing.T, dir string) (upstream []Outputs) {
	results, err := os.ReadFile(filepath.Join(dir, "results.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for line := range strings.Lines(string(harness.Must(results, err)(t))) {
		var result struct {
			api.JobResult
			Folder string
		}
		if err := json.Unmarshal([]byte(line), &result); err != nil {
			t.Fatalf("a program found the result %q: %v", line, err)
		}
		seen := Outputs{
			Attempt:     Attempt{Job: result.Name},
			Phase:       result.Phase,
			OutputError: result.OutputError,
			Files:       map[string]File{},
		}
		folder := filepath.Join(dir, result.Folder)
		for _, entry := range harness.Must(os.ReadDir(folder))(t) {
			seen.Files[entry.Name()] = fileOf(harness.Must(os.ReadFile(filepath.Join(folder, entry.Name())))(t))
		}
		upstream = append(upstream, seen)
	}
	return upstream
}
