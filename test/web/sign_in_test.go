//go:build web

package web_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/test/harness"
)

// A signInSite is an installation with a provider. The browser's tests share one, since a provider is slow to start.
type signInSite struct {
	*harness.Env
	provider   *provider
	secretFile string
	proxyURL   string // the console behind a proxy that adds TLS
}

const providerButton = ".provider:last-of-type .button"

func TestSigningInThroughAProvider(t *testing.T) {
	t.Parallel()
	e := guarded(t)
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: forwardTo(harness.Must(url.Parse(e.URL))(t))})
	t.Cleanup(proxy.Close)
	s := signInSite{Env: e, provider: startProvider(t, e.URL, proxy.URL), secretFile: filepath.Join(t.TempDir(), "secret"), proxyURL: proxy.URL}
	writeFile(t, s.secretFile, clientSecret+"\n")
	s.useClient(t, fmt.Sprintf("clientId: console, clientSecretFile: %q", s.secretFile))

	t.Run("LeadsToTheWantedPageAndOutAgain", s.leadsToTheWantedPageAndOutAgain)
	t.Run("HoldsALargeTokenBehindAProxy", s.holdsALargeTokenBehindAProxy)
	t.Run("KeepsAFormWhenTheSessionExpires", s.keepsAFormWhenTheSessionExpires)
	t.Run("SaysWhyItFailed", s.saysWhyItFailed)
	t.Run("RefusesAnAnswerThatIsNotToItsOwnRequest", s.refusesAnAnswerThatIsNotToItsOwnRequest)
	t.Run("HoldsTheAccessTokenForAnotherAudience", s.holdsTheAccessTokenForAnotherAudience)
}

// useClient configures two issuers. The first does not exist, and the second is the provider.
func (s signInSite) useClient(t *testing.T, keys string) {
	t.Helper()
	common := fmt.Sprintf("caFile: %q, nameClaim: email, roles: [{claim: groups, value: geo, role: submitter}]", s.provider.caFile)
	settings := harness.Config(
		"auth:",
		fmt.Sprintf("  tokens: [{name: ci, sha256: %q, role: submitter}]", auth.Digest(token)),
		"  oidc:",
		fmt.Sprintf("  - {issuer: %q, clientId: console, %s}", s.provider.issuer+"/gone", common),
		fmt.Sprintf("  - {issuer: %q, %s, %s}", s.provider.issuer, keys, common),
	)
	if err := s.App.Reload(t.Context(), harness.Parse(t, settings)); err != nil {
		t.Fatal(err)
	}
}

func (b tab) signInAs(account string) {
	b.t.Helper()
	b.press(providerButton)
	b.press("#as-" + account)
}

func (b tab) cookies() map[string]*network.Cookie {
	b.t.Helper()
	byName := map[string]*network.Cookie{}
	for _, cookie := range harness.Must(chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{}))(b.t).Cookies {
		if strings.HasPrefix(cookie.Name, "batchyard_") { // the provider is on the same host
			byName[cookie.Name] = cookie
		}
	}
	return byName
}

// expireSession backdates the session's token. A short lifetime would race against the sign-in itself.
func (b tab) expireSession(site string) {
	b.t.Helper()
	parts := strings.Split(b.cookies()["batchyard_token"].Value, ".")
	claims := harness.Must(base64.RawURLEncoding.DecodeString(parts[1]))(b.t)
	parts[1] = base64.RawURLEncoding.EncodeToString(regexp.MustCompile(`"exp":\d+`).ReplaceAll(claims, []byte(`"exp":1`)))
	cookie := network.SetCookieParams{Name: "batchyard_token", Value: strings.Join(parts, "."), URL: site}
	harness.Must(chromedp.Call(b.ctx, network.SetCookie, cookie))(b.t)
}

func (s signInSite) leadsToTheWantedPageAndOutAgain(t *testing.T) {
	const wanted = batchesPage + "?q=a&since=1h"
	b := openTab(t, s.URL+wanted)
	b.signInAs("geo")
	b.await(".who", "geo@example.com")
	b.want("location.href", s.URL+wanted)
	if cookies := b.cookies(); len(cookies) != 1 || !cookies["batchyard_token"].HTTPOnly {
		t.Errorf("the cookies are %s", harness.JSON(cookies))
	}

	b.press("#sign-out")
	b.await("#notices", "sign out of your provider too")
	b.do(chromedp.Navigate(s.URL + "/sign-in/start?next=//elsewhere.example&issuer=" + url.QueryEscape(s.provider.issuer)))
	b.await(".who", "geo@example.com")
	b.want("location.href", s.URL+"/")

	b.press("#sign-out")
	b.signIn() // with a pasted token
}

