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
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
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

func (v *visit) setCookie(name, value string, seconds int) {
	http.SetCookie(v.reply, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // a link from a chat or an alert still opens signed in
		Secure:   v.request.TLS != nil || v.request.Header.Get("X-Forwarded-Proto") == "https",
	})
}

type signInPage struct {
	Next    string
	Problem *refusal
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
	v.transport.token = strings.TrimPrefix(strings.TrimSpace(v.request.PostFormValue("token")), "Bearer ")
	stored := url.QueryEscape(v.transport.token)
	var err error
	switch {
	case stored == "":
		err = refuse(http.StatusUnprocessableEntity, "Paste a token.")
	case len(stored) > maxTokenBytes:
		err = refuse(http.StatusUnprocessableEntity, "The token is longer than the %d bytes that a cookie holds.", maxTokenBytes)
	default:
		err = v.identify()
	}
	if err != nil {
		refused := asRefusal(err)
		return v.render(refused.Code, "sign-in", signInPage{next, refused})
	}
	v.setCookie(tokenCookie, stored, 0)
	if !consolePage.MatchString(next) {
		next = "/"
	}
	return v.redirect(next)
}

func signOut(v *visit) error {
	v.setCookie(tokenCookie, "", -1)
	return v.redirect("/sign-in")
}
