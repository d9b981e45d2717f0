package decode

import (
	"errors"
	"testing"
)

func TestJoinedGzipFilesAreUnzippedWholeAndCountTogether(t *testing.T) {
	joined := []byte(gzipped("jobId: ") + gzipped("a"))
	got, err := Limit(8).Unzip(joined)
	if err != nil || string(got) != "jobId: a" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Limit(7).Unzip(joined); !errors.Is(err, ErrTooLarge) {
		t.Errorf("over the limit, got %v", err)
	}
}

func TestGzipWithAWrongChecksumOrSizeIsRefused(t *testing.T) {
	for fromEnd := 1; fromEnd <= 8; fromEnd++ {
		data := []byte(gzipped("jobId: a"))
		data[len(data)-fromEnd] ^= 8
		if got, err := Unzip(data); err == nil {
			t.Errorf("with byte %d from the end changed, got %q", fromEnd, got)
		}
	}
}
