package store

import (
	"testing"

	"github.com/batchyard/batchyard/internal/batch"
)

func TestAVictimsLogIsCutOutOfItsPods(t *testing.T) {
	own := batch.LogBanner("own", 1, 0)
	other := batch.LogBanner("other", 1, 0)
	for name, c := range map[string]struct {
		tail    string
		dropped int64
		want    string
		offset  int64
	}{
		"after another job's":     {tail: other + "\ntheirs\n" + own + "\nours\n", dropped: 9, want: "ours\n"},
		"it wrote nothing":        {tail: other + "\ntheirs\n"},
		"nobody wrote anything":   {},
		"it filled the tail":      {tail: "ours\n", dropped: 9, want: "ours\n", offset: 9},
		"the runner's own errors": {tail: "cannot reach the server\n"},
	} {
		text, offset := cutRunLog([]byte(c.tail), int64(len(c.tail))+c.dropped, own)
		if string(text) != c.want || offset != c.offset {
			t.Errorf("%s: got %q at %d, want %q at %d", name, text, offset, c.want, c.offset)
		}
	}
}
