package server

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
	"github.com/batchyard/batchyard/store"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func TestRequestsThatWaitTooLongGet429AndOthersAreServed(t *testing.T) {
	url := pgtest.NewDatabase(t)
	quiet := slog.New(slog.DiscardHandler)
	db, err := store.Open(t.Context(), store.Options{URL: url, Logger: quiet, AdmissionTimeout: 500 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	settings := config.Dev()
	handler := New(Options{Store: db, Config: func() *config.Config { return settings }, Logger: quiet}).Handler()
	send := func(method, path, body string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)))
		return reply
	}
	const many = `{"count": 300, "jobScheduleDescriptions": [{}]}`
	var submitted api.BatchStatus
	if err := json.Unmarshal(send(http.MethodPost, "/api/v1/batches", many).Body.Bytes(), &submitted); err != nil {
		t.Fatal(err)
	}
	batchPath := "/api/v1/batches/" + submitted.Name

	// Whatever is admitted stays in Postgres until this lock is released.
	admin, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := admin.Exec(t.Context(), `BEGIN; LOCK TABLE jobs`); err != nil {
		t.Fatal(err)
	}
	var requests sync.WaitGroup
	defer requests.Wait()
	defer admin.Close(t.Context())

	const each = 20
	const admitted = 3 // one submit and two reads
	replies := make(chan *httptest.ResponseRecorder, 2*each)
	for range each {
		requests.Go(func() { replies <- send(http.MethodPost, "/api/v1/batches", many) })
		requests.Go(func() { replies <- send(http.MethodGet, batchPath+"/results", "") })
	}
	for range 2*each - admitted {
		reply := <-replies
		refused := reply.Code == http.StatusTooManyRequests && reply.Header().Get("Retry-After") != ""
		if !refused || !strings.Contains(reply.Body.String(), "behind other") {
			t.Fatalf("got %d: %s", reply.Code, reply.Body)
		}
	}
	for _, path := range []string{"/readyz", batchPath + "?jobs=false"} {
		if reply := send(http.MethodGet, path, ""); reply.Code != http.StatusOK {
			t.Errorf("%s gave %d: %s", path, reply.Code, reply.Body)
		}
	}
}
