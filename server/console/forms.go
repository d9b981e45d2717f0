package console

import (
	"errors"
	"net/http"

	"github.com/batchyard/batchyard/api"
)

// The limits on forms are more than anyone pastes. Larger requests go through the API.
const (
	maxSubmitBytes = 4 << 20
	maxActionBytes = 64 << 10
)

// parseChange reads a form only from a visitor who may send it, since forms are outside the API's memory budget.
func (v *visit) parseChange(limit int64) error {
	if err := v.needSubmitter(); err != nil {
		return err
	}
	return v.parseForm(limit)
}

func (v *visit) needSubmitter() error {
	if !v.CanSubmit() {
		return refuse(http.StatusForbidden,
			"%s needs the role %s in component %s.", v.Caller.Name, api.RoleSubmitter, v.Component)
	}
	return nil
}

func (v *visit) parseForm(limit int64) error {
	v.request.Body = http.MaxBytesReader(v.reply, v.request.Body, limit)
	err := v.request.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge,
			"This form takes %d KiB at most. The command line takes more.", limit>>10)
	}
	if err != nil {
		return refuse(http.StatusBadRequest, "The form could not be read: %v", err)
	}
	return nil
}
