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
	word = foldName(word)
	nearest := ""
	// A longer word may have more mistakes, but never as many as it has letters.
	distanceToBeat := min(max(2, len(word)/3)+1, len(word))
	for _, name := range known {
		distance := levenshtein.ComputeDistance(word, foldName(name))
		if distance < distanceToBeat {
			nearest = name
			distanceToBeat = distance
		}
	}
	if nearest != "" || len(word) < 3 {
		return nearest
	}
	// A name cut short or added to: timeLimit for timeLimitSeconds.
	for _, name := range known {
		folded := foldName(name)
		cutShort := strings.HasPrefix(folded, word)
		addedTo := len(folded) >= 4 && strings.HasPrefix(word, folded)
		if cutShort || addedTo {
			return name
		}
	}
	return ""
}

// Misspelt is a stricter Nearest, for where a wrong match would refuse a request. It returns the known
// name that word is, or is the plural of, or is one keystroke away from, or else "".
func Misspelt(word string, known []string) string {
	word = foldName(word)
	for _, name := range known {
		folded := foldName(name)
		if word == folded || word == folded+"s" || word == folded+"es" {
			return name
		}
	}
	for _, name := range known {
		if oneKeystrokeApart(word, foldName(name)) {
			return name
		}
	}
	return ""
}

// oneKeystrokeApart is true of a letter that is added, lost or wrong, and of two that are swapped.
// A short name, or another first letter, too often makes a word of its own, as in batch and patch.
func oneKeystrokeApart(word, name string) bool {
	if len(name) < 4 || len(word) > len(name)+1 || !strings.HasPrefix(word, name[:1]) {
		return false
	}
	for i := 1; i+1 < len(name); i++ {
		swapped := name[:i] + name[i+1:i+2] + name[i:i+1] + name[i+2:]
		if word == swapped {
			return true
		}
	}
	return levenshtein.ComputeDistance(word, name) == 1
}

func foldName(name string) string { return wordSeparators.Replace(strings.ToLower(name)) }
