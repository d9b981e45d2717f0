package test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"gocloud.dev/blob"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/bucket"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/test/harness"
)

// useLocalS3Credentials must run before any test, since the AWS library reads the environment.
func useLocalS3Credentials() {
	for _, entry := range localstack.S3Environment {
		name, value, _ := strings.Cut(entry, "=")
		os.Setenv(name, value)
	}
}

// A bucketSite is an installation that can reach a folder of the S3 server, through a proxy that can fail.
type bucketSite struct {
	*harness.Env
	url     string
	down    atomic.Bool
	objects *blob.Bucket // bypasses the proxy
}

// newBucketSite starts with no bucket configured.
func newBucketSite(t *testing.T, s3 *localstack.S3) *bucketSite {
	site := &bucketSite{Env: harness.Prepare(t, harness.Config())}
	forward := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(s3.Endpoint))(t))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if site.down.Load() {
			w.WriteHeader(http.StatusForbidden) // the library does not retry this, as when a key has expired
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	site.url = localstack.S3URL(proxy.URL, site.Namespace)
	site.objects = harness.Must(blob.OpenBucket(t.Context(), localstack.S3URL(s3.Endpoint, site.Namespace)))(t)
	site.Options.OpenBucket = func(ctx context.Context, url string) (store.Bucket, error) { return bucket.Open(ctx, url) }
	site.Start()
	return site
}

func (s *bucketSite) setURL(url string) error {
	return s.App.Reload(s.T.Context(), harness.Parse(s.T, harness.Config(`files: {url: "`+url+`"}`)))
}

func (s *bucketSite) addBucket() {
	s.T.Helper()
	if err := s.setURL(s.url); err != nil {
		s.T.Fatal(err)
	}
}

func (s *bucketSite) bytesInBucket() (total int) {
	listed := s.objects.List(nil)
	for {
		object, err := listed.Next(s.T.Context())
		if errors.Is(err, io.EOF) {
			return total
		}
		if err != nil {
			s.T.Fatal(err)
		}
		total += int(object.Size)
	}
}

func TestBucket(t *testing.T) {
	t.Parallel()
	s3 := harness.Must(localstack.StartS3(t.Context(), t.TempDir(), os.Stderr))(t)
	t.Cleanup(s3.Stop)
	const chunk = 4 << 20

	t.Run("takes new files, and those in Postgres stay readable", func(t *testing.T) {
		t.Parallel()
		site := newBucketSite(t, s3)
		old := handBack(site.Env, []byte("from before"))
		if err := site.setURL(site.url + "&regoin=x"); err == nil || !strings.Contains(err.Error(), "regoin") {
			t.Errorf("a misspelt option gave %v", err)
		}
		site.addBucket()
		contents := randomBytes(chunk + 1000)
		job := handBack(site.Env, contents)

		wantSame(t, "the old output", site.Outputs(old), map[string]string{"copy": "from before"})
		wantSame(t, "the new output", harness.Digest([]byte(site.Outputs(job)["copy"])), harness.Digest(contents))
		wantRanges(site.Env, job, contents, chunk)
		wantSame(t, "the bytes in the bucket", site.bytesInBucket(), 2*len(contents))
		wantSame(t, "the chunks in Postgres", askDatabase(site.Env, `SELECT count(*) FROM blob_chunks`), 2)

		if err := site.setURL(""); err != nil {
			t.Fatal(err)
		}
		wantRefusal(t, site.Do("GET", "/jobs/"+job+"/file?path=copy", nil), 503, "bucket")
		site.addBucket()

		site.Expect(200, "DELETE", "/jobs/"+old, nil)
		site.Expect(200, "DELETE", "/jobs/"+job, nil)
		awaitBlobs(site.Env, 0)
		wantSame(t, "the bytes left in the bucket", site.bytesInBucket(), 0)
	})

	t.Run("is freed by retention, and of an upload that broke off", func(t *testing.T) {
		t.Parallel()
		site := newBucketSite(t, s3)
		site.addBucket()
		handBack(site.Env, []byte("expires"))
		broken := beginUpload(site.Client, "", 3*chunk, randomBytes(chunk+1))
		harness.Await(t, "the first chunk", site.bytesInBucket, func(bytes int) bool { return bytes > chunk })
		broken.Close()

		expiring := harness.Config(`files: {url: "`+site.url+`"}`, "retention: {finishedFor: 1s}")
		if err := site.App.Reload(t.Context(), harness.Parse(t, expiring)); err != nil {
			t.Fatal(err)
		}
		awaitBlobs(site.Env, 0)
		wantSame(t, "the bytes left in the bucket", site.bytesInBucket(), 0)
	})

	t.Run("takes an upload beside many slow ones", func(t *testing.T) {
		t.Parallel()
		site := newBucketSite(t, s3)
		site.addBucket()
		const slow = 10
		for range slow {
			defer beginUpload(site.Client, "", 1<<30, randomBytes(chunk+1)).Close()
		}
		awaitBlobs(site.Env, slow)
		site.Upload("quick", randomBytes(2*chunk))
	})

	t.Run("holds a job up while it is away, and fails none", func(t *testing.T) {
		t.Parallel()
		site := newBucketSite(t, s3)
		site.addBucket()
		site.down.Store(true)
		wantRefusal(t, site.Do("POST", "/files", "text"), 503, "the bucket for files is not available")

		name := site.SubmitJob(`{"command": ["sh", "-c", "printf kept >$BATCHYARD_OUTPUT_DIR/a"], "outputs": true}`).Name
		readLog := func() string { return string(site.Do("GET", "/jobs/"+name+"/logs", nil).Body) }
		harness.Await(t, "the job to say why it waits", readLog, func(log string) bool { return strings.Contains(log, "bucket") })
		wantSame(t, "the phase", site.Job(name).Phase, api.PhaseActive)

		site.down.Store(false)
		site.AwaitEnd(name, api.StateSucceeded, "")
		wantSame(t, "the outputs", site.Outputs(name), map[string]string{"a": "kept"})
	})
}
