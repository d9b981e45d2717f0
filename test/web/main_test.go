//go:build web

// Package web_test drives the console in headless Chromium, and runs the examples. Run it with `make web`.
package web_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/test/harness"
)

// chromium is the one browser that all tests share.
var chromium context.Context

func TestMain(m *testing.M) { os.Exit(run(m)) }

func run(m *testing.M) int {
	program, err := exec.LookPath(cmp.Or(os.Getenv("BATCHYARD_CHROMIUM"), "chromium"))
	if err != nil {
		fmt.Fprintln(os.Stderr, "these tests need Chromium: put it on PATH, or name it in BATCHYARD_CHROMIUM:", err)
		return 1
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium's sandbox refuses root
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("ignore-certificate-errors-spki-list", testCertificateKey()),
		// Without this, Chromium drops the keys and clicks that come before a page's first frame.
		chromedp.Flag("allow-pre-commit-input", true),
		chromedp.WSURLReadTimeout(harness.Patience),
	}
	for _, flag := range []string{
		"disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "disable-dev-shm-usage",
		"disable-background-timer-throttling", "disable-backgrounding-occluded-windows", "disable-renderer-backgrounding",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	chromium, stop = chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(chromium, chromedp.Navigate("about:blank")); err != nil {
		fmt.Fprintf(os.Stderr, "%s did not start: %v\n", program, err)
		return 1
	}
	return harness.Main(m)
}

const token = "the-submitter's token"

// guarded starts an installation that needs the token.
func guarded(t *testing.T, lines ...string) *harness.Env {
	t.Helper()
	authConfig := fmt.Sprintf("auth: {tokens: [{name: ci, sha256: %q, role: submitter}]}", auth.Digest(token))
	e := harness.New(t, harness.Config(append(lines, authConfig)...))
	e.Token = token
	return e
}
