package server

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/timing"
)

// orElse gives an optional parameter's value, or a default if it was left out.
func orElse[V any](given *V, otherwise V) V {
	if given == nil {
		return otherwise
	}
	return *given
}

// A parser reads parameters and collects what is wrong with them, so that one reply can list every problem.
type parser struct{ problems batch.Problems }

func (p *parser) refuse(name, format string, args ...any) {
	p.problems = append(p.problems, api.FieldError{Field: name, Message: fmt.Sprintf(format, args...)})
}

// err gives the problems so far as one error, or nil if there are none.
func (p *parser) err() error {
	if p.problems == nil {
		return nil
	}
	return p.problems
}

// words splits a list at commas and spaces.
func words(list *string) []string {
	return strings.FieldsFunc(orElse(list, ""), func(r rune) bool { return r == ',' || r == ' ' })
}

// parseWords reads a list of known words, in any case, and drops repeats.
func parseWords[W ~string](p *parser, name string, list *string, known []W) []W {
	var chosen []W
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

var allPhases = []api.Phase{api.PhaseWaiting, api.PhaseActive, api.PhaseSucceeded, api.PhaseFailed, api.PhaseStopped}

func (p *parser) phases(list *string) []api.Phase {
	return parseWords(p, "phase", list, allPhases)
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

// selector gives nil for a selector that is blank or left out.
func (p *parser) selector(text *string) labels.Selector {
	if strings.TrimSpace(orElse(text, "")) == "" {
		return nil
	}
	selector, err := labels.Parse(*text)
	if err != nil {
		p.refuse("selector", "is not a label selector such as project=seismic or team=geo,tier in (a,b): %.300s", selectorFault(err))
	}
	return selector
}

// selectorFault keeps the cause in an error of Kubernetes' parser. It leaves out
// a field's path, which prints as <nil>, and the regular expression for labels.
func selectorFault(err error) string {
	fault := strings.TrimPrefix(err.Error(), "unable to parse requirement: ")
	if _, valueAndRule, found := strings.Cut(fault, "Invalid value: "); found {
		fault = valueAndRule
	}
	fault, _, _ = strings.Cut(fault, " (e.g. ")
	return fault
}

// parseDuration reads seconds, days such as 7d, or a Go duration.
func parseDuration(text string) (time.Duration, bool) {
	if isBareNumber(text) {
		text += "s"
	}
	d, err := timing.ParseDuration(text)
	return d, err == nil && d >= 0
}

func isBareNumber(text string) bool { return strings.Trim(text, "0123456789.") == "" }

// since reads a time, or a duration before now. It gives the zero time if the parameter is left out.
func (p *parser) since(text *string, now time.Time) time.Time {
	if orElse(text, "") == "" {
		return time.Time{}
	}
	// An unescaped + arrives as a space.
	if moment, err := time.Parse(time.RFC3339, strings.ReplaceAll(*text, " ", "+")); err == nil {
		return moment
	}
	// A bare number is refused, because it could be seconds ago, a year or a Unix time.
	within, ok := parseDuration(*text)
	if !ok || isBareNumber(*text) {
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
