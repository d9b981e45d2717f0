package console

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
)

var functions = template.FuncMap{
	"number": number, "quantity": quantity, "sentence": sentence, "indent": indent,
	"progress": progress, "finished": finished, "standing": standing,
	"newKey": rand.Text, "statusText": http.StatusText, "lower": strings.ToLower, "split": strings.Split,
	"list":    func(values ...any) []any { return values },
	"odd":     func(n int) bool { return n%2 == 1 },
	"percent": func(share *float64) string { return fmt.Sprintf("%.0f%%", 100**share) },
	"suffix":  func(name string) string { return name[strings.LastIndex(name, "-")+1:] },
}

// number groups digits in threes.
func number(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func quantity(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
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

// standing is a batch's one word. Its `status` is not, since that is Completed whether or not it failed.
func standing(b api.BatchStatus) string {
	if b.Suspended && b.Outcome == "" {
		return "Suspended"
	}
	return cmp.Or(string(b.Outcome), string(b.Condition))
}

// duration keeps the two largest units.
func duration(d time.Duration) string {
	switch seconds := max(0, int(d.Seconds())); {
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

// timeOf reads either of the API's kinds of optional time.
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

type moment struct{ Exact, Relative string }

// When describes a time, or gives nil for none.
func (v *visit) When(value any) *moment {
	at := timeOf(value)
	if at.IsZero() {
		return nil
	}
	relative, _, _ := strings.Cut(duration(v.Now.Sub(at).Abs()), " ")
	if at.After(v.Now.Add(time.Second)) {
		return &moment{at.Format(time.RFC3339), "in " + relative}
	}
	return &moment{at.Format(time.RFC3339), relative + " ago"}
}
