package display

import (
	"strings"
	"testing"
	"time"
)

func TestATransferIsDrawnOnlyOnATerminal(t *testing.T) {
	transfer := Transfer{Verb: "Uploading", Files: 1, TotalFiles: 3, Bytes: 512 << 20, TotalBytes: 2 << 30, Elapsed: 4 * time.Second}
	var terminal, pipe strings.Builder
	(&Progress{Screen: Screen{Writer: &terminal, Width: func() int { return 80 }}}).ShowTransfer(transfer)
	(&Progress{Screen: Screen{Writer: &pipe}}).ShowTransfer(transfer)

	const want = "\r███░░░░░░░░░░░ Uploading 1/3, 512.0 MiB of 2.0 GiB (128.0 MiB/s, 12s left)"
	if terminal.String() != want || pipe.Len() > 0 {
		t.Errorf("got %q on a terminal and %q on a pipe", terminal.String(), pipe.String())
	}
}
