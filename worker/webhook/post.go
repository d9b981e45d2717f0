package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/store"
)

const (
	postTimeout = 15 * time.Second
	// maxReplyBytes is how much of a reply is read, only so that its connection can be used again.
	maxReplyBytes = 64 << 10
)

// newClient makes a client that follows no redirect, so that a body goes only where it was configured to.
func newClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: concurrentPosts,
			IdleConnTimeout:     time.Minute,
		},
		Timeout:       postTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// post sends one body, and returns the reply's status, or zero if there was none. Any but 2xx is an error.
func post(ctx context.Context, client *http.Client, to config.Notifications, d store.Delivery, now time.Time) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.Webhook, bytes.NewReader(d.Body))
	if err != nil {
		return 0, withoutAddress(err)
	}
	if err := sign(request.Header, to, d, now); err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "batchyard")

	response, err := client.Do(request)
	if err != nil {
		return 0, withoutAddress(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxReplyBytes)

	status := response.StatusCode
	switch status / 100 {
	case 2:
		return status, nil
	case 3:
		return status, fmt.Errorf("the receiver answered %d, and redirects are not followed", status)
	default:
		return status, fmt.Errorf("the receiver answered %d %s", status, http.StatusText(status))
	}
}

// withoutAddress takes the URL out of an error. It may hold a credential, and the error is logged and stored.
func withoutAddress(err error) error {
	if addressed, ok := errors.AsType[*url.Error](err); ok {
		return addressed.Err
	}
	return err
}

// sign sets the headers of the Standard Webhooks specification. With no key there is no signature.
func sign(header http.Header, to config.Notifications, d store.Delivery, now time.Time) error {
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
	if err != nil {
		return err
	}
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return nil
}
