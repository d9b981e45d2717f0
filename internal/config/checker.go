package config

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/batchyard/batchyard/internal/config/yamlfile"
	"github.com/batchyard/batchyard/internal/decode"
)

// A checker checks a document, tidies its values and fills in defaults. It goes on after a problem, so that all
// are reported together. Its methods take the path of a value in the file, such as components[0].image, as at.
type checker struct{ *yamlfile.File }

// webAddress is nil unless text is an absolute HTTP or HTTPS address.
func webAddress(text string) *url.URL {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" {
		return nil
	}
	if address.Scheme != "http" && address.Scheme != "https" {
		return nil
	}
	return address
}

// checkBaseURL checks an optional address that paths are appended to, and removes its trailing slashes.
func (c checker) checkBaseURL(at string, text *string) {
	*text = strings.TrimRight(*text, "/")
	if *text == "" {
		return
	}
	address := webAddress(*text)
	switch {
	case address == nil || address.User != nil || strings.ContainsAny(*text, "?#"):
		c.Add(at, "must be an address such as http://batchyard:8080, with no user, query or fragment")
	case strings.HasSuffix(*text, "/api/v1"):
		c.Add(at, "must not end in /api/v1; jobs add that themselves")
	}
}

func (c checker) checkWithin(at string, value, least, most int) {
	if value < least || value > most {
		c.Add(at, "must be from %d to %d, not %d", least, most, value)
	}
}

func (c checker) checkPositive(at string, duration time.Duration) {
	if duration <= 0 {
		c.Add(at, "must be longer than 0")
	}
}

func (c checker) checkRequired(at, value string) {
	if strings.TrimSpace(value) == "" {
		c.Add(at, "is required")
	}
}

// checkOneOf accepts an option in any case, and rewrites the value as the option is spelt.
func checkOneOf[S ~string](c checker, at string, value *S, options ...string) {
	match := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, string(*value)) })
	switch {
	case match >= 0:
		*value = S(options[match])
	case *value == "":
		c.Add(at, "is required: use one of %s", strings.Join(options, ", "))
	default:
		c.Add(at, "must be one of %s, not %.100q", strings.Join(options, ", "), *value)
	}
}

func (c checker) checkKnownComponent(at, name string, config *Config) {
	if config.Component(name) != nil {
		return
	}
	var names []string
	for _, component := range config.Components {
		names = append(names, component.Name)
	}
	if nearest := decode.Nearest(name, names); nearest != "" {
		c.Add(at, "no component is named %.100q; did you mean %s?", name, nearest)
	} else {
		c.Add(at, "no component is named %.100q", name)
	}
}

// item is the path of a list's item.
func item(at string, index int) string { return fmt.Sprintf("%s[%d]", at, index) }
