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

// maxLimitedCallers bounds the limiters' memory. A caller that drops out has been quiet the longest.
const maxLimitedCallers = 10_000

// A policy is one configuration, made ready for use. A request keeps the one that it began with.
type policy struct {
	config        *config.Config
	authenticator *auth.Authenticator
	limits        allocate.Limits
	hosts         map[string]bool // names that the configuration gives this server
	handler       http.Handler    // dispatch, behind CORS
	limiters      *lru.Cache[string, *rate.Limiter]
}

func (s *Server) currentPolicy() *policy {
	previous := s.policy.Load()
	settings := s.config()
	if previous.config == settings {
		return previous
	}
	p := &policy{
		config: settings, authenticator: auth.New(settings.Auth, previous.authenticator),
		limits: settings.Limits(), hosts: configuredHosts(settings), handler: allowOrigins(settings.CORS.AllowedOrigins, http.HandlerFunc(s.dispatch)),
	}
	if settings.RateLimit.PerSecond > 0 {
		p.limiters, _ = lru.New[string, *rate.Limiter](maxLimitedCallers) // fails only for a size below 1
	}
	if !s.policy.CompareAndSwap(previous, p) {
		return s.currentPolicy()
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
		ExposedHeaders: []string{"Link", "Retry-After", "X-Event-Cursor", "X-Next-Cursor", "X-Payload-Secret", "X-Request-Id"},
		MaxAge:         600,
	})(next)
}

// throttle spends one of the caller's requests.
func (p *policy) throttle(caller *auth.Caller) error {
	if p.limiters == nil {
		return nil
	}
	limit := p.config.RateLimit
	limiter, known := p.limiters.Get(caller.Key)
	if !known {
		limiter = rate.NewLimiter(rate.Limit(limit.PerSecond), limit.Burst)
		if first, raced, _ := p.limiters.PeekOrAdd(caller.Key, limiter); raced {
			limiter = first
		}
	}
	if limiter.Allow() {
		return nil
	}
	r := refuse(http.StatusTooManyRequests, "%s is over the rateLimit of %g requests a second", caller.Name, limit.PerSecond)
	r.retryAfter = max(1, int(math.Ceil((1-limiter.Tokens())/limit.PerSecond)))
	return r
}
