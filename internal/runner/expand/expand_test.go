package expand

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestExpandFollowsKubernetes(t *testing.T) {
	variables := map[string]string{"A": "a", "EMPTY": "", "REF": "$(A)"}
	for text, want := range map[string]string{
		"$(A)-$(A)": "a-a", "x$(EMPTY)y": "xy", "$(REF)": "$(A)", "$(B)": "$(B)", "$()": "$()",
		"$$(A)": "$(A)", "$$$(A)": "$a", "$$$$": "$$", "$A": "$A", "a$": "a$",
		"$(A": "$(A", "$(A $$": "$(A $", "$(B$(A))": "$(B$(A))",
	} {
		if got := References(text, variables); got != want {
			t.Errorf("References(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestDoublingDollarsPreventsExpansion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("$()Aæ"))).Draw(t, "text")
		if got := References(strings.ReplaceAll(text, "$", "$$"), map[string]string{"A": "a"}); got != text {
			t.Fatalf("got %q", got)
		}
	})
}
