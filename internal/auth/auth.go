// Package auth tells who holds a bearer token, and what roles they have.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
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
	byDigest map[string]*Caller
	trusted  []trust
}

// New makes no network call, so an issuer that is down stops nothing. It takes
// over the keys that previous, which may be nil, has already fetched.
func New(settings *config.Auth, previous *Authenticator) *Authenticator {
	a := &Authenticator{byDigest: map[string]*Caller{}}
	if settings == nil {
		return a
	}
	for _, token := range settings.Tokens {
		a.byDigest[token.SHA256] = &Caller{Name: token.Name, Key: "token " + token.Name, grants: []grant{{token.Role, token.Components}}}
	}
	var known []trust
	if previous != nil {
		known = previous.trusted
	}
	for _, oidc := range settings.OIDC {
		t := trust{OIDC: oidc}
		if i := slices.IndexFunc(known, t.sameIssuer); i >= 0 {
			t.issuer = known[i].issuer
		} else {
			t.issuer = newIssuer(oidc)
		}
		a.trusted = append(a.trusted, t)
	}
	return a
}

// Authenticate finds the token's holder. No error holds the token.
func (a *Authenticator) Authenticate(ctx context.Context, token string) (*Caller, error) {
	// The time that this lookup takes tells of digests only, which lead to no token.
	if caller := a.byDigest[Digest(token)]; caller != nil {
		return caller, nil
	}
	return a.authenticateOIDC(ctx, token)
}
