// Package authtest runs an OIDC issuer on loopback, for tests.
package authtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// Audience is the audience of its tokens, unless their claims give another.
const Audience = "batchyard"

// An Issuer signs tokens. Like a Kubernetes API server, it shows its keys over
// TLS with its own certificate, and only to the bearer of a token.
type Issuer struct {
	URL, CAFile, TokenFile string
	Down                   atomic.Bool
	KeysDown               atomic.Bool // its description is still served
	Requests               atomic.Int64

	t   testing.TB
	key atomic.Pointer[jose.JSONWebKey]
}

// NewIssuer starts an issuer that ends with the test.
func NewIssuer(t testing.TB) *Issuer {
	dir := t.TempDir()
	i := &Issuer{t: t, CAFile: filepath.Join(dir, "ca.crt"), TokenFile: filepath.Join(dir, "token")}
	i.RotateKey()
	server := httptest.NewTLSServer(i)
	t.Cleanup(server.Close)
	i.URL = server.URL
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	i.must(os.WriteFile(i.CAFile, certificate, 0o600))
	i.must(os.WriteFile(i.TokenFile, []byte("reader\n"), 0o600))
	return i
}

func (i *Issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i.Requests.Add(1)
	switch {
	case i.Down.Load(), i.KeysDown.Load() && r.URL.Path == "/keys":
		w.WriteHeader(http.StatusBadGateway)
	case r.Header.Get("Authorization") != "Bearer reader":
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/keys":
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Load().Public()}})
	default:
		_ = json.NewEncoder(w).Encode(map[string]any{
			"issuer": i.URL, "jwks_uri": i.URL + "/keys", "id_token_signing_alg_values_supported": []string{"ES256"},
		})
	}
}

// RotateKey replaces the signing key.
func (i *Issuer) RotateKey() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	i.must(err)
	i.key.Store(&jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: "ES256", Use: "sig"})
}

// Token signs a token with the given claims over valid defaults.
func (i *Issuer) Token(claims map[string]any) string {
	all := map[string]any{"iss": i.URL, "aud": Audience, "sub": "subject", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	text, err := json.Marshal(all)
	i.must(err)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: i.key.Load()}, nil)
	i.must(err)
	signed, err := signer.Sign(text)
	i.must(err)
	token, err := signed.CompactSerialize()
	i.must(err)
	return token
}

func (i *Issuer) must(err error) {
	if err != nil {
		i.t.Fatal(err)
	}
}
