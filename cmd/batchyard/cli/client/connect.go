package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/internal/decode"
)

const (
	defaultServer = "http://127.0.0.1:8080"
	dialTimeout   = 10 * time.Second
	// replyTimeout leaves the server time to store a batch of the largest size.
	replyTimeout = 3 * time.Minute
)

var componentPath = regexp.MustCompile(`/components/[^/]+$`)

func (c *client) openStreams(cmd *cobra.Command) {
	c.keyboard = cmd.InOrStdin()
	c.interactive = interactive(cmd)
	c.openInput = func() io.Reader { return interruptible(cmd.Context(), cmd.InOrStdin()) }
	c.out, c.err = display.NewScreen(cmd.OutOrStdout()), display.NewScreen(cmd.ErrOrStderr())
	c.progress = &display.Progress{Screen: c.err}
}

func (c *client) connect(cmd *cobra.Command) error {
	c.patient = cmd.Flags().Changed("retry-for")

	base, err := baseURL(cmp.Or(flagOrVariable(c.server, "BATCHYARD_URL"), defaultServer), flagOrVariable(c.component, "BATCHYARD_COMPONENT"))
	if err != nil {
		return err
	}
	token, err := c.bearerToken()
	if err != nil {
		return err
	}
	transport, err := newTransport(flagOrVariable(c.caFile, "BATCHYARD_CA_FILE"))
	if err != nil {
		return err
	}
	// Following a redirect would turn a submit into a read.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.api, err = api.NewClient(base, api.WithHTTPClient(&http.Client{Transport: transport, CheckRedirect: stay}),
		api.WithRequestEditorFn(func(_ context.Context, request *http.Request) error {
			if token != "" {
				request.Header.Set("Authorization", "Bearer "+token)
			}
			return nil
		}))
	return err
}

// interruptible lets Ctrl-C end a read from the keyboard.
func interruptible(ctx context.Context, in io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, in)
		writer.CloseWithError(err)
	}()
	return reader
}

// baseURL accepts an address with or without its scheme, a component's path and /api/v1.
func baseURL(server, component string) (string, error) {
	address := strings.TrimSpace(server)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", fmt.Errorf("the server's address must be a URL such as %s, not %q", defaultServer, server)
	}
	path := strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), "/api/v1")
	// Such a name would lead to another path, and perhaps to the default component.
	if strings.ContainsAny(strings.TrimRight(component, "/"), "./") {
		return "", fmt.Errorf("%q is not the name of a component", component)
	}
	if component != "" {
		path = componentPath.ReplaceAllString(path, "") + "/components/" + component
	}
	return (&url.URL{Scheme: parsed.Scheme, User: parsed.User, Host: parsed.Host, Path: path + "/api/v1/"}).String(), nil
}

// bearerToken falls back on a job's own token, which goes only to the server that the job was told of.
func (c *client) bearerToken() (string, error) {
	token := flagOrVariable(c.token, "BATCHYARD_TOKEN")
	if file := os.Getenv("BATCHYARD_TOKEN_FILE"); token == "" && file != "" && c.server == "" {
		text, err := decode.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("BATCHYARD_TOKEN_FILE: %w", err)
		}
		token = string(text)
	}
	return strings.TrimSpace(token), nil
}

func newTransport(caFile string) (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = (&net.Dialer{Timeout: dialTimeout}).DialContext
	transport.ResponseHeaderTimeout = replyTimeout
	if caFile != "" {
		certificates, err := decode.ReadFile(caFile)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s holds no PEM certificate", caFile)
		}
	}
	return transport, nil
}
