// Package auth tells who holds a bearer token, and what roles they have. A token is either
// listed in the configuration by its digest, or signed by an OIDC issuer that is listed there.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/batchyard/batchyard/internal/config"
)

// ErrUnknownToken means that nothing in the configuration vouches for a token.
var ErrUnknownToken = errors.New("the token is not known")

// NewToken makes a bearer token, and the digest that the configuration holds in its place.
func NewToken() (token, digest string) {
	// The prefix lets secret scanners recognise one.
	token = "batchyard_" + strings.ToLower(rand.Text()+rand.Text())
	return token, Digest(token)
}

// Digest gives a token's SHA-256 in hex.
func Digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// An Authenticator knows the callers of one configuration.
type Authenticator struct {
	byDigest map[string]*Caller // the holders of the configuration's own tokens
	oidc     []oidcEntry
}

// New makes an Authenticator with no network call, so an issuer that is down stops nothing.
// It takes over the keys that previous, which may be nil, has already fetched.
func New(settings *config.Auth, previous *Authenticator) *Authenticator {
	a := &Authenticator{byDigest: map[string]*Caller{}}
	if settings == nil {
		return a
	}
	for _, token := range settings.Tokens {
		a.byDigest[token.SHA256] = tokenHolder(token)
	}
	var previousEntries []oidcEntry
	if previous != nil {
		previousEntries = previous.oidc
	}
	for _, entry := range settings.OIDC {
		a.oidc = append(a.oidc, newOIDCEntry(entry, previousEntries))
	}
	return a
}

// tokenHolder makes the caller of a configured token. Tokens of one name are one owner, so a token can be replaced.
func tokenHolder(token config.Token) *Caller {
	return &Caller{Name: token.Name, Key: "token " + token.Name, tokenName: token.Name, grants: []grant{{
		role:        token.Role,
		components:  token.Components,
		ownOnly:     token.Scope == config.ScopeOwn,
		maxPriority: token.MaxPriority,
	}}}
}

// Authenticate finds the token's holder. No error holds the token.
func (a *Authenticator) Authenticate(ctx context.Context, token string) (*Caller, error) {
	// This lookup is not constant-time. That is safe: its timing could reveal only a digest, never a token.
	if caller := a.byDigest[Digest(token)]; caller != nil {
		return caller, nil
	}
	return a.authenticateOIDC(ctx, token)
}
