package config

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Notifications say where a component's webhooks go and what signs them.
type Notifications struct {
	Webhook string `json:"webhook"` // empty is none

	// At most one is set. Read it through SigningKey.
	Secret     string `json:"secret"`
	SecretFile string `json:"secretFile"`
	SecretEnv  string `json:"secretEnv"`
}

// SigningKey returns the key that signs webhooks, or nil if none is configured.
// It reads a file anew each time, so a rotated Secret needs no reload.
func (n Notifications) SigningKey() ([]byte, error) {
	secret, source := n.Secret, "notifications.secret"
	switch {
	case n.SecretFile != "":
		data, err := os.ReadFile(n.SecretFile)
		if err != nil {
			return nil, fmt.Errorf("read the webhook secret: %w", err)
		}
		secret, source = string(data), n.SecretFile
	case n.SecretEnv != "":
		secret, source = os.Getenv(n.SecretEnv), "$"+n.SecretEnv
	case n.Secret == "":
		return nil, nil
	}
	key, err := signingKey(secret)
	if err != nil {
		return nil, fmt.Errorf("the webhook secret in %s %w", source, err)
	}
	return key, nil
}

// signingKey takes Standard Webhooks' form, whsec_ and base64, or else the text's own bytes.
func signingKey(secret string) ([]byte, error) {
	secret = strings.TrimSpace(secret)
	key := []byte(secret)
	if encoded, found := strings.CutPrefix(secret, "whsec_"); found {
		var err error
		if key, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return nil, errors.New("is not base64 after whsec_")
		}
	}
	if len(key) == 0 {
		return nil, errors.New("is empty")
	}
	return key, nil
}

func (c checker) notifications(at string, n Notifications) {
	if n.Webhook != "" && webAddress(n.Webhook) == nil {
		c.Add(at+".webhook", "must be an address such as http://api:8080/batches")
	}
	sources := 0
	for _, source := range []string{n.Secret, n.SecretFile, n.SecretEnv} {
		if source != "" {
			sources++
		}
	}
	if sources > 1 {
		c.Add(at, "takes only one of secret, secretFile and secretEnv")
	}
	if _, err := signingKey(n.Secret); n.Secret != "" && err != nil {
		c.Add(at+".secret", "%v", err)
	}
}
