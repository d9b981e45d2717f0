package auth

import (
	"errors"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/auth/authtest"
)

// passAnHour makes the issuer's keys due for renewal.
func passAnHour(a *Authenticator) {
	i := a.oidc[0].issuer
	i.renewAt = time.Time{}
	clear(i.answers)
}

func TestOldKeysStayUntilNewOnesArrive(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	a := New(trusting(issuer), nil)
	authenticate := func(token string) error {
		_, err := a.Authenticate(t.Context(), token)
		return err
	}
	token := issuer.Token(nil)
	expired := issuer.Token(claims{"exp": 1})
	if err := authenticate(token); err != nil {
		t.Fatal(err)
	}

	issuer.KeysDown.Store(true)
	issuer.RotateKey()
	for _, firstAfterTheHour := range []string{token, expired, token + "!"} {
		passAnHour(a)
		_ = authenticate(firstAfterTheHour)
		if err := authenticate(token); err != nil {
			t.Fatalf("a known key was dropped while the keys were out of reach: %v", err)
		}
	}
	if err := authenticate(issuer.Token(nil)); !errors.Is(err, ErrIssuerDown) {
		t.Errorf("a token with a key that cannot be fetched got %v", err)
	}

	issuer.KeysDown.Store(false)
	passAnHour(a)
	for range 2 {
		if err := authenticate(token); err == nil || errors.Is(err, ErrIssuerDown) {
			t.Errorf("a token with a withdrawn key got %v", err)
		}
	}
	if err := authenticate(issuer.Token(nil)); err != nil {
		t.Errorf("a token with the new key got %v", err)
	}
}
