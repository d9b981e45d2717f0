package server

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/timing"
)

// The query parameters of openapi.yaml.
var (
	switches   = []string{"dryRun", "jobs", "follow", "includeRemoving", "includeGenerated", "required", "strict", "suspended"}
	commaLists = []string{"status", "phase", "reason", "condition", "outcome", "selector"}
	parameters = slices.Concat(switches, commaLists,
		[]string{"jobId", "batchId", "q", "since", "limit", "cursor", "job", "batch", "minSucceeded", "timeout", "after", "tail", "attempt", "search", "id"})
)

const maxParameterBytes = 4096

// tidyQuery rewrites the query as the generated code expects it. That would
// silently drop ?dryrun, a bare ?follow, or the unescaped % of minSucceeded=80%.
func (c *call) tidyQuery() error {
	address := c.request.URL
	if address.RawQuery == "" {
		return nil
	}
	tidy := url.Values{}
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		key, value, hasValue := strings.Cut(pair, "=")
		key, value = unescape(key), unescape(value)
		name, known := parameterNamed(key)
		if err := c.checkTaken(name, value, known); err != nil {
			return err
		}
		switch {
		case !known:
		case !hasValue && slices.Contains(switches, name):
			tidy.Add(name, "true")
		case tidy.Has(name) && slices.Contains(commaLists, name):
			tidy[name][0] += "," + value
		default:
			tidy.Add(name, value)
		}
		if !storable(value, maxParameterBytes) && known || len(tidy.Get(name)) > maxParameterBytes {
			return invalid(name, "must be at most %d bytes of UTF-8 without NUL", maxParameterBytes)
		}
	}
	address.RawQuery = tidy.Encode()
	return nil
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

func parameterNamed(key string) (name string, known bool) {
	bare := strings.ReplaceAll(strings.ReplaceAll(key, "-", ""), "_", "")
	for _, name := range parameters {
		if strings.EqualFold(name, bare) {
			return name, true
		}
	}
	return key, false
}

func storable(text string, limit int) bool {
	return len(text) <= limit && utf8.ValidString(text) && !strings.Contains(text, "\x00")
}

// orElse gives an optional parameter's value.
func orElse[V any](given *V, otherwise V) V {
	if given == nil {
		return otherwise
	}
	return *given
}

// A parser reads parameters, and collects what is wrong with them.
type parser struct{ problems batch.Problems }

func (p *parser) refuse(name, format string, args ...any) {
	p.problems = append(p.problems, api.FieldError{Field: name, Message: fmt.Sprintf(format, args...)})
}

func (p *parser) err() error {
	if p.problems == nil {
		return nil
	}
	return p.problems
}

func words(list *string) []string {
	return strings.FieldsFunc(orElse(list, ""), func(r rune) bool { return r == ',' || r == ' ' })
}

// oneOf reads a list of known words, in any case.
func oneOf[W ~string](p *parser, name string, list *string, known ...W) (chosen []W) {
	for _, word := range words(list) {
		i := slices.IndexFunc(known, func(w W) bool { return strings.EqualFold(string(w), word) })
		if i < 0 {
			p.refuse(name, "%.100q is not one of %v", word, known)
			return nil
		}
		if !slices.Contains(chosen, known[i]) {
			chosen = append(chosen, known[i])
		}
	}
	return chosen
}

func (p *parser) phases(list *string) []api.Phase {
	return oneOf(p, "phase", list, api.PhaseWaiting, api.PhaseActive, api.PhaseSucceeded, api.PhaseFailed, api.PhaseStopped)
}

// chosenPhases reads the phases that a change is for. An empty list, as from an unset shell variable, must not mean all.
func chosenPhases(list *string) ([]api.Phase, error) {
	var p parser
	if list != nil && len(words(list)) == 0 {
		p.refuse("phase", "is empty; leave it out to mean every job")
	}
	phases := p.phases(list)
	return phases, p.err()
}

func (p *parser) selector(text *string) labels.Selector {
	if strings.TrimSpace(orElse(text, "")) == "" {
		return nil
	}
	selector, err := labels.Parse(*text)
	if err != nil {
		p.refuse("selector", "is not a label selector such as team=geo,tier in (a,b): %.300v", err)
	}
	return selector
}

// parseDuration reads seconds, days such as 7d, or a Go duration.
func parseDuration(text string) (time.Duration, bool) {
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	d, err := timing.ParseDuration(text)
	return d, err == nil && d >= 0
}

func (p *parser) since(text *string, now time.Time) time.Time {
	if orElse(text, "") == "" {
		return time.Time{}
	}
	// An unescaped + arrives as a space.
	if moment, err := time.Parse(time.RFC3339, strings.ReplaceAll(*text, " ", "+")); err == nil {
		return moment
	}
	// A bare number could be seconds ago, a year or a Unix time.
	within, ok := parseDuration(*text)
	if !ok || strings.Trim(*text, "0123456789.") == "" {
		p.refuse("since", "%.100q is neither a time such as 2026-05-01T09:00:00Z nor a duration such as 2h", *text)
	}
	return now.Add(-within)
}

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

func (p *parser) limit(given *int) int {
	limit := orElse(given, defaultPageSize)
	if limit < 1 || limit > maxPageSize {
		p.refuse("limit", "must be from 1 to %d, not %d", maxPageSize, limit)
	}
	return limit
}
