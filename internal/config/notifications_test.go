package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSecretFileGivesItsKeyHoweverItWasSaved(t *testing.T) {
	for saved, want := range map[string]string{
		"\ufeffwhsec_a2V5\r\n": "key",
		"\xff\xfew\x00h\x00s\x00e\x00c\x00_\x00a\x002\x00V\x005\x00": "key",
		"\xff\xfe\x01\x02": "\xff\xfe\x01\x02", // any other form of key is bytes, not text
	} {
		file := filepath.Join(t.TempDir(), "secret")
		if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if key, err := (Notifications{SecretFile: file}).SigningKey(); string(key) != want || err != nil {
			t.Errorf("%q gives the key %q (%v), want %q", saved, key, err, want)
		}
	}
}

func TestAWebhookInBracesMayHaveAQuery(t *testing.T) {
	parsed, err := Parse([]byte("components: [{name: a, image: b, notifications: {webhook: http://host/?a=1}}]"))
	if err != nil {
		t.Fatal(err)
	}
	if got := parsed.Components[0].Notifications.Webhook; got != "http://host/?a=1" {
		t.Errorf("the webhook is %q", got)
	}
}
