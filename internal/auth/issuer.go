package auth

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/decode"
)

const (
	// fetchTimeout bounds one request to an issuer.
	fetchTimeout = 5 * time.Second
	// maxAnswerBytes bounds what is read of an issuer's answer.
	maxAnswerBytes = 1 << 20
	// reuseAnswerFor keeps strangers from flooding the issuer through us. Each
	// badly signed token makes the library look for new keys.
	reuseAnswerFor = 2 * time.Second
	// keepKeysFor is how long a verifier is used. The library never forgets
	// a key by itself, and the issuer may have withdrawn it.
	keepKeysFor = time.Hour
	// retryKeysAfter is how much longer the old keys are used when new ones cannot be fetched.
	retryKeysAfter = time.Minute
)

// ErrIssuerDown means that a token could not be judged, since its issuer's keys are out of reach.
var ErrIssuerDown = errors.New("the token's issuer cannot be reached")

// An issuer verifies one issuer's tokens, and finds its keys on first use.
type issuer struct {
	settings config.OIDC

	discovering sync.Mutex // guards verifier and renewAt
	verifier    *oidc.IDTokenVerifier
	renewAt     time.Time

	fetching sync.Mutex        // guards answers, and lets one fetch run at a time
	answers  map[string]answer // by address

	exchanges *exchangeLimit
}

// An answer is the result of one fetch.
type answer struct {
	body []byte
	err  error
	at   time.Time
}

func newIssuer(settings config.OIDC) *issuer {
	return &issuer{settings: settings, answers: map[string]answer{}, exchanges: newExchangeLimit()}
}

// verify checks a token's signature, issuer, audience and times, and gives its claims.
func (i *issuer) verify(ctx context.Context, token string) (claims map[string]any, expires time.Time, err error) {
	verifier, err := i.currentVerifier(token)
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("%w: %w", ErrIssuerDown, err)
	}
	verified, err := verifier.Verify(ctx, token)
	if keysOutOfReach(err) {
		return nil, time.Time{}, fmt.Errorf("%w: %w", ErrIssuerDown, err)
	}
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("the token is not valid: %.200s", strings.TrimPrefix(err.Error(), "oidc: "))
	}
	err = verified.Claims(&claims)
	return claims, verified.Expiry, err
}

// keysOutOfReach reports whether the library could not fetch the keys. It has no error type for that.
func keysOutOfReach(err error) bool {
	return err != nil && strings.Contains(err.Error(), "fetching keys")
}

// noKeyFits reports whether the library has the keys, and none of them signed the token. It has no type for that either.
func noKeyFits(err error) bool {
	return err != nil && strings.Contains(err.Error(), "failed to verify id token signature")
}

// currentVerifier gives the verifier to use, after renewing it if that is due.
func (i *issuer) currentVerifier(token string) (*oidc.IDTokenVerifier, error) {
	i.discovering.Lock()
	defer i.discovering.Unlock()
	if time.Now().Before(i.renewAt) {
		return i.verifier, nil
	}
	if err := i.renewVerifier(token); err != nil {
		return nil, err
	}
	return i.verifier, nil
}

// renewVerifier replaces the verifier, and so forgets the keys that the issuer has withdrawn. If the issuer is out of
// reach, the old verifier stays, so it fails only when there is none yet. The caller holds i.discovering.
func (i *issuer) renewVerifier(token string) error {
	// This must not be a request's context, since the verifier keeps it for fetching keys.
	ctx := oidc.ClientContext(context.Background(), &http.Client{Transport: i})
	provider, err := oidc.NewProvider(ctx, i.settings.Issuer)
	if err != nil {
		if i.verifier == nil {
			return err
		}
		i.renewAt = time.Now().Add(retryKeysAfter)
		return nil
	}

	// A new verifier has no keys, and fetches them only for a token. It must have them before it replaces the old one.
	fresh := provider.Verifier(&oidc.Config{ClientID: i.settings.Audience})
	_, err = fresh.Verify(ctx, token)
	hasKeys := err == nil || noKeyFits(err)
	switch {
	case hasKeys, i.verifier == nil:
		i.verifier = fresh
		i.renewAt = time.Now().Add(keepKeysFor)
	case keysOutOfReach(err):
		i.renewAt = time.Now().Add(retryKeysAfter)
	default:
		// The token was rejected on other grounds, perhaps before any key was fetched. The next token tries again.
	}
	return nil
}

// RoundTrip answers the library's requests for the issuer's description and keys, from a recent answer if there is one.
func (i *issuer) RoundTrip(request *http.Request) (*http.Response, error) {
	i.fetching.Lock()
	defer i.fetching.Unlock()
	address := request.URL.String()
	last := i.answers[address]
	if time.Since(last.at) > reuseAnswerFor {
		last.body, last.err = i.fetch(address)
		last.at = time.Now()
		i.answers[address] = last
	}
	if last.err != nil {
		return nil, last.err
	}
	return &http.Response{
		StatusCode: http.StatusOK,
		Header:     http.Header{},
		Body:       io.NopCloser(bytes.NewReader(last.body)),
	}, nil
}

// fetch gets one document from the issuer. It reads caFile and tokenFile each time, since Kubernetes rotates them.
func (i *issuer) fetch(address string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if request.URL.Scheme != "https" && strings.HasPrefix(i.settings.Issuer, "https:") {
		return nil, errors.New("the issuer's keys are not at an https address")
	}
	if file := i.settings.TokenFile; file != "" {
		token, err := decode.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("reading tokenFile: %w", err)
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if file := i.settings.CAFile; file != "" {
		roots, err := systemRootsWith(file)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	reply, err := transport.RoundTrip(request.WithContext(ctx)) // follows no redirect
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the issuer answered %s", reply.Status)
	}
	return io.ReadAll(io.LimitReader(reply.Body, maxAnswerBytes))
}

// systemRootsWith keeps the system's roots, because a managed cluster's issuer
// has a public certificate even where its keys are behind the cluster's own.
func systemRootsWith(caFile string) (*x509.CertPool, error) {
	certificates, err := decode.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("reading caFile: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil { // the file alone may be enough
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("caFile %s holds no PEM certificate", caFile)
	}
	return roots, nil
}
