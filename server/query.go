package server

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// These list the query parameters of openapi.yaml. tidyQuery drops any other, so a new parameter must be added here.
// TestTablesFollowTheContract fails if one is missing.
var (
	// booleanParameters may be given with no value, which means true.
	booleanParameters = []string{
		"dryRun", "jobs", "follow", "includeRemoving", "includeGenerated", "required", "strict", "suspended", "mine", "daily",
	}
	// listParameters may be repeated, which joins their values with commas.
	listParameters  = []string{"status", "phase", "reason", "condition", "outcome", "selector"}
	otherParameters = []string{
		"jobId", "batchId", "q", "since", "limit", "cursor", "job", "batch",
		"minSucceeded", "timeout", "after", "tail", "attempt", "rank", "search", "id", "path", "sha256",
		"submittedBy", "until", "by", "format", "cluster", "owner",
	}
	allParameters = slices.Concat(booleanParameters, listParameters, otherParameters)
)

const maxParameterBytes = 4096

// tidyQuery rewrites the query in the strict form that the generated code expects.
// That code would silently drop ?dryrun, a bare ?follow, or minSucceeded=80% with its unescaped %.
func (c *call) tidyQuery() error {
	address := c.request.URL
	if address.RawQuery == "" {
		return nil
	}
	tidy := url.Values{}
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		key, value, hasValue := strings.Cut(pair, "=")
		name, known := parameterNamed(unescape(key))
		value = unescape(value)
		if err := c.checkIgnoredParameter(name, value, known); err != nil {
			return err
		}
		if err := c.checkUsageParameter(name); err != nil {
			return err
		}
		if !known {
			continue
		}
		switch {
		case !hasValue && slices.Contains(booleanParameters, name):
			tidy.Add(name, "true")
		case tidy.Has(name) && slices.Contains(listParameters, name):
			tidy[name][0] += "," + value
		default:
			tidy.Add(name, value)
		}
		if !storable(value, maxParameterBytes) || len(tidy.Get(name)) > maxParameterBytes {
			return invalid(name, "must be at most %d bytes of UTF-8 without NUL", maxParameterBytes)
		}
	}
	address.RawQuery = tidy.Encode()
	return nil
}

// unescape leaves text as it is if it is not properly escaped.
func unescape(text string) string {
	plain, err := url.QueryUnescape(text)
	if err != nil {
		return text
	}
	return plain
}

// parameterNamed finds the parameter that a key stands for, whatever its case, dashes and underscores.
func parameterNamed(key string) (name string, known bool) {
	bare := strings.ReplaceAll(strings.ReplaceAll(key, "-", ""), "_", "")
	for _, name := range allParameters {
		if strings.EqualFold(name, bare) {
			return name, true
		}
	}
	return key, false
}

// storable reports whether Postgres takes the text, and whether it has at most limit bytes.
func storable(text string, limit int) bool {
	return len(text) <= limit && utf8.ValidString(text) && !strings.Contains(text, "\x00")
}
