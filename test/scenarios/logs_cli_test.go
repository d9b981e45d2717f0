package scenarios_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/client"
	"github.com/batchyard/batchyard/test/harness"
)

// startIngress puts a proxy before a replica. Its logs pass through the link.
func startIngress(t *testing.T, replicaURL string, link *logLink) (address string) {
	proxy := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(replicaURL))(t))
	proxy.Transport = link.wrap(http.DefaultTransport)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	ingress := httptest.NewServer(proxy)
	t.Cleanup(ingress.Close)
	return ingress.URL
}

// startCommand runs a client command and gives its output, which ends in an error if the command fails or warns.
func startCommand(t *testing.T, args ...string) io.Reader {
	output, writer := io.Pipe()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	t.Cleanup(cancel)

	var stderr strings.Builder
	root := &cobra.Command{SilenceUsage: true}
	client.AddCommands(root)
	root.SetArgs(args)
	root.SetOut(writer)
	root.SetErr(&stderr)
	go func() {
		err := root.ExecuteContext(ctx)
		if err == nil && strings.Contains(stderr.String(), "warning") {
			_, err = io.WriteString(writer, stderr.String())
		}
		writer.CloseWithError(err)
	}()
	return output
}

func TestCommandsGoOnWithALogThatAnIngressCuts(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		command []string
		start   string
		cutWith error
	}{
		"logs":                   {[]string{"logs", "@latest", "--follow"}, "first\nsame\nsame\n", io.ErrUnexpectedEOF},
		"logs with a tail":       {[]string{"logs", "@latest", "--follow", "--tail=3"}, "first\nsame\nsame\n", io.ErrUnexpectedEOF},
		"logs, cut with no sign": {[]string{"logs", "@latest", "--follow"}, "first\nsame\nsame\n", nil},
		"run":                    {[]string{"run", "--", "sh", "-c", talk}, "first\nsame\nsame\n", io.ErrUnexpectedEOF},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := logRig{share: harness.NewShare(t), link: &logLink{cutWith: test.cutWith}}
			r.Env = harness.New(t, r.share.Config())
			if test.command[0] == "logs" {
				r.startTalking()
			}
			args := append([]string{test.command[0], "--server", startIngress(t, r.URL, r.link)}, test.command[1:]...)
			output := startCommand(t, args...)
			expectNext(t, output, test.start)

			r.link.cut(t)
			r.share.Touch("more")
			expectNext(t, output, "same\nsame\n")
			r.link.cut(t)
			r.share.Finish()

			expectRest(t, output, "same\nlast\n")
		})
	}
}
