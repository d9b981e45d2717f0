package app

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// drainTimeout fits within Kubernetes' default grace period of 30 seconds.
	drainTimeout = 20 * time.Second
)

// A listener is an open port and the HTTP server behind it.
type listener struct {
	socket net.Listener
	server *http.Server
	secure bool
}

// listen opens the port. Connections wait until serve.
func listen(address string, handler http.Handler, secure *tls.Config, log *slog.Logger) (*listener, error) {
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	server := &http.Server{
		Handler:           handler,
		TLSConfig:         secure,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	return &listener{socket: socket, server: server, secure: secure != nil}, nil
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

// drain closes the port, and gives the requests in flight drainTimeout to finish.
func (l *listener) drain() {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if err := l.server.Shutdown(ctx); err != nil {
		l.server.Close()
	}
	l.socket.Close() // in case it was never served
}
