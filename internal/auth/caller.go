package auth

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A Caller is whoever sent a request.
type Caller struct {
	Name    string // recorded with each change
	Key     string // tells apart callers that share a name
	grants  []grant
	expires time.Time // zero for a token that does not expire

	// These say how it was let in. See IdentityIn.
	tokenName string
	issuer    string
	claims    []batch.Claim
}

// A grant is one role in some components.
type grant struct {
	role        api.Role
	components  []string // empty is all
	ownOnly     bool     // the role holds only for what the caller submitted
	maxPriority *int32   // nil is no limit
}

func (g grant) holdsIn(component string) bool {
	return len(g.components) == 0 || slices.Contains(g.components, component)
}

// NewCaller makes a caller with one role, in the given components or else in all.
func NewCaller(name, key string, role api.Role, components ...string) *Caller {
	return &Caller{Name: name, Key: key, grants: []grant{{role: role, components: components}}}
}

// Expired reports whether the token that the caller came with has run out.
func (c *Caller) Expired(now time.Time) bool { return !c.expires.IsZero() && now.After(c.expires) }

// RoleIn gives the caller's highest role in a component, or "" for none. It may hold only for the caller's own batches.
func (c *Caller) RoleIn(component string) api.Role {
	var highest api.Role
	for _, g := range c.grants {
		if g.holdsIn(component) && rank(g.role) >= rank(highest) {
			highest = g.role
		}
	}
	return highest
}

// OverOthers gives the caller as it stands towards other owners' batches: without its grants that have scope own.
func (c *Caller) OverOthers() *Caller {
	narrowed := *c
	narrowed.grants = slices.DeleteFunc(slices.Clone(c.grants), func(g grant) bool { return g.ownOnly })
	return &narrowed
}

// LimitsIn says what narrows the role that RoleIn gives. It is the zero value if nothing does.
func (c *Caller) LimitsIn(component string) api.CallerLimits {
	limits := api.CallerLimits{MaxPriority: c.maxPriorityIn(component)}
	if overOthers := c.OverOthers().RoleIn(component); overOthers != c.RoleIn(component) {
		limits.OwnOnly = true
		limits.RoleOverOthers = overOthers
	}
	return limits
}

// maxPriorityIn gives the highest priority that any of the caller's grants to submit allows, or nil for no limit.
func (c *Caller) maxPriorityIn(component string) *int32 {
	var highest *int32
	for _, g := range c.grants {
		if !g.holdsIn(component) || !Covers(g.role, api.RoleSubmitter) {
			continue
		}
		if g.maxPriority == nil {
			return nil
		}
		if highest == nil || *g.maxPriority > *highest {
			highest = g.maxPriority
		}
	}
	return highest
}

// Confined reports whether the limits keep a caller to its own work, for something that needs a role.
func Confined(limits api.CallerLimits, needed api.Role) bool {
	return limits.OwnOnly && !Covers(limits.RoleOverOthers, needed)
}

// Covers reports whether role may do all that needed may. A job's role has
// no rank: it covers no role, and none covers it.
func Covers(role, needed api.Role) bool {
	return rank(needed) > 0 && rank(role) >= rank(needed)
}

// rank orders the roles from 1 for a viewer up. It is 0 for a job's role, and for none.
func rank(role api.Role) int {
	return 1 + slices.Index([]api.Role{api.RoleViewer, api.RoleSubmitter, api.RoleAdmin}, role)
}
