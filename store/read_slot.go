package store

import "context"

// A readSlot lets one read run at a time. Waits and event streams read through a
// slot, so that however many there are, they leave connections for other requests.
type readSlot chan struct{}

func newReadSlot() readSlot { return make(readSlot, 1) }

// readInSlot is read, once the slot is free.
func (s *Store) readInSlot(ctx context.Context, slot readSlot, body func(*tx) error) error {
	select {
	case slot <- struct{}{}:
		defer func() { <-slot }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.read(ctx, body)
}
