package display

import (
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
)

func TestOpenEndedProgressHasARateButNoTimeLeft(t *testing.T) {
	var out strings.Builder
	progress := Progress{Screen: Screen{Writer: &out}, OpenEnded: true}
	start := time.Now()
	progress.Update(start, api.Counts{Total: 22, Waiting: 22}, "")
	progress.Update(start.Add(10*time.Second), api.Counts{Total: 22, Succeeded: 20, Waiting: 2}, "")
	if got := out.String(); !strings.HasSuffix(got, "2 waiting (2.0/s)\n") {
		t.Errorf("got %q", got)
	}
}

func TestAGrowingTotalHasNoTimeLeft(t *testing.T) {
	for total, want := range map[int]bool{30: true, 50: false} {
		var out strings.Builder
		progress := Progress{Screen: Screen{Writer: &out}}
		start := time.Now()
		progress.Update(start, api.Counts{Total: 30, Waiting: 30}, "")
		progress.Update(start.Add(10*time.Second), api.Counts{Total: total, Succeeded: 20, Waiting: total - 20}, "")
		if strings.Contains(out.String(), "left") != want {
			t.Errorf("from 30 jobs to %d: got %q", total, out.String())
		}
	}
}

func TestAnEmptyBarGivesWayToTheReasonForAWait(t *testing.T) {
	const caption = "Waiting, Unschedulable: 0/3 nodes: 3 Insufficient nvidia.com/gpu"
	var out strings.Builder
	progress := Progress{Screen: terminal(&out, 80)}
	progress.Update(time.Now(), api.Counts{Total: 1, Active: 1}, caption)
	if !strings.HasSuffix(out.String(), caption) || progress.HasRoomFor(caption+", and more besides") {
		t.Errorf("got %q", out.String())
	}
}
