package kubejob

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/store"
)

// A failed create is tried again after a wait that doubles. The wait's ceiling grows with
// the number of failing attempts, so that together they send about five requests a second.
const (
	firstBackoff      = 250 * time.Millisecond
	maxDoublings      = 10 // far past the highest ceiling, and far short of an overflow
	ceilingPerFailing = 200 * time.Millisecond
	lowestCeiling     = 2 * time.Second
	highestCeiling    = 30 * time.Second
)

// createBackoff is the longest wait before the next try of a create that has just failed.
func createBackoff(earlierFailures, othersFailing int) time.Duration {
	ceiling := time.Duration(othersFailing) * ceilingPerFailing
	ceiling = min(max(ceiling, lowestCeiling), highestCeiling)
	doubled := firstBackoff << min(earlierFailures, maxDoublings)
	return min(doubled, ceiling)
}

// backoffLeft is how long the attempt's next create must wait.
func (c *Controller) backoffLeft(ref store.AttemptRef) time.Duration {
	return c.Clock.Until(c.notes.of(ref.Name()).retryCreateAt)
}

// A createError is a failure that we have found ourselves, and so needs no classifying.
type createError struct {
	batch.CreateFailure
}

func (e createError) Error() string { return e.Message }

// rejected makes an error that fails the job.
func rejected(format string, args ...any) error {
	return createError{batch.CreateFailure{Cause: causef(batch.ReasonRejected, format, args...), Final: true}}
}

// missingSecret makes an error that leaves the job waiting, since the Secret may yet be made.
func missingSecret(format string, args ...any) error {
	return createError{batch.CreateFailure{Cause: causef(batch.ReasonMissingSecret, format, args...)}}
}

func causef(reason, format string, args ...any) batch.Cause {
	return batch.Cause{Reason: reason, Message: batch.CleanText(fmt.Sprintf(format, args...))}
}

// readPrepareFailure classifies a failure from before the Job's own create.
// A Secret or a Service that lands late runs nothing, and the sweep finds it.
func (c *Controller) readPrepareFailure(ref store.AttemptRef, err error) batch.CreateFailure {
	if known, ok := errors.AsType[createError](err); ok {
		return known.CreateFailure
	}
	failure, _ := c.readCreateFailure(ref, err)
	return failure
}

// readCreateFailure classifies a failed request, and reports whether the object may be created all the same.
func (c *Controller) readCreateFailure(ref store.AttemptRef, err error) (failure batch.CreateFailure, mayLand bool) {
	failure, mayLand = kube.ReadCreateFailure(err)

	// A timeout is no outage while the cluster answers other requests, so the job itself must show it.
	timedOut := errors.Is(err, context.DeadlineExceeded) || apierrors.IsTimeout(err)
	if timedOut && mayLand && !c.Cluster.Down() {
		c.Logger.Warn("a create timed out", "job", ref.JobName, "attempt", ref.Number, "error", err)
		failure.Reason = batch.ReasonCreateFailed
		failure.Message = "The request to Kubernetes timed out, and is sent again. " +
			"An admission webhook may be hanging. " + failure.Message
	}
	return failure, mayLand
}

// noteUnanswered records a create that may still land. Decide holds the attempt's name because of it.
func (c *Controller) noteUnanswered(ref store.AttemptRef) {
	now := c.now()
	c.notes.update(ref.Name(), func(notes *attemptNotes) { notes.unansweredAt = now })
}

// noteCreateFailure keeps why a create failed for the next observation, and backs off.
func (c *Controller) noteCreateFailure(ref store.AttemptRef, failure batch.CreateFailure) {
	if failure.Reason == batch.ReasonClusterUnavailable {
		c.Cluster.ProbeSoon()
	}
	othersFailing := c.notes.othersFailing(ref.Name())
	c.notes.update(ref.Name(), func(notes *attemptNotes) {
		// The jitter spreads out the attempts that failed together.
		longest := createBackoff(notes.createFailures, othersFailing)
		wait := longest/2 + rand.N(longest/2)
		notes.createFailure = failure
		notes.createFailures++
		notes.retryCreateAt = c.Clock.Now().Add(wait)
	})
	c.observing.Add(ref)
	c.Logger.Debug("a create was refused",
		"job", ref.JobName, "attempt", ref.Number, "reason", failure.Reason, "error", failure.Message)
}

// noteCreated ends a run of failed creates.
func (c *Controller) noteCreated(ref store.AttemptRef) {
	c.notes.update(ref.Name(), func(notes *attemptNotes) {
		notes.createFailure = batch.CreateFailure{}
		notes.createFailures = 0
	})
}
