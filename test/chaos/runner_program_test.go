package chaos

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

// runnerScript is the program of every job in a shared pod. One job in 50 fails, with an exit code that
// its neighbours do not have. One in 500 runs for long enough that its runner opens a watch.
//
// It exits 0 on SIGTERM, which must not count as a success. It takes a moment
// over that, so that a next attempt which came too early would overlap with it.
var runnerScript = useFiles + `
record() { echo "$BATCHYARD_JOB_NAME $BATCHYARD_ATTEMPT $HOSTNAME $1 $2" >> "$RECORD_DIR/record"; }
trap 'sleep 0.2; record terminated 0; exit 0' TERM
record started 0
signature="I am attempt $BATCHYARD_ATTEMPT of $BATCHYARD_JOB_NAME"
echo "$signature"
echo "{\"message\": \"$signature\"}" > "$BATCHYARD_REPORT_FILE"
use_files
while [ -e "$RECORD_DIR/$BATCHYARD_JOB_NAME.$BATCHYARD_ATTEMPT" ]; do record alive 0; sleep 0.1; done
code=0
if [ $((BATCHYARD_JOB_INDEX % 50)) = 7 ]; then code=$((1 + BATCHYARD_JOB_INDEX / 50 % 100)); fi
if [ $((BATCHYARD_JOB_INDEX % 500)) = 99 ]; then sleep 0.4; fi
trap '' TERM
record finished $code
exit $code`

// programs is the test's side of runnerScript. It reads their record, and can keep one of them running.
type programs struct {
	t       *testing.T
	dir     string
	reader  *bufio.Reader
	partial string // the beginning of a line that was being written
	records []RunnerRecord
}

func newPrograms(t *testing.T) *programs {
	dir := t.TempDir()
	file := harness.Must(os.Create(filepath.Join(dir, "record")))(t)
	t.Cleanup(func() { file.Close() })
	return &programs{t: t, dir: dir, reader: bufio.NewReader(file)}
}

// read gives all that has been recorded so far.
func (p *programs) read() []RunnerRecord {
	for {
		text, err := p.reader.ReadString('\n')
		p.partial += text
		if errors.Is(err, io.EOF) {
			return p.records
		}
		var r RunnerRecord
		if err == nil {
			_, err = fmt.Sscan(p.partial, &r.Job, &r.Number, &r.Pod, &r.What, &r.ExitCode)
		}
		if err != nil {
			p.t.Fatalf("a program recorded %q: %v", p.partial, err)
		}
		p.records = append(p.records, r)
		p.partial = ""
	}
}

// keepRunning makes a program that has not started yet run until it is signalled or let go.
func (p *programs) keepRunning(attempt Attempt) (letGo func()) {
	path := filepath.Join(p.dir, fmt.Sprint(attempt.Job, ".", attempt.Number))
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		p.t.Fatal(err)
	}
	return func() { _ = os.Remove(path) } // if it stays, the job is found never to end
}

// awaitKeptRunning gives the pod of a program that keepRunning has caught, or "" if it was too late for that.
func (p *programs) awaitKeptRunning(attempt Attempt) (pod string) {
	var record RunnerRecord
	harness.Await(p.t, attempt.String()+" to run", func() bool {
		for _, record = range slices.Backward(p.read()) {
			later := record.Job == attempt.Job && record.Number > attempt.Number
			if later || (record.Attempt == attempt && record.What != Started) {
				return true
			}
		}
		return false
	}, func(found bool) bool { return found })

	if record.Attempt != attempt || record.What != Alive {
		return ""
	}
	return record.Pod
}
