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

// credentials keep the machine's other users out of the cluster. That matters because its pods can run
// programs as the user who started the stack. etcd, the API server and the node all present the same
// self-signed certificate and trust only that. Clients of the API server use a token.
type credentials struct {
	cert           []byte
	certFile       string
	key            []byte
	keyFile        string
	signingKeyFile string      // signs service-account tokens
	token          string      // the administrator's
	tokenFile      string      // tells the API server of token
	tls            *tls.Config // for both ends of a connection
}

// loadCredentials reads the workspace's credentials, and generates those that it does not have yet.
func loadCredentials(w *workspace) (*credentials, error) {
	keyFile, key, err := w.credential("cluster.key", keyutil.MakeEllipticPrivateKeyPEM)
	if err != nil {
		return nil, err
	}
	certFile, cert, err := w.credential("cluster.crt", func() ([]byte, error) { return selfSign(key) })
	if err != nil {
		return nil, err
	}
	signingKeyFile, _, err := w.credential("service-accounts.key", keyutil.MakeEllipticPrivateKeyPEM)
	if err != nil {
		return nil, err
	}
	_, token, err := w.credential("admin-token", randomSecret)
	if err != nil {
		return nil, err
	}
	tokenFile := w.path("credentials", "tokens.csv")
	if err := writePrivate(tokenFile, fmt.Appendf(nil, "%s,admin,admin,system:masters\n", token)); err != nil {
		return nil, err
	}
	tlsConfig, err := mutualTLS(cert, key)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", certFile, err)
	}
	return &credentials{
		cert:           cert,
		certFile:       certFile,
		key:            key,
		keyFile:        keyFile,
		signingKeyFile: signingKeyFile,
		token:          string(token),
		tokenFile:      tokenFile,
		tls:            tlsConfig,
	}, nil
}

// mutualTLS presents the certificate, and accepts only a peer that presents the same one.
func mutualTLS(cert, key []byte) (*tls.Config, error) {
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	return &tls.Config{
		Certificates: []tls.Certificate{pair},
		RootCAs:      trusted,
		ClientCAs:    trusted,
		ClientAuth:   tls.RequireAndVerifyClientCert,
	}, nil
}

// selfSign makes the cluster's one certificate, which serves as authority, server and client.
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
		DNSNames: []string{
			"localhost",
			"kubernetes",
			"kubernetes.default",
			"kubernetes.default.svc",
			"kubernetes.default.svc.cluster.local",
		},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.ParseIP(kubelet.APIServiceIP)},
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
