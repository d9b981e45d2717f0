package store

import (
	"testing"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

func TestAVictimsLogHasNothingThatOthersWrote(t *testing.T) {
	own := batch.LogBanner("own", 1, 0)
	ownEnd := protocol.ClosingBanner(own) + "\n"
	othersEnd := protocol.ClosingBanner(batch.LogBanner("other", 1, 0)) + "\n"
	const runnersMessage = "batchyard-runner has no reply\n"

	for name, c := range map[string]struct {
		tail    string
		dropped int64
		want    string
	}{
		"the runner speaks after the run":      {own + "\nmine\n" + ownEnd + runnersMessage, 0, "mine\n"},
		"the same, with the banner dropped":    {"mine\n" + ownEnd + runnersMessage, 100, "mine\n"},
		"a silent run follows a very long log": {"theirs\n" + othersEnd, 100, ""},
	} {
		text, offset := cutRunLog([]byte(c.tail), int64(len(c.tail))+c.dropped, own)
		if string(text) != c.want || (c.want != "" && offset != c.dropped) {
			t.Errorf("%s: got %q at offset %d, want %q", name, text, offset, c.want)
		}
	}
}
