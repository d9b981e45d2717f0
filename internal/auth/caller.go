package auth

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A Caller is whoever sent a request.
type Caller struct {
	Name    string // recorded with each change
	Key     string // tells apart callers that share a name
	grants  []grant
	expires time.Time // zero for a token that does not expire
}

// A grant is one role in some components.
type grant struct {
	role       api.Role
	components []string // empty is all
}

// NewCaller makes a caller with one role, in the given components or else in all.
func NewCaller(name, key string, role api.Role, components ...string) *Caller {
	return &Caller{Name: name, Key: key, grants: []grant{{role: role, components: components}}}
}

// Expired reports whether the token that the caller came with has run out.
func (c *Caller) Expired(now time.Time) bool { return !c.expires.IsZero() && now.After(c.expires) }

// RoleIn gives the caller's highest role in a component, or "" for none.
func (c *Caller) RoleIn(component string) api.Role {
	var highest api.Role
	for _, g := range c.grants {
		applies := len(g.components) == 0 || slices.Contains(g.components, component)
		if applies && rank(g.role) >= rank(highest) {
			highest = g.role
		}
	}
	return highest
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
