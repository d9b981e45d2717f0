package server

import (
	"bytes"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/usagecsv"
	"github.com/batchyard/batchyard/store"
)

// defaultUsagePeriod is how far back usage goes when since is left out.
const defaultUsagePeriod = 30 * batch.Day

// GetUsage sums up what the component's jobs requested, times how long they ran.
func (s *Server) GetUsage(_ http.ResponseWriter, r *http.Request, params api.GetUsageParams) {
	c := callOf(r)
	var p parser
	query := store.UsageQuery{
		Component: c.component.Name,
		Label:     p.usageLabel(params.By, c.policy.config.UsageLabels),
		Owner:     c.ownerScope(api.RoleViewer),
		Daily:     orElse(params.Daily, false),
	}
	query.First, query.Last = p.usagePeriod(params.Since, params.Until, time.Now())
	asCSV := p.wantsCSV(params.Format, r.Header.Get("Accept"))
	if err := p.err(); err != nil {
		c.fail(err)
		return
	}

	rows, err := s.store.Usage(c.ctx, query)
	c.Header().Add("Vary", "Accept")
	if err != nil || !asCSV {
		c.answer(rows, err)
		return
	}
	var body bytes.Buffer
	if err := usagecsv.Write(&body, rows, usagecsv.Columns{Day: query.Daily, Owner: query.Label == ""}); err != nil {
		c.fail(err)
		return
	}
	c.Header().Set("Content-Disposition", `attachment; filename="usage.csv"`)
	c.send(http.StatusOK, "text/csv; charset=utf-8", body.Bytes())
}

// checkUsageParameter refuses what other reads would ignore. Sums for another period or user would look like the right ones.
func (c *call) checkUsageParameter(name string) error {
	taken := []string{"since", "until", "by", "daily", "format"}
	if c.route != "/usage" || name == "" || slices.Contains(taken, name) {
		return nil
	}
	return invalid(name, "is not a parameter of this route, which takes %s", strings.Join(taken, ", "))
}

// usageLabel reads the parameter by. It gives the empty label for a sum by owner.
func (p *parser) usageLabel(by *string, listed []string) string {
	text := orElse(by, "")
	label, isLabel := strings.CutPrefix(text, "label:")
	switch {
	case text == "" || text == "owner":
		return ""
	case !isLabel:
		p.refuse("by", "%.100q is neither owner nor label:KEY, such as label:team", text)
	case len(listed) == 0:
		p.refuse("by", "usage is not kept by the label %.100q, since the configuration has no usageLabels", label)
	case !slices.Contains(listed, label):
		p.refuse("by", "usage is not kept by the label %.100q; the configuration's usageLabels are %s",
			label, strings.Join(listed, ", "))
	}
	return label
}

// usagePeriod reads since and until, and gives the first day and the last.
func (p *parser) usagePeriod(since, until *string, now time.Time) (first, last time.Time) {
	problemsBefore := len(p.problems)
	first = p.day("since", since, now.Add(-defaultUsagePeriod), now)
	last = p.day("until", until, now, now)
	if len(p.problems) > problemsBefore || !last.Before(first) {
		return first, last
	}

	firstText := first.Format(time.DateOnly)
	lastText := last.Format(time.DateOnly)
	switch {
	case orElse(until, "") == "":
		p.refuse("since", "%s is after today, which is %s in UTC", firstText, lastText)
	case orElse(since, "") == "":
		p.refuse("until", "%s is before since, which is 30 days ago (%s) unless you give it", lastText, firstText)
	default:
		p.refuse("until", "%s is before since, %s", lastText, firstText)
	}
	return first, last
}

// day reads a date, a time, or a duration before now, and gives its day in UTC.
func (p *parser) day(name string, given *string, otherwise, now time.Time) time.Time {
	text := orElse(given, "")
	if text == "" {
		return batch.DayOf(otherwise)
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		// An unescaped + arrives as a space.
		moment, err := time.Parse(layout, strings.ReplaceAll(text, " ", "+"))
		if err == nil {
			return batch.DayOf(moment)
		}
	}
	// A bare number is refused, because it could be days ago, a year or a Unix time.
	ago, ok := parseDuration(text)
	if !ok || isBareNumber(text) {
		p.refuse(name, "%.100q is not a date such as 2026-05-01, a time such as 2026-05-01T09:00:00Z or a duration such as 7d", text)
	}
	return batch.DayOf(now.Add(-ago))
}

// wantsCSV goes by the parameter format. Without that, it goes by which of CSV and JSON the Accept header names first.
func (p *parser) wantsCSV(format *string, accept string) bool {
	switch text := orElse(format, ""); strings.ToLower(text) {
	case "csv":
		return true
	case "json":
		return false
	case "":
	default:
		p.refuse("format", "%.100q is neither json nor csv", text)
	}

	for accepted := range strings.SplitSeq(accept, ",") {
		mediaType, parameters, _ := mime.ParseMediaType(accepted)
		if parameters["q"] != "0" && (mediaType == "text/csv" || mediaType == "application/json") {
			return mediaType == "text/csv"
		}
	}
	return false
}
