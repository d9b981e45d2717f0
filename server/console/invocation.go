package console

import (
	"regexp"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// shownInputs is the most of an attempt's own files that its page names.
const shownInputs = 100

// An invocation is what an attempt ran with. The API leaves it out for a visitor who may not read payloads.
type invocation struct {
	Command   string // with its arguments, quoted as for a shell
	OnlyArgs  bool   // whether the image's own command came before them
	Variables api.EnvVars
	Files     []api.InputFile
	MoreFiles int
}

// invocationOf gives nil if there is nothing to show.
func invocationOf(attempt api.Attempt) *invocation {
	words := slices.Concat(attempt.Command, attempt.Args)
	if len(words) == 0 && len(attempt.Variables) == 0 && len(attempt.Files) == 0 {
		return nil
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "$$", "$") // as Kubernetes does before the program gets it
	}
	named := min(len(attempt.Files), shownInputs)
	return &invocation{
		Command:   shellLine(words),
		OnlyArgs:  len(attempt.Command) == 0,
		Variables: attempt.Variables,
		Files:     attempt.Files[:named],
		MoreFiles: len(attempt.Files) - named,
	}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellLine quotes the words that need it, so that a reader sees where each one ends.
func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}
