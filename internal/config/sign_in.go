package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/internal/decode"
)

// checkSignIn checks the keys with which the console signs people in. It comes before
// checkAuth, because it gives audience its default.
func (c checker) checkSignIn(auth *Auth) {
	if auth == nil {
		return
	}
	for i := range auth.OIDC {
		at := item("auth.oidc", i)
		entry := &auth.OIDC[i]
		if entry.ClientID == "" {
			c.checkNoClient(at, entry)
			continue
		}
		entry.Audience = cmp.Or(entry.Audience, entry.ClientID)
		if strings.TrimSpace(entry.ClientID) != entry.ClientID {
			c.Add(at+".clientId", "must not begin or end with white space")
		}
		signsIn := func(earlier OIDC) bool { return earlier.Issuer == entry.Issuer && earlier.ClientID != "" }
		if slices.ContainsFunc(auth.OIDC[:i], signsIn) {
			c.Add(at+".clientId", "is the second clientId for this issuer; remove it, "+
				"since a token gets the roles of every entry that accepts it")
		}
		for j, scope := range entry.Scopes {
			if scope == "" || strings.ContainsAny(scope, " \t\r\n") {
				c.Add(item(at+".scopes", j), "must be one scope, with no white space")
			}
		}
	}
}

func (c checker) checkNoClient(at string, entry *OIDC) {
	if entry.ClientSecretFile != "" {
		c.Add(at+".clientSecretFile", "applies only with clientId")
	}
	if entry.Scopes != nil {
		c.Add(at+".scopes", "applies only with clientId")
	}
}

// ClientSecret reads the secret anew, since Kubernetes rotates the file. It is empty for a client that has none.
func (o OIDC) ClientSecret() (string, error) {
	if o.ClientSecretFile == "" {
		return "", nil
	}
	content, err := decode.ReadFile(o.ClientSecretFile)
	if err != nil {
		return "", fmt.Errorf("reading clientSecretFile: %w", err)
	}
	secret := strings.TrimSpace(string(content))
	if secret == "" {
		return "", errors.New("clientSecretFile is empty")
	}
	return secret, nil
}
