package worker

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

const (
	// leastCreateTime is the least of the lease in which a create is worth sending.
	leastCreateTime = 2 * time.Second

	// A refused create is tried again after a wait that doubles. Its ceiling grows with the
	// number of refused attempts, so together they send about five requests a second.
	firstRetry      = 250 * time.Millisecond
	retryPerRefused = 200 * time.Millisecond
	lowestCeiling   = 2 * time.Second
	highestCeiling  = 30 * time.Second
)

var errLeaseShort = errors.New("the lease has not been renewed")

// A refusal is an error whose cause is already known.
type refusal batch.CreateFailure

func (r refusal) Error() string { return r.Message }

func refuse(reason string, final bool, format string, args ...any) error {
	return refusal{Cause: batch.Cause{Reason: reason, Message: batch.CleanText(fmt.Sprintf(format, args...))}, Final: final}
}

// create makes the attempt's objects, the Job last, or adopts those that exist.
func (t *term) create(ctx context.Context, d decision) error {
	if t.backingOff(d.ref) {
		return nil
	}
	recipe, err := t.leader.LaunchSpec(ctx, d.batch, d.job)
	if err != nil || !recipe.Wanted {
		t.observing.AddAfter(d.ref, firstRetry)
		return err
	}
	launch := kube.Launch{
		Installation: t.Store.Installation(), Namespace: t.Namespace, URL: t.JobURL(d.job.Component),
		BatchName: d.batch.Name, JobName: d.ref.JobName, JobID: d.job.JobID, Index: d.job.Index, Attempt: d.ref.Number,
		Revision: recipe.Revision, Settings: recipe.Settings,
		Secret: d.job.Current.Secret, HasPayload: recipe.HasPayload, PayloadSecret: recipe.PayloadSecret,
	}
	job, err := kube.Job(launch)
	if err != nil {
		err = refuse(batch.ReasonRejected, true, "%v", err)
	}
	if err == nil {
		err = t.prepare(ctx, launch)
	}
	if err != nil {
		t.noteRefusal(d.ref, err, false)
		return nil
	}
	return t.createJob(ctx, d.ref, job)
}

func (t *term) prepare(ctx context.Context, launch kube.Launch) error {
	if err := t.checkPayloadSecret(ctx, launch); err != nil {
		return err
	}
	if err := t.ensureSecret(ctx, launch.Secret); err != nil {
		return err
	}
	return t.ensureService(ctx, launch)
}

// occupy puts a placeholder under the attempt's name, so that a create still on its way cannot land.
func (t *term) occupy(ctx context.Context, ref store.AttemptRef, component string) error {
	if t.backingOff(ref) {
		return nil
	}
	return t.createJob(ctx, ref, kube.Placeholder(t.Store.Installation(), t.Namespace, ref.JobName, ref.Number, component))
}

// whileLeased gives a context that ends when the lease runs out, however often it is renewed before that.
func (t *term) whileLeased(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	go func() {
		defer cancel()
		for ctx.Err() == nil {
			left := time.Until(*t.leaseUntil.Load())
			if left <= 0 {
				return
			}
			timing.Sleep(ctx, left)
		}
	}()
	return ctx, cancel
}

// createJob sends one create, and breaks it off if the lease runs out: Kubernetes knows nothing of our fencing.
func (t *term) createJob(ctx context.Context, ref store.AttemptRef, job *batchv1.Job) error {
	if time.Until(*t.leaseUntil.Load()) < leastCreateTime {
		return errLeaseShort
	}
	leased, cancel := t.whileLeased(ctx)
	defer cancel()
	placeholder, created := job.Labels[kube.LabelPlaceholder] != "", new(batchv1.Job)
	// A retry inside the client would hide a first try that went unanswered.
	err := t.client.BatchV1().RESTClient().Post().Namespace(t.Namespace).Resource("jobs").Body(job).Timeout(writeTimeout).MaxRetries(0).Do(leased).Into(created)
	if apierrors.IsAlreadyExists(err) {
		return t.adopt(ctx, ref, placeholder)
	}
	if err != nil {
		why, mayLand := t.readRefusal(ref, err)
		// What the cluster thinks of a placeholder says nothing of the job.
		why.Final = why.Final && !placeholder
		t.noteRefusal(ref, refusal(why), mayLand && !placeholder)
		return nil
	}
	t.sightings.with(ref.Name(), func(f *file) { f.refusal, f.refusals = batch.CreateFailure{}, 0 })
	t.sightings.record(kube.JobState(t.Store.Installation(), created), false)
	return nil
}

// adopt reads the Job that has the attempt's name. If it is ours, the next observation holds it.
func (t *term) adopt(ctx context.Context, ref store.AttemptRef, occupying bool) error {
	if err := t.confirm(ctx, ref.Name()); err != nil || occupying {
		return err
	}
	if o := t.sightings.observation(ref, ""); o.Job == nil {
		t.noteRefusal(ref, refuse(batch.ReasonCreateFailed, o.Occupied, "The name %s is taken by a Kubernetes Job that is not this attempt's.", ref.Name()), false)
	}
	return nil
}

// readRefusal classifies a failed create. One that timed out is no outage while the
// cluster answers other requests, so the job itself must show it.
func (t *term) readRefusal(ref store.AttemptRef, err error) (why batch.CreateFailure, mayLand bool) {
	why, mayLand = kube.ReadCreateFailure(err)
	timedOut := errors.Is(err, context.DeadlineExceeded) || apierrors.IsTimeout(err)
	if timedOut && mayLand && !t.clusterDown() {
		t.Logger.Warn("a create timed out", "job", ref.JobName, "attempt", ref.Number, "error", err)
		why.Reason = batch.ReasonCreateFailed
		why.Message = "The request to Kubernetes timed out, and is sent again. An admission webhook may be hanging. " + why.Message
	}
	return why, mayLand
}

// noteRefusal keeps why a create failed for the next observation, and backs off.
func (t *term) noteRefusal(ref store.AttemptRef, err error, mayLand bool) {
	why, _ := t.readRefusal(ref, err)
	if own := new(refusal); errors.As(err, own) {
		why = batch.CreateFailure(*own)
	}
	if why.Reason == batch.ReasonClusterUnavailable {
		t.probeDue.raise()
	}
	t.sightings.with(ref.Name(), func(f *file) {
		if mayLand {
			f.unansweredAt = store.Now()
		}
		ceiling := min(max(lowestCeiling, time.Duration(t.sightings.refused)*retryPerRefused), highestCeiling)
		wait := min(firstRetry<<min(f.refusals, 10), ceiling)
		f.refusal, f.refusals, f.retryAt = why, f.refusals+1, time.Now().Add(wait/2+rand.N(wait/2))
		t.sightings.tell(f)
	})
	t.Logger.Debug("a create was refused", "job", ref.JobName, "attempt", ref.Number, "reason", why.Reason, "error", err)
}

func (t *term) backingOff(ref store.AttemptRef) bool {
	var wait time.Duration
	t.sightings.with(ref.Name(), func(f *file) { wait = time.Until(f.retryAt) })
	if wait > 0 {
		t.observing.AddAfter(ref, wait)
	}
	return wait > 0
}
