package localstack

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/batchyard/batchyard/internal/localstack/kubelet"
)

// credentials keep the machine's other users out of the cluster, whose pods run
// as ours. etcd, the API server and the node all present one self-signed
// certificate and trust only that. Clients of the API server use a token.
type credentials struct {
	certFile, keyFile string
	signingKeyFile    string // for service-account tokens
	tokenFile         string
	cert, key         []byte
	token             string
	tls               *tls.Config // for both ends of a connection
}

func loadCredentials(w *workspace) (*credentials, error) {
	var c credentials
	var token []byte
	var err error
	if c.keyFile, c.key, err = w.credential("cluster.key", keyutil.MakeEllipticPrivateKeyPEM); err != nil {
		return nil, err
	}
	if c.certFile, c.cert, err = w.credential("cluster.crt", func() ([]byte, error) { return selfSign(c.key) }); err != nil {
		return nil, err
	}
	if c.signingKeyFile, _, err = w.credential("service-accounts.key", keyutil.MakeEllipticPrivateKeyPEM); err != nil {
		return nil, err
	}
	if _, token, err = w.credential("admin-token", randomSecret); err != nil {
		return nil, err
	}
	c.token, c.tokenFile = string(token), w.path("credentials", "tokens.csv")
	if err := writePrivate(c.tokenFile, fmt.Appendf(nil, "%s,admin,admin,system:masters\n", token)); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(c.cert, c.key)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", c.certFile, err)
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	c.tls = &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}
	return &c, nil
}

func selfSign(keyPEM []byte) ([]byte, error) {
	parsed, err := keyutil.ParsePrivateKeyPEM(keyPEM)
	if err != nil {
		return nil, err
	}
	key, ok := parsed.(*ecdsa.PrivateKey)
	if !ok {
		return nil, fmt.Errorf("the key is a %T, not an ECDSA key", parsed)
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "batchyard-local"},
		NotBefore:             time.Now().AddDate(0, 0, -1),
		NotAfter:              time.Now().AddDate(10, 0, 0),
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		DNSNames:              []string{"localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1), net.ParseIP(kubelet.APIServiceIP)},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), nil
}

// kubeconfig returns an administrator's kubeconfig that refers to no other file.
func (c *credentials) kubeconfig(address string) ([]byte, error) {
	const name = "batchyard-local"
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + address, CertificateAuthorityData: c.cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: c.token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: "default"}},
		CurrentContext: name,
	})
}
