//go:build upgrade

package upgrade_test

import (
	"bytes"
	"net/http"
	"sync"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestRetryAcrossVersionsSubmitsOnce(t *testing.T) {
	t.Parallel()
	for name, token := range map[string]string{"with a token": adminToken, "with no auth": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			submit := func(r *replica, key string) []byte {
				body := `{"batchId": "` + key + `", "suspend": true, "jobScheduleDescriptions": [{}]}`
				return r.Expect(http.StatusOK, http.MethodPost, "/batches", body, "Idempotency-Key", key).Body
			}
			wantSameReply := func(first, retry []byte) {
				t.Helper()
				if !bytes.Equal(first, retry) {
					t.Errorf("the retry got %s, and the first request %s", retry, first)
				}
			}
			in := newInstallation(t, token)
			released := in.serve(*oldBinary)
			beforeMigration := submit(released, "before-migration")
			current := in.serve(*newBinary)

			wantSameReply(beforeMigration, submit(current, "before-migration"))
			wantSameReply(beforeMigration, submit(released, "before-migration"))
			wantSameReply(submit(released, "old-first"), submit(current, "old-first"))
			wantSameReply(submit(current, "new-first"), submit(released, "new-first"))

			// A client that times out retries while its first request is still being served.
			var fromOld, fromNew []byte
			var requests sync.WaitGroup
			requests.Go(func() { fromOld = submit(released, "at-once") })
			requests.Go(func() { fromNew = submit(current, "at-once") })
			requests.Wait()
			wantSameReply(fromOld, fromNew)

			for _, r := range []*replica{released, current} {
				if batches := harness.Decode[[]api.BatchStatus](t, r.Get("/batches")); len(batches) != 4 {
					t.Errorf("four keys made these batches: %s", harness.JSON(batches))
				}
			}
		})
	}
}
