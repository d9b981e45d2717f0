package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func issuerWith(keys string) string {
	return "{issuer: https://login.example, roles: [{claim: groups, value: geo, role: viewer}], " + keys + "}"
}

func TestMistakesInSigningInAreNamed(t *testing.T) {
	for entries, want := range map[string]string{
		issuerWith("audience: a, clientSecretFile: secret"):          "auth.oidc[0].clientSecretFile: applies only with clientId",
		issuerWith("audience: a, scopes: [email]"):                   "auth.oidc[0].scopes: applies only with clientId",
		issuerWith("clientId: a, scopes: [email groups]"):            "auth.oidc[0].scopes[0]: must be one scope",
		issuerWith("clientId: 'a '"):                                 "auth.oidc[0].clientId: must not begin or end",
		issuerWith("clientId: a") + ", " + issuerWith("clientId: b"): "auth.oidc[1].clientId: is the second",
	} {
		_, err := Parse([]byte(minimal + "auth: {oidc: [" + entries + "]}"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entries, err, want)
		}
	}
}

func TestAClientIsItsOwnAudienceAndItsSecretLiesBesideTheFile(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"batchyard.yaml": minimal + "auth: {oidc: [" + issuerWith("clientId: console, clientSecretFile: secret") + "]}",
		"secret":         "hunter2\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config, err := Load(filepath.Join(dir, "batchyard.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	entry := config.Auth.OIDC[0]
	secret, err := entry.ClientSecret()
	if entry.Audience != "console" || secret != "hunter2" || err != nil {
		t.Errorf("got the audience %q, and the secret %q, %v", entry.Audience, secret, err)
	}
}
