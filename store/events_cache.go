package store

import "sync"

// changeCacheBytes is how much text one generation of a changeCache holds. That is about half a second of
// the fastest submits, and streams and the notifier are seldom further behind.
const changeCacheBytes = 1 << 20

// A changeCache finds the Change that a text stands for, if this replica has lately written or decoded that text.
//
// Decoding is the dearest step on an event's way, and streams and the notifier each need it. They still read
// the text from Postgres, and the whole text is the key. So a change that was rolled back, or lost in a failover,
// is never asked for, and nothing has to be invalidated.
//
// When the newer generation is full the older is dropped, which bounds memory with no bookkeeping for each entry.
type changeCache struct {
	mu           sync.Mutex
	newer, older map[string]*Change
	bytes        int // the length of the texts in newer
}

// add remembers a change. From here on nobody may modify it, or anything that it points to.
func (c *changeCache) add(text []byte, change *Change) {
	if len(text) > changeCacheBytes {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.newer == nil || c.bytes+len(text) > changeCacheBytes {
		c.older = c.newer
		c.newer = map[string]*Change{}
		c.bytes = 0
	}
	c.newer[string(text)] = change
	c.bytes += len(text)
}

// find gives nil for a text that it does not have.
func (c *changeCache) find(text []byte) *Change {
	c.mu.Lock()
	defer c.mu.Unlock()
	if change := c.newer[string(text)]; change != nil {
		return change
	}
	return c.older[string(text)]
}
