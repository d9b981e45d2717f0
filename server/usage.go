package server

import (
	"net/http"

	"github.com/batchyard/batchyard/api"
)

// GetUsage is not built yet.
func (s *Server) GetUsage(_ http.ResponseWriter, r *http.Request, _ api.GetUsageParams) {
	callOf(r).fail(refuse(http.StatusNotImplemented, "not built yet"))
}
