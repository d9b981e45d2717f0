package metrics

import (
	"context"
	"errors"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
)

// CountKubernetesErrors wraps a Kubernetes client's transport.
func (m *Metrics) CountKubernetesErrors(next http.RoundTripper) http.RoundTripper {
	return errorCounter{next, m.kubernetesErrors}
}

type errorCounter struct {
	next   http.RoundTripper
	errors *prometheus.CounterVec
}

func (c errorCounter) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if kind := errorKind(request, response, err); kind != "" {
		c.errors.WithLabelValues(kind).Inc()
	}
	return response, err
}

// WrappedRoundTripper lets client-go reach the connections.
func (c errorCounter) WrappedRoundTripper() http.RoundTripper { return c.next }

// errorKind is empty for what a healthy worker meets daily, such as NotFound and AlreadyExists.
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
