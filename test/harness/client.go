package harness

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

// A Client calls one address, and fails its test on a reply that breaks openapi.yaml.
type Client struct {
	T   testing.TB
	URL string
	// Base comes before each path. Empty means /api/v1, and "/" means nothing.
	Base  string
	Token string
}

// Component gives a client for another component.
func (c Client) Component(name string) Client {
	c.Base = "/components/" + name + "/api/v1"
	return c
}

// Transport is for requests whose reply may have no body. Closing any httptest.Server closes the idle connections
// of Go's default transport, and that can fail such a request just as its reply arrives.
var Transport = http.DefaultTransport.(*http.Transport).Clone()

// A Reply is a whole HTTP reply.
type Reply struct {
	Code   int
	Header http.Header
	Body   []byte
}

// Do sends a request. The body is nil, a string, bytes, or a value to send as JSON.
// The headers are pairs of a name and a value.
func (c Client) Do(method, path string, body any, headers ...string) Reply {
	c.T.Helper()
	request := c.newRequest(method, path, body, headers)
	response, err := (&http.Client{Transport: Transport, Timeout: Patience}).Do(request)
	if err != nil {
		c.T.Fatalf("%s %s: %v", method, path, err)
	}
	defer response.Body.Close()
	replyBody, err := io.ReadAll(response.Body)
	if err != nil {
		c.T.Fatalf("%s %s: %v", method, path, err)
	}
	reply := Reply{Code: response.StatusCode, Header: response.Header, Body: replyBody}
	if err := checkContract(request, reply); err != nil {
		c.T.Errorf("%s %s: the reply breaks openapi.yaml: %.2000v", method, path, err)
	}
	return reply
}

func (c Client) newRequest(method, path string, body any, headers []string) *http.Request {
	c.T.Helper()
	base := strings.TrimSuffix(c.Base, "/")
	if c.Base == "" {
		base = "/api/v1"
	}
	request, err := http.NewRequest(method, c.URL+base+path, bytes.NewReader(c.encode(body)))
	if err != nil {
		c.T.Fatal(err)
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		name := headers[i]
		value := headers[i+1]
		request.Header.Set(name, value)
		if name == "Host" {
			request.Host = value // net/http sends this field, and ignores the header
		}
	}
	return request
}

func (c Client) encode(body any) []byte {
	switch body := body.(type) {
	case nil:
		return nil
	case string:
		return []byte(body)
	case []byte:
		return body
	}
	text, err := json.Marshal(body)
	if err != nil {
		c.T.Fatal(err)
	}
	return text
}

// Expect is Do for a request that must get the code.
func (c Client) Expect(code int, method, path string, body any, headers ...string) Reply {
	c.T.Helper()
	reply := c.Do(method, path, body, headers...)
	if reply.Code != code {
		c.T.Fatalf("%s %s: got %d, want %d: %.2000s", method, path, reply.Code, code, reply.Body)
	}
	return reply
}

// Post sends a request that must succeed.
func (c Client) Post(path string, body any) Reply {
	c.T.Helper()
	return c.Expect(http.StatusOK, http.MethodPost, path, body)
}

// Get sends a request that must succeed.
func (c Client) Get(path string) Reply {
	c.T.Helper()
	return c.Expect(http.StatusOK, http.MethodGet, path, nil)
}

// Decode reads a reply's JSON.
func Decode[V any](t testing.TB, reply Reply) V {
	t.Helper()
	var value V
	if err := json.Unmarshal(reply.Body, &value); err != nil {
		t.Fatalf("%v in %.2000s", err, reply.Body)
	}
	return value
}
