package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/decode"
)

const (
	defaultServer = "http://127.0.0.1:8080"
	dialTimeout   = 10 * time.Second
	// replyTimeout leaves the server time to store a batch of the largest size.
	replyTimeout = 3 * time.Minute
)

// componentPath matches the end of a server's address that already names a component.
var componentPath = regexp.MustCompile(`/components/[^/]+$`)

// connect builds the API client from the flags and the environment. It sends nothing yet.
func (c *client) connect(cmd *cobra.Command) error {
	c.expectServer.Store(cmd.Flags().Changed("retry-for"))

	server := cmp.Or(flagOrVariable(c.server, "BATCHYARD_URL"), defaultServer)
	base, err := baseURL(server, flagOrVariable(c.component, "BATCHYARD_COMPONENT"))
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
	httpClient := &http.Client{
		Transport: transport,
		// Following a redirect would turn a submit's POST into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	addToken := func(_ context.Context, request *http.Request) error {
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		return nil
	}
	c.serverIsFirstRelease = sync.OnceValue(func() bool { return c.askIfFirstRelease(cmd.Context()) })
	c.api, err = api.NewClient(base, api.WithHTTPClient(httpClient), api.WithRequestEditorFn(addToken))
	return err
}

// baseURL accepts an address with or without its scheme, a component's path and /api/v1.
func baseURL(server, component string) (string, error) {
	address := strings.TrimSpace(server)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || !isHTTP(parsed) {
		return "", fmt.Errorf("the server's address must be a URL such as %s, not %q", defaultServer, server)
	}
	path := strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), "/api/v1")
	// A name with a dot or a slash would lead to another path, and perhaps to the default component.
	if strings.ContainsAny(strings.TrimRight(component, "/"), "./") {
		return "", fmt.Errorf("%q is not the name of a component", component)
	}
	if component != "" {
		path = componentPath.ReplaceAllString(path, "") + "/components/" + component
	}
	base := url.URL{Scheme: parsed.Scheme, User: parsed.User, Host: parsed.Host, Path: path + "/api/v1/"}
	return base.String(), nil
}

func isHTTP(address *url.URL) bool {
	return address.Host != "" && slices.Contains([]string{"http", "https"}, address.Scheme)
}

// bearerToken returns the token to send, which may be empty. Inside a job it falls back on the job's own
// token in BATCHYARD_TOKEN_FILE, but not with --server, which could send that token to another server.
func (c *client) bearerToken() (string, error) {
	token := flagOrVariable(c.token, "BATCHYARD_TOKEN")
	file := os.Getenv("BATCHYARD_TOKEN_FILE")
	if token != "" || file == "" || c.server != "" {
		return strings.TrimSpace(token), nil
	}
	text, err := decode.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("BATCHYARD_TOKEN_FILE: %w", err)
	}
	return strings.TrimSpace(string(text)), nil
}

func newTransport(caFile string) (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = (&net.Dialer{Timeout: dialTimeout}).DialContext
	transport.ResponseHeaderTimeout = replyTimeout
	transport.MaxIdleConnsPerHost = parallelTransfers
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

func flagOrVariable(flag, variable string) string { return cmp.Or(flag, os.Getenv(variable)) }
