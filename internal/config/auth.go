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

func (c checker) auth(config *Config) {
	auth := config.Auth
	if auth == nil {
		return
	}
	digests := map[string]bool{}
	for i := range auth.Tokens {
		at, token := item("auth.tokens", i), &auth.Tokens[i]
		c.required(at+".name", token.Name)
		token.SHA256 = strings.ToLower(strings.TrimSpace(token.SHA256))
		// The value is never shown: it may be the token itself.
		switch digest, err := hex.DecodeString(token.SHA256); {
		case err != nil || len(digest) != sha256.Size:
			c.Add(at+".sha256", "must be the 64 hex digits of the token's digest, as `batchyard token` prints them")
		case [sha256.Size]byte(digest) == sha256.Sum256(nil):
			c.Add(at+".sha256", "is the digest of an empty token")
		case digests[token.SHA256]:
			c.Add(at+".sha256", "is also that of an earlier token")
		}
		digests[token.SHA256] = true
		c.grant(at, &token.Role, &token.Components, config)
	}
	for i := range auth.OIDC {
		c.issuer(item("auth.oidc", i), &auth.OIDC[i], config)
	}
	switch ways := len(auth.Tokens) + len(auth.OIDC); {
	case auth.Disabled && ways > 0:
		c.Add("auth.disabled", "cannot be combined with tokens or oidc")
	case !auth.Disabled && ways == 0:
		c.Add("auth", "lets nobody in: add tokens or oidc, or set disabled: true")
	case auth.LocalOnly && !auth.Disabled:
		c.Add("auth.localOnly", "applies only with disabled: true")
	}
}

func (c checker) issuer(at string, oidc *OIDC, config *Config) {
	// Whoever can alter the keys in transit can sign in as anyone.
	if address := webAddress(oidc.Issuer); address == nil || address.Scheme != "https" && !isLoopback(address.Hostname()) {
		c.Add(at+".issuer", "must be an https address, exactly as in the tokens' iss claim")
	}
	c.required(at+".audience", oidc.Audience)
	oidc.NameClaim = cmp.Or(oidc.NameClaim, "sub")
	if len(oidc.Roles) == 0 {
		c.Add(at+".roles", "must map at least one claim to a role")
	}
	for i := range oidc.Roles {
		at, role := item(at+".roles", i), &oidc.Roles[i]
		c.required(at+".claim", role.Claim)
		c.required(at+".value", role.Value)
		c.grant(at, &role.Role, &role.Components, config)
	}
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func (c checker) grant(at string, role *api.Role, components *[]string, config *Config) {
	oneOf(c, at+".role", role, string(api.RoleViewer), string(api.RoleSubmitter), string(api.RoleAdmin))
	// Taking the last name out of a list must not grant everything.
	if *components != nil && len(*components) == 0 {
		c.Add(at+".components", "is empty; leave it out to mean every component")
	}
	for i, name := range *components {
		if name != "*" {
			c.knownComponent(item(at+".components", i), name, config)
		}
	}
	if slices.Contains(*components, "*") {
		*components = nil
	}
}
