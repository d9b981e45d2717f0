package app

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// drainTimeout fits within Kubernetes' default grace period of 30 seconds.
	drainTimeout = 20 * time.Second
	// certificateAge is how soon a renewed certificate is used.
	certificateAge = 10 * time.Second
)

type listener struct {
	socket net.Listener
	server *http.Server
	secure bool
}

func listen(address string, handler http.Handler, secure *tls.Config, log *slog.Logger) (*listener, error) {
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	return &listener{socket: socket, secure: secure != nil, server: &http.Server{
		Handler: handler, TLSConfig: secure, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}}, nil
}

func (l *listener) scheme() string {
	if l.secure {
		return "https://"
	}
	return "http://"
}

func (l *listener) serve(fail func(error)) {
	go func() {
		if l.secure {
			fail(l.server.ServeTLS(l.socket, "", ""))
		} else {
			fail(l.server.Serve(l.socket))
		}
	}()
}

func (l *listener) drain() {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if l.server.Shutdown(ctx) != nil {
		l.server.Close()
	}
	l.socket.Close() // in case it was never served
}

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
	read := time.Now()
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(read) > certificateAge {
			// A pair caught halfway through its renewal leaves the old one in use.
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
				current = renewed
			}
			read = time.Now()
		}
		return new(current), nil
	}}, nil
}
