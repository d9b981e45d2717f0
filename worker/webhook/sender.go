package webhook

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/loop"
)

const (
	// concurrentPosts is how many posts to one component's receiver are in flight.
	concurrentPosts = 16
	// A round is the posts whose results share a transaction. It has at most
	// roundSize, and begins none after roundTime, so that a slow receiver's results are recorded soon.
	roundSize = 128
	roundTime = 100 * time.Millisecond

	// With less than leastLease left, no round begins: a successor may soon send
	// a later body, and ours must not arrive after it.
	leastLease = 2 * time.Second
	leasePoll  = 250 * time.Millisecond
)

// A webhookSender posts one component's deliveries. A batch's next body goes only once
// the last is recorded, so a crash can repeat a body but never go back further.
type webhookSender struct {
	Options
	component string
	client    *http.Client
}

func newWebhookSender(options Options, component string) *webhookSender {
	return &webhookSender{Options: options, component: component, client: newClient()}
}

// sendDue is the sender's step: it posts one round and records the results.
func (s *webhookSender) sendDue(ctx context.Context) (time.Duration, error) {
	component := s.Config().Component(s.component)
	if component == nil || component.Notifications.Webhook == "" {
		return loop.IdleWait, nil
	}
	due, next, err := s.Store.DueDeliveries(ctx, s.component, roundSize)
	if err != nil {
		return 0, err
	}
	if len(due) == 0 {
		if next.IsZero() {
			return loop.IdleWait, nil
		}
		return min(loop.IdleWait, s.Clock.Until(next)), nil
	}
	// A delivery whose result could not be stored is still due, and would be posted again without a pause.
	recording := loop.Task[store.Delivery]{Action: "record a webhook's delivery", RowOf: deliveryRow, Do: s.record}
	due = slices.DeleteFunc(due, func(delivery store.Delivery) bool { return recording.Resting(s.Loops, delivery) })
	if len(due) == 0 {
		return loop.RetryWait, nil
	}
	if s.LeaseLeft() < leastLease {
		return leasePoll, nil
	}

	tried, receiverIsUp := s.postRound(ctx, component.Notifications, due)
	if ctx.Err() != nil {
		return 0, nil // the shutdown broke the posts off, which is no fault of the receiver's
	}
	_, err = recording.Run(ctx, s.Loops, tried)
	if !receiverIsUp {
		// Otherwise a receiver that is down would be asked at once for each waiting batch.
		s.Clock.Sleep(ctx, loop.RetryWait)
	}
	return 0, err
}

func deliveryRow(delivery store.Delivery) loop.Row {
	return loop.Row{Batch: delivery.Batch, Part: delivery.ID}
}

func (s *webhookSender) record(ctx context.Context, tried []store.Delivery) (locked []int64, err error) {
	return nil, s.Store.RecordTries(ctx, tried)
}

// postRound posts the deliveries in order, several at a time, and returns those that it tried.
// It goes past the first concurrentPosts only while the receiver is up and the round has time.
func (s *webhookSender) postRound(
	ctx context.Context,
	to config.Notifications,
	due []store.Delivery,
) (tried []store.Delivery, receiverIsUp bool) {
	var taken atomic.Int64
	var answered atomic.Bool
	began := s.Clock.Now()

	postSome := func() {
		for {
			i := int(taken.Add(1)) - 1
			if i >= len(due) {
				return
			}
			status, err := post(ctx, s.client, to, due[i], s.Clock.Now())
			if showsReceiverIsUp(status) {
				answered.Store(true)
			}
			s.noteTry(ctx, &due[i], err)
			if !answered.Load() || s.Clock.Since(began) >= roundTime {
				return
			}
		}
	}
	var posters sync.WaitGroup
	for range min(len(due), concurrentPosts) {
		posters.Go(postSome)
	}
	posters.Wait()
	return due[:min(len(due), int(taken.Load()))], answered.Load()
}

// showsReceiverIsUp is also true of most 4xx, which turn down one body and say nothing of the others.
// A status of zero stands for no answer.
func showsReceiverIsUp(status int) bool {
	return status != 0 && status < http.StatusInternalServerError && status != http.StatusTooManyRequests
}

// noteTry counts a try, and puts its failure on the delivery. Only a delivery's first failure is logged.
func (s *webhookSender) noteTry(ctx context.Context, delivery *store.Delivery, err error) {
	s.Metrics.WebhookTried(s.component, err == nil)
	if err == nil {
		return
	}
	delivery.Failure = batch.CleanText(err.Error())
	if delivery.Tries == 0 {
		s.Loops.Report(ctx, "deliver a webhook", err,
			"component", s.component, "batch", delivery.BatchName, "delivery", delivery.ID)
	}
}
