package server

import (
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// GetJob reads a single job or a member.
func (s *Server) GetJob(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	c.answer(s.store.Job(c.ctx, c.view(), jobName))
}

// GetBatchJob reads a member by its full name or its suffix.
func (s *Server) GetBatchJob(_ http.ResponseWriter, r *http.Request, batchName, jobName string) {
	c, fullName := callOf(r), store.MemberName(batchName, jobName)
	if owner, _, ok := batch.ParseJobName(fullName); !ok || !strings.EqualFold(owner, batchName) {
		c.fail(refuse(http.StatusNotFound, "job %.100q not found in batch %.100q", jobName, batchName))
		return
	}
	c.answer(s.store.Job(c.ctx, c.view(), fullName))
}

// GetJobAttempts reads a job's history.
func (s *Server) GetJobAttempts(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	c.answer(s.store.Attempts(c.ctx, c.view(), jobName))
}

// GetJobPayload sends the bytes that a job is given.
func (s *Server) GetJobPayload(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	payload, secret, err := s.store.Payload(c.ctx, c.component.Name, jobName)
	if err != nil {
		c.fail(err)
		return
	}
	if secret != nil {
		c.Header().Set("X-Payload-Secret", secret.Name+"/"+secret.Key)
	}
	c.send(http.StatusOK, "application/octet-stream", payload)
}

// GetBatch reads a batch, or the wrapper of a single job.
func (s *Server) GetBatch(_ http.ResponseWriter, r *http.Request, batchName string, params api.GetBatchParams) {
	c := callOf(r)
	c.reply(jsonType, func(out *stream) error {
		status, err := s.store.Batch(c.ctx, c.view(), batchName)
		if err != nil {
			return err
		}
		return c.writeBatch(out, status, params.Jobs)
	})
}

func (c *call) writeBatch(out *stream, status api.BatchStatus, withJobs *bool) error {
	if !orElse(withJobs, true) {
		return out.item(status)
	}
	return out.batch(status, func() error { return c.server.store.Members(c.ctx, c.view(), status, out.job) })
}

// GetBatchResults streams a line for each job.
func (s *Server) GetBatchResults(_ http.ResponseWriter, r *http.Request, batchName string) {
	c := callOf(r)
	c.reply("application/x-ndjson", func(out *stream) error {
		return s.store.Results(c.ctx, c.component.Name, batchName, func(result api.JobResult) error { return out.line(result) })
	})
}

// GetComponents lists the components that the caller may view.
func (s *Server) GetComponents(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	activity, err := s.store.Activity(c.ctx)
	components := []api.Component{}
	for _, component := range c.policy.config.Components {
		if name := component.Name; c.reaches(name) && auth.Covers(c.caller.RoleIn(name), api.RoleViewer) {
			components = append(components, api.Component{
				Name: name, Default: name == c.policy.config.DefaultComponent, Revision: component.RevisionName,
				Image:       component.Revision.Resolve(batch.Settings{}).Image,
				MaxParallel: component.MaxParallel, MaxQueued: component.MaxQueued, Weight: component.Weight,
				Counts: activity[name].Counts, FinishedPerMinute: activity[name].FinishedPerMinute,
			})
		}
	}
	c.answer(components, err)
}

// GetMe tells callers who we take them for.
func (s *Server) GetMe(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	me := api.Caller{Name: c.caller.Name, Roles: map[string]api.Role{}}
	for _, component := range c.policy.config.Components {
		if role := c.caller.RoleIn(component.Name); role != "" && c.reaches(component.Name) {
			me.Roles[component.Name] = role
		}
	}
	c.answer(me, nil)
}
