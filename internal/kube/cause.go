package kube

import (
	"fmt"
	"regexp"

	"github.com/batchyard/batchyard/internal/batch"
)

// maxReasonBytes bounds a reason that is passed on from the cluster, where any controller may have written it.
const maxReasonBytes = 128

// Kubernetes tells these causes apart only in its messages.
var (
	missingSecret   = regexp.MustCompile(`secrets? "[^"]*" not found|couldn't find key .* in Secret|non-existent secret key`)
	quotaFull       = regexp.MustCompile(`exceeded quota|status unknown for quota`)
	admissionDenied = regexp.MustCompile(
		`denied the request|denied request|violates PodSecurity|failed quota|usage per (Container|Pod)`)
)

// cause makes a Cause that is safe to store, whatever bytes the cluster sent.
func cause(reason, message string) batch.Cause {
	reason = reason[:min(len(reason), maxReasonBytes)]
	return batch.Cause{Reason: batch.CleanText(reason), Message: batch.CleanText(message)}
}

// obstacle makes the cause of something that cannot be created or started.
// If the message shows a more exact reason than the one given, that is used instead.
func obstacle(reason, message string) batch.Cause {
	switch {
	case missingSecret.MatchString(message):
		reason = batch.ReasonMissingSecret
	case quotaFull.MatchString(message):
		reason = batch.ReasonQuotaExceeded
	case admissionDenied.MatchString(message):
		reason = batch.ReasonAdmissionDenied
	}
	return cause(reason, message)
}

func startError(why string) batch.Cause {
	return cause(batch.ReasonStartError, "The program could not be started: "+why)
}

func evicted(why string) batch.Cause {
	return cause(batch.ReasonEvicted, "The pod was evicted. "+why)
}

// pastTimeLimit is the message of DeadlineExceeded. subject is what the limit was set on.
func pastTimeLimit(subject string, seconds int64) string {
	unit := "seconds"
	if seconds == 1 {
		unit = "second"
	}
	return fmt.Sprintf("The %s ran past its time limit of %d %s (timeLimitSeconds).", subject, seconds, unit)
}
