package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

const (
	probeEvery        = 3 * time.Second
	startCheckTimeout = 5 * time.Second
	requestTimeout    = 15 * time.Second
	// writeTimeout is for requests that pass through admission webhooks, each of
	// which may hang for up to 30 s. The API server itself gives up after 34.
	writeTimeout = 35 * time.Second
)

// CheckCluster returns a *store.WrongCluster if the database belongs to another
// cluster or namespace. A cluster that does not answer is checked later.
func (w *Worker) CheckCluster(ctx context.Context) error {
	uid, err := w.namespaceUID(ctx, startCheckTimeout)
	if err != nil {
		return nil
	}
	return w.Store.BindCluster(ctx, w.Namespace, uid)
}

func (w *Worker) namespaceUID(ctx context.Context, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	namespace, err := w.client.CoreV1().Namespaces().Get(ctx, w.Namespace, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	return string(namespace.UID), nil
}

// followCluster keeps track of whether the cluster can be used, and starts the
// work once it can. After an outage it starts new watches, since the old ones
// may back off for another minute. So it does after a refused watch: if the new
// ones are refused too, that is an outage.
func (t *term) followCluster(ctx context.Context) {
	var boundUID string
	var stopWatches func()
	for ctx.Err() == nil {
		// A slow answer is no outage: the relist that follows one would add to the API server's load.
		uid, err := t.namespaceUID(ctx, requestTimeout)
		if err == nil && (uid != boundUID || t.clusterDown() || t.watchRefused.Load()) {
			var stop func()
			if stop, err = t.connect(ctx, uid); err == nil {
				if stopWatches == nil {
					t.work(ctx)
				} else {
					stopWatches()
				}
				boundUID, stopWatches = uid, stop
				t.watchRefused.Store(false)
				t.Logger.Debug("watching the cluster")
			}
		}

		var wrong *store.WrongCluster
		wait := probeEvery
		switch {
		case errors.As(err, &wrong):
			t.end(err)
		case err != nil:
			t.setOutage(ctx, batch.CleanText(err.Error()))
			wait = retryAfter
		default:
			t.setOutage(ctx, "")
		}
		timing.Sleep(ctx, retryAfter/4)
		select {
		case <-ctx.Done():
		case <-t.probeDue:
		case <-time.After(wait):
		}
	}
}

func (t *term) connect(ctx context.Context, uid string) (stopWatches func(), err error) {
	if err := t.Store.BindCluster(ctx, t.Namespace, uid); err != nil {
		return nil, err
	}
	// Attempts are followed before the watches start, so that no delete event passes unkept.
	attempts, err := t.leader.UnreleasedAttempts(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the attempts to watch: %w", err)
	}
	for _, attempt := range attempts {
		t.sightings.follow(attempt.AttemptRef)
	}
	return t.watch(ctx)
}

func (t *term) setOutage(ctx context.Context, outage string) {
	was := *t.outage.Swap(&outage)
	if (was == "") == (outage == "") || ctx.Err() != nil {
		return
	}
	t.renewDue.raise()
	if outage != "" {
		t.Logger.Warn("Kubernetes cannot be used", "error", outage)
		return
	}
	t.Logger.Info("Kubernetes can be used again")
	t.launchDue.raise()
	t.sweepDue.raise()
}

func (t *term) clusterDown() bool { return *t.outage.Load() != "" }
