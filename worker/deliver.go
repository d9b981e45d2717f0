package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

const (
	// concurrentDeliveries is how many of a component's batches are told at once.
	concurrentDeliveries = 16
	// A round's results share a transaction. It begins no post after roundTime, so a slow receiver's are recorded soon.
	roundDeliveries = 128
	roundTime       = 100 * time.Millisecond
	deliveryTimeout = 15 * time.Second
)

// courier sends one component's webhooks. A batch's next body goes only once the
// last is recorded, so that a crash can repeat a body but never go back further.
func (t *term) courier(ctx context.Context, name string) step {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: concurrentDeliveries, IdleConnTimeout: time.Minute}
	context.AfterFunc(ctx, transport.CloseIdleConnections)
	client := &http.Client{Transport: transport, Timeout: deliveryTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

	return func(ctx context.Context) (time.Duration, error) {
		component := t.Config().Component(name)
		if component == nil || component.Notifications.Webhook == "" {
			return idle, nil
		}
		due, next, err := t.leader.DueDeliveries(ctx, name, roundDeliveries)
		switch {
		case err != nil, len(due) == 0 && next.IsZero():
			return idle, err
		case len(due) == 0:
			return min(idle, time.Until(next)), nil
		case time.Until(*t.leaseUntil.Load()) < leastCreateTime: // a successor may be further on
			return firstRetry, nil
		}

		var posts sync.WaitGroup
		var answered atomic.Bool
		var taken atomic.Int64
		began := time.Now()
		for range min(len(due), concurrentDeliveries) {
			posts.Go(func() {
				for goOn := true; goOn; {
					i := int(taken.Add(1)) - 1
					if i >= len(due) {
						return
					}
					code, err := post(ctx, client, component.Notifications, due[i])
					if code != 0 && code < http.StatusInternalServerError && code != http.StatusTooManyRequests {
						answered.Store(true)
					}
					t.noteTry(ctx, name, &due[i], err)
					goOn = answered.Load() && time.Since(began) < roundTime
				}
			})
		}
		if posts.Wait(); ctx.Err() != nil {
			return 0, nil
		}
		err = t.leader.RecordTries(ctx, due[:min(len(due), int(taken.Load()))])
		if !answered.Load() { // a receiver that is down is not asked once for each waiting batch
			timing.Sleep(ctx, retryAfter)
		}
		return 0, err
	}
}

func (t *term) noteTry(ctx context.Context, component string, d *store.Delivery, err error) {
	t.Metrics.WebhookTried(component, err == nil)
	if err == nil {
		return
	}
	if d.Failure = batch.CleanText(err.Error()); d.Tries == 0 {
		t.failed(ctx, "deliver a webhook", err, "component", component, "batch", d.BatchName, "delivery", d.ID)
	}
}

// post sends one body. Its errors leave out the address, which may hold a credential.
func post(ctx context.Context, client *http.Client, to config.Notifications, d store.Delivery) (code int, err error) {
	defer func() {
		if addressed, ok := errors.AsType[*url.Error](err); ok {
			err = addressed.Err
		}
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.Webhook, bytes.NewReader(d.Body))
	if err != nil {
		return 0, err
	}
	if err := sign(request.Header, to, d); err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "batchyard")
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // only so that the connection can be used again
	switch code = response.StatusCode; code / 100 {
	case 2:
		return code, nil
	case 3:
		return code, fmt.Errorf("the receiver answered %d, and redirects are not followed", code)
	default:
		return code, fmt.Errorf("the receiver answered %d %s", code, http.StatusText(code))
	}
}

func sign(header http.Header, to config.Notifications, d store.Delivery) error {
	now := time.Now()
	header.Set(standardwebhooks.HeaderWebhookID, d.ID)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	key, err := to.SigningKey()
	if key == nil {
		return err
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	if err != nil {
		return err
	}
	signature, err := signer.Sign(d.ID, now, d.Body)
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return err
}
