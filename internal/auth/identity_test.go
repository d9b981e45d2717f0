package auth

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
)

func TestAnOwnersLimitsComeFromThePresentConfiguration(t *testing.T) {
	tokens := func(tokens ...config.Token) *config.Auth { return &config.Auth{Tokens: tokens} }
	free := config.Token{Name: "ci", Role: api.RoleSubmitter}
	scoped := config.Token{Name: "ci", Role: api.RoleAdmin, Scope: config.ScopeOwn, MaxPriority: new(int32(9))}
	capped := config.Token{Name: "ci", Role: api.RoleSubmitter, MaxPriority: new(int32(2))}
	viewer := config.Token{Name: "ci", Role: api.RoleViewer}
	elsewhere := config.Token{Name: "ci", Role: api.RoleAdmin, Components: []string{"other"}}
	setWith := func(token config.Token) batch.Identity { return tokenHolder(token).IdentityIn("compute") }

	issuer := func(audience string, roles ...config.ClaimRole) *config.Auth {
		return &config.Auth{OIDC: []config.OIDC{{Issuer: "https://id.example", Audience: audience, Roles: roles}}}
	}
	users := config.ClaimRole{Claim: "groups", Value: "users", Role: api.RoleSubmitter, Scope: config.ScopeOwn}
	admins := config.ClaimRole{Claim: "groups", Value: "admins", Role: api.RoleAdmin}
	demoted := config.ClaimRole{Claim: "groups", Value: "users", Role: api.RoleViewer}
	person := batch.Identity{Issuer: "https://id.example", Claims: []batch.Claim{{Audience: "by", Name: "groups", Value: "users"}}}

	tests := []struct {
		name     string
		identity batch.Identity
		settings *config.Auth
		openPort bool
		want     string // the limits as JSON, or some words of why the owner is gone
	}{
		{name: "a token was narrowed", identity: setWith(free), settings: tokens(capped), want: `{"maxPriority":2}`},
		{name: "a token was widened", identity: setWith(capped), settings: tokens(free), want: `{}`},
		{name: "a namesake gives nothing", identity: setWith(capped), settings: tokens(free, capped), want: `{"maxPriority":2}`},
		{name: "a namesake takes nothing", identity: setWith(free), settings: tokens(capped, viewer, free), want: `{}`},
		{name: "only namesakes are left", identity: setWith(free), settings: tokens(scoped, capped), want: `{"maxPriority":2,"ownOnly":true}`},
		{name: "a token lost its role", identity: setWith(free), settings: tokens(viewer, elsewhere), want: "no longer has the role"},
		{name: "a token left", identity: setWith(free), settings: tokens(), want: "no longer in the configuration"},
		{name: "auth was turned off", identity: setWith(free), want: "no longer in the configuration"},

		{name: "only the owner's claims count", identity: person, settings: issuer("by", users, admins), want: `{"ownOnly":true}`},
		{name: "the claim gives less", identity: person, settings: issuer("by", demoted, admins), want: "no longer give the role"},
		{name: "the audience changed", identity: person, settings: issuer("else", users), want: "no longer give the role"},
		{name: "the issuer left", identity: person, settings: tokens(free), want: "https://id.example"},

		{name: "no token is needed", want: `{}`},
		{name: "the port is open", settings: tokens(free), openPort: true, want: `{}`},
		{name: "a token is needed", settings: tokens(free), want: "now needs one"},
	}
	for _, test := range tests {
		component := &config.Component{Name: "compute", OpenSchedulerPort: test.openPort}
		limits, gone := OwnerLimits(test.settings, component, &batch.Schedule{Owner: "someone", Identity: test.identity})
		got, _ := json.Marshal(limits)
		if gone != nil {
			got = []byte(gone.Message)
		}
		if !strings.Contains(string(got), test.want) {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
