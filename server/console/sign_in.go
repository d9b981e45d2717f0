package console

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

type signInPage struct {
	Next      string
	Providers []providerLink
	Problem   *errorReply
}

// A providerLink starts a sign-in. It is no form, because the content policy
// lets a form lead only to the console, even by way of a redirect.
type providerLink struct {
	Name    string
	Address string
}

func showSignIn(v *visit) error {
	next := v.Query.Get("next")
	// A provider that still knows the person sends them straight back, so an expired session costs no click.
	// But a notice that a form was not carried out must be seen, and it would not outlast a slow sign-in.
	hasNotice := len(v.request.CookiesNamed(noticeCookie)) > 0
	for _, provider := range v.providers() {
		if provider.IssuedExpired(sessionToken(v.request), v.Now) && !hasNotice {
			v.endSession() // so that this happens once, whatever the provider answers
			return v.sendToProvider(provider, next, false)
		}
	}
	return v.renderSignIn(next, nil)
}

func (v *visit) renderSignIn(next string, problem *errorReply) error {
	page := signInPage{Next: next, Problem: problem}
	for _, provider := range v.providers() {
		_, name, _ := strings.Cut(provider.Issuer(), "://")
		query := url.Values{"issuer": {provider.Issuer()}, "next": {pageOrHome(next)}}
		page.Providers = append(page.Providers, providerLink{Name: strings.TrimSuffix(name, "/"), Address: startPath + "?" + query.Encode()})
	}
	v.Caller = nil // a person who was identified and then turned away is not signed in
	if problem != nil {
		return v.render(problem.Code, "sign-in", page)
	}
	return v.render(http.StatusOK, "sign-in", page)
}

// A schedule's name may have dots inside. A dot at the end of a segment could lead out of the console.
var consolePage = regexp.MustCompile(`^/(docs|console/[\w/-]+(\.+[\w-][\w/-]*)*(\?[!-~]*)?)$`)

// pageOrHome keeps a sign-in link from leading to another site.
func pageOrHome(next string) string {
	if !consolePage.MatchString(next) {
		return "/"
	}
	return next
}

func signInWithToken(v *visit) error {
	if err := v.parseForm(int64(4 * maxTokenBytes)); err != nil {
		return err
	}
	next := v.request.PostFormValue("next")
	token := strings.TrimPrefix(strings.TrimSpace(v.request.PostFormValue("token")), "Bearer ")
	if token == "" {
		return v.renderSignIn(next, refuse(http.StatusUnprocessableEntity, "Paste a token."))
	}
	if err := v.tryToken(token); err != nil {
		return v.renderSignIn(next, asErrorReply(err))
	}
	v.startSession(token)
	return v.redirect(pageOrHome(next))
}

func signOut(v *visit) error {
	v.endSession()
	if len(v.providers()) > 0 {
		return v.redirect("/sign-in", "You are signed out of Batchyard. On a shared computer, sign out of your provider too.")
	}
	return v.redirect("/sign-in")
}
