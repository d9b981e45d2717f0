package console

import (
	"strings"
	"testing"
)

func TestARequestKeepsItsValuesAndShortPartsStayOnOneLine(t *testing.T) {
	long := strings.Repeat("x", longestInlineValue)
	got, err := layOutRequest([]byte(`{"args":[],"command":["sh","-c","a \u003eb"],"count":9007199254740993,"variables":{"A":"` + long + `"}}`))
	want := `{
  "args": [],
  "command": ["sh", "-c", "a >b"],
  "count": 9007199254740993,
  "variables": {
    "A": "` + long + `"
  }
}`
	if err != nil || got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}
