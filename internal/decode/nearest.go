package decode

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

var wordSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// Nearest returns the known name that word most likely stands for, or "" if
// none is close. Case, hyphens and underscores do not count.
func Nearest(word string, known []string) string {
	const longestName = 100
	if len(word) > longestName {
		return ""
	}
	fold := func(name string) string { return wordSeparators.Replace(strings.ToLower(name)) }
	word = fold(word)
	nearest, least := "", max(2, len(word)/3)+1
	for _, name := range known {
		if distance := levenshtein.ComputeDistance(word, fold(name)); distance < min(least, len(word)) {
			nearest, least = name, distance
		}
	}
	if nearest != "" || len(word) < 3 {
		return nearest
	}
	// A name cut short or added to: timeLimit for timeLimitSeconds.
	for _, name := range known {
		folded := fold(name)
		if strings.HasPrefix(folded, word) || len(folded) >= 4 && strings.HasPrefix(word, folded) {
			return name
		}
	}
	return ""
}
