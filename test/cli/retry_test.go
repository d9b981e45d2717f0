package cli_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

// lossyProxy passes every request on to dev, but loses the replies to so many POSTs.
func lossyProxy(t *testing.T, losses int32) string {
	target, err := url.Parse(dev.env["BATCHYARD_URL"])
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	var posts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && posts.Add(1) <= losses {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestASubmitWhoseReplyIsLostHappensOnce(t *testing.T) {
	c := user(t, "retries").reading(`{"suspend": true}`)
	first := c.ok("submit", "-", "--server", lossyProxy(t, 2)).says("trying again").stdout

	doubt := c.exits(4, "submit", "-", "--server", lossyProxy(t, 1000), "--retry-for", "0").says("may have been accepted")
	key := regexp.MustCompile(`--idempotency-key \S+`).FindString(doubt.stderr)
	second := c.ok(append([]string{"submit", "-"}, strings.Fields(key)...)...).stdout
	c.ok("list", "jobs", "-o", "name").printsOnly(second + first)
}

func TestAServerThatIsNotThereHasItsOwnExitCode(t *testing.T) {
	c := user(t, "")
	nobody := harness.RefusingURL(t)
	c.exits(4, "wait", "@latest", "--server", nobody).says("cannot reach "+nobody, "batchyard dev")
}
