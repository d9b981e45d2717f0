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
	"github.com/batchyard/batchyard/internal/attemptwindow"
)

const shownPayloadBytes = 16 << 10

type jobPage struct {
	Job      api.JobStatus
	Actions  []action
	Window   attemptwindow.Window
	Attempts []api.Attempt // those of Window, newest first
	Shown    api.Attempt   // whose log, pods and report the page shows
	Ran      bool          // whether it has a log
	Gang     *gang         // nil unless it has several ranks
	Payload  payload

	Invocation *invocation // of the shown attempt
	Outputs    outputs
}

// A payload is what a job's page shows of its payload.
type payload struct {
	Text        string
	Cut, Binary bool
	Unread      bool   // it was not fetched; the page says so if the visitor gains the role while it is open
	Secret, Key string // of a payloadSecretRef
}

// OutputError is that of the shown attempt, unless the cause of its failure already says the same.
func (p jobPage) OutputError() string {
	if strings.Contains(p.Shown.Message, p.Shown.OutputError) {
		return ""
	}
	return p.Shown.OutputError
}

func showJob(v *visit) error {
	job, err := read[api.JobStatus](v.api().GetJob(v.ctx, v.name))
	if err != nil {
		return v.deletedOr(err, "job", "/jobs")
	}
	if err := v.checkJobOwner(job); err != nil {
		return err
	}
	if job.Ended == nil {
		v.notePause()
	}
	number, err := chooseAttempt(job, v.Query.Get("attempt"))
	if err != nil {
		return err
	}
	readPage := func(page api.RequestEditorFn) ([]api.Attempt, error) {
		return read[[]api.Attempt](v.api().GetJobAttempts(v.ctx, v.name, page))
	}
	window, err := readAttempts(readPage, job, number)
	if err != nil {
		return v.deletedOr(err, "job", "/jobs")
	}
	shown, kept := window.Find(number)
	if !kept {
		return refuse(http.StatusNotFound, "Attempt %d is no longer kept (retention.attempts).", number)
	}
	gang, err := gangOf(shown, v.Query.Get("rank"))
	if err != nil {
		return err
	}
	attempts := slices.Clone(window.Attempts)
	slices.Reverse(attempts)

	page := jobPage{
		Job:      job,
		Actions:  jobActions(job, v.Now),
		Window:   window,
		Attempts: attempts,
		Shown:    shown,
		Ran:      anyStarted(shown.PodStatuses),
		Gang:     gang,
		Payload:  payload{Unread: true},

		Invocation: invocationOf(shown),
		Outputs:    v.readOutputs(shown),
	}
	// A payload never changes, so a live update does not read it again.
	if v.CanHandle() && !v.refresh {
		page.Payload, err = v.readPayload()
		if err != nil {
			return err
		}
	}
	return v.render(http.StatusOK, "job", page)
}

// chooseAttempt reads the number of one of the job's attempts. No text means the current one.
func chooseAttempt(job api.JobStatus, text string) (int32, error) {
	if text == "" {
		return job.Attempt, nil
	}
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number < 1 || int32(number) > job.Attempt {
		return 0, refuse(http.StatusNotFound, "The job has no attempt %.20q.", text)
	}
	return int32(number), nil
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
