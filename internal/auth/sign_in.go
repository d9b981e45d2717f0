package auth

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// A Provider signs people in to the console, by an authorization code with PKCE. It is an `oidc` entry with a clientId.
type Provider struct{ entry oidcEntry }

// Providers lists them in the configuration's order. No two have the same issuer.
func (a *Authenticator) Providers() []Provider {
	var providers []Provider
	for _, entry := range a.oidc {
		if entry.ClientID != "" {
			providers = append(providers, Provider{entry: entry})
		}
	}
	return providers
}

// Issuer is the provider's address.
func (p Provider) Issuer() string { return p.entry.Issuer }

// A SignIn is what must be remembered while a person is at the provider. Their browser keeps it, so any replica can finish it.
type SignIn struct {
	State    string // ties the provider's answer to this browser
	Nonce    string // ties the ID token to this sign-in
	Verifier string // makes a stolen code useless
	Callback string // where the provider sends the browser back to
}

// NewSignIn makes the secrets for one sign-in.
func NewSignIn(callback string) SignIn {
	return SignIn{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Callback: callback}
}

// A SignInError says why a sign-in failed. Anyone can attempt one, so only Message is for the visitor.
type SignInError struct {
	Message string
	Cause   error // for the log; nil if the operator has nothing to put right
}

func (e *SignInError) Error() string {
	if e.Cause == nil {
		return e.Message
	}
	return e.Message + ": " + e.Cause.Error()
}

func (e *SignInError) Unwrap() error { return e.Cause }

// ErrTooManySignIns means that the provider was not asked, in order to spare it.
var ErrTooManySignIns = errors.New("too many sign-ins at once")

func providerDown(cause error) error {
	return &SignInError{Message: "the provider cannot be reached", Cause: fmt.Errorf("%w: %w", ErrIssuerDown, cause)}
}

