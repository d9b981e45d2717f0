package auth

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/batchyard/batchyard/internal/config"
)

func TestAFloodOfSignInsIsBoundedAndLeavesRoomForOthers(t *testing.T) {
	limit := newExchangeLimit()
	now := time.Now()
	flood := func(peers int) (allowed int) {
		for i := range 1000 {
			if limit.allow(fmt.Sprint("peer ", i%peers), now) {
				allowed++
			}
		}
		return allowed
	}
	if got := flood(1); got != 20 {
		t.Errorf("one address got %d, want 20", got)
	}
	if got := flood(200); got != 80 {
		t.Errorf("the others got %d, want 80", got)
	}
	if !limit.allow("peer 0", now.Add(time.Second)) {
		t.Error("there is no room a second after the flood")
	}
}

func TestASignInOverTheLimitDoesNotReachTheTokenEndpoint(t *testing.T) {
	var exchanges atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			exchanges.Add(1)
		}
		fmt.Fprintf(w, `{"issuer": %[1]q, "authorization_endpoint": %[1]q, "token_endpoint": %[1]q}`, "http://"+r.Host)
	}))
	defer server.Close()
	provider := Provider{entry: newOIDCEntry(config.OIDC{Issuer: server.URL, ClientID: "console"}, nil)}
	provider.entry.issuer.exchanges.all = rate.NewLimiter(0, 1)

	var err error
	for range 3 {
		_, err = provider.Finish(t.Context(), SignIn{State: "a"}, url.Values{"state": {"a"}, "code": {"b"}}, "peer")
	}
	if !errors.Is(err, ErrTooManySignIns) || exchanges.Load() != 1 {
		t.Errorf("got %v after %d requests for a token", err, exchanges.Load())
	}
}
