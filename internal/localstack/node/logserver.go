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
	"strconv"
	"time"

	"k8s.io/client-go/tools/cache"
)

// serveLogs answers the one kubelet route that the node has, to clients with the cluster's certificate.
func (n *Node) serveLogs(config Config, handler http.HandlerFunc) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", handler)
	server := &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: time.Minute,
		BaseContext:       func(net.Listener) context.Context { return n.ctx },
		ErrorLog:          slog.NewLogLogger(n.log.Handler(), slog.LevelWarn),
	}
	context.AfterFunc(n.ctx, func() { _ = server.Close() })
	n.tasks.Go(func() { _ = server.Serve(tls.NewListener(config.Listener, config.TLS)) })
}

// handleLogs sends a container's log, or the answer that the kubelet gives when there is none.
func (n *processNode) handleLogs(w http.ResponseWriter, r *http.Request) {
	pod := r.PathValue("pod")
	name := r.PathValue("container")
	parameters := r.URL.Query()
	subject := fmt.Sprintf("container %q in pod %q", name, pod)

	c := n.findContainer(cache.NewObjectName(r.PathValue("namespace"), pod), name)
	if c == nil {
		http.Error(w, subject+" is not on this node", http.StatusNotFound)
		return
	}
	status := c.snapshot()
	if parameters.Get("previous") == "true" {
		http.Error(w, "previous terminated "+subject+" not found", http.StatusBadRequest)
		return
	}
	if awaitsFirstStart(status) {
		http.Error(w, subject+" is waiting to start: "+status.State.Waiting.Reason, http.StatusBadRequest)
		return
	}
	file, err := os.Open(c.logPath())
	if err != nil {
		http.Error(w, subject+" is terminated", http.StatusBadRequest)
		return
	}
	defer file.Close()
	if err := seekTail(file, number(parameters, "tailLines", -1)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}

	var log io.Reader = file
	if parameters.Get("follow") == "true" {
		// Each start of the container has a Running value of its own, so a restart also ends the log.
		followed := status.State.Running
		log = follower{
			ctx:     r.Context(),
			file:    file,
			writing: func() bool { return followed != nil && c.snapshot().State.Running == followed },
			idle:    func() { _ = http.NewResponseController(w).Flush() },
		}
	}
	w.Header().Set("Content-Type", "text/plain")
	limited := &limitedWriter{w: w, left: number(parameters, "limitBytes", math.MaxInt64)}
	// An error here means that the limit is reached or the client has gone.
	_ = copyLog(limited, log, parseLogQuery(parameters))
}

func parseLogQuery(parameters url.Values) logQuery {
	query := logQuery{timestamps: parameters.Get("timestamps") == "true"}
	query.since, _ = time.Parse(time.RFC3339, parameters.Get("sinceTime")) // zero if it is absent
	sinceSeconds := number(parameters, "sinceSeconds", 0)
	if sinceSeconds > 0 {
		query.since = time.Now().Add(-time.Duration(sinceSeconds) * time.Second)
	}
	return query
}

// findContainer returns nil if the node has no such container.
func (n *processNode) findContainer(pod cache.ObjectName, name string) *container {
	n.mu.Lock()
	defer n.mu.Unlock()
	run := n.byName[pod]
	if run == nil {
		return nil
	}
	for _, c := range run.containers() {
		if c.spec.Name == name {
			return c
		}
	}
	return nil
}

// number reads a parameter that the API server has already validated.
func number(parameters url.Values, name string, ifAbsent int64) int64 {
	value, err := strconv.ParseInt(parameters.Get(name), 10, 64)
	if err != nil {
		return ifAbsent
	}
	return value
}

// limitedWriter passes on a number of bytes, and fails as soon as it has, so that the copy ends.
type limitedWriter struct {
	w    io.Writer
	left int64
}

func (l *limitedWriter) Write(text []byte) (int, error) {
	n, err := l.w.Write(text[:min(int64(len(text)), l.left)])
	l.left -= int64(n)
	if err == nil && l.left == 0 {
		return n, io.ErrShortWrite
	}
	return n, err
}
