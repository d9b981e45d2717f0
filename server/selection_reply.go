package server

import (
	"fmt"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/store"
)

const (
	// maxSelectionItems is the contract's limit on a reply's items.
	maxSelectionItems = 1000
	// maxWarningNames keeps a warning to a few lines.
	maxWarningNames = 3
)

var doneWords = map[store.Verb]string{
	store.VerbStop:    "stopping",
	store.VerbSuspend: "suspended",
	store.VerbResume:  "resumed",
	store.VerbDelete:  "deleted",
}

// describeSelected gives the reply to a request on a selection. That of a dry run differs only in its message and dryRun.
func describeSelected(verb store.Verb, chosen store.Selection, result store.Selected, dryRun bool) api.Selection {
	items := append([]api.SelectedItem{}, result.Batches.Items...)
	items = append(items, result.Jobs.Items...)
	return api.Selection{
		Message:   selectionMessage(verb, result, dryRun),
		DryRun:    dryRun,
		Batches:   result.Batches.Count,
		Jobs:      result.Jobs.Count,
		Unchanged: result.Unchanged,
		Items:     items[:min(len(items), maxSelectionItems)],
		Warnings:  append(ownerWarnings(chosen, result), selectionWarnings(result)...),
	}
}

func selectionMessage(verb store.Verb, result store.Selected, dryRun bool) string {
	var changed []string
	if result.Batches.Count > 0 {
		changed = append(changed, countInWords(result.Batches.Count, "batch", "batches"))
	}
	if result.Jobs.Count > 0 {
		changed = append(changed, countInWords(result.Jobs.Count, "job", "jobs"))
	}
	what := strings.Join(changed, " and ")

	var message string
	switch {
	case what == "" && result.Unchanged == 0 && result.Kept.Count == 0:
		return "nothing matches"
	case what == "":
		message = fmt.Sprintf("nothing to %s", verb)
	case dryRun:
		message = fmt.Sprintf("would %s %s", verb, what)
	default:
		message = doneWords[verb] + " " + what
	}
	if result.Unchanged == 0 {
		return message
	}

	why := map[store.Verb]string{
		store.VerbStop:    "already ended",
		store.VerbSuspend: "ended or already suspended",
		store.VerbResume:  "ended or with no hold to lift",
	}[verb]
	return fmt.Sprintf("%s; %d left unchanged (%s)", message, result.Unchanged, why)
}

// ownerWarnings says where a filter that seems to choose one person's work may choose that of several, or of nobody.
func ownerWarnings(chosen store.Selection, result store.Selected) (warnings api.Warnings) {
	if result.UnknownName {
		what := "nothing"
		if chosen.Owner != "" {
			what = "nothing of your own"
		}
		return api.Warnings{fmt.Sprintf("%s in this component was submitted under the name %.100q; "+
			"give one name, which is matched exactly, including its case", what, chosen.SubmittedBy)}
	}
	if chosen.Owner == anonymousOwner || chosen.SubmittedBy == anonymousOwner {
		warnings = append(warnings, "all callers with no token are one owner, so this reaches the work of them all")
	}
	if result.OwnersOfName > 1 {
		warnings = append(warnings, fmt.Sprintf("%d different owners have the name %.100q, and this reaches the work of them all",
			result.OwnersOfName, chosen.SubmittedBy))
	}
	return warnings
}

func selectionWarnings(result store.Selected) (warnings api.Warnings) {
	if result.ReleasedMembers > 0 {
		warnings = append(warnings, fmt.Sprintf("the resume also lifts the own hold of %s of those batches",
			countInWords(result.ReleasedMembers, "member", "members")))
	}
	if result.StillSuspended.Count > 0 {
		warnings = append(warnings, "matching jobs stay suspended until their batch is resumed too, "+
			"which this does not do where other members do not match: "+someNames(result.StillSuspended))
	}
	if result.Kept.Count > 0 {
		warnings = append(warnings, "matching jobs are kept, since a batch is deleted only if its own labels and all its jobs match; "+
			"stop them, or delete their batch by name: "+someNames(result.Kept))
	}
	return warnings
}

func someNames(tally store.Tally) string {
	var names []string
	for _, item := range tally.Items[:min(tally.Count, maxWarningNames)] {
		names = append(names, item.Name)
	}
	if tally.Count <= maxWarningNames {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), tally.Count-maxWarningNames)
}

func countInWords(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}
