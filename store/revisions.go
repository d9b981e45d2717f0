package store

import (
	"encoding/json"
	"fmt"

	"github.com/batchyard/batchyard/internal/batch"
)

// revision gives a stored revision. A revision is named by its hash and never changes, so it is read only once.
func (s *Store) revision(t *tx, name string) (*batch.Revision, error) {
	if cached, ok := s.revisions.Load(name); ok {
		return cached.(*batch.Revision), nil
	}
	texts, err := column[string](t, `SELECT revision::text FROM revisions WHERE name = $1`, name)
	if err != nil {
		return nil, err
	}
	if len(texts) == 0 {
		return nil, fmt.Errorf("revision %s is missing from the database", name)
	}
	revision := new(batch.Revision)
	if err := json.Unmarshal([]byte(texts[0]), revision); err != nil {
		return nil, fmt.Errorf("read revision %s: %w", name, err)
	}
	s.revisions.Store(name, revision)
	return revision, nil
}
