package worker

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/store"
)

// concurrentReleases is lower than concurrentCalls: clean-up gives way to launches.
const concurrentReleases = 8

// release takes the objects of ended attempts out of the cluster. It reads
// each attempt from the store, so nothing leaves before its result is there.
func (t *term) release(ctx context.Context) {
	pace := newPace()
	for {
		group := t.takeGroup(ctx, t.releasing, pace)
		if group == nil {
			return
		}
		err := t.releaseGroup(ctx, group)
		if err != nil {
			t.failed(ctx, "release ended attempts", err)
		}
		for _, ref := range group {
			if t.releasing.Done(ref); err != nil {
				t.releasing.AddAfter(ref, retryAfter)
			}
		}
	}
}

func (t *term) releaseGroup(ctx context.Context, group []store.AttemptRef) error {
	if t.clusterDown() {
		return nil // the sweep after the outage brings them back
	}
	attempts, err := t.leader.EndedAttempts(ctx, group)
	if err != nil {
		return err
	}
	var kept map[store.AttemptRef]store.RetainedAttempt
	if t.Config().Cluster.KeepFinishedFor > 0 {
		if kept, err = t.leader.RetainedAttempts(ctx, group); err != nil {
			return err
		}
	}
	cleared := make([]store.AttemptRef, len(attempts))
	var calls errgroup.Group
	calls.SetLimit(concurrentReleases)
	for i, attempt := range attempts {
		ref := group[slices.IndexFunc(group, func(ref store.AttemptRef) bool { return ref.Job == attempt.Job && ref.Number == attempt.Number })]
		// An earlier leader may have stored some of the logs.
		attempt.Pods = slices.DeleteFunc(attempt.Pods, func(pod batch.Pod) bool { return slices.Contains(kept[ref].LoggedPods, pod.Name) })
		if !t.logsKept(ctx, ref, attempt) {
			continue
		}
		calls.Go(func() error {
			switch wait, err := t.clear(ctx, ref, attempt, kept[ref].Removed); {
			case err != nil:
				t.failed(ctx, "clean up after an attempt", err, "job", ref.JobName, "attempt", ref.Number)
				t.releasing.AddAfter(ref, idle)
			case wait > 0:
				t.releasing.AddAfter(ref, wait)
			default:
				cleared[i] = ref
			}
			return nil
		})
	}
	_ = calls.Wait() // each call has dealt with its own error

	cleared = slices.DeleteFunc(cleared, func(ref store.AttemptRef) bool { return ref.Number == 0 })
	if len(cleared) == 0 {
		return nil
	}
	if err := t.leader.Release(ctx, cleared); err != nil {
		return err
	}
	for _, ref := range cleared {
		t.sightings.forget(ref.Name())
		t.captures.forget(ref)
	}
	return nil
}

// clear deletes what is left of an ended attempt, or says how long that must wait.
func (t *term) clear(ctx context.Context, ref store.AttemptRef, attempt *batch.Attempt, removed bool) (time.Duration, error) {
	var serviceDeleted bool
	t.sightings.with(ref.Name(), func(f *file) { serviceDeleted = f.serviceDeleted })
	if attempt.Policy.HasService && !serviceDeleted {
		if err := t.deleteService(ctx, ref); err != nil {
			return 0, err
		}
		t.sightings.with(ref.Name(), func(f *file) { f.serviceDeleted = true })
	}
	isJob := func(sighting kube.ObjectState) bool { return sighting.Job != nil }
	occupied := slices.ContainsFunc(t.sightings.presentOf(ref.Name()), isJob)
	if held := time.Until(attempt.NameHeldUntil); held > 0 {
		if occupied {
			return held, nil
		}
		return min(held, idle), t.occupy(ctx, ref, attempt.Component)
	}
	if kept := t.Config().Cluster.KeepFinishedFor; kept > 0 && occupied && !removed && time.Since(attempt.Ended) < kept {
		return kept - time.Since(attempt.Ended), nil
	}

	present := t.sightings.presentOf(ref.Name())
	deleted := map[string]bool{}
	if attempt.UID != "" {
		present = append(present, kube.ObjectState{ObjectMeta: metav1.ObjectMeta{Name: ref.Name(), UID: types.UID(attempt.UID)}, JobUID: attempt.UID, Job: new(batch.ClusterJob)})
	}
	for _, job := range present {
		if _, tried := deleted[job.JobUID]; isJob(job) && !tried {
			found, err := t.deleteJob(ctx, job.Name, job.UID, metav1.DeletePropagationBackground)
			if err != nil {
				return 0, err
			}
			deleted[job.JobUID] = found
		}
	}
	for _, pod := range present {
		// Kubernetes collects the pods of a Job that we have just deleted.
		if !isJob(pod) && !deleted[pod.JobUID] {
			if _, err := deleteObject(ctx, t.client.CoreV1().Pods(t.Namespace), pod.Name, pod.UID, metav1.DeleteOptions{}); err != nil {
				return 0, err
			}
		}
	}
	return 0, nil
}
