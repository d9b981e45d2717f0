package server

import (
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// A grant says who may use a route.
type grant struct {
	role api.Role // the least in the request's component
	jobs reach
}

// anyone stands for the role on routes that show each caller only their own components.
const anyone api.Role = "anyone"

// A reach is what a job's own token may do on a route.
type reach int

const (
	nothing  reach = iota
	itself         // the job in the path must be the caller
	children       // the job or batch in the path must be its child; other routes confine themselves by call.parent
)

type route struct{ method, pattern string }

// grants has every route of openapi.yaml. One that is missing is closed to all.
var grants = map[route]grant{
	{"GET", "/me"}:         {anyone, nothing},
	{"GET", "/components"}: {anyone, nothing},

	{"GET", "/jobs"}:                               {api.RoleViewer, children},
	{"GET", "/jobs/{jobName}"}:                     {api.RoleViewer, children},
	{"GET", "/jobs/{jobName}/attempts"}:            {api.RoleViewer, children},
	{"GET", "/batches"}:                            {api.RoleViewer, children},
	{"GET", "/batches/{batchName}"}:                {api.RoleViewer, children},
	{"GET", "/batches/{batchName}/jobs"}:           {api.RoleViewer, children},
	{"GET", "/batches/{batchName}/jobs/{jobName}"}: {api.RoleViewer, children},
	{"GET", "/wait"}:                               {api.RoleViewer, children},
	{"GET", "/me/latest"}:                          {api.RoleViewer, children},
	{"GET", "/deleted"}:                            {api.RoleViewer, children},
	{"GET", "/events"}:                             {api.RoleViewer, nothing},

	{"GET", "/jobs/{jobName}/payload"}:                   {api.RoleSubmitter, children},
	{"GET", "/jobs/{jobName}/logs"}:                      {api.RoleSubmitter, children},
	{"GET", "/batches/{batchName}/results"}:              {api.RoleSubmitter, children},
	{"POST", "/jobs"}:                                    {api.RoleSubmitter, children},
	{"POST", "/jobs/{jobName}/stop"}:                     {api.RoleSubmitter, children},
	{"POST", "/batches"}:                                 {api.RoleSubmitter, children},
	{"POST", "/batches/{batchName}/stop"}:                {api.RoleSubmitter, children},
	{"POST", "/batches/{batchName}/jobs/{jobName}/stop"}: {api.RoleSubmitter, children},

	{"POST", "/jobs/stop"}:                   {api.RoleSubmitter, nothing},
	{"POST", "/jobs/{jobName}/restart"}:      {api.RoleSubmitter, nothing},
	{"POST", "/jobs/{jobName}/suspend"}:      {api.RoleSubmitter, nothing},
	{"POST", "/jobs/{jobName}/resume"}:       {api.RoleSubmitter, nothing},
	{"POST", "/jobs/{jobName}/copy"}:         {api.RoleSubmitter, nothing},
	{"DELETE", "/jobs/{jobName}"}:            {api.RoleSubmitter, nothing},
	{"POST", "/batches/stop"}:                {api.RoleSubmitter, nothing},
	{"POST", "/batches/{batchName}/restart"}: {api.RoleSubmitter, nothing},
	{"POST", "/batches/{batchName}/suspend"}: {api.RoleSubmitter, nothing},
	{"POST", "/batches/{batchName}/resume"}:  {api.RoleSubmitter, nothing},
	{"POST", "/batches/{batchName}/copy"}:    {api.RoleSubmitter, nothing},
	{"PATCH", "/batches/{batchName}"}:        {api.RoleSubmitter, nothing},
	{"DELETE", "/batches/{batchName}"}:       {api.RoleSubmitter, nothing},

	{"PUT", "/jobs/{jobName}/report"}:  {api.RoleAdmin, itself},
	{"GET", "/webhooks/failed"}:        {api.RoleAdmin, nothing},
	{"POST", "/webhooks/failed/retry"}: {api.RoleAdmin, nothing},
}

// authorise runs once the route is known, and before its parameters or body are read.
func (s *Server) authorise(next http.Handler) http.Handler {
	return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		c := callOf(r)
		c.route = c.routing.RoutePatterns[0]
		err := c.identify()
		if err == nil {
			err = c.policy.throttle(c.caller)
		}
		if err == nil {
			err = c.permit(grants[route{r.Method, c.route}])
		}
		if err == nil {
			err = c.tidyQuery()
		}
		if err == nil {
			err = c.checkUnreadBody()
		}
		if err != nil {
			c.fail(err)
			return
		}
		c.Header().Set("X-Event-Cursor", eventCursor(s.store.Head()))
		next.ServeHTTP(c, r)
	})
}

