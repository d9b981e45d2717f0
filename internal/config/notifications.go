package config

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/batchyard/batchyard/internal/decode"
)

// secretPrefix marks a secret in Standard Webhooks' form. The key follows it in base64.
const secretPrefix = "whsec_"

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
	secret, source, err := n.readSecret()
	if err != nil || source == "" {
		return nil, err
	}
	key, err := signingKey(secret)
	if err != nil {
		return nil, fmt.Errorf("the webhook secret in %s %w", source, err)
	}
	return key, nil
}

// readSecret gives the secret and where it is from. With none configured, source is empty.
func (n Notifications) readSecret() (secret, source string, err error) {
	switch {
	case n.SecretFile != "":
		data, err := os.ReadFile(n.SecretFile)
		if err != nil {
			return "", "", fmt.Errorf("read the webhook secret: %w", err)
		}
		// Windows may save the file as UTF-16 or with a byte-order mark. Any other form of key is bytes, not text.
		text, err := decode.Text(data)
		if err == nil && bytes.HasPrefix(bytes.TrimSpace(text), []byte(secretPrefix)) {
			data = text
		}
		return string(data), n.SecretFile, nil
	case n.SecretEnv != "":
		return os.Getenv(n.SecretEnv), "$" + n.SecretEnv, nil
	case n.Secret != "":
		return n.Secret, "notifications.secret", nil
	}
	return "", "", nil
}

// secretWarning is empty for a secret that is out of reach, since a configuration is often checked away from the server.
func (n Notifications) secretWarning() string {
	secret, source, err := n.readSecret()
	secret = strings.TrimSpace(secret)
	if err != nil || secret == "" {
		return ""
	}
	if _, err := signingKey(secret); err != nil {
		return fmt.Sprintf("the webhook secret in %s %v, so no webhook can be sent", source, err)
	}
	if strings.HasPrefix(secret, secretPrefix) {
		return ""
	}
	// The libraries decode base64 even without the prefix, and so arrive at another key than ours.
	return fmt.Sprintf("the webhook secret in %s does not begin with whsec_, "+
		"so Standard Webhooks libraries cannot verify with it. "+
		"To keep the same key, write whsec_ followed by the base64 of its text, both here and at the receiver", source)
}

// signingKey takes Standard Webhooks' form, whsec_ and base64, or else the text's own bytes.
func signingKey(secret string) ([]byte, error) {
	secret = strings.TrimSpace(secret)
	key := []byte(secret)
	if encoded, found := strings.CutPrefix(secret, secretPrefix); found {
		var err error
		key, err = base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return nil, errors.New("is not base64 after whsec_")
		}
	}
	if len(key) == 0 {
		return nil, errors.New("is empty")
	}
	return key, nil
}

func (c checker) checkNotifications(at string, n Notifications) {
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
	if n.Secret == "" {
		return
	}
	if _, err := signingKey(n.Secret); err != nil {
		c.Add(at+".secret", "%v", err)
	}
}
