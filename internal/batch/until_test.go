package batch

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestUntilReadsCountsAndMetrics(t *testing.T) {
	counts := api.Counts{Succeeded: 6, Failed: 3, Stopped: 1, Active: 2}
	metrics := map[string]Metric{"loss": {Min: 0.5, Max: 3, Sum: 8, Count: 4}, "f1-score": {Max: 1, Count: 1}, "withdrawn": {}}
	for expr, want := range map[string]bool{
		"succeeded >= 6 && active == 2 && finished == 10": true,
		"succeeded > 6.5":                                    false,
		"failed / finished > 0.25":                           true,
		"metrics.loss.min < 1":                               true,
		"metrics.loss.mean == 2 && metrics.loss.count == 4":  true,
		"metrics.loss.max * 2 == metrics.loss.sum - 2":       true,
		"metrics.loss.count < succeeded && -1 < failed":      true,
		`metrics["f1-score"]["max"] in [1, 2.5]`:             true,
		"metrics.other.min < 1":                              false,
		"!(metrics.other.min < 1)":                           false,
		"metrics.withdrawn.min < 1":                          false,
		"metrics.other.min < 1 || succeeded == 6":            true,
		"(failed - 3) / (failed - 3) > 0 && succeeded == 60": false,
	} {
		until, err := CompileUntil(expr)
		if err != nil {
			t.Errorf("%s: %v", expr, err)
		} else if until.Holds(counts, metrics) != want {
			t.Errorf("%s: want %v", expr, want)
		}
	}
}

func TestUntilRefusesWhatCouldNeverHold(t *testing.T) {
	for expr, want := range map[string]string{
		"":                                    "Syntax error",
		"succeeded >":                         "at column 12",
		"successes > 1":                       "use succeeded, failed",
		"succeeded":                           "must be true or false",
		"succeeded > 'a'":                     "no matching overload",
		"metrics.loss.avg < 1":                "one of .min, .max, .mean",
		"metrics.loss < 1":                    "one of .min",
		"size(metrics) > 0":                   "read a metric as",
		"[1, 2].all(n, n > 0)":                "undeclared reference",
		strings.Repeat("true && ", 200) + "1": "the limit is 1024",
	} {
		if _, err := CompileUntil(expr); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %s", expr, err, want)
		}
	}
}
