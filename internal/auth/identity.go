package auth

import (
	"reflect"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
)

// IdentityIn gives what a schedule must keep of its owner, for OwnerLimits. It holds nothing of the token itself.
func (c *Caller) IdentityIn(component string) batch.Identity {
	if c.tokenName != "" {
		return batch.Identity{Token: c.tokenName, Limits: c.LimitsIn(component)}
	}
	return batch.Identity{Issuer: c.issuer, Claims: c.claims}
}

// OwnerLimits gives the limits under which a configuration lets a schedule's
// owner submit to the component. If the owner may not submit at all, it says why.
func OwnerLimits(settings *config.Auth, component *config.Component, s *batch.Schedule) (api.CallerLimits, *batch.Skip) {
	if settings == nil {
		settings = &config.Auth{Disabled: true}
	}
	switch {
	case s.Identity.Token != "":
		return tokenLimits(settings, component.Name, s.Identity)
	case s.Identity.Issuer != "":
		return issuerLimits(settings, component.Name, s.Identity)
	case s.Configured() || settings.Disabled || component.OpenSchedulerPort:
		return api.CallerLimits{}, nil
	default:
		return ownerGone("It was set with no token, and the component now needs one. Set it again with a token, and delete this one.")
	}
}

// tokenLimits looks at all tokens of the name, since they are one owner. Their limits may differ. If one
// has those that the schedule was set under, they stand. Otherwise the narrowest do, so that nobody gains any.
func tokenLimits(settings *config.Auth, component string, identity batch.Identity) (api.CallerLimits, *batch.Skip) {
	named := false
	var candidates []api.CallerLimits
	for _, token := range settings.Tokens {
		if token.Name != identity.Token {
			continue
		}
		named = true
		holder := tokenHolder(token)
		if Covers(holder.RoleIn(component), api.RoleSubmitter) {
			candidates = append(candidates, holder.LimitsIn(component))
		}
	}
	if !named {
		return ownerGone("The token %s is no longer in the configuration.", identity.Token)
	}
	if len(candidates) == 0 {
		return ownerGone("The token %s no longer has the role submitter in component %s.", identity.Token, component)
	}

	var narrowest api.CallerLimits
	for _, limits := range candidates {
		if reflect.DeepEqual(limits, identity.Limits) {
			return limits, nil
		}
		narrowest.OwnOnly = narrowest.OwnOnly || limits.OwnOnly
		narrowest.MaxPriority = LowerPriority(narrowest.MaxPriority, limits.MaxPriority)
	}
	return narrowest, nil
}

// issuerLimits gives the owner the roles that its claims would get now. Only
// the issuer knows whether the owner still has those claims, and it is not asked.
func issuerLimits(settings *config.Auth, component string, identity batch.Identity) (api.CallerLimits, *batch.Skip) {
	listed := false
	var owner Caller
	for _, entry := range settings.OIDC {
		if entry.Issuer == identity.Issuer {
			listed = true
			owner.addRoles(entry, func(claim batch.Claim) bool { return slices.Contains(identity.Claims, claim) })
		}
	}
	if !listed {
		return ownerGone("Its owner's issuer, %s, is no longer in the configuration.", identity.Issuer)
	}
	if !Covers(owner.RoleIn(component), api.RoleSubmitter) {
		return ownerGone("The claims with which it was set no longer give the role submitter in component %s. "+
			"If its owner has that role by other claims, the owner can set it again.", component)
	}
	return owner.LimitsIn(component), nil
}

// LowerPriority gives the lower of two values of maxPriority, of which nil is no limit.
func LowerPriority(a, b *int32) *int32 {
	if a == nil || (b != nil && *b < *a) {
		return b
	}
	return a
}

func ownerGone(format string, args ...any) (api.CallerLimits, *batch.Skip) {
	return api.CallerLimits{}, batch.NewSkip(batch.ReasonOwnerGone, format, args...)
}
