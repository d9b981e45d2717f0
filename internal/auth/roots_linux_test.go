package auth

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/batchyard/batchyard/internal/auth/authtest"
)

// publicCertificate is the one that the system trusts in these tests.
var publicCertificate tls.Certificate

// TestMain sets the system's roots, which a process reads only once.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "batchyard-roots-")
	if err == nil {
		defer os.RemoveAll(dir)
		publicCertificate, err = trustNewCertificate(filepath.Join(dir, "roots.pem"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

func trustNewCertificate(rootsFile string) (tls.Certificate, error) {
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return tls.Certificate{}, err
	}
	if err := errors.Join(os.WriteFile(rootsFile, chain, 0o600), os.Setenv("SSL_CERT_FILE", rootsFile)); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(chain, key)
}

// A managed cluster's issuer has a public certificate, while caFile holds the cluster's own.
func TestCAFileAddsToTheSystemsRoots(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	public := httptest.NewUnstartedServer(issuer)
	public.TLS = &tls.Config{Certificates: []tls.Certificate{publicCertificate}}
	public.StartTLS()
	defer public.Close()
	issuer.URL = public.URL

	if _, err := New(trusting(issuer), nil).Authenticate(t.Context(), issuer.Token(nil)); err != nil {
		t.Error(err)
	}
}
