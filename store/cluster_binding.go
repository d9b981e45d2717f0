package store

import (
	"context"
	"fmt"
)

// A WrongCluster error means that the database belongs to another cluster or namespace.
// A worker that went on would find none of its Jobs there, and would take them all for lost.
type WrongCluster struct{ Recorded, Found string }

func (e *WrongCluster) Error() string {
	return fmt.Sprintf("this database belongs to namespace %s, but this replica is pointed at %s. "+
		"Fix --kubeconfig or --namespace; or, to move the database there on purpose, "+
		"stop every replica and run `batchyard migrate --move-cluster`",
		e.Recorded, e.Found)
}

// BindCluster records the namespace that the database belongs to on first use,
// and returns a *WrongCluster for any other. uid is the namespace's, which tells clusters apart.
func (s *Store) BindCluster(ctx context.Context, namespace, uid string) error {
	return s.transact(ctx, s.workerPool, beginWrite, func(t *tx) error {
		t.queue(`UPDATE installation SET cluster = $1, namespace = $2 WHERE cluster = ''`, uid, namespace)
		var boundUID, boundNamespace string
		if err := t.scanRow(`SELECT cluster, namespace FROM installation`, nil, &boundUID, &boundNamespace); err != nil {
			return err
		}
		if boundUID != uid || boundNamespace != namespace {
			return &WrongCluster{
				Recorded: fmt.Sprintf("%s (uid %s)", boundNamespace, boundUID),
				Found:    fmt.Sprintf("%s (uid %s)", namespace, uid),
			}
		}
		return nil
	})
}

// UnbindCluster lets the next replica bind the database to its own cluster. It is refused while the lease is held.
func (s *Store) UnbindCluster(ctx context.Context) error {
	return s.write(ctx, func(t *tx) error {
		updated, err := t.exec(`
			UPDATE installation SET cluster = '', namespace = ''
			WHERE (SELECT expires < now() FROM lease)`)
		if err != nil {
			return err
		}
		if updated == 0 {
			return refuse(Conflict,
				"a replica is still working: stop every replica, wait %s, and try again", LeaseDuration)
		}
		return nil
	})
}
