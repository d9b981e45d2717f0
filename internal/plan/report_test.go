package plan

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestCheckReportAcceptsOnlyWhatCanBeStored(t *testing.T) {
	crowded := api.Metrics{}
	for i := range 65 {
		crowded[strconv.Itoa(i)] = 1
	}
	result := func(text string) api.Report { return api.Report{Result: api.Result(text)} }
	for i, test := range []struct {
		report api.Report
		want   string
	}{
		{api.Report{}, ""},
		{api.Report{Progress: new(1.0), Message: strings.Repeat("<", 16_000), Metrics: api.Metrics{"loss": -1}}, ""},
		{result(`["\ud83d\ude00", "\\u0000", "\u00e6", "1e999", 1.5E-300]`), ""},
		{api.Report{Progress: new(math.NaN()), Message: "a\x00"}, "progress message"},
		{api.Report{Metrics: api.Metrics{"a": math.Inf(1), "b": math.NaN(), "": 1}}, `metrics.a metrics.b metrics[""]`},
		{api.Report{Metrics: crowded}, "metrics"},
		{result(`"` + strings.Repeat("x", 16<<10) + `"`), "result"},
		{result(`{"\\\u0000": 1}`), "result"},
		{result(`"\ud83d"`), "result"},
		{result(`"\uDE00\uD83D"`), "result"},
		{result("\"\xff\""), "result"},
		{result(`1e-99999999999999999999`), "result"},
		{result(`{`), "result"},
	} {
		if problems := CheckReport(test.report); fieldsAtFault(problems) != test.want {
			t.Errorf("report %d: got %v, want %s", i, problems, test.want)
		}
	}
}
