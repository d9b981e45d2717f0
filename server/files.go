package server

import (
	"net/http"

	"github.com/batchyard/batchyard/api"
)

var errNoFiles = refuse(http.StatusNotImplemented, "this server does not store files")

// CreateFile stores an upload.
func (s *Server) CreateFile(_ http.ResponseWriter, r *http.Request, _ api.CreateFileParams) {
	callOf(r).fail(errNoFiles)
}

// ReuseFiles finds earlier uploads.
func (s *Server) ReuseFiles(_ http.ResponseWriter, r *http.Request) { callOf(r).fail(errNoFiles) }

// GetJobFiles lists an attempt's outputs.
func (s *Server) GetJobFiles(_ http.ResponseWriter, r *http.Request, _ string, _ api.GetJobFilesParams) {
	callOf(r).fail(errNoFiles)
}

// GetJobFile sends one output.
func (s *Server) GetJobFile(_ http.ResponseWriter, r *http.Request, _ string, _ api.GetJobFileParams) {
	callOf(r).fail(errNoFiles)
}
