package app

import (
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"time"
)

// certificateAge is how soon a renewed certificate is used.
const certificateAge = 10 * time.Second

// tlsConfig returns nil if neither file is named, which means plain HTTP.
func tlsConfig(certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, errors.New("TLS needs both a certificate file and a key file")
	}
	current, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("read the TLS certificate: %w", err)
	}

	var mu sync.Mutex
	readAt := time.Now()
	getCertificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) > certificateAge {
			// A pair caught halfway through its renewal leaves the old one in use.
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
				current = renewed
			}
			readAt = time.Now()
		}
		return new(current), nil
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: getCertificate}, nil
}
