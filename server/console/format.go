package console

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html/template"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/usagetext"
)

// functions are what the templates can call, besides the methods of a view.
var functions = template.FuncMap{
	"number":     number,
	"quantity":   quantity,
	"byteSize":   byteSize,
	"sentence":   sentence,
	"indent":     indent,
	"progress":   progress,
	"finished":   finished,
	"badgeText":  badgeText,
	"runBadge":   runBadge,
	"percent":    percentDone,
	"metric":     metric,
	"usage":      usagetext.Of,
	"usageName":  usageName,
	"budgetTone": budgetTone,
	"openEnded":  openEnded,
	"howFar":     howFar,
	"newKey":     rand.Text,
	"statusText": http.StatusText,
	"split":      strings.Split,
	"suffix":     suffix,
	"list":       func(values ...any) []any { return values },
	"int":        func(n int64) int { return int(n) },
	"odd":        func(n int) bool { return n%2 == 1 },
}

// suffix gives the last part of a batch's or a job's name, which serves as its short id.
func suffix(name string) string { return name[strings.LastIndex(name, "-")+1:] }

// number groups digits in threes.
func number(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// quantity gives "1 job" or "1,000 jobs".
func quantity(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return number(n) + " " + noun
}

// byteSize gives "512 B", "1.5 KiB" or "2.0 GiB".
func byteSize(bytes int64) string {
	if bytes < 1<<10 {
		return fmt.Sprintf("%d B", bytes)
	}
	size := float64(bytes) / (1 << 10)
	for _, unit := range []string{"KiB", "MiB", "GiB"} {
		if size < 1023.95 { // any more would be rounded up to 1024.0
			return fmt.Sprintf("%.1f %s", size, unit)
		}
		size /= 1 << 10
	}
	return fmt.Sprintf("%.1f TiB", size)
}

// percentDone keeps 0% for work that has not begun, and 100% for work that is done.
func percentDone(share float64) string {
	tenths := math.Round(1000 * share)
	switch {
	case tenths == 0 && share > 0:
		return "<0.1%"
	case tenths == 1000 && share < 1:
		return ">99.9%"
	}
	return strconv.FormatFloat(tenths/10, 'f', -1, 64) + "%"
}

// metric writes a number as the API does: every digit, with an exponent only for the very large and the very small.
func metric(value float64) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

// sentence gives one of the API's messages a capital.
func sentence(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func indent(value json.RawMessage) (string, error) {
	var text bytes.Buffer
	err := json.Indent(&text, value, "", "  ")
	return text.String(), err
}

func finished(c api.Counts) int { return c.Succeeded + c.Failed + c.Stopped }

// openEnded reports whether nobody knows yet how many jobs a batch will run, and so what share of it is done.
func openEnded(b api.BatchStatus) bool {
	return b.Open || b.Until != "" && b.Condition != api.ConditionCompleted
}

// howFar says how many of a batch's jobs have finished.
func howFar(b api.BatchStatus) string {
	done := number(finished(b.Counts))
	switch {
	case b.Open && b.Counts.Total == 0:
		return "No jobs yet"
	case b.Open:
		return fmt.Sprintf("%s finished, of %s so far", done, number(b.Counts.Total))
	case openEnded(b):
		return fmt.Sprintf("%s finished, of at most %s", done, number(int(b.Count)))
	case b.Counts.Total == 0:
		return "No jobs"
	default:
		return fmt.Sprintf("%s of %s finished", done, number(b.Counts.Total))
	}
}

// badgeText sums a batch up in one word. Its `status` would not do, since that is Completed whether or not it failed.
func badgeText(b api.BatchStatus) string {
	if b.Reason == batch.ReasonSetAside {
		return b.Reason
	}
	if b.Suspended && b.Outcome == "" {
		return "Suspended"
	}
	if b.Reason == batch.ReasonScheduled && b.Condition == api.ConditionWaiting {
		return b.Reason
	}
	return cmp.Or(string(b.Outcome), string(b.Condition))
}

// duration writes a length of time in its two largest units, as in "3h 20m".
func duration(d time.Duration) string {
	seconds := max(0, int(d.Seconds()))
	switch {
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm %ds", seconds/60, seconds%60)
	case seconds < 86400:
		return fmt.Sprintf("%dh %dm", seconds/3600, seconds%3600/60)
	default:
		return fmt.Sprintf("%dd %dh", seconds/86400, seconds%86400/3600)
	}
}

// timeOf reads an optional time, which the API has both as a *time.Time and as a time.Time that may be zero.
func timeOf(value any) time.Time {
	if pointer, ok := value.(*time.Time); ok && pointer != nil {
		return *pointer
	}
	moment, _ := value.(time.Time)
	return moment
}

// Took is the time from a start to an end, or to now.
func (v *visit) Took(start, end any) string {
	if timeOf(start).IsZero() {
		return "–"
	}
	return duration(cmp.Or(timeOf(end), v.Now).Sub(timeOf(start)))
}

// A moment is a time as a page shows it: "5m ago", with the exact time as a tooltip.
type moment struct{ Exact, Relative string }

// When describes a time, or gives nil for none.
func (v *visit) When(value any) *moment {
	at := timeOf(value)
	if at.IsZero() {
		return nil
	}
	exact := at.Format(time.RFC3339)
	if at.After(v.Now.Add(time.Second)) {
		// Someone who waits for it would be misled by "in 1h" for 1h 59m.
		return &moment{Exact: exact, Relative: "in " + duration(at.Sub(v.Now))}
	}
	largestUnit, _, _ := strings.Cut(duration(v.Now.Sub(at)), " ")
	return &moment{Exact: exact, Relative: largestUnit + " ago"}
}

// Clock writes a time as the clocks of a zone show it, as in "Mon 1 Mar 22:00 CET". It gives nothing for no time.
func (v *visit) Clock(at time.Time, zone string) string {
	if at.IsZero() {
		return ""
	}
	location, err := time.LoadLocation(zone)
	if err != nil {
		location = time.UTC // the text names its zone, so it stays true
	}
	at = at.In(location)
	if at.Year() != v.Now.In(location).Year() {
		return at.Format("Mon 2 Jan 2006 15:04 MST")
	}
	return at.Format("Mon 2 Jan 15:04 MST")
}

// Awaits reports whether a start time is still to come.
func (v *visit) Awaits(startAt time.Time) bool { return startAt.After(v.Now) }
