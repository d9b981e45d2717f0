package kube

import (
	"errors"
	"net"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/batchyard/batchyard/internal/batch"
)

// ReadCreateFailure classifies the error of a create. mayLand means that the object
// may have been stored in spite of the error, or that it may still be stored later.
func ReadCreateFailure(err error) (failure batch.CreateFailure, mayLand bool) {
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) {
		failure.Cause = cause(batch.ReasonClusterUnavailable, err.Error())
		return failure, !neverConnected(err)
	}

	status := answer.Status()
	code := status.Code
	failure.Cause = obstacle(batch.ReasonCreateFailed, err.Error())
	switch {
	case failure.Reason == batch.ReasonQuotaExceeded:
		// A full quota is answered with 403, which must not be taken for a missing permission.
		return failure, false
	case code == http.StatusTooManyRequests:
		failure.Reason = batch.ReasonThrottled
		return failure, false
	case code >= http.StatusInternalServerError:
		// Admission comes before storage, so nothing has been stored if a webhook failed.
		webhookFailed := strings.Contains(status.Message, "failed calling webhook")
		return failure, !webhookFailed
	case failure.Reason == batch.ReasonAdmissionDenied:
		// A policy can change, so a denial is not final, whatever code it comes with.
		return failure, false
	case code == http.StatusUnprocessableEntity, code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge:
		// The object itself is at fault, so sending it again cannot help.
		failure.Final = true
		return failure, false
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		// This is not final, because an operator can grant the missing permission.
		failure.Reason = batch.ReasonForbidden
		return failure, false
	default:
		return failure, false
	}
}

// neverConnected reports whether a request failed before any of it was sent.
func neverConnected(err error) bool {
	var network *net.OpError
	return errors.As(err, &network) && network.Op == "dial"
}
