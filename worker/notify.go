package worker

import (
	"context"
	"slices"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

// notifyRest lets a busy batch's changes gather into few bodies.
const notifyRest = 100 * time.Millisecond

// withWebhook names the components that have one.
func (t *term) withWebhook() (names []string) {
	for _, component := range t.Config().Components {
		if component.Notifications.Webhook != "" {
			names = append(names, component.Name)
		}
	}
	return names
}

// sequencer gives changes their positions. It first tells the store whose changes
// become webhooks, so that a new webhook misses none that follows its configuration.
func (t *term) sequencer() step {
	var stored *[]string
	return drain(func(ctx context.Context) (bool, error) {
		if names := t.withWebhook(); stored == nil || !slices.Equal(names, *stored) {
			if err := t.leader.SetNotified(ctx, names); err != nil {
				return false, err
			}
			stored = &names
		}
		return t.leader.Sequence(ctx)
	})
}

// notify starts the loops that turn changes into deliveries, and one for each component that sends them.
func (t *term) notify(ctx context.Context) {
	sending := map[string]bool{}
	t.repeat(ctx, loop{name: "make webhooks", topics: store.TopicChanges, step: drain(func(ctx context.Context) (bool, error) {
		names := t.withWebhook()
		if len(names) == 0 {
			return false, nil
		}
		for _, name := range names {
			if !sending[name] {
				sending[name] = true
				t.repeat(ctx, loop{name: "send the webhooks of " + name, topics: store.TopicDeliveries, step: t.courier(ctx, name)})
			}
		}
		more, err := t.leader.Notify(ctx, t.statusRules)
		if !more {
			timing.Sleep(ctx, notifyRest)
		}
		return more, err
	})})
	t.repeat(ctx, loop{name: "trim old webhooks", step: func(ctx context.Context) (time.Duration, error) {
		if more, err := t.leader.TrimDeliveries(ctx); more || err != nil {
			return 0, err
		}
		return t.Config().Cluster.Resync, nil
	}})
}

func (t *term) statusRules(name string) []batch.StatusRule {
	if component := t.Config().Component(name); component != nil {
		return component.BatchStatusRules
	}
	return nil
}
