package podlog

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

func TestALogIsFollowedOnlyIfADeletionMayTakeItAway(t *testing.T) {
	once := time.Now()
	for name, c := range map[string]struct {
		pod                      batch.Pod
		whenStopping, whenLeftBe bool
	}{
		"running":                 {batch.Pod{Started: once}, true, false},
		"deleted by someone else": {batch.Pod{Started: once, DeleteBy: once}, true, true},
		"gone":                    {batch.Pod{Started: once, DeleteBy: once, Gone: true}, false, false},
		"not scheduled":           {batch.Pod{}, false, false},
		"may have started unseen": {batch.Pod{Node: "a", Cause: batch.Cause{Reason: batch.ReasonStarting}}, true, false},
		"cannot start":            {batch.Pod{Node: "a", Cause: batch.Cause{Reason: batch.ReasonMissingSecret}}, false, false},
	} {
		if isDoomed(c.pod, true) != c.whenStopping || isDoomed(c.pod, false) != c.whenLeftBe {
			t.Errorf("%s: followed in a stop: %v, and otherwise: %v", name, isDoomed(c.pod, true), isDoomed(c.pod, false))
		}
	}
}

func TestOneNodeCannotTakeAllTheReadSlots(t *testing.T) {
	synctest.Test(t, testReadSlots) // where a wait that nothing ends times out at once
}

func testReadSlots(t *testing.T) {
	slots := newReadSlots()
	var frees []func()
	take := func(node string) error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		free, err := slots.acquire(ctx, "compute", node)
		if err == nil {
			frees = append(frees, free)
		}
		return err
	}

	for range readsPerNode {
		if err := take("slow"); err != nil {
			t.Fatal(err)
		}
	}
	if take("slow") == nil {
		t.Error("one node got more than its share")
	}
	for i := range concurrentReads - readsPerNode {
		if err := take(fmt.Sprint("node-", i)); err != nil {
			t.Fatal(err)
		}
	}
	if take("another") == nil {
		t.Error("there were more reads than slots")
	}

	for _, free := range frees {
		free()
	}
	if err := take("slow"); err != nil {
		t.Errorf("with no read going on: %v", err)
	}
}

func TestTextThatArrivesDuringASaveGoesIntoTheNext(t *testing.T) {
	over := 0
	p := New(Options{OnCaptureOver: func(store.AttemptRef) { over++ }})
	c := &capture{of: p.captures, limit: 100}
	fmt.Fprint(c, "first ")
	first := p.captures.unsavedPieces()
	fmt.Fprint(c, "second")
	c.Final = true

	p.markSaved(first)
	second := p.captures.unsavedPieces()
	if piece := second[0]; string(piece.Text) != "second" || piece.Offset != 6 || !piece.Final || over != 0 {
		t.Fatalf("the second piece is %+v, and the capture was over %d times", piece, over)
	}

	p.markSaved(second)
	if !c.saved || over != 1 || p.captures.bytes != 0 || len(p.captures.unsaved) != 0 {
		t.Errorf("saved is %v, the capture was over %d times, and %d bytes are left", c.saved, over, p.captures.bytes)
	}
}
