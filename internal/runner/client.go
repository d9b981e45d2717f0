//go:build unix

package runner

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const (
	// The pause before a request is sent again doubles from firstRetryDelay up to maxRetryDelay.
	firstRetryDelay = 20 * time.Millisecond
	maxRetryDelay   = 2 * time.Second
	// maxErrorBytes is how much of the body of a failed request goes into the error.
	maxErrorBytes = 300
)

// errRefused is the server's final answer to a runner.
var errRefused = errors.New("was refused")

// A client makes a runner's two requests. Each has its own connection, because
// cancelling a watch closes the connection, and the next exchange would have to wait for a new one.
type client struct {
	exchanges endpoint
	watches   endpoint
	tlsConfig *tls.Config
}

// An endpoint is one path on the server.
type endpoint struct {
	url           string
	authorization string
	transport     *http.Transport
	tryTimeout    time.Duration
}

func newClient(s settings) (*client, error) {
	token, err := readToken(s)
	if err != nil {
		return nil, err
	}
	tlsConfig := newTLSConfig(s)
	newEndpoint := func(path string, tryTimeout time.Duration) endpoint {
		return endpoint{
			url:           s.url + path,
			authorization: "Bearer " + token,
			// It has no Proxy: an HTTP_PROXY in the environment is for the job's own traffic.
			transport:  &http.Transport{TLSClientConfig: tlsConfig, DisableCompression: true},
			tryTimeout: tryTimeout,
		}
	}
	return &client{
		exchanges: newEndpoint(protocol.ExchangePath, s.timing.Try),
		watches:   newEndpoint(protocol.WatchPath, protocol.LongestWatch+s.timing.Try),
		tlsConfig: tlsConfig,
	}, nil
}

func readToken(s settings) (string, error) {
	token, err := os.ReadFile(s.tokenFile)
	if err != nil {
		return "", fmt.Errorf("could not read its token: %w", err)
	}
	return strings.TrimSpace(string(token)), nil
}

// newTLSConfig gives nil for plain HTTP, which is spared the loading of certificates.
func newTLSConfig(s settings) *tls.Config {
	if !strings.HasPrefix(strings.ToLower(s.url), "https:") {
		return nil
	}
	return &tls.Config{RootCAs: trustedCertificates(s.certificates)}
}

// trustedCertificates gives those of the job's image, those of Batchyard's image, and the extra ones.
func trustedCertificates(extra string) *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(installedCertificates())
	pool.AppendCertsFromPEM([]byte(extra))
	return pool
}

// exchange calls onFirstFailure if it has to send the request a second time.
func (c *client) exchange(ctx context.Context, request protocol.Exchange, onFirstFailure func(error)) (protocol.Reply, error) {
	return post[protocol.Reply](ctx, c.exchanges, request, onFirstFailure)
}

// watch fails in silence, since a message would land in the middle of the job's output in the pod's log.
func (c *client) watch(ctx context.Context, request protocol.Watch) (protocol.WatchReply, error) {
	return post[protocol.WatchReply](ctx, c.watches, request, func(error) {})
}

// post sends the same request until it is answered or refused. If ctx ends first, it returns why the last try failed.
func post[Reply any](ctx context.Context, e endpoint, request any, onFirstFailure func(error)) (Reply, error) {
	var none Reply
	body, err := json.Marshal(request)
	if err != nil {
		return none, err
	}
	var lastFailure error
	for delay := firstRetryDelay; ; delay = min(2*delay, maxRetryDelay) {
		var reply Reply
		err := e.try(ctx, body, &reply)
		switch {
		case err == nil:
			return reply, nil
		case errors.Is(err, errRefused):
			return none, err
		case ctx.Err() != nil && lastFailure != nil:
			return none, lastFailure // this try was cut short, so the one before says more
		case ctx.Err() != nil:
			return none, errors.New("no reply came")
		case lastFailure == nil:
			onFirstFailure(err)
		}
		lastFailure = err

		// The jitter keeps the runners that lost a server together from coming back together.
		if !sleep(ctx, delay/2+rand.N(delay/2)) {
			return none, lastFailure
		}
	}
}

// try sends the request once. It follows no redirect, so the token goes nowhere but to the configured address.
func (e endpoint) try(ctx context.Context, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, e.tryTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", e.authorization)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", protocol.ProgramName)
	response, err := e.transport.RoundTrip(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no reply came within %s", e.tryTimeout)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return statusError(response)
	}
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, reply); err != nil {
		return fmt.Errorf("the reply is not Batchyard's: %w", err)
	}
	return nil
}

func statusError(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status alone will do
	description := response.Status
	if words := strings.Fields(string(body)); len(words) > 0 {
		description += ": " + strings.Join(words, " ")
	}
	if response.StatusCode == protocol.StatusRefused || response.StatusCode == http.StatusUnauthorized {
		return fmt.Errorf("%w with %s", errRefused, description)
	}
	return fmt.Errorf("the reply was %s", description)
}
