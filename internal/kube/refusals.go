package kube

import (
	"errors"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// ReadRefusal classifies a failed create. mayLand means that the object may
// have been stored all the same, or may be yet.
func ReadRefusal(err error) (refusal batch.Refusal, mayLand bool) {
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) {
		var network *net.OpError
		return batch.Refusal{Cause: cause(batch.ReasonClusterUnavailable, err.Error())}, !errors.As(err, &network) || network.Op != "dial"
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
	case refusal.Reason == batch.ReasonAdmissionDenied,
		code == http.StatusUnprocessableEntity, code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge:
		refusal.Final = true
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		refusal.Reason = batch.ReasonForbidden // an operator can mend that
	}
	return refusal, false
}

// A Warning is what we keep of an event about a Job or a pod.
type Warning struct {
	metav1.ObjectMeta // identity only

	About     string // the object's UID; empty if the event explains no wait
	AboutName string
	Cause     batch.Cause
	At        time.Time
}

// SeeWarning reads an event. Some causes are told nowhere else.
func SeeWarning(event *corev1.Event) *Warning {
	w := &Warning{ObjectMeta: identity(&event.ObjectMeta)}
	switch event.Reason {
	case "FailedCreate", "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox":
		w.About, w.AboutName = string(event.InvolvedObject.UID), event.InvolvedObject.Name
		w.Cause, w.At = obstacle(event.Reason, event.Message), utc(&event.LastTimestamp)
	}
	return w
}
