package server

import (
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// authorise is the middleware of every API route. It runs once the route is known, and before its parameters are parsed.
func (s *Server) authorise(next http.Handler) http.Handler {
	return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		c := callOf(r)
		c.route = c.routing.RoutePatterns[0]
		if err := c.admit(); err != nil {
			c.fail(err)
			return
		}
		// The cursor is taken before the handler reads anything, so a stream that starts from it misses no later change.
		c.Header().Set("X-Event-Cursor", eventCursor(s.store.Head()))
		if longReadRoutes[c.route] {
			c.ctx = store.AsLongRead(c.ctx, c.component.Name)
		}
		next.ServeHTTP(c, r)
	})
}

// longReadRoutes read the whole of a batch with its payloads, or the usage of any period.
// The store marks its long lists by itself.
var longReadRoutes = map[string]bool{
	"/batches/{batchName}/results": true,
	"/batches/{batchName}/copy":    true,
	"/usage":                       true,
}

// admit makes the checks that all routes share.
func (c *call) admit() error {
	if err := c.identify(); err != nil {
		return err
	}
	if err := c.policy.throttle(c.caller); err != nil {
		return err
	}
	if err := c.permit(); err != nil {
		return err
	}
	if err := c.tidyQuery(); err != nil {
		return err
	}
	return c.checkUnreadBody()
}

// componentRoutes act on the component as a whole, so a role with scope own is not enough for them.
var componentRoutes = map[string]bool{
	"/pause":   true,
	"/unpause": true,
}

// permit refuses a caller that the route's grant does not cover. It confines one whose
// role has scope own, through c.ctx: the store then finds no other owner's batch for it.
func (c *call) permit() error {
	if c.component == nil {
		return refuse(http.StatusNotFound, "%.200q names no component that this address serves", c.request.URL.Path)
	}
	needed := grants[route{c.request.Method, c.route}]
	if needed.role == anyone {
		return nil
	}
	role := c.caller.RoleIn(c.component.Name)
	scope := c.scope(needed.role)
	c.ctx = store.WithScope(c.ctx, scope)
	switch {
	case role == api.RoleJob:
		return c.permitJob(needed.jobs)
	case !auth.Covers(role, needed.role):
		return refuse(http.StatusForbidden, "%s needs the role %s in component %s", c.caller.Name, needed.role, c.component.Name)
	case componentRoutes[c.route] && scope.Owner != "":
		return refuse(http.StatusForbidden, "this affects every owner, so %s needs the role %s in component %s without scope: own",
			c.caller.Name, needed.role, c.component.Name)
	default:
		return nil
	}
}

func (c *call) permitJob(access jobAccess) error {
	jobName := c.routing.URLParam("jobName")
	switch {
	case access == jobsOnThemselves && strings.EqualFold(jobName, c.job.JobName):
		return nil
	case access != jobsOnChildren:
		return refuse(http.StatusForbidden,
			"a job's token can only send that job's report, and submit, read, add to, wait for and stop the job's own children")
	case !c.component.AllowChildJobs:
		return refuse(http.StatusForbidden,
			"a job's token can only send that job's report, since component %s does not set allowChildJobs", c.component.Name)
	default:
		return c.checkParent(c.routing.URLParam("batchName"), jobName)
	}
}

// mayReadPayloads reports whether the caller could read the payload of a job that it has been let see.
func (c *call) mayReadPayloads() bool {
	return c.job != nil || auth.Covers(c.caller.RoleIn(c.component.Name), api.RoleSubmitter)
}

// checkParent refuses a job's token the use of a batch that the job did not submit.
// If batchName is empty, it checks the batch that jobName belongs to. Other callers always pass.
func (c *call) checkParent(batchName, jobName string) error {
	if c.job == nil {
		return nil
	}
	if batchName == "" {
		// A job's name begins with that of its batch.
		batchName = jobName[:min(len(jobName), batch.NameLength)]
	}
	if batchName == "" {
		return nil
	}
	status, err := c.server.store.Batch(c.ctx, c.view(), batchName)
	if err != nil {
		return err
	}
	if status.Parent != c.job.JobName {
		return refuse(http.StatusForbidden, "a job's token reaches only the jobs and batches that it submitted")
	}
	return nil
}
