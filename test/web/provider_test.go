//go:build web

package web_test

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

// clientSecret has characters that the Basic header must escape.
const clientSecret = "a secret+with:signs"

// A provider is npm's oidc-provider behind TLS. To the browser, its scheme makes it another site than the console.
type provider struct {
	issuer    string
	caFile    string
	transport http.RoundTripper // trusts its certificate
}

// startProvider starts one that sends people back to the given consoles.
func startProvider(t *testing.T, consoles ...string) *provider {
	t.Helper()
	if _, err := os.Stat("provider/node_modules/oidc-provider"); err != nil {
		t.Fatalf("the OIDC provider is not installed; `make web` installs it, with Node 20 or later: %v", err)
	}
	front := httptest.NewUnstartedServer(nil)
	t.Cleanup(front.Close)
	p := &provider{issuer: "https://" + front.Listener.Addr().String(), caFile: filepath.Join(t.TempDir(), "ca.crt")}

	args := []string{"provider/provider.js", p.issuer, clientSecret}
	for _, console := range consoles {
		args = append(args, console+"/sign-in/callback")
	}
	front.Config.Handler = &httputil.ReverseProxy{Rewrite: forwardTo(&url.URL{Scheme: "http", Host: "127.0.0.1:" + startNode(t, args)})}
	front.StartTLS()
	p.transport = front.Client().Transport
	writeFile(t, p.caFile, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})))
	return p
}

// forwardTo rewrites the Host header, and sets the X-Forwarded ones, as many proxies do.
func forwardTo(target *url.URL) func(*httputil.ProxyRequest) {
	return func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.SetXForwarded()
	}
}

// startNode runs a script until the test ends, and gives the first line that it prints.
func startNode(t *testing.T, args []string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "node", args...)
	command.Stderr = t.Output()
	harness.Must(command.StdinPipe())(t) // the script exits when this closes
	output := harness.Must(command.StdoutPipe())(t)
	if err := command.Start(); err != nil {
		t.Fatalf("the OIDC provider needs Node 20 or later: %v", err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // it is killed, which is no failure
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatalf("the OIDC provider did not start: %v", err)
	}
	return strings.TrimSpace(line)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// testCertificateKey names the key that all of httptest's servers share, so that Chromium can trust that one alone.
func testCertificateKey() string {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	digest := sha256.Sum256(server.Certificate().RawSubjectPublicKeyInfo)
	return base64.StdEncoding.EncodeToString(digest[:])
}
