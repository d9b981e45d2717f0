package store

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestTheChangeCacheKeepsOnlyTheLatestTexts(t *testing.T) {
	t.Parallel()
	var cache changeCache
	text := func(i int) []byte { return fmt.Appendf(make([]byte, changeCacheBytes/2-1), "%d", i) }
	for i := range 5 {
		cache.add(text(i), &Change{})
	}
	for i, want := range []bool{false, false, true, true, true} {
		found := cache.find(text(i)) != nil
		if found != want {
			t.Errorf("text %d: found is %v, want %v", i, found, want)
		}
	}

	huge := make([]byte, changeCacheBytes+1)
	cache.add(huge, &Change{})
	if cache.find(huge) != nil {
		t.Error("the cache took a text that is larger than its bound")
	}
}

func TestACachedChangeReadsAsItsTextDoes(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{JobID: "<a>", Labels: api.Labels{"a": "b"}})
	s.claim()
	s.drain(s.leader.Sequence)

	var stored []*StoredChange
	noError(t, s.read(t.Context(), func(tx *tx) (err error) {
		stored, _, err = changeQuery{limit: changesPage}.load(tx)
		return err
	}))
	if len(stored) == 0 {
		t.Fatal("no change was stored")
	}
	for _, change := range stored {
		if change.cache.find(change.text) == nil {
			t.Errorf("change %d was written here, but is not in the cache", change.Position)
		}
		// A reader applies status rules to its copy, which the next reader must not see.
		earlier, err := change.decode()
		noError(t, err)
		earlier.Batch.Status = api.StateFailed

		cached, err := change.decode()
		noError(t, err)
		change.cache = new(changeCache)
		decoded, err := change.decode()
		noError(t, err)
		if cached.Position != decoded.Position || !bytes.Equal(marshal(cached), marshal(decoded)) {
			t.Errorf("the cache gives %+v, and the text %+v", cached, decoded)
		}
	}
}
