// Package webhook takes committed changes to those who listen for them.
//
// A change passes three loops, each of which reads its work from the store:
//
//  1. Sequencing moves it from the outbox to the list of changes, and numbers it.
//     Event streams and waits read that list, so this runs with no webhook too.
//  2. Gathering turns a batch's new changes into a delivery, which is a stored body.
//     Changes that are slow or fail are deferred, and their batches take turns.
//  3. A sender for each component posts the deliveries (sender.go).
package webhook

import (
	"context"
	"slices"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/metrics"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/loop"
)

// gatherPause lets a busy batch's changes gather into few bodies.
const gatherPause = 100 * time.Millisecond

// Store is the part of the store that a Notifier uses.
type Store interface {
	SetNotified(ctx context.Context, components []string) error
	Sequence(ctx context.Context) (more bool, err error)
	Notify(ctx context.Context, rules func(component string) []batch.StatusRule) (more bool, err error)
	DeferChanges(ctx context.Context) (more bool, err error)
	NextTurns(ctx context.Context, backlog store.Backlog, from store.Cursors) ([]store.Turn, error)
	NotifyDeferred(ctx context.Context, batchKey int64, rules func(component string) []batch.StatusRule) error
	DueDeliveries(ctx context.Context, component string, limit int) (due []store.Delivery, next time.Time, err error)
	RecordTries(ctx context.Context, tried []store.Delivery) error
	TrimDeliveries(ctx context.Context) (more bool, err error)
}

// Options are what a Notifier needs.
type Options struct {
	Store Store
	// LeaseLeft is how long no other replica can lead.
	LeaseLeft func() time.Duration
	Config    func() *config.Config
	Loops     *loop.Supervisor
	Clock     timing.Clock
	Metrics   *metrics.Metrics
}

// A Notifier is the webhook loops of one leadership.
type Notifier struct {
	Options

	// Only the sequencing loop uses these: the components that the store was last told have a webhook.
	notified       []string
	notifiedStored bool

	// Only the gathering loop uses this.
	hasSender map[string]bool
}

// New makes a Notifier. It does nothing until Start.
func New(options Options) *Notifier {
	return &Notifier{Options: options, hasSender: map[string]bool{}}
}

// Start runs the loops until ctx ends.
func (n *Notifier) Start(ctx context.Context) {
	n.Loops.Repeat(ctx, loop.Loop{Name: "sequence changes", Topics: store.TopicOutbox, Step: loop.Drain(n.sequence)})
	n.Loops.Repeat(ctx, loop.Loop{Name: "make webhooks", Topics: store.TopicChanges, Step: loop.Drain(n.gather)})
	deferred := loop.Turns{Action: "make webhooks", Find: n.findDeferred, Do: n.gatherDeferred}
	n.Loops.Repeat(ctx, loop.Loop{Name: "make deferred webhooks", Topics: store.TopicBacklog, Step: deferred.Step(n.Loops)})
	n.Loops.Repeat(ctx, loop.Loop{Name: "trim old webhooks", Step: n.trim})
}

// sequence gives changes their positions. It first tells the store which components
// have a webhook, so that a new webhook misses no change that follows its configuration.
func (n *Notifier) sequence(ctx context.Context) (bool, error) {
	components := n.componentsWithWebhook()
	if !n.notifiedStored || !slices.Equal(components, n.notified) {
		if err := n.Store.SetNotified(ctx, components); err != nil {
			return false, err
		}
		n.notified = components
		n.notifiedStored = true
	}
	return n.Store.Sequence(ctx)
}

// gather turns changes into deliveries. It also starts the sender of a component
// that has gained a webhook, so that one slow receiver delays no other.
func (n *Notifier) gather(ctx context.Context) (bool, error) {
	components := n.componentsWithWebhook()
	if len(components) == 0 {
		return false, nil
	}
	for _, name := range components {
		if !n.hasSender[name] {
			n.hasSender[name] = true
			n.startSender(ctx, name)
		}
	}

	more, err := n.notify(ctx)
	if err != nil && !loop.FailsEveryItem(ctx, err) {
		n.Loops.Report(ctx, "make webhooks of a group of changes", err)
		more, err = n.Store.DeferChanges(ctx)
	}
	if !more {
		n.Clock.Sleep(ctx, gatherPause)
	}
	return more, err
}

func (n *Notifier) notify(ctx context.Context) (more bool, err error) {
	defer loop.RecoverAsError(&err)
	return n.Store.Notify(ctx, n.statusRulesOf)
}

func (n *Notifier) findDeferred(ctx context.Context, from store.Cursors) ([]store.Turn, error) {
	return n.Store.NextTurns(ctx, store.DeferredChanges, from)
}

// gatherDeferred takes no batch's lock, so it reports none as locked.
func (n *Notifier) gatherDeferred(ctx context.Context, batches []int64) (locked []int64, err error) {
	for _, key := range batches {
		if err := n.Store.NotifyDeferred(ctx, key, n.statusRulesOf); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (n *Notifier) startSender(ctx context.Context, component string) {
	sender := newWebhookSender(n.Options, component)
	context.AfterFunc(ctx, sender.client.CloseIdleConnections)
	n.Loops.Repeat(ctx, loop.Loop{
		Name:   "send the webhooks of " + component,
		Topics: store.TopicDeliveries,
		Step:   sender.sendDue,
	})
}

func (n *Notifier) trim(ctx context.Context) (time.Duration, error) {
	more, err := n.Store.TrimDeliveries(ctx)
	if more || err != nil {
		return 0, err
	}
	return n.Config().Cluster.Resync, nil
}

func (n *Notifier) componentsWithWebhook() []string {
	var names []string
	for _, component := range n.Config().Components {
		if component.Notifications.Webhook != "" {
			names = append(names, component.Name)
		}
	}
	return names
}

func (n *Notifier) statusRulesOf(name string) []batch.StatusRule {
	component := n.Config().Component(name)
	if component == nil {
		return nil
	}
	return component.BatchStatusRules
}
