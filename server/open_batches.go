package server

import (
	"net/http"

	"github.com/batchyard/batchyard/api"
)

// AddBatchJobs is not served yet.
func (s *Server) AddBatchJobs(_ http.ResponseWriter, r *http.Request, _ string, _ api.AddBatchJobsParams) {
	callOf(r).fail(refuse(http.StatusNotFound, "this route is not served yet"))
}

// CloseBatch is not served yet.
func (s *Server) CloseBatch(_ http.ResponseWriter, r *http.Request, _ string) {
	callOf(r).fail(refuse(http.StatusNotFound, "this route is not served yet"))
}
