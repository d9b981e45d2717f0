package client

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

const (
	// shownOutputs and shownInputs are the most files that the description of a job lists.
	shownOutputs = 20
	shownInputs  = 10
)

func (c *client) showOutputs(ctx context.Context, job api.JobStatus) {
	files, _ := c.outputsIfAny(ctx, job)
	if len(files) == 0 {
		return
	}
	c.out.Line("")
	shown := files[:min(len(files), shownOutputs)]
	printTable(c, []string{"OUTPUT", "SIZE"}, shown, func(file api.OutputFile) []string {
		return []string{file.Path, display.Bytes(file.Size)}
	})
	if more := len(files) - len(shown); more > 0 {
		c.out.Line("and %d more: batchyard download %s", more, c.nameOn(c.out, job.Name))
	}
}

// showInputs says what the attempts ran with, once for each run of attempts that agree.
// The server leaves all this out for a caller who may not read payloads.
func (c *client) showInputs(attempts []api.Attempt) {
	var before api.Attempt
	for len(attempts) > 0 {
		first := attempts[0]
		alike := 1
		for alike < len(attempts) && sameInputs(first, attempts[alike]) {
			alike++
		}
		heading := fmt.Sprintf("Attempt %d:", first.Attempt)
		if alike > 1 {
			heading = fmt.Sprintf("Attempts %d to %d:", first.Attempt, attempts[alike-1].Attempt)
		}
		if !sameInputs(first, api.Attempt{}) {
			c.out.Line("")
			c.out.Line("%s", heading)
			c.out.Fields([]display.Field{
				{Name: "  Command", Value: commandLine(first.Command)},
				{Name: "  Arguments", Value: commandLine(first.Args)},
				{Name: "  Variables", Value: pairs(first.Variables, shellWord)},
				{Name: "  Files", Value: inputList(first.Files, before.Files)},
			})
		}
		before = first
		attempts = attempts[alike:]
	}
}

func sameInputs(a, b api.Attempt) bool {
	return slices.Equal(a.Command, b.Command) && slices.Equal(a.Args, b.Args) &&
		maps.Equal(a.Variables, b.Variables) && slices.Equal(a.Files, b.Files)
}

// inputList names files. Those that differ from an earlier attempt's come first, and are marked.
func inputList(files, earlier []api.InputFile) string {
	earlierIDs := map[string]string{}
	for _, file := range earlier {
		earlierIDs[file.Path] = file.ID
	}
	var changed, others []string
	for _, file := range files {
		if id, had := earlierIDs[file.Path]; had && id != file.ID {
			changed = append(changed, file.Path+" (changed)")
		} else {
			others = append(others, file.Path)
		}
	}
	return firstFew(slices.Concat(changed, others), shownInputs)
}

// commandLine shows arguments as the program got them, where a request has $$ for each $.
func commandLine(arguments []string) string {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		words[i] = shellWord(strings.ReplaceAll(argument, "$$", "$"))
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// shellWord quotes text if a shell would not take it as one word.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
