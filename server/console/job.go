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

type payload struct {
	Text        string
	Cut, Binary bool
	Unread      bool   // in a live update, which shows it only if the visitor has just gained the role
	Secret, Key string // of a payloadSecretRef
}

func showJob(v *visit) error {
	job, err := read[api.JobStatus](v.api().GetJob(v.ctx, v.name))
	if err != nil {
		return v.deletedOr(err, "job", "/jobs")
	}
	page := jobPage{Job: job, Actions: jobActions(job)}
	if page.Attempts, err = read[[]api.Attempt](v.api().GetJobAttempts(v.ctx, v.name)); err != nil {
		return v.deletedOr(err, "job", "/jobs")
	}
	// An attempt that began between the two reads would stand beside the status of the one before.
	page.Attempts = slices.DeleteFunc(page.Attempts, func(a api.Attempt) bool { return a.Attempt > job.Attempt })
	slices.Reverse(page.Attempts)
	chosen := v.Query.Get("attempt")
	i := slices.IndexFunc(page.Attempts, func(a api.Attempt) bool { return chosen == "" || chosen == strconv.Itoa(int(a.Attempt)) })
	if i < 0 {
		return refuse(http.StatusNotFound, "The job has no attempt %.20q.", chosen)
	}
	page.Shown = page.Attempts[i]
	page.Ran = ran(page.Shown.PodStatuses)
	page.Payload.Unread = true
	if v.CanSubmit() && !v.refresh { // a payload never changes, so an open page keeps its own
		if page.Payload, err = v.readPayload(); err != nil {
			return err
		}
	}
	return v.render(http.StatusOK, "job", page)
}

func (v *visit) readPayload() (payload, error) {
	response, err := accepted(v.api().GetJobPayload(v.ctx, v.name))
	if err != nil {
		return payload{}, err
	}
	defer response.Body.Close()
	secret, key, inSecret := strings.Cut(response.Header.Get("X-Payload-Secret"), "/")
	if inSecret {
		return payload{Secret: secret, Key: key}, nil
	}
	data, err := io.ReadAll(response.Body)
	if !utf8.Valid(data) || bytes.ContainsRune(data, 0) {
		return payload{Binary: true}, err
	}
	shown := bytes.ToValidUTF8(data[:min(len(data), shownPayloadBytes)], nil)
	return payload{Text: string(shown), Cut: len(shown) < len(data)}, err
}
