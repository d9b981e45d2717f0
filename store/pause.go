package store

import (
	"context"

	"github.com/batchyard/batchyard/api"
)

// A pause is one row for a whole component. Every batch is read with it, so claims,
// exchanges and the reasons of queued jobs all see it at once, and no other row is rewritten.

// Pause keeps the component's queued jobs from starting. If it is paused already, only the reason and the caller change.
func (s *Store) Pause(ctx context.Context, call Call, reason string) error {
	return s.write(ctx, func(t *tx) error {
		if err := refuseBesideFirstRelease(t, "pause"); err != nil {
			return err
		}
		paused, err := pausedComponents(t)
		if err != nil {
			return err
		}
		pause := api.Pause{Reason: reason, By: call.Actor, Since: t.now}
		if earlier := paused[call.Component]; earlier != nil {
			pause.Since = earlier.Since
		}
		t.queue(`INSERT INTO pauses VALUES ($1, $2) ON CONFLICT (component) DO UPDATE SET pause = $2`, call.Component, marshal(pause))
		return nil
	})
}

// Unpause undoes Pause, and reports whether there was anything to undo.
func (s *Store) Unpause(ctx context.Context, call Call) (wasPaused bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		deleted, err := t.exec(`DELETE FROM pauses WHERE component = $1`, call.Component)
		wasPaused = deleted > 0
		t.wake |= TopicQueue
		return err
	})
	return wasPaused, err
}

// pausedComponents reads the pauses, by component.
func pausedComponents(t *tx) (map[string]*api.Pause, error) {
	paused := map[string]*api.Pause{}
	var component string
	var pause *api.Pause
	err := t.each(`SELECT component, pause FROM pauses ORDER BY component`, nil, []any{&component, jsonTarget{&pause}}, func() {
		paused[component] = pause
		pause = nil // or the next row's JSON would be decoded on top of this one's
	})
	return paused, err
}
