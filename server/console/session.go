package console

import (
	"net/http"
	"net/url"
	"strings"
)

// The cookies hold the token itself, so replicas share no state and a revoked token ends its sessions.
// Browsers drop a cookie of more than 4096 bytes, so a token that lists many groups is cut into several.
var tokenCookies = [...]string{"batchyard_token", "batchyard_token_2", "batchyard_token_3", "batchyard_token_4"}

const (
	cookieBytes   = 3900 // leaves room for the name and the attributes
	maxTokenBytes = len(tokenCookies) * cookieBytes
)

// tokenOf prefers the header, which a proxy that signs people in may set.
func tokenOf(r *http.Request) string {
	scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return credentials
	}
	return sessionToken(r)
}

func sessionToken(r *http.Request) string {
	var escaped string
	for _, name := range tokenCookies {
		cookie, err := r.Cookie(name)
		if err != nil {
			break
		}
		escaped += cookie.Value
		if len(cookie.Value) != cookieBytes { // any later cookie is left over from another token
			break
		}
	}
	token, _ := url.QueryUnescape(escaped) // a damaged cookie is no token
	return token
}

// SignedIn reports whether there is a session to end.
func (v *visit) SignedIn() bool { return len(v.request.CookiesNamed(tokenCookies[0])) > 0 }

// tryToken identifies the visitor by a token, if that fits the cookies and the API accepts it.
func (v *visit) tryToken(token string) error {
	if len(url.QueryEscape(token)) > maxTokenBytes {
		problem := refuse(http.StatusUnprocessableEntity, "The token is longer than the %s bytes that a session holds.", number(maxTokenBytes))
		problem.Advice = "If it lists many groups, have the provider include only those that Batchyard's roles name."
		return problem
	}
	v.transport.token = token
	return v.identify()
}

// startSession stores a token that tryToken has accepted.
func (v *visit) startSession(token string) {
	rest := url.QueryEscape(token)
	for _, name := range tokenCookies {
		part := rest[:min(len(rest), cookieBytes)]
		rest = rest[len(part):]
		if part == "" {
			v.deleteCookie(name)
		} else {
			v.setCookie(name, part, 0)
		}
	}
}

func (v *visit) endSession() {
	for _, name := range tokenCookies {
		v.deleteCookie(name)
	}
}

// setCookie sets a cookie that scripts cannot read. With 0 seconds, it lasts until the browser closes.
func (v *visit) setCookie(name, value string, seconds int) {
	http.SetCookie(v.reply, &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     "/",
		MaxAge:   seconds,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // a link from a chat or an alert still opens signed in
		Secure:   v.overTLS(),
	})
}

func (v *visit) deleteCookie(name string) { v.setCookie(name, "", -1) }

func (v *visit) overTLS() bool {
	return v.request.TLS != nil || v.forwarded("X-Forwarded-Proto") == "https"
}

// forwarded reads a proxy's header. In a chain of proxies, the first value is that of the one which faces the browser.
func (v *visit) forwarded(header string) string {
	first, _, _ := strings.Cut(v.request.Header.Get(header), ",")
	return strings.TrimSpace(first)
}
