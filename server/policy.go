package server

import (
	"math"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/cors"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/config"
)

// maxLimitedCallers bounds the memory for rate limits. Beyond it, the caller that has been quiet longest is forgotten.
const maxLimitedCallers = 10_000

// A policy is one configuration, made ready for use. A request keeps the one that it began with.
type policy struct {
	config        *config.Config
	authenticator *auth.Authenticator
	limits        allocate.Limits
	hosts         map[string]bool                   // names that the configuration gives this server
	handler       http.Handler                      // dispatch, behind CORS
	limiters      *lru.Cache[string, *rate.Limiter] // by caller's key; nil if there is no rateLimit
}

// currentPolicy gives the policy for the current configuration. The first request after a reload makes it.
func (s *Server) currentPolicy() *policy {
	for {
		previous := s.policy.Load()
		settings := s.config()
		if previous.config == settings {
			return previous
		}
		// If several requests make one at once, all must use the same, or each would have its own rate limits.
		next := s.newPolicy(settings, previous)
		stored := s.policy.CompareAndSwap(previous, next)
		if stored {
			return next
		}
	}
}

func (s *Server) newPolicy(settings *config.Config, previous *policy) *policy {
	p := &policy{
		config:        settings,
		authenticator: auth.New(settings.Auth, previous.authenticator),
		limits:        settings.Limits(),
		hosts:         configuredHosts(settings),
		handler:       allowOrigins(settings.CORS.AllowedOrigins, http.HandlerFunc(s.dispatch)),
	}
	if settings.RateLimit.PerSecond > 0 {
		p.limiters, _ = lru.New[string, *rate.Limiter](maxLimitedCallers) // fails only for a size below 1
	}
	return p
}

func configuredHosts(settings *config.Config) map[string]bool {
	hosts := map[string]bool{}
	add := func(address string) {
		if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
			hosts[strings.ToLower(parsed.Hostname())] = true
		}
	}
	add(settings.URL)
	for _, component := range settings.Components {
		add(component.URL)
	}
	return hosts
}

func allowOrigins(origins []string, next http.Handler) http.Handler {
	if len(origins) == 0 { // to the library, an empty list means everyone
		return next
	}
	return cors.Handler(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: methods,
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{
			"Content-Disposition", "Content-Range", "ETag", "Link", "Retry-After",
			"X-Event-Cursor", "X-Filtered-By", "X-Next-Cursor", "X-Payload-Secret", "X-Request-Id",
		},
		MaxAge: 600,
	})(next)
}

// throttle counts a request against the caller's rate limit, and refuses it if that is used up.
func (p *policy) throttle(caller *auth.Caller) error {
	if p.limiters == nil {
		return nil
	}
	limiter := p.limiterOf(caller)
	allowed := limiter.Allow()
	if allowed {
		return nil
	}
	perSecond := p.config.RateLimit.PerSecond
	secondsToNext := (1 - limiter.Tokens()) / perSecond
	err := refuse(http.StatusTooManyRequests, "%s is over the rateLimit of %g requests a second", caller.Name, perSecond)
	err.retryAfter = max(1, int(math.Ceil(secondsToNext)))
	return err
}

func (p *policy) limiterOf(caller *auth.Caller) *rate.Limiter {
	if limiter, ok := p.limiters.Get(caller.Key); ok {
		return limiter
	}
	limit := p.config.RateLimit
	limiter := rate.NewLimiter(rate.Limit(limit.PerSecond), limit.Burst)
	// Another request of the same caller may have added one since the look-up.
	other, exists, _ := p.limiters.PeekOrAdd(caller.Key, limiter)
	if exists {
		return other
	}
	return limiter
}
