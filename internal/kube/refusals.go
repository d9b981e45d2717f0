package kube

import (
	"errors"
	"net"
	"net/http"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/batchyard/batchyard/internal/batch"
)

// Kubernetes tells these causes apart only in its messages.
var (
	missingSecret = regexp.MustCompile(`secrets? "[^"]*" not found|couldn't find key .* in Secret|non-existent secret key`)
	quotaFull     = regexp.MustCompile(`exceeded quota|status unknown for quota`)
	denied        = regexp.MustCompile(`denied the request|denied request|violates PodSecurity|failed quota|usage per (Container|Pod)`)
)

func obstacle(reason, message string) batch.Cause {
	switch {
	case missingSecret.MatchString(message):
		reason = batch.ReasonMissingSecret
	case quotaFull.MatchString(message):
		reason = batch.ReasonQuotaExceeded
	case denied.MatchString(message):
		reason = batch.ReasonAdmissionDenied
	}
	return cause(reason, message)
}

// ReadCreateFailure classifies a failed create. mayLand means that the object may
// have been stored all the same, or may be yet.
func ReadCreateFailure(err error) (refusal batch.CreateFailure, mayLand bool) {
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) {
		var network *net.OpError
		return batch.CreateFailure{Cause: cause(batch.ReasonClusterUnavailable, err.Error())}, !errors.As(err, &network) || network.Op != "dial"
	}
	status := answer.Status()
	refusal.Cause = obstacle(batch.ReasonCreateFailed, err.Error())
	switch code := status.Code; {
	case refusal.Reason == batch.ReasonQuotaExceeded:
	case code == http.StatusTooManyRequests:
		refusal.Reason = batch.ReasonThrottled
	case code >= http.StatusInternalServerError:
		// Admission comes before storage, so a webhook that failed has stored nothing.
		return refusal, !strings.Contains(status.Message, "failed calling webhook")
	case refusal.Reason == batch.ReasonAdmissionDenied: // a policy can change, whatever code it answers with
	case code == http.StatusUnprocessableEntity, code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge:
		refusal.Final = true
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		refusal.Reason = batch.ReasonForbidden // an operator can mend that
	}
	return refusal, false
}
