package server

import (
	"net/http"

	"github.com/batchyard/batchyard/api"
)

// GetSchedules is not served yet.
func (s *Server) GetSchedules(_ http.ResponseWriter, r *http.Request, _ api.GetSchedulesParams) {
	callOf(r).fail(refuse(http.StatusNotFound, "this route is not served yet"))
}

// PutSchedule is not served yet.
func (s *Server) PutSchedule(_ http.ResponseWriter, r *http.Request, _ string, _ api.PutScheduleParams) {
	callOf(r).fail(refuse(http.StatusNotFound, "this route is not served yet"))
}

// GetSchedule is not served yet.
func (s *Server) GetSchedule(_ http.ResponseWriter, r *http.Request, _ string, _ api.GetScheduleParams) {
	callOf(r).fail(refuse(http.StatusNotFound, "this route is not served yet"))
}

// DeleteSchedule is not served yet.
func (s *Server) DeleteSchedule(_ http.ResponseWriter, r *http.Request, _ string, _ api.DeleteScheduleParams) {
	callOf(r).fail(refuse(http.StatusNotFound, "this route is not served yet"))
}

// RunSchedule is not served yet.
func (s *Server) RunSchedule(_ http.ResponseWriter, r *http.Request, _ string, _ api.RunScheduleParams) {
	callOf(r).fail(refuse(http.StatusNotFound, "this route is not served yet"))
}

// SuspendSchedule is not served yet.
func (s *Server) SuspendSchedule(_ http.ResponseWriter, r *http.Request, _ string, _ api.SuspendScheduleParams) {
	callOf(r).fail(refuse(http.StatusNotFound, "this route is not served yet"))
}

// ResumeSchedule is not served yet.
func (s *Server) ResumeSchedule(_ http.ResponseWriter, r *http.Request, _ string, _ api.ResumeScheduleParams) {
	callOf(r).fail(refuse(http.StatusNotFound, "this route is not served yet"))
}
