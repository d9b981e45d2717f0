package config

import (
	"strings"
	"testing"
)

func TestUsageLabelsAreFewDistinctLabelNames(t *testing.T) {
	mustParse(t, minimal+"usageLabels: [team, example.com/project]")
	for labels, want := range map[string]string{
		`[team, "cost centre"]`:       "usageLabels[1]: \"cost centre\" is not a label name",
		`[""]`:                        "usageLabels[0]: \"\" is not a label name",
		`[team, run, team]`:           "usageLabels[2]: \"team\" is listed twice",
		`[a, b, c, d, e, f, g, h, i]`: "usageLabels: has 9 labels; the limit is 8",
	} {
		_, err := Parse([]byte(minimal + "usageLabels: " + labels))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", labels, err, want)
		}
	}
}
