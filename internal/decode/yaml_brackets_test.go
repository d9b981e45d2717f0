package decode

import (
	"slices"
	"testing"
)

func TestADashOrAColonMayEndAValueInBrackets(t *testing.T) {
	for text, want := range map[string][]string{
		"command: [cat, -]":              {"cat", "-"},
		"command: [-,-, a-]":             {"-", "-", "a-"},
		"command: [rclone, ls, remote:]": {"rclone", "ls", "remote:"},
		`command: ["a[1:]", '[-]', -]`:   {"a[1:]", "[-]", "-"},
		"command:\n- |\n  a[1:, -]\n":    {"a[1:, -]\n"},
		`command: ["[-]", "-\uFDD0"]`:    {"[-]", "-\ufdd0"},
	} {
		var got job
		findings, err := Request([]byte(text), &got)
		if err != nil || len(findings.Problems) > 0 || !slices.Equal(got.Command, want) {
			t.Errorf("%q: got %q, %v, %v", text, got.Command, findings, err)
		}
	}
}