// A description is an issuer's discovery document.
type description struct {
	provider *oidc.Provider

	Scopes      []string `json:"scopes_supported"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	NamesItself bool     `json:"authorization_response_iss_parameter_supported"`
}

// describe fetches the discovery document. It goes through the issuer's transport, which keeps strangers from flooding the provider.
func (p Provider) describe(ctx context.Context) (*description, error) {
	ctx = oidc.ClientContext(ctx, &http.Client{Transport: p.entry.issuer})
	provider, err := oidc.NewProvider(ctx, p.Issuer())
	if err != nil {
		return nil, providerDown(err)
	}
	d := &description{provider: provider}
	if err := provider.Claims(d); err != nil {
		return nil, providerDown(err)
	}
	endpoint := provider.Endpoint()
	for _, address := range []string{endpoint.AuthURL, endpoint.TokenURL} {
		// The configuration allows an issuer without TLS only on loopback.
		plainIsAllowed := strings.HasPrefix(p.Issuer(), "http://") && strings.HasPrefix(address, "http://")
		if !strings.HasPrefix(address, "https://") && !plainIsAllowed {
			cause := fmt.Errorf("its authorization_endpoint and token_endpoint must be https addresses, not %.100q", address)
			return nil, &SignInError{Message: "this issuer does not sign people in", Cause: cause}
		}
	}
	return d, nil
}

func (p Provider) client(d *description, s SignIn) *oauth2.Config {
	return &oauth2.Config{ClientID: p.entry.ClientID, Endpoint: d.provider.Endpoint(), RedirectURL: s.Callback, Scopes: p.scopes(d)}
}

// scopes are those of the configuration, or else the usual ones that the provider offers. Some refuse any that they do not know.
func (p Provider) scopes(d *description) []string {
	wanted := p.entry.Scopes
	if wanted == nil {
		for _, scope := range []string{"profile", "email", "groups"} {
			if slices.Contains(d.Scopes, scope) {
				wanted = append(wanted, scope)
			}
		}
	}
	if slices.Contains(wanted, oidc.ScopeOpenID) {
		return wanted
	}
	return append([]string{oidc.ScopeOpenID}, wanted...)
}

// Begin gives the provider's page to send the browser to. With askAgain, the provider
// asks who the person is even if it remembers them, so that they can use another account.
func (p Provider) Begin(ctx context.Context, s SignIn, askAgain bool) (string, error) {
	d, err := p.describe(ctx)
	if err != nil {
		return "", err
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(s.Nonce), oauth2.S256ChallengeOption(s.Verifier)}
	if p.entry.Audience != p.entry.ClientID {
		// Some providers choose the access token's audience by this parameter, and the rest must ignore it.
		options = append(options, oauth2.SetAuthURLParam("audience", p.entry.Audience))
	}
	if askAgain {
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	}
	return p.client(d, s).AuthCodeURL(s.State, options...), nil
}

// Finish takes the query with which the browser came back, and gives the bearer token for the person's session.
// peer is the browser's address.
func (p Provider) Finish(ctx context.Context, s SignIn, answer url.Values, peer string) (string, error) {
	if s.State == "" || answer.Get("state") != s.State {
		return "", &SignInError{Message: "the answer belongs to another sign-in"}
	}
	if answer.Has("error") {
		return "", &SignInError{Message: "the provider refused: " + refusalText(answer.Get("error"), answer.Get("error_description"))}
	}
	d, err := p.describe(ctx)
	if err != nil {
		return "", err
	}
	// With several providers, one could otherwise be handed the code that another has issued (RFC 9207).
	if (d.NamesItself || answer.Has("iss")) && answer.Get("iss") != p.Issuer() {
		return "", &SignInError{Message: "the answer came from another provider"}
	}
	if !p.entry.issuer.exchanges.allow(peer, time.Now()) {
		return "", ErrTooManySignIns
	}
	tokens, err := p.exchange(ctx, d, s, answer.Get("code"))
	if err != nil {
		return "", err
	}
	rawID, _ := tokens.Extra("id_token").(string)
	id, err := d.provider.Verifier(&oidc.Config{ClientID: p.entry.ClientID}).Verify(ctx, rawID)
	if keysOutOfReach(err) {
		return "", providerDown(err)
	}
	if err == nil && id.Nonce != s.Nonce {
		err = errors.New("its nonce is not that of this sign-in")
	}
	if err != nil {
		return "", &SignInError{Message: "the provider gave no valid ID token", Cause: err}
	}

	// The session holds the kind of token that programs send to the API. So the API accepts nothing new for the
	// console's sake, and a person is one owner even at a provider whose two kinds of token have different subjects.
	if slices.Contains(id.Audience, p.entry.Audience) {
		return rawID, nil
	}
	if _, _, err := p.entry.issuer.verify(ctx, tokens.AccessToken); err != nil {
		message := fmt.Sprintf("neither the ID token nor the access token is a JWT for the audience %q", p.entry.Audience)
		return "", &SignInError{Message: message, Cause: err}
	}
	return tokens.AccessToken, nil
}

// exchange trades the code for tokens.
func (p Provider) exchange(ctx context.Context, d *description, s SignIn, code string) (*oauth2.Token, error) {
	secret, err := p.entry.ClientSecret()
	if err != nil {
		return nil, &SignInError{Message: "the server cannot read its client secret", Cause: err}
	}
	client := p.client(d, s)
	client.ClientSecret = secret
	// The library would try both styles in turn, but the first try may use up the code.
	client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	takesHeader := len(d.AuthMethods) == 0 || slices.Contains(d.AuthMethods, "client_secret_basic")
	if secret != "" && takesHeader {
		client.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	sender, err := p.httpClient()
	if err != nil {
		return nil, providerDown(err)
	}
	tokens, err := client.Exchange(oidc.ClientContext(ctx, sender), code, oauth2.VerifierOption(s.Verifier))
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return tokens, nil
	case !answered:
		return nil, providerDown(err)
	case refusal.ErrorCode == "": // the error would quote the whole reply
		return nil, providerDown(fmt.Errorf("its token endpoint answered %s", refusal.Response.Status))
	case refusal.ErrorCode == "invalid_grant":
		return nil, &SignInError{Message: "the provider's code has expired, or was used before"}
	default:
		return nil, &SignInError{
			Message: "the provider refused this server: " + refusalText(refusal.ErrorCode, ""),
			Cause:   errors.New(refusalText(refusal.ErrorCode, refusal.ErrorDescription)),
		}
	}
}

// httpClient trusts caFile, and follows no redirect, which could carry the secret elsewhere.
func (p Provider) httpClient() (*http.Client, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if file := p.entry.CAFile; file != "" {
		roots, err := systemRootsWith(file)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{
		Transport:     transport,
		Timeout:       2 * fetchTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

func refusalText(code, description string) string {
	if description == "" {
		return printable(code)
	}
	return fmt.Sprintf("%s (%s)", printable(description), printable(code))
}

// IssuedExpired reports whether a token says that it is from this provider, and has run out.
// It verifies nothing, and serves only to choose where a person signs in again.
func (p Provider) IssuedExpired(token string, now time.Time) bool {
	if claimedIssuer(token) != p.Issuer() {
		return false
	}
	text, _ := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1]) // claimedIssuer has decoded it too
	var claims struct {
		Expires float64 `json:"exp"`
	}
	err := json.Unmarshal(text, &claims)
	return err == nil && claims.Expires <= float64(now.Unix())
}
