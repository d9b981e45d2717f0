package console

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/internal/auth"
)

const (
	startPath    = "/sign-in/start"
	callbackPath = "/sign-in/callback"

	// Each sign-in has its own cookie, named after its state, since several tabs may sign in at once.
	pendingCookiePrefix = "batchyard_sign_in_"
	pendingSeconds      = 15 * 60
	// These two keep abandoned sign-ins from filling the Cookie header until a proxy refuses it.
	maxPendingBytes = 3000
	maxNextBytes    = 1500
)

// A pendingSignIn waits in a cookie while the person is at the provider.
// It needs no signature: a visitor who alters it can only spoil their own sign-in.
type pendingSignIn struct {
	auth.SignIn
	Issuer string
	Next   []byte // JSON would spell each & of a string in six bytes
}

var errNoSuchProvider = refuse(http.StatusNotFound, "This server does not sign people in through that provider.")

func (v *visit) provider(issuer string) (auth.Provider, bool) {
	for _, provider := range v.providers() {
		if provider.Issuer() == issuer {
			return provider, true
		}
	}
	return auth.Provider{}, false
}

func startSignIn(v *visit) error {
	next := v.Query.Get("next")
	provider, ok := v.provider(v.Query.Get("issuer"))
	if !ok {
		return v.renderSignIn(next, errNoSuchProvider)
	}
	return v.sendToProvider(provider, next, v.Query.Has("another"))
}

func (v *visit) sendToProvider(provider auth.Provider, next string, askAgain bool) error {
	if len(next) > maxNextBytes {
		next = "/"
	}
	pending := pendingSignIn{SignIn: auth.NewSignIn(v.origin() + callbackPath), Issuer: provider.Issuer(), Next: []byte(next)}
	address, err := provider.Begin(v.ctx, pending.SignIn, askAgain)
	if err != nil {
		return v.renderSignIn(next, v.explainSignIn(err))
	}
	text, err := json.Marshal(pending)
	if err != nil {
		return err
	}
	v.dropOldSignIns()
	v.setCookie(pendingCookiePrefix+pending.State, base64.RawURLEncoding.EncodeToString(text), pendingSeconds)
	return v.redirect(address)
}

// origin is the console's address as the browser knows it. The configuration's `url` would not do, since that is for jobs.
// A forged header gains nothing: the provider sends people only to the addresses that are registered with it.
func (v *visit) origin() string {
	host := cmp.Or(v.forwarded("X-Forwarded-Host"), v.request.Host)
	if v.overTLS() {
		return "https://" + host
	}
	return "http://" + host
}

// peer is the browser's address as the nearest proxy saw it, which is the last in the header. Without a proxy
// the header can be forged. That gains only a larger part of the limit that all sign-ins share.
func (v *visit) peer() string {
	forwarded := strings.Join(v.request.Header.Values("X-Forwarded-For"), ",")
	last := strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])
	address := cmp.Or(last, v.request.RemoteAddr)
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return address // it has no port
	}
	return host
}

// dropOldSignIns keeps the newest that fit maxPendingBytes. Browsers send the oldest cookie first.
func (v *visit) dropOldSignIns() {
	size := 0
	for _, cookie := range slices.Backward(v.request.Cookies()) {
		if !strings.HasPrefix(cookie.Name, pendingCookiePrefix) {
			continue
		}
		size += len(cookie.Name) + len(cookie.Value)
		if size > maxPendingBytes {
			v.deleteCookie(cookie.Name)
		}
	}
}

// takePending finds the sign-in that the provider is answering, and deletes its cookie.
func (v *visit) takePending() (pending pendingSignIn, found bool) {
	cookie, err := v.request.Cookie(pendingCookiePrefix + v.Query.Get("state"))
	if err != nil {
		return pending, false
	}
	v.deleteCookie(cookie.Name)
	text, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return pending, false
	}
	err = json.Unmarshal(text, &pending)
	return pending, err == nil
}

func finishSignIn(v *visit) error {
	pending, found := v.takePending()
	if !found {
		return v.renderSignIn("", refuse(http.StatusBadRequest,
			"This sign-in has expired, is already finished, or began in another browser or at another address. Sign in again."))
	}
	next := string(pending.Next)
	provider, ok := v.provider(pending.Issuer)
	if !ok {
		return v.renderSignIn(next, errNoSuchProvider)
	}
	token, err := provider.Finish(v.ctx, pending.SignIn, v.Query, v.peer())
	if err != nil {
		return v.renderSignIn(next, v.explainSignIn(err))
	}
	if err := v.tryToken(token); err != nil {
		return v.renderSignIn(next, asErrorReply(err))
	}
	if len(v.Caller.Roles) == 0 {
		return v.renderSignIn(next, refuse(http.StatusForbidden,
			"The provider knows you as %s, who has no role here. Ask whoever runs Batchyard for one, or use another account.", v.Caller.Name))
	}
	v.startSession(token)
	return v.redirect(pageOrHome(next))
}

// explainSignIn words a failure for the visitor, and logs its cause for the operator.
func (v *visit) explainSignIn(err error) *errorReply {
	if errors.Is(err, auth.ErrTooManySignIns) {
		return refuse(http.StatusTooManyRequests, "There are too many sign-ins at once. Sign in again in a moment.")
	}
	failure, ok := errors.AsType[*auth.SignInError](err)
	if !ok {
		return asErrorReply(err)
	}
	problem := refuse(http.StatusForbidden, "You are not signed in: %s.", strings.TrimSuffix(failure.Message, "."))
	if failure.Cause == nil {
		return problem
	}
	v.backend.LogFault(v.request, failure)
	problem.Code = http.StatusBadGateway
	if errors.Is(failure, auth.ErrIssuerDown) {
		problem.Code = http.StatusServiceUnavailable
	}
	problem.Advice = "The server's log has the cause."
	return problem
}
