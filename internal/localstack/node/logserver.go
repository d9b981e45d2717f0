package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	"k8s.io/client-go/tools/cache"
)

// serveLogs answers the one kubelet route that the node has, to clients with the cluster's certificate.
func (n *Node) serveLogs(config Config, handler http.HandlerFunc) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", handler)
	server := &http.Server{
		Handler: routes, ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return n.ctx },
		ErrorLog:    slog.NewLogLogger(n.log.Handler(), slog.LevelWarn),
	}
	context.AfterFunc(n.ctx, func() { _ = server.Close() })
	n.tasks.Go(func() { _ = server.Serve(tls.NewListener(config.Listener, config.TLS)) })
}

func (n *processNode) handleLogs(w http.ResponseWriter, r *http.Request) {
	pod, name, parameters := r.PathValue("pod"), r.PathValue("container"), r.URL.Query()
	c := n.findContainer(cache.NewObjectName(r.PathValue("namespace"), pod), name)
	if c == nil {
		http.Error(w, fmt.Sprintf("container %q in pod %q is not on this node", name, pod), http.StatusNotFound)
		return
	}
	status := c.snapshot()
	if parameters.Get("previous") == "true" {
		http.Error(w, fmt.Sprintf("previous terminated container %q in pod %q not found", name, pod), http.StatusBadRequest)
		return
	}
	if waiting := status.State.Waiting; waiting != nil && status.LastTerminationState.Terminated == nil {
		http.Error(w, fmt.Sprintf("container %q in pod %q is waiting to start: %s", name, pod, waiting.Reason), http.StatusBadRequest)
		return
	}
	file, err := os.Open(c.logPath())
	if err != nil {
		http.Error(w, fmt.Sprintf("container %q in pod %q is terminated", name, pod), http.StatusBadRequest)
		return
	}
	defer file.Close()
	if err := seekTail(file, number(parameters, "tailLines", -1)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	var log io.Reader = file
	if parameters.Get("follow") == "true" {
		log = follower{
			ctx: r.Context(), file: file,
			writing: func() bool { return status.State.Running != nil && c.snapshot().State.Running == status.State.Running },
			idle:    func() { _ = http.NewResponseController(w).Flush() },
		}
	}
	query := logQuery{timestamps: parameters.Get("timestamps") == "true"}
	query.since, _ = time.Parse(time.RFC3339, parameters.Get("sinceTime"))
	if seconds := number(parameters, "sinceSeconds", 0); seconds > 0 {
		query.since = time.Now().Add(-time.Duration(seconds) * time.Second)
	}
	w.Header().Set("Content-Type", "text/plain")
	// An error here is the limit reached or the client gone.
	_ = copyLog(&limitedWriter{w, number(parameters, "limitBytes", math.MaxInt64)}, log, query)
}

func (n *processNode) findContainer(pod cache.ObjectName, name string) *container {
	n.mu.Lock()
	defer n.mu.Unlock()
	if run := n.byName[pod]; run != nil {
		for _, c := range slices.Concat(run.inits, run.mains) {
			if c.spec.Name == name {
				return c
			}
		}
	}
	return nil
}

// number reads a parameter that the API server has already validated.
func number(parameters url.Values, name string, absent int64) int64 {
	if value, err := strconv.ParseInt(parameters.Get(name), 10, 64); err == nil {
		return value
	}
	return absent
}

type limitedWriter struct {
	w    io.Writer
	left int64
}

func (l *limitedWriter) Write(text []byte) (int, error) {
	n, err := l.w.Write(text[:min(int64(len(text)), l.left)])
	if l.left -= int64(n); err == nil && l.left == 0 {
		err = io.ErrShortWrite
	}
	return n, err
}
