package server

import (
	"net/http"

	"github.com/batchyard/batchyard/api"
)

// StopSelected is not built yet.
func (s *Server) StopSelected(_ http.ResponseWriter, r *http.Request, _ api.StopSelectedParams) {
	callOf(r).fail(refuse(http.StatusNotImplemented, "not built yet"))
}

// SuspendSelected is not built yet.
func (s *Server) SuspendSelected(_ http.ResponseWriter, r *http.Request, _ api.SuspendSelectedParams) {
	callOf(r).fail(refuse(http.StatusNotImplemented, "not built yet"))
}

// ResumeSelected is not built yet.
func (s *Server) ResumeSelected(_ http.ResponseWriter, r *http.Request, _ api.ResumeSelectedParams) {
	callOf(r).fail(refuse(http.StatusNotImplemented, "not built yet"))
}

// DeleteSelected is not built yet.
func (s *Server) DeleteSelected(_ http.ResponseWriter, r *http.Request, _ api.DeleteSelectedParams) {
	callOf(r).fail(refuse(http.StatusNotImplemented, "not built yet"))
}
