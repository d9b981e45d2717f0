package server

import (
	"net/http"
	"strings"
	"unicode"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// maxPauseReasonBytes keeps a reason short, since the message of every queued job repeats it.
const maxPauseReasonBytes = 500

// Pause keeps a component's queued jobs from starting.
func (s *Server) Pause(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	reason, err := c.readPauseReason()
	if err == nil {
		err = s.store.Pause(c.ctx, c.storeCall(), reason)
	}
	c.acknowledge(err, "component %s is paused", c.component.Name)
}

func (c *call) readPauseReason() (string, error) {
	c.bodyLimit = smallBytes
	var request api.PauseRequest
	// It is strict, since a field such as "component" or "selector" would be an attempt to pause something else.
	_, problems, err := c.decodeChange(&request, true)
	if err != nil {
		return "", err
	}
	if problems != nil {
		return "", problems
	}

	reason := strings.TrimSpace(request.Reason)
	if fault := batch.TextFault(reason, maxPauseReasonBytes); fault != "" {
		return "", invalid("reason", "%s", fault)
	}
	if strings.ContainsFunc(reason, unicode.IsControl) {
		return "", invalid("reason", "must be one line, with no control characters")
	}
	return reason, nil
}

// Unpause undoes Pause.
func (s *Server) Unpause(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	wasPaused, err := s.store.Unpause(c.ctx, c.storeCall())
	if err == nil && !wasPaused {
		c.acknowledge(nil, "component %s was not paused", c.component.Name)
		return
	}
	c.acknowledge(err, "component %s is no longer paused", c.component.Name)
}
