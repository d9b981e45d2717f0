package auth

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
)

// An oidcEntry is one `oidc` entry of the configuration, with what verifies its tokens.
type oidcEntry struct {
	config.OIDC
	issuer *issuer
}

// newOIDCEntry reuses the issuer of a previous entry that verifies tokens in the same way, and so its keys.
func newOIDCEntry(settings config.OIDC, previous []oidcEntry) oidcEntry {
	for _, entry := range previous {
		if sameIssuer(settings, entry.OIDC) {
			return oidcEntry{OIDC: settings, issuer: entry.issuer}
		}
	}
	return oidcEntry{OIDC: settings, issuer: newIssuer(settings)}
}

func sameIssuer(a, b config.OIDC) bool {
	return a.Issuer == b.Issuer && a.Audience == b.Audience && a.CAFile == b.CAFile && a.TokenFile == b.TokenFile
}

// authenticateOIDC gives the caller the roles of every entry that accepts the token. The first such entry names the caller.
func (a *Authenticator) authenticateOIDC(ctx context.Context, token string) (*Caller, error) {
	claimed := claimedIssuer(token)
	var caller *Caller
	failure := ErrUnknownToken
	for _, entry := range a.oidc {
		if entry.Issuer != claimed {
			continue
		}
		claims, expires, err := entry.issuer.verify(ctx, token)
		if err != nil {
			// An outage wins over other errors, since the entry that was out of reach might have accepted the token.
			if !errors.Is(failure, ErrIssuerDown) {
				failure = err
			}
			continue
		}
		if caller == nil {
			caller = entry.caller(claims, expires)
		}
		caller.addRoles(entry.OIDC, func(claim batch.Claim) bool {
			return slices.Contains(claimValues(claims, claim.Name), claim.Value)
		})
	}
	if caller == nil {
		return nil, failure
	}
	return caller, nil
}

// caller makes the holder of a verified token, with no roles yet.
func (e oidcEntry) caller(claims map[string]any, expires time.Time) *Caller {
	subject, _ := claims["sub"].(string)
	names := append(claimValues(claims, e.NameClaim), subject, e.Issuer)
	name := cmp.Or(names...) // the first that is not empty
	return &Caller{
		Name:    printable(name),
		Key:     "oidc " + e.Issuer + " " + cmp.Or(subject, name),
		expires: expires,
		issuer:  e.Issuer,
	}
}

// addRoles gives the caller the entry's roles for the claims that it holds.
func (c *Caller) addRoles(entry config.OIDC, holds func(batch.Claim) bool) {
	for _, role := range entry.Roles {
		claim := batch.Claim{Audience: entry.Audience, Name: role.Claim, Value: role.Value}
		if !holds(claim) {
			continue
		}
		c.claims = append(c.claims, claim)
		c.grants = append(c.grants, grant{
			role:        role.Role,
			components:  role.Components,
			ownOnly:     role.Scope == config.ScopeOwn,
			maxPriority: role.MaxPriority,
		})
	}
}

// claimedIssuer reads iss unverified, only to choose among configured issuers.
func claimedIssuer(token string) string {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 3 {
		return ""
	}
	text, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil {
		return ""
	}
	var claims struct {
		Issuer string `json:"iss"`
	}
	if err := json.Unmarshal(text, &claims); err != nil {
		return ""
	}
	return claims.Issuer
}

// claimValues lists what a claim holds. Dots reach into objects, whose keys
// may hold dots too, as in kubernetes.io.namespace.
func claimValues(claims map[string]any, name string) (values []string) {
	// At some issuers anyone can put someone else's address on their account. The claim may be a boolean or a string.
	if name == "email" && fmt.Sprint(claims["email_verified"]) == "false" {
		return nil
	}
	switch value := claims[name].(type) {
	case string:
		if name == "scope" || name == "scp" {
			return strings.Fields(value) // OAuth separates scopes with spaces
		}
		return []string{value}
	case bool:
		return []string{strconv.FormatBool(value)}
	case []any:
		for _, item := range value {
			if text, ok := item.(string); ok {
				values = append(values, text)
			}
		}
		return values
	}
	// No claim has the whole name, so look in each object whose key begins it.
	for key, value := range claims {
		inner, isObject := value.(map[string]any)
		rest, beginsName := strings.CutPrefix(name, key+".")
		if isObject && beginsName {
			values = append(values, claimValues(inner, rest)...)
		}
	}
	return values
}

// printable makes a name safe to store and to show.
func printable(name string) string {
	replaced := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, name)
	return fmt.Sprintf("%.200s", replaced)
}
