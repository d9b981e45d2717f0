package harness

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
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

// A Reply is a whole HTTP reply.
type Reply struct {
	Code   int
	Header http.Header
	Body   []byte
}

// Do sends a request. body is nil, a string, bytes, or a value to send as JSON. headers are names and values in turn.
func (c Client) Do(method, path string, body any, headers ...string) Reply {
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
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := (&http.Client{Timeout: Patience}).Do(request)
	if err != nil {
		c.T.Fatalf("%s %s: %v", method, path, err)
	}
	defer response.Body.Close()
	reply := Reply{Code: response.StatusCode, Header: response.Header}
	if reply.Body, err = io.ReadAll(response.Body); err != nil {
		c.T.Fatalf("%s %s: %v", method, path, err)
	}
	if err := checkContract(request, reply); err != nil {
		c.T.Errorf("%s %s: the reply breaks openapi.yaml: %.2000v", method, path, err)
	}
	return reply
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
func Decode[V any](t testing.TB, reply Reply) (value V) {
	t.Helper()
	if err := json.Unmarshal(reply.Body, &value); err != nil {
		t.Fatalf("%v in %.2000s", err, reply.Body)
	}
	return value
}

// SubmitJob submits a single job.
func (c Client) SubmitJob(body any) api.JobStatus {
	c.T.Helper()
	return Decode[api.JobStatus](c.T, c.Post("/jobs", body))
}

// SubmitBatch submits a batch.
func (c Client) SubmitBatch(body any) api.BatchStatus {
	c.T.Helper()
	return Decode[api.BatchStatus](c.T, c.Post("/batches", body))
}

// Job reads a job.
func (c Client) Job(name string) api.JobStatus {
	c.T.Helper()
	return Decode[api.JobStatus](c.T, c.Get("/jobs/"+name))
}

// Batch reads a batch with its jobs.
func (c Client) Batch(name string) api.BatchStatus {
	c.T.Helper()
	return Decode[api.BatchStatus](c.T, c.Get("/batches/"+name))
}

// Attempts reads a job's history.
func (c Client) Attempts(name string) []api.Attempt {
	c.T.Helper()
	return Decode[[]api.Attempt](c.T, c.Get("/jobs/"+name+"/attempts"))
}

// Shell describes a job that runs a script. Kubernetes expands $(NAME) and $$ in it.
func Shell(script string) api.JobScheduleDescription {
	return api.JobScheduleDescription{Command: []string{"sh", "-c", script}}
}

// UntilStopped is a script that runs until SIGTERM and then exits at once with 143.
const UntilStopped = `trap 'exit 143' TERM; sleep 3600 & wait`
