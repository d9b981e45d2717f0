package server

import (
	"crypto/sha256"
	"fmt"
	"net/http"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/store"
)

const (
	// anonymousOwner is the one owner that all callers with no token share.
	anonymousOwner = "anonymous"
	// maxOwnerBytes keeps an owner short enough for an index. A longer key is replaced by its hash.
	maxOwnerBytes = 512
)

// owner is who the call's batches and idempotency keys belong to. A job acts for the owner of its own batch.
func (c *call) owner() string {
	switch {
	case c.job != nil:
		return c.job.Owner
	case c.anonymous:
		return anonymousOwner
	case storable(c.caller.Key, maxOwnerBytes):
		return c.caller.Key
	}
	// An issuer may put anything into a subject, and an owner must fit an index.
	return fmt.Sprintf("sha256 %x", sha256.Sum256([]byte(c.caller.Key)))
}

// ownerScope gives the owner to whose batches the caller is confined, for something that needs a role.
// It is empty if the caller holds that role over everyone's batches in the component.
func (c *call) ownerScope(needed api.Role) string {
	if !auth.Confined(c.limits(), needed) {
		return ""
	}
	return c.owner()
}

// scope is ownerScope in the form that the store enforces.
func (c *call) scope(needed api.Role) store.Scope {
	owner := c.ownerScope(needed)
	if owner == "" {
		return store.Scope{}
	}
	return store.Scope{Owner: owner, SeesOthers: c.ownerScope(api.RoleViewer) == ""}
}

// limits says what narrows the caller's role in the component. A job has the limits of whoever
// submitted it. They are stored with its batch, since an OIDC token's claims are not at hand later.
func (c *call) limits() api.CallerLimits {
	if c.job != nil {
		return c.job.Limits
	}
	return c.caller.LimitsIn(c.component.Name)
}

// GetMyLatest reads the caller's newest batch, or the wrapper of its newest single job.
func (s *Server) GetMyLatest(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	latest, err := s.store.Latest(c.ctx, c.view(), c.owner(), c.parent())
	switch {
	case err != nil:
		c.fail(err)
	case latest == nil:
		c.fail(refuse(http.StatusNotFound, "%s has no batch or single job in component %s", c.caller.Name, c.component.Name))
	default:
		c.answer(latest, nil)
	}
}
