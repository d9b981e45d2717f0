package console

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// The cookie holds the token itself, so replicas share no state and a revoked token ends its sessions.
const (
	tokenCookie   = "batchyard_token"
	maxTokenBytes = 4000 // browsers drop a cookie of more than 4096
)

// tokenOf prefers the header, which a proxy that signs people in may set.
func tokenOf(r *http.Request) string {
	scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return credentials
	}
	cookie, err := r.Cookie(tokenCookie)
	if err != nil {
		return ""
	}
	token, _ := url.QueryUnescape(cookie.Value) // a damaged cookie is no token
	return token
}

// SignedIn reports whether there is a session to end.
func (v *visit) SignedIn() bool { return len(v.request.CookiesNamed(tokenCookie)) > 0 }

// setCookie sets a cookie that scripts cannot read. With 0 seconds, it lasts until the browser closes.
func (v *visit) setCookie(name, value string, seconds int) {
	http.SetCookie(v.reply, &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     "/",
		MaxAge:   seconds,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // a link from a chat or an alert still opens signed in
		Secure:   v.request.TLS != nil || v.request.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func (v *visit) deleteCookie(name string) { v.setCookie(name, "", -1) }

type signInPage struct {
	Next    string
	Problem *errorReply
}

func showSignIn(v *visit) error {
	return v.render(http.StatusOK, "sign-in", signInPage{Next: v.Query.Get("next")})
}

// consolePage keeps a sign-in link from leading to another site.
var consolePage = regexp.MustCompile(`^/console/[\w/-]+(\?[!-~]*)?$`)

func signIn(v *visit) error {
	if err := v.parseForm(4 * maxTokenBytes); err != nil {
		return err
	}
	next := v.request.PostFormValue("next")
	token := strings.TrimPrefix(strings.TrimSpace(v.request.PostFormValue("token")), "Bearer ")
	if err := v.startSession(token); err != nil {
		problem := asErrorReply(err)
		return v.render(problem.Code, "sign-in", signInPage{Next: next, Problem: problem})
	}
	if !consolePage.MatchString(next) {
		next = "/"
	}
	return v.redirect(next)
}

// startSession puts a token in the cookie, if the API accepts it.
func (v *visit) startSession(token string) error {
	escaped := url.QueryEscape(token)
	if escaped == "" {
		return refuse(http.StatusUnprocessableEntity, "Paste a token.")
	}
	if len(escaped) > maxTokenBytes {
		return refuse(http.StatusUnprocessableEntity, "The token is longer than the %d bytes that a cookie holds.", maxTokenBytes)
	}
	v.transport.token = token
	if err := v.identify(); err != nil {
		return err
	}
	v.setCookie(tokenCookie, escaped, 0)
	return nil
}

func signOut(v *visit) error {
	v.deleteCookie(tokenCookie)
	return v.redirect("/sign-in")
}
