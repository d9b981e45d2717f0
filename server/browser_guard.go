package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Where no token is needed, any web page could make its reader's browser submit a job. It could send
// a cross-origin request, which checkOrigin refuses. Or it could point its own host name at
// loopback (DNS rebinding), so that the request looks same-origin, which checkHost refuses.

// checkHost refuses a Host header that is not one of this server's names, unless auth is configured.
func (c *call) checkHost() error {
	if auth := c.policy.config.Auth; auth != nil && !auth.LocalOnly {
		return nil
	}
	address := url.URL{Host: c.request.Host}
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	if isLoopback(host) || c.policy.hosts[host] {
		return nil
	}
	return refuse(http.StatusForbidden,
		"the configuration has no auth, so only localhost is served, not the host %.100q; configure auth or set url", host)
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return host == "localhost"
	}
	return address.IsLoopback()
}

// checkOrigin refuses a request from another origin's page, unless the CORS handler has allowed that origin.
func (c *call) checkOrigin() error {
	if !crossOrigin(c.request) || c.Header().Get("Access-Control-Allow-Origin") != "" {
		return nil
	}
	return refuse(http.StatusForbidden,
		"a web page of another origin may not call this API; list the origin under cors.allowedOrigins")
}

func crossOrigin(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin", "none":
		return false
	case "":
		// The client is not a browser, or is too old to send that header.
		origin := r.Header.Get("Origin")
		_, host, _ := strings.Cut(origin, "://")
		return origin != "" && !strings.EqualFold(host, r.Host)
	default:
		// Following a link is harmless, because the page that held the link never sees the reply.
		followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
		return !followsLink
	}
}
