package server

import (
	"fmt"
	"log/slog"
	"net/http"
	"time"
)

// record counts the call in the metrics, and logs it.
func (c *call) record() {
	c.server.metrics.Request(c.request.Method, c.route, c.status, time.Since(c.began))
	level := c.logLevel()
	if c.server.log.Enabled(c.ctx, level) {
		c.server.log.LogAttrs(c.ctx, level, "request", c.logAttributes()...)
	}
}

// logLevel puts changes and refusals at Info, so that the log shows who did what, and reads at Debug.
func (c *call) logLevel() slog.Level {
	isChange := c.caller != nil && c.request.Method != http.MethodGet && !c.routine
	switch {
	case c.fault != nil && c.status == http.StatusServiceUnavailable:
		return slog.LevelWarn
	case c.fault != nil:
		return slog.LevelError
	case c.status >= http.StatusBadRequest, isChange:
		return slog.LevelInfo
	default:
		return slog.LevelDebug
	}
}

// logAttributes leaves out the body, the query and the token, any of which may hold a secret.
func (c *call) logAttributes() []slog.Attr {
	attributes := []slog.Attr{
		slog.String("request", c.id),
		slog.String("method", c.request.Method),
		slog.Int("status", c.status),
		slog.Duration("took", time.Since(c.began)),
	}
	add := func(key, value string) {
		if value != "" {
			attributes = append(attributes, slog.String(key, fmt.Sprintf("%.200s", value)))
		}
	}
	if c.route != "" {
		add("route", c.route)
	} else {
		add("path", c.request.URL.Path)
	}
	if c.component != nil {
		add("component", c.component.Name)
	}
	if c.caller != nil {
		add("caller", c.caller.Name)
	}
	add("batch", c.routing.URLParam("batchName"))
	add("job", c.routing.URLParam("jobName"))
	add("submitted", c.submitted)
	if c.fault != nil {
		attributes = append(attributes, slog.Any("error", c.fault))
	}
	return attributes
}
