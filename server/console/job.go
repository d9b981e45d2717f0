package console

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
)

const shownPayloadBytes = 16 << 10

type jobPage struct {
	Job      api.JobStatus
	Actions  []action
	Attempts []api.Attempt // newest first
	Shown    api.Attempt   // whose log, pods and report the page shows
	Ran      bool          // whether it has a log
	Payload  payload
}

// A payload is what a job's page shows of its payload.
type payload struct {
	Text        string
	Cut, Binary bool
	Unread      bool   // it was not fetched; the page says so if the visitor gains the role while it is open
	Secret, Key string // of a payloadSecretRef
}

func showJob(v *visit) error {
	job, err := read[api.JobStatus](v.api().GetJob(v.ctx, v.name))
	if err != nil {
		return v.deletedOr(err, "job", "/jobs")
	}
	attempts, err := read[[]api.Attempt](v.api().GetJobAttempts(v.ctx, v.name))
	if err != nil {
		return v.deletedOr(err, "job", "/jobs")
	}
	// An attempt that began between the two reads is left out. It would be shown with the status of the one before.
	attempts = slices.DeleteFunc(attempts, func(a api.Attempt) bool { return a.Attempt > job.Attempt })
	slices.Reverse(attempts)
	shown, err := chooseAttempt(attempts, v.Query.Get("attempt"))
	if err != nil {
		return err
	}

	page := jobPage{
		Job:      job,
		Actions:  jobActions(job),
		Attempts: attempts,
		Shown:    shown,
		Ran:      anyStarted(shown.PodStatuses),
		Payload:  payload{Unread: true},
	}
	// A payload never changes, so a live update does not read it again.
	if v.CanSubmit() && !v.refresh {
		page.Payload, err = v.readPayload()
		if err != nil {
			return err
		}
	}
	return v.render(http.StatusOK, "job", page)
}

// chooseAttempt finds the attempt with a number, or the first in the list if the number is empty.
func chooseAttempt(attempts []api.Attempt, number string) (api.Attempt, error) {
	for _, attempt := range attempts {
		if number == "" || number == strconv.Itoa(int(attempt.Attempt)) {
			return attempt, nil
		}
	}
	return api.Attempt{}, refuse(http.StatusNotFound, "The job has no attempt %.20q.", number)
}

func (v *visit) readPayload() (payload, error) {
	response, err := checkOK(v.api().GetJobPayload(v.ctx, v.name))
	if err != nil {
		return payload{}, err
	}
	defer response.Body.Close()
	secret, key, inSecret := strings.Cut(response.Header.Get("X-Payload-Secret"), "/")
	if inSecret {
		return payload{Secret: secret, Key: key}, nil
	}
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return payload{}, err
	}
	if !utf8.Valid(data) || bytes.ContainsRune(data, 0) {
		return payload{Binary: true}, nil
	}
	shown := bytes.ToValidUTF8(data[:min(len(data), shownPayloadBytes)], nil)
	return payload{Text: string(shown), Cut: len(shown) < len(data)}, nil
}
