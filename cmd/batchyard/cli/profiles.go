package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"
)

// serveProfiles serves Go's pprof pages on their own address until stop is called.
func serveProfiles(address string, log *slog.Logger) (stop func(), err error) {
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--profile-listen: %w", err)
	}
	// pprof.Cmdline is left out, since the command line may hold the database's password.
	routes := http.NewServeMux()
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
			log.Error("stopped serving profiles", "error", err)
		}
	}()
	log.Info("serving profiles", "url", "http://"+socket.Addr().String()+"/debug/pprof/")
	return func() { server.Close() }, nil
}
