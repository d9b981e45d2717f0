package decode

import (
	"slices"
	"testing"
)

// Release 1.0.0 and kubectl take all of these, though YAML 1.2 does not.
func TestRequestsKeepTheLenientGrammar(t *testing.T) {
	for text, want := range map[string][]string{
		"command: [cat, -]":                               {"cat", "-"},
		"command: [-,-, a-]":                              {"-", "-", "a-"},
		"command: [rclone, ls, remote:]":                  {"rclone", "ls", "remote:"},
		"command: [ls]#note":                              {"ls"},
		"command:\n- 'ls'#note":                           {"ls"},
		"command:\n- |#note\n  ls\n":                      {"ls\n"},
		"command: [ls]\nresources:\n  limits: {\ncpu: 1}": {"ls"},
	} {
		var got job
		findings, err := Request([]byte(text), &got)
		if err != nil || len(findings.Problems) > 0 || !slices.Equal(got.Command, want) {
			t.Errorf("%q: got %q, %v, %v", text, got.Command, findings, err)
		}
	}
}
