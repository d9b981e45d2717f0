package store

import (
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/batchyard/batchyard/internal/batch"
)

// maxCachedConditions bounds the cache, since every caller may send a condition of its own.
const maxCachedConditions = 256

// A conditionCache saves compiling a batch's `until` at each of its edits.
type conditionCache struct {
	compiled *lru.Cache[string, *batch.Until]
}

func newConditionCache() conditionCache {
	compiled, _ := lru.New[string, *batch.Until](maxCachedConditions) // fails only for a size below 1
	return conditionCache{compiled: compiled}
}

// get gives the compiled form of a condition, or nil for a batch that has none.
func (c conditionCache) get(text string) (*batch.Until, error) {
	if text == "" {
		return nil, nil
	}
	if until, ok := c.compiled.Get(text); ok {
		return until, nil
	}
	until, err := batch.CompileUntil(text)
	if err != nil {
		return nil, fmt.Errorf("compile the stored condition %q: %w", text, err)
	}
	c.compiled.Add(text, until)
	return until, nil
}
