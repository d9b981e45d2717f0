package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// With no token to ask for, any web page could have its reader's browser submit
// a job: by a cross-origin request, or by pointing its own name at loopback.

func (c *call) checkHost() error {
	if auth := c.policy.config.Auth; auth != nil && !auth.LocalOnly {
		return nil
	}
	host := strings.TrimSuffix(strings.ToLower((&url.URL{Host: c.request.Host}).Hostname()), ".")
	address, err := netip.ParseAddr(host)
	if err == nil && address.IsLoopback() || host == "localhost" || c.policy.hosts[host] {
		return nil
	}
	return refuse(http.StatusForbidden, "the configuration has no auth, so only localhost is served, not the host %.100q; configure auth or set url", host)
}

func (c *call) checkOrigin() error {
	if !crossOrigin(c.request) || c.Header().Get("Access-Control-Allow-Origin") != "" {
		return nil
	}
	return refuse(http.StatusForbidden, "a web page of another origin may not call this API; list the origin under cors.allowedOrigins")
}

func crossOrigin(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin", "none":
		return false
	case "": // not a browser, or an old one
		origin := r.Header.Get("Origin")
		_, host, _ := strings.Cut(origin, "://")
		return origin != "" && !strings.EqualFold(host, r.Host)
	default: // following a link shows its page nothing
		return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document"
	}
}
