package webhook

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
	"github.com/batchyard/batchyard/internal/metrics"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/workertest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func TestAChangeIsPostedOnlyWhileTheLeaseIsLongEnough(t *testing.T) {
	var received atomic.Pointer[string]
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received.Store(new(string(body)))
	}))
	t.Cleanup(receiver.Close)

	rig := workertest.New(t, pgtest.NewDatabase(t), "    notifications: {webhook: "+receiver.URL+"}")
	var renewed atomic.Bool
	var heldBack atomic.Int32
	leaseLeft := func() time.Duration {
		if renewed.Load() {
			return store.LeaseDuration
		}
		heldBack.Add(1)
		return leastLease - time.Millisecond
	}
	New(Options{
		Store:     rig.Leader,
		LeaseLeft: leaseLeft,
		Config:    rig.Config,
		Loops:     rig.Loops,
		Clock:     timing.RealClock(),
		Metrics:   metrics.New(),
	}).Start(rig.Context)

	name := rig.Submit(1)
	workertest.Await(t, "the sender to hold back twice", func() bool { return heldBack.Load() >= 2 })
	if body := received.Load(); body != nil {
		t.Fatalf("posted on a short lease: %s", *body)
	}

	renewed.Store(true)
	workertest.Await(t, "the post", func() bool { return received.Load() != nil })
	if body := *received.Load(); !strings.Contains(body, name) {
		t.Errorf("the body does not name batch %s: %s", name, body)
	}
}

func TestAFailedPostDoesNotShowTheAddress(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(receiver.Close)
	to := config.Notifications{Webhook: receiver.URL + "/?token=hidden"}
	status, err := post(t.Context(), newClient(), to, store.Delivery{}, time.Now())
	if status != 0 || err == nil || strings.Contains(err.Error(), "hidden") {
		t.Errorf("got status %d and the error %v", status, err)
	}
}

func TestAReceiverThatTurnsDownOneBodyIsStillUp(t *testing.T) {
	for status, want := range map[int]bool{0: false, 200: true, 302: true, 400: true, 429: false, 500: false, 503: false} {
		if got := showsReceiverIsUp(status); got != want {
			t.Errorf("status %d: up is %v", status, got)
		}
	}
}
