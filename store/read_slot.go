package store

import "context"

// A readSlot is held by one read at a time, so that any number of waits and streams use one connection.
type readSlot chan struct{}

func (s *Store) readInSlot(ctx context.Context, held readSlot, body func(*tx) error) error {
	select {
	case held <- struct{}{}:
		defer func() { <-held }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.read(ctx, body)
}

// CheckBatch refuses a batch that does not exist. It takes its turn with the waits.
func (s *Store) CheckBatch(ctx context.Context, component, name string) error {
	return s.readInSlot(ctx, s.namedWaitSlot, func(t *tx) error {
		_, err := findBatch(t, component, name, "")
		return err
	})
}
