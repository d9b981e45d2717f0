package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
)

func (c checker) checkAuth(config *Config) {
	auth := config.Auth
	if auth == nil {
		return
	}
	digests := map[string]bool{}
	for i := range auth.Tokens {
		c.checkToken(item("auth.tokens", i), &auth.Tokens[i], digests, config)
	}
	for i := range auth.OIDC {
		c.checkIssuer(item("auth.oidc", i), &auth.OIDC[i], config)
	}
	hasCredentials := len(auth.Tokens)+len(auth.OIDC) > 0
	switch {
	case auth.Disabled && hasCredentials:
		c.Add("auth.disabled", "cannot be combined with tokens or oidc")
	case !auth.Disabled && !hasCredentials:
		c.Add("auth", "lets nobody in: add tokens or oidc, or set disabled: true")
	case auth.LocalOnly && !auth.Disabled:
		c.Add("auth.localOnly", "applies only with disabled: true")
	}
}

// checkToken is given the digests of the earlier tokens, and adds this one's.
func (c checker) checkToken(at string, token *Token, digests map[string]bool, config *Config) {
	c.checkRequired(at+".name", token.Name)
	token.SHA256 = strings.ToLower(strings.TrimSpace(token.SHA256))
	digest, err := hex.DecodeString(token.SHA256)
	// The value is never shown: it may be the token itself.
	switch {
	case err != nil || len(digest) != sha256.Size:
		c.Add(at+".sha256", "must be the 64 hex digits of the token's digest, as `batchyard token` prints them")
	case [sha256.Size]byte(digest) == sha256.Sum256(nil):
		c.Add(at+".sha256", "is the digest of an empty token")
	case digests[token.SHA256]:
		c.Add(at+".sha256", "is the same digest as an earlier token's; make a new token with `batchyard token`")
	}
	digests[token.SHA256] = true
	c.checkGrant(at, &token.Role, &token.Components, config)
	c.checkGrantLimits(at, token.Role, &token.Scope, token.MaxPriority)
}

func (c checker) checkIssuer(at string, oidc *OIDC, config *Config) {
	// Whoever can alter the keys in transit can sign in as anyone.
	address := webAddress(oidc.Issuer)
	safeInTransit := address != nil && (address.Scheme == "https" || isLoopback(address.Hostname()))
	if !safeInTransit {
		c.Add(at+".issuer", "must be an https address, exactly as in the tokens' iss claim")
	}
	c.checkRequired(at+".audience", oidc.Audience)
	oidc.NameClaim = cmp.Or(oidc.NameClaim, "sub")
	if len(oidc.Roles) == 0 {
		c.Add(at+".roles", "must map at least one claim to a role")
	}
	for i := range oidc.Roles {
		at := item(at+".roles", i)
		role := &oidc.Roles[i]
		c.checkRequired(at+".claim", role.Claim)
		c.checkRequired(at+".value", role.Value)
		c.checkGrant(at, &role.Role, &role.Components, config)
		c.checkGrantLimits(at, role.Role, &role.Scope, role.MaxPriority)
	}
}

func isLoopback(host string) bool {
	if host == "localhost" {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

// checkGrant checks a role and the components that it holds for. A list with "*" becomes nil, which means all.
func (c checker) checkGrant(at string, role *api.Role, components *[]string, config *Config) {
	checkOneOf(c, at+".role", role, string(api.RoleViewer), string(api.RoleSubmitter), string(api.RoleAdmin))
	// Taking the last name out of a list must not grant everything.
	if *components != nil && len(*components) == 0 {
		c.Add(at+".components", "is empty; leave it out to mean every component")
	}
	for i, name := range *components {
		if name != "*" {
			c.checkKnownComponent(item(at+".components", i), name, config)
		}
	}
	if slices.Contains(*components, "*") {
		*components = nil
	}
}

// checkGrantLimits checks what narrows a role.
func (c checker) checkGrantLimits(at string, role api.Role, scope *string, maxPriority *int32) {
	c.RefuseBlank(at+".scope", "is blank; write own or all")
	c.RefuseBlank(at+".maxPriority", "is blank; give a number, or leave it out for no limit")
	if !c.Has(at + ".scope") {
		*scope = ScopeAll
	}
	checkOneOf(c, at+".scope", scope, ScopeAll, ScopeOwn)
	if maxPriority != nil && role == api.RoleViewer {
		c.Add(at+".maxPriority", "has no effect on a viewer, who cannot submit; put it on the role that submits")
	}
}

// limitsAnyoneIn reports whether some role in the component has scope own or a maxPriority. a may be nil.
func (a *Auth) limitsAnyoneIn(component string) bool {
	if a == nil {
		return false
	}
	limits := func(components []string, scope string, maxPriority *int32) bool {
		holds := len(components) == 0 || slices.Contains(components, component)
		return holds && (scope == ScopeOwn || maxPriority != nil)
	}
	for _, token := range a.Tokens {
		if limits(token.Components, token.Scope, token.MaxPriority) {
			return true
		}
	}
	for _, issuer := range a.OIDC {
		for _, role := range issuer.Roles {
			if limits(role.Components, role.Scope, role.MaxPriority) {
				return true
			}
		}
	}
	return false
}
