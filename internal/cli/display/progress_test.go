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
	progress.Update(start, api.Counts{Total: 2, Waiting: 2}, "")
	progress.Update(start.Add(10*time.Second), api.Counts{Total: 22, Succeeded: 20, Waiting: 2}, "")
	if got := out.String(); !strings.HasSuffix(got, "2 waiting (2.0/s)\n") {
		t.Errorf("got %q", got)
	}
}
