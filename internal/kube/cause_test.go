package kube

import (
	"strings"
	"testing"
)

func TestATimeLimitOfOneSecondIsSingular(t *testing.T) {
	for seconds, want := range map[int64]string{1: "of 1 second (", 2: "of 2 seconds ("} {
		if got := pastTimeLimit("pod", seconds); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}
