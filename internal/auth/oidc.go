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
	"unicode"

	"github.com/batchyard/batchyard/internal/config"
)

// A trust is one `oidc` entry of the configuration.
type trust struct {
	config.OIDC
	issuer *issuer
}

func (t trust) sameIssuer(other trust) bool {
	return t.Issuer == other.Issuer && t.Audience == other.Audience && t.CAFile == other.CAFile && t.TokenFile == other.TokenFile
}

// authenticateOIDC gives the caller the roles of every entry that accepts the token.
func (a *Authenticator) authenticateOIDC(ctx context.Context, token string) (*Caller, error) {
	claimed := claimedIssuer(token)
	var caller *Caller
	refusal := ErrUnknownToken
	for _, t := range a.trusted {
		if t.Issuer != claimed {
			continue
		}
		claims, expires, err := t.issuer.verify(ctx, token)
		if err != nil {
			if !errors.Is(refusal, ErrIssuerDown) {
				refusal = err
			}
			continue
		}
		if caller == nil {
			subject, _ := claims["sub"].(string)
			name := cmp.Or(append(claimValues(claims, t.NameClaim), subject, t.Issuer)...)
			caller = &Caller{Name: printable(name), Key: "oidc " + t.Issuer + " " + cmp.Or(subject, name), expires: expires}
		}
		for _, role := range t.Roles {
			if slices.Contains(claimValues(claims, role.Claim), role.Value) {
				caller.grants = append(caller.grants, grant{role.Role, role.Components})
			}
		}
	}
	if caller == nil {
		return nil, refusal
	}
	return caller, nil
}

// claimedIssuer reads iss unverified, only to choose among configured issuers.
func claimedIssuer(token string) string {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 3 {
		return ""
	}
	var claims struct {
		Issuer string `json:"iss"`
	}
	text, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(text, &claims) != nil {
		return ""
	}
	return claims.Issuer
}

// claimValues lists what a claim holds. Dots reach into objects, whose keys
// may hold dots too, as in kubernetes.io.namespace.
func claimValues(claims map[string]any, name string) (values []string) {
	// At some issuers anyone can give their account another's address.
	if name == "email" && fmt.Sprint(claims["email_verified"]) == "false" {
		return nil
	}
	switch value := claims[name].(type) {
	case string:
		if name == "scope" || name == "scp" {
			return strings.Fields(value)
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
	for key, value := range claims {
		inner, isObject := value.(map[string]any)
		if rest, ok := strings.CutPrefix(name, key+"."); ok && isObject {
			values = append(values, claimValues(inner, rest)...)
		}
	}
	return values
}

// printable makes a name safe to store and to show.
func printable(name string) string {
	return fmt.Sprintf("%.200s", strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, name))
}
