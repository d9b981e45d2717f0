package store

import (
	"context"

	"github.com/batchyard/batchyard/internal/batch"
)

// The table deferred_changes holds the changes that the notifier has passed without making webhooks of them.
// Each batch's become webhooks in order, in turns of its own. So neither the removal of 100,000 jobs nor
// a change that keeps failing delays the webhooks of other batches.

// deferredPerTurn is how many of a batch's changes one transaction takes. Each may list a chunk of jobs.
const deferredPerTurn = 10

type deferredChange struct {
	*StoredChange
	nextSeq int32 // of a removal: the first job that has yet to be listed
}

// DeferChanges defers the next changes, all of them. It is for when Notify has failed on one, which nobody can tell yet.
func (l *Leader) DeferChanges(ctx context.Context) (more bool, err error) {
	return l.passChanges(ctx, func(t *tx, changes []*StoredChange, nextSeq int32) error {
		deferred := make([]deferredChange, len(changes))
		for i, change := range changes {
			deferred[i].StoredChange = change
		}
		if len(deferred) > 0 {
			deferred[0].nextSeq = nextSeq
		}
		deferChanges(t, deferred)
		return nil
	})
}

func deferChanges(t *tx, changes []deferredChange) {
	if len(changes) == 0 {
		return
	}
	positions := make([]int64, len(changes))
	nextSeqs := make([]int32, len(changes))
	for i, change := range changes {
		positions[i] = change.Position
		nextSeqs[i] = change.nextSeq
	}
	t.queue(`
		INSERT INTO deferred_changes (batch, position, component, change, next_seq)
		SELECT coalesce((SELECT key FROM batches WHERE name = c.batch_name), 0), c.position, c.component, c.change, k.next_seq
		FROM unnest($1::bigint[], $2::integer[]) k (position, next_seq),
			LATERAL (SELECT * FROM changes WHERE position = k.position OFFSET 0) c`,
		positions, nextSeqs)
	t.wake |= TopicBacklog
}

// batchesWithDeferredChanges gives the set of the names of those of the changes' batches.
func batchesWithDeferredChanges(t *tx, changes []*StoredChange) (map[string]bool, error) {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.batchName
	}
	const sql = `
		SELECT name FROM unnest($1::text[]) b (name)
		WHERE EXISTS (SELECT FROM deferred_changes)
			AND EXISTS (
				SELECT FROM deferred_changes
				WHERE batch = coalesce((SELECT key FROM batches WHERE name = b.name), 0)
				OFFSET 0)`
	found := map[string]bool{}
	var name string
	err := t.each(sql, []any{names}, []any{&name}, func() { found[name] = true })
	return found, err
}

// NotifyDeferred turns the next of a batch's deferred changes into deliveries.
func (l *Leader) NotifyDeferred(ctx context.Context, batchKey int64, rules func(component string) []batch.StatusRule) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(lockDeliveries)
		changes, err := loadDeferredChanges(t, batchKey)
		if err != nil {
			return err
		}
		n := notifier{tx: t, rules: rules, jobBudget: chunk}
		for _, change := range changes {
			n.nextSeq = change.nextSeq
			done, err := n.add(change.StoredChange)
			if err != nil {
				return err
			}
			if !done {
				const sql = `UPDATE deferred_changes SET next_seq = $3 WHERE batch = $1 AND position = $2`
				t.queue(sql, batchKey, change.Position, n.nextSeq)
				break
			}
			t.queue(`DELETE FROM deferred_changes WHERE batch = $1 AND position = $2`, batchKey, change.Position)
		}
		n.saveDeliveries()
		return nil
	})
}

func loadDeferredChanges(t *tx, batchKey int64) ([]deferredChange, error) {
	const sql = `SELECT position, change, next_seq FROM deferred_changes WHERE batch = $1 ORDER BY position LIMIT $2`
	var position int64
	var text []byte
	var nextSeq int32
	var changes []deferredChange
	err := t.each(sql, []any{batchKey, deferredPerTurn}, []any{&position, &text, &nextSeq}, func() {
		stored := &StoredChange{Position: position, text: text, cache: t.changeCache}
		changes = append(changes, deferredChange{StoredChange: stored, nextSeq: nextSeq})
	})
	return changes, err
}
