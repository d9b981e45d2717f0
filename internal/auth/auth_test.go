package auth

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth/authtest"
	"github.com/batchyard/batchyard/internal/config"
)

type claims = map[string]any

func TestTokensAreKnownByDigest(t *testing.T) {
	token, digest := NewToken()
	other, _ := NewToken()
	tokens := []config.Token{{Name: "ci", SHA256: digest, Role: api.RoleSubmitter, Components: []string{"compute"}}}
	a := New(&config.Auth{Tokens: tokens}, nil)
	caller, err := a.Authenticate(t.Context(), token)
	if err != nil || caller.Name != "ci" || caller.RoleIn("compute") != api.RoleSubmitter || caller.RoleIn("other") != "" {
		t.Errorf("got %+v, %v", caller, err)
	}
	for _, wrong := range []string{"", other, digest, token + "x", "a.b.c"} {
		if _, err := a.Authenticate(t.Context(), wrong); !errors.Is(err, ErrUnknownToken) {
			t.Errorf("%q: got %v", wrong, err)
		}
	}
}

func TestRolesFormALadder(t *testing.T) {
	for role, want := range map[api.Role]string{
		"":          "",
		"job":       "",
		"viewer":    "viewer",
		"submitter": "viewer submitter",
		"admin":     "viewer submitter admin",
	} {
		var covered []string
		for _, needed := range []api.Role{"", "job", "viewer", "submitter", "admin"} {
			if Covers(role, needed) {
				covered = append(covered, string(needed))
			}
		}
		if got := strings.Join(covered, " "); got != want {
			t.Errorf("%q covers %q, want %q", role, got, want)
		}
	}
}

func trusting(issuer *authtest.Issuer) *config.Auth {
	return &config.Auth{OIDC: []config.OIDC{{
		Issuer: issuer.URL, Audience: authtest.Audience, CAFile: issuer.CAFile, TokenFile: issuer.TokenFile, NameClaim: "email",
		Roles: []config.ClaimRole{
			{Claim: "groups", Value: "ops", Role: api.RoleAdmin, Components: []string{"compute"}},
			{Claim: "kubernetes.io.namespace", Value: "apps", Role: api.RoleSubmitter},
			{Claim: "email", Value: "ops@example.com", Role: api.RoleSubmitter},
			{Claim: "scope", Value: "read", Role: api.RoleViewer},
		},
	}}}
}

func TestClaimsGiveNameAndHighestRole(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	a := New(trusting(issuer), nil)
	for _, c := range []struct {
		claims         claims
		name           string
		compute, other api.Role
	}{
		{claims{"groups": []string{"dev", "ops"}, "scope": "openid read"}, "subject", "admin", "viewer"},
		{claims{"groups": "dev ops", "sub": "a\x00b"}, "a?b", "", ""},
		{
			claims{"kubernetes.io": claims{"namespace": "apps"}, "sub": "system:serviceaccount:apps:web"},
			"system:serviceaccount:apps:web",
			"submitter",
			"submitter",
		},
		{claims{"email": "ops@example.com"}, "ops@example.com", "submitter", "submitter"},
		{claims{"email": "ops@example.com", "email_verified": false}, "subject", "", ""},
	} {
		caller, err := a.Authenticate(t.Context(), issuer.Token(c.claims))
		if err != nil || caller.Name != c.name || caller.RoleIn("compute") != c.compute || caller.RoleIn("other") != c.other {
			t.Errorf("%v: got %+v, %v", c.claims, caller, err)
		}
	}
}

func TestBadOIDCTokensAreRefused(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	stranger := authtest.NewIssuer(t)
	a := New(trusting(issuer), nil)
	for name, token := range map[string]string{
		"expired":          issuer.Token(claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"no expiry":        issuer.Token(claims{"exp": nil}),
		"not yet valid":    issuer.Token(claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"another audience": issuer.Token(claims{"aud": "other"}),
		"another issuer":   stranger.Token(nil),
		"another key":      stranger.Token(claims{"iss": issuer.URL}),
		"unsigned": base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." +
			strings.Split(issuer.Token(nil), ".")[1] + ".",
	} {
		_, err := a.Authenticate(t.Context(), token)
		if err == nil || errors.Is(err, ErrIssuerDown) || strings.Contains(err.Error(), token) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if stranger.Requests.Load() > 0 {
		t.Error("a token made us call an issuer that is not configured")
	}
}

func TestIssuerMayBeDownAndRotateItsKey(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	issuer.Down.Store(true)
	a := New(trusting(issuer), nil)
	try := func() error {
		_, err := a.Authenticate(t.Context(), issuer.Token(nil))
		return err
	}
	recovers := func() {
		t.Helper()
		deadline := time.Now().Add(time.Minute)
		for tick := time.Tick(50 * time.Millisecond); try() != nil; <-tick {
			if time.Now().After(deadline) {
				t.Fatal(try())
			}
		}
	}
	if err := try(); !errors.Is(err, ErrIssuerDown) {
		t.Fatalf("before discovery: got %v", err)
	}
	issuer.Down.Store(false)
	recovers()

	issuer.Down.Store(true)
	a = New(trusting(issuer), a)
	if err := try(); err != nil {
		t.Fatalf("known keys should outlast an outage and a reload: %v", err)
	}
	issuer.RotateKey()
	issuer.Down.Store(false)
	recovers()
	if n := issuer.Requests.Load(); n > 4 {
		t.Errorf("the issuer got %d requests, want at most two for its description and two for its keys", n)
	}
}
