package server

import (
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/store"
)

// identify sets c.caller from the request's token.
func (c *call) identify() error {
	token := bearerToken(c.request)
	if strings.HasPrefix(token, store.JobTokenPrefix) {
		return c.identifyJob(token)
	}

	var tokenErr error
	if token != "" {
		c.caller, tokenErr = c.policy.authenticator.Authenticate(c.ctx, token)
		if tokenErr == nil && !c.betterOffAnonymous() {
			return nil
		}
	}

	// Where no token is needed, a bad one is ignored: a Radix client may send one that is meant for something else.
	if role := c.anonymousRole(); role != "" {
		return c.identifyAnonymous(role)
	}
	switch {
	case token == "":
		return refuse(http.StatusUnauthorized, "this route needs a token: send the header Authorization: Bearer TOKEN")
	case errors.Is(tokenErr, auth.ErrIssuerDown):
		return tokenErr
	default:
		return refuse(http.StatusUnauthorized, "%v", tokenErr)
	}
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// identifyJob applies even when auth is off. Otherwise a child would not know
// its parent, and an attempt that has ended could report for the next one.
func (c *call) identifyJob(token string) error {
	job, err := c.server.store.CheckJobToken(c.ctx, token)
	if err != nil {
		return err
	}
	if job == nil {
		return refuse(http.StatusUnauthorized, "the job token is not valid, or its attempt has ended")
	}
	c.job = job
	c.caller = auth.NewCaller("job "+job.JobName, "job "+job.JobName, api.RoleJob, job.Component)
	return nil
}

// identifyAnonymous lets in a caller with no token. Its key is its address, so each address has its own rate limit.
func (c *call) identifyAnonymous(role api.Role) error {
	address, _, _ := net.SplitHostPort(c.request.RemoteAddr)
	c.caller = auth.NewCaller("anonymous", "address "+address, role)
	c.anonymous = true
	if err := c.checkHost(); err != nil {
		return err
	}
	return c.checkOrigin()
}

// anonymousRole is the role that needs no token at this address, or "" if there is none.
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

// betterOffAnonymous reports whether the caller's token allows less at this address than having none would.
// Only the role counts. A submitter keeps its scope and maxPriority, or its batches would lose their owner.
func (c *call) betterOffAnonymous() bool {
	open := c.anonymousRole()
	return open != "" && !auth.Covers(c.caller.RoleIn(c.portOf), open)
}
