package kube

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"strings"
	"syscall"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/internal/batch"
)

func TestCreateFailureSaysWhyAndWhetherTheCreateMayLand(t *testing.T) {
	answer := func(code int32, message string) error {
		return fmt.Errorf("create: %w", &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message}})
	}
	network := func(op string, err error) error { return &url.Error{Op: "Post", Err: &net.OpError{Op: op, Err: err}} }
	for _, c := range []struct {
		err            error
		reason         string
		final, mayLand bool
	}{
		{network("dial", syscall.ECONNREFUSED), batch.ReasonClusterUnavailable, false, false},
		{network("read", syscall.ECONNRESET), batch.ReasonClusterUnavailable, false, true},
		{context.DeadlineExceeded, batch.ReasonClusterUnavailable, false, true},
		{answer(500, "etcdserver: request timed out"), batch.ReasonCreateFailed, false, true},
		{answer(504, "request did not complete"), batch.ReasonCreateFailed, false, true},
		{answer(500, `failed calling webhook "policy": context deadline exceeded`), batch.ReasonCreateFailed, false, false},
		{answer(409, "Operation cannot be fulfilled on resourcequotas"), batch.ReasonCreateFailed, false, false},
		{answer(429, "too many requests"), batch.ReasonThrottled, false, false},
		{answer(403, "exceeded quota: q, requested: count/jobs.batch=1"), batch.ReasonQuotaExceeded, false, false},
		{answer(403, "status unknown for quota: q"), batch.ReasonQuotaExceeded, false, false},
		{answer(403, `User "batchyard" cannot create resource "jobs"`), batch.ReasonForbidden, false, false},
		{answer(401, "Unauthorized"), batch.ReasonForbidden, false, false},
		{answer(403, `admission webhook "policy" denied the request: no`), batch.ReasonAdmissionDenied, false, false},
		{answer(422, "ValidatingAdmissionPolicy 'p' with binding 'b' denied request: no"), batch.ReasonAdmissionDenied, false, false},
		{answer(422, "spec.template.spec.hostname: Invalid value \x00\xff"), batch.ReasonCreateFailed, true, false},
		{answer(413, "too large"), batch.ReasonCreateFailed, true, false},
	} {
		got, mayLand := ReadCreateFailure(c.err)
		if got.Reason != c.reason ||
			got.Final != c.final ||
			mayLand != c.mayLand ||
			got.Message == "" ||
			strings.Contains(got.Message, "\x00") {
			t.Errorf("%q reads as %+v, may land: %v", c.err, got, mayLand)
		}
	}
}
