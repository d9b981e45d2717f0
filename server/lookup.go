package server

import (
	"net/http"

	"github.com/batchyard/batchyard/api"
)

// GetMyLatest reads the caller's newest batch, or the wrapper of its newest single job.
func (s *Server) GetMyLatest(_ http.ResponseWriter, r *http.Request) {
	callOf(r).fail(refuse(http.StatusNotImplemented, "owners are not recorded"))
}

// GetDeleted finds what had an id until it was deleted.
func (s *Server) GetDeleted(_ http.ResponseWriter, r *http.Request, _ api.GetDeletedParams) {
	callOf(r).fail(refuse(http.StatusNotImplemented, "deleted ids are not recorded"))
}