// eventCursor stands for the end of the change at a position.
func eventCursor(position int64) string { return strconv.FormatInt(position, 10) }

func (c *call) identify() (err error) {
	scheme, token, _ := strings.Cut(c.request.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	if strings.HasPrefix(token, store.JobTokenPrefix) {
		return c.identifyJob(token)
	}
	if token != "" {
		if c.caller, err = c.policy.authenticator.Authenticate(c.ctx, token); err == nil && !c.outranked() {
			return nil
		}
	}
	// A Radix client may send a token that is meant for something else.
	switch role := c.anonymousRole(); {
	case role != "":
		address, _, _ := net.SplitHostPort(c.request.RemoteAddr)
		c.caller = auth.NewCaller("anonymous", "address "+address, role)
		c.anonymous = true
		return errors.Join(c.checkHost(), c.checkOrigin())
	case token == "":
		return refuse(http.StatusUnauthorized, "this route needs a token: send the header Authorization: Bearer TOKEN")
	case errors.Is(err, auth.ErrIssuerDown):
		return err
	}
	return refuse(http.StatusUnauthorized, "%v", err)
}

// anonymousRole is what anyone may do at this address, in the components that it reaches.
func (c *call) anonymousRole() api.Role {
	settings := c.policy.config
	if settings.Auth == nil || settings.Auth.Disabled {
		return api.RoleAdmin
	}
	if own := settings.Component(c.portOf); own != nil && own.OpenSchedulerPort {
		return api.RoleSubmitter
	}
	return ""
}

// outranked reports whether the caller would get further with no token.
func (c *call) outranked() bool {
	open := c.anonymousRole()
	return open != "" && !auth.Covers(c.caller.RoleIn(c.portOf), open)
}

// identifyJob holds with auth off too, or a child would lose its parent and a
// stale attempt could report for the next.
func (c *call) identifyJob(token string) (err error) {
	if c.job, err = c.server.store.CheckJobToken(c.ctx, token); err != nil {
		return err
	}
	if c.job == nil {
		return refuse(http.StatusUnauthorized, "the job token is not valid, or its attempt has ended")
	}
	c.caller = auth.NewCaller("job "+c.job.JobName, "job "+c.job.JobName, api.RoleJob, c.job.Component)
	return nil
}

func (c *call) permit(g grant) error {
	if c.component == nil {
		return refuse(http.StatusNotFound, "%.200q names no component that this address serves", c.request.URL.Path)
	}
	switch role := c.caller.RoleIn(c.component.Name); {
	case g.role == anyone, auth.Covers(role, g.role):
		return nil
	case role == api.RoleJob:
		return c.permitJob(g.jobs)
	}
	return refuse(http.StatusForbidden, "%s needs the role %s in component %s", c.caller.Name, g.role, c.component.Name)
}

func (c *call) permitJob(r reach) error {
	batchName, jobName := c.routing.URLParam("batchName"), c.routing.URLParam("jobName")
	switch {
	case r == itself && strings.EqualFold(jobName, c.job.JobName):
		return nil
	case r != children:
		return refuse(http.StatusForbidden, "a job's token may only report for that job, and submit, read, wait for and stop its children")
	case !c.component.AllowChildJobs:
		return refuse(http.StatusForbidden, "a job's token may only report for that job, since component %s does not set allowChildJobs", c.component.Name)
	}
	return c.checkParent(batchName, jobName)
}

// checkParent refuses a job that names a batch, or else a job, which it did not submit.
func (c *call) checkParent(batchName, jobName string) error {
	if c.job == nil || batchName == "" && jobName == "" {
		return nil
	}
	if batchName == "" {
		batchName = jobName[:min(len(jobName), batch.NameLength)]
	}
	status, err := c.server.store.Batch(c.ctx, c.view(), batchName)
	if err == nil && status.Parent != c.job.JobName {
		return refuse(http.StatusForbidden, "a job's token reaches only the jobs and batches that it submitted")
	}
	return err
}
