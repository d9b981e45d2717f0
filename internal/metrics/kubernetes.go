package metrics

import (
	"context"
	"errors"
	"net/http"
	"strings"
)

// CountKubernetesCalls wraps a Kubernetes client's transport.
func (m *Metrics) CountKubernetesCalls(next http.RoundTripper) http.RoundTripper {
	return callCounter{next: next, Metrics: m}
}

// A callCounter is a transport that counts each call, and each that fails.
type callCounter struct {
	next http.RoundTripper
	*Metrics
}

func (c callCounter) RoundTrip(request *http.Request) (*http.Response, error) {
	c.kubernetesRequests.WithLabelValues(request.Method, resourceOf(request.URL.Path)).Inc()
	response, err := c.next.RoundTrip(request)
	if kind := errorKind(request, response, err); kind != "" {
		c.kubernetesErrors.WithLabelValues(kind).Inc()
	}
	return response, err
}

// WrappedRoundTripper lets client-go reach the connections.
func (c callCounter) WrappedRoundTripper() http.RoundTripper { return c.next }

// errorKind gives the label of a failed call. It is empty for a success, for a call that the worker
// cancelled, and for the answers that a healthy worker often gets, such as NotFound and AlreadyExists.
func errorKind(request *http.Request, response *http.Response, err error) string {
	if err != nil {
		if errors.Is(request.Context().Err(), context.Canceled) {
			return ""
		}
		return "unreachable"
	}
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return "denied"
	case code == http.StatusTooManyRequests:
		return "throttled"
	case code == http.StatusUnprocessableEntity:
		return "invalid"
	case code >= http.StatusInternalServerError:
		return "server"
	}
	return ""
}

// resourceOf reads the resource from a path such as /api/v1/namespaces/NAMESPACE/pods/NAME/log.
func resourceOf(path string) string {
	_, rest, _ := strings.Cut(path, "/namespaces/")
	parts := strings.Split(rest, "/")
	switch len(parts) {
	case 1: // NAMESPACE
		return "namespaces"
	case 4: // NAMESPACE/RESOURCE/NAME/SUBRESOURCE
		return parts[1] + "/" + parts[3]
	default: // NAMESPACE/RESOURCE, or NAMESPACE/RESOURCE/NAME
		return parts[1]
	}
}