func (s signInSite) holdsALargeTokenBehindAProxy(t *testing.T) {
	b := openTab(t, s.proxyURL+jobsPage)
	b.signInAs("crowded")
	b.await(".who", "crowded@example.com")
	b.want("location.href", s.proxyURL+jobsPage)
	if cookies := b.cookies(); len(cookies) != 3 || !cookies["batchyard_token_3"].Secure {
		t.Errorf("got %d cookies, want three that are secure", len(cookies))
	}
	b.press("#sign-out")
	b.await("#notices", "signed out")
	if cookies := b.cookies(); len(cookies) != 0 {
		t.Errorf("%d cookies are left", len(cookies))
	}
}

func (s signInSite) keepsAFormWhenTheSessionExpires(t *testing.T) {
	b := openTab(t, s.URL+submitPage+"?kind=job")
	b.signInAs("geo")
	b.fill("#request", `{"jobId": "typed", "suspend": true}`)
	b.expireSession(s.URL)
	b.press("#send")
	b.await(".outcome a", "Sign in")

	// The provider still knows the person, so this takes no click.
	other := b.openSibling(harness.Must(b.evaluate(`document.querySelector(".outcome a").href`))(t))
	other.await(".who", "geo@example.com")
	b.press("#send")
	b.await("h1", "typed")
}

func (s signInSite) saysWhyItFailed(t *testing.T) {
	b := openTab(t, s.URL+jobsPage)
	b.press(".provider .button")
	b.await("#problem", "cannot be reached")
	b.signInAs("cancel")
	b.await("#problem", "<b>Cancelled</b> by the person (access_denied)")

	writeFile(t, s.secretFile, "an old secret")
	b.signInAs("visitor")
	b.await("#problem", "invalid_client")
	writeFile(t, s.secretFile, clientSecret)
	b.press(providerButton)
	b.await("#problem", "visitor@example.com, who has no role")

	b.press(".provider:last-of-type small a")
	b.press("#as-geo")
	b.await(".who", "geo@example.com")
	b.want("location.pathname", jobsPage)

	b.do(chromedp.Navigate(s.URL + "/sign-in/callback?state=another&error=made-up"))
	b.await("#problem", "began in another browser")
	b.lacks("made-up")
	if log := s.Log(); !strings.Contains(log, "client authentication failed") || strings.Contains(log, "old secret") {
		t.Errorf("the log must give the cause and not the secret: %s", log)
	}
}

// This needs no browser. It changes one parameter on the way to the provider, or on the way back.
func (s signInSite) refusesAnAnswerThatIsNotToItsOwnRequest(t *testing.T) {
	for _, c := range []struct{ path, parameter, want string }{
		{"/auth", "nonce", "no valid ID token"},
		{"/auth", "code_challenge", "code has expired"},
		{"/sign-in/callback", "iss", "came from another provider"},
		{"/sign-in/callback", "state", "began in another browser"},
	} {
		client := &http.Client{Transport: s.provider.transport, Jar: harness.Must(cookiejar.New(nil))(t)}
		client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
			query := next.URL.Query()
			query.Set("as", "geo") // the login page's choice
			if next.URL.Path == c.path {
				query.Set(c.parameter, strings.Repeat("A", 43))
			}
			next.URL.RawQuery = query.Encode()
			return nil
		}
		reply := harness.Must(client.Get(s.URL + "/sign-in/start?issuer=" + url.QueryEscape(s.provider.issuer)))(t)
		page := string(harness.Must(io.ReadAll(reply.Body))(t))
		reply.Body.Close()
		if !strings.Contains(page, c.want) {
			t.Errorf("with another %s: got %s, want %q", c.parameter, page, c.want)
		}
	}
}

func (s signInSite) holdsTheAccessTokenForAnotherAudience(t *testing.T) {
	s.useClient(t, fmt.Sprintf("clientId: console, clientSecretFile: %q, audience: batchyard", s.secretFile))
	b := openTab(t, s.URL)
	b.signInAs("geo")
	b.await("#problem", `is a JWT for the audience "batchyard"`)

	s.useClient(t, "clientId: public, audience: batchyard")
	b.press(providerButton)
	b.await(".who", "geo@example.com")

	// The API takes the same token, and knows its holder as the owner of what the earlier sessions submitted.
	client := s.Client
	client.T = t
	client.Token = b.cookies()["batchyard_token"].Value
	mine := harness.Decode[[]api.JobStatus](t, client.Get("/jobs?mine=true"))
	if len(mine) != 1 || mine[0].JobID != "typed" {
		t.Errorf("the person's own jobs are %s", harness.JSON(mine))
	}
}
