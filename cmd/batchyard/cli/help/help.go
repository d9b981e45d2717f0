// Package help lays out --help: examples first, flags grouped by task, and all of it within the terminal's width.
package help

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// widest keeps lines easy to read in a wide terminal. A pipe gets this width too, since it often leads to a pager.
const widest = 80

// A Topic is the heading of some flags.
type Topic string

// The topics. A flag with none comes under General.
const (
	General    Topic = "Flags"
	Files      Topic = "Files"
	ManyJobs   Topic = "Many jobs"
	Rows       Topic = "How to read the file of --each"
	EachJob    Topic = "What each job gets"
	Start      Topic = "When to start"
	OpenBatch  Topic = "Adding jobs as they come"
	Safety     Topic = "Checks and retries"
	Connection Topic = "Connection"
)

var topicOrder = []Topic{General, Files, ManyJobs, EachJob, Start, OpenBatch, Rows, Safety, Connection}

const topicAnnotation = "help topic"

// Put files flags under a topic. They must be defined already.
func Put(flags *pflag.FlagSet, topic Topic, names ...string) {
	for _, name := range names {
		if err := flags.SetAnnotation(name, topicAnnotation, []string{string(topic)}); err != nil {
			panic(err)
		}
	}
}

// Print is the help function of every command.
func Print(cmd *cobra.Command, _ []string) {
	screen := display.NewScreen(cmd.OutOrStdout())
	width := widest
	if screen.IsTerminal() {
		width = min(width, screen.Width())
	}
	fmt.Fprint(screen, Text(cmd, width))
}

// Text gives a command's help. The first paragraph of its description comes before the examples, and the rest after.
func Text(cmd *cobra.Command, width int) string {
	summary, details, _ := strings.Cut(reflow(cmp.Or(cmd.Long, cmd.Short), width), "\n\n")
	sections := []string{summary, section("Examples", cmd.Example), section("Usage", usageLines(cmd)), details}
	sections = append(sections, commandSections(cmd, width)...)
	for _, topic := range topicOrder {
		sections = append(sections, section(string(topic), flagsOf(cmd, topic).FlagUsagesWrapped(width)))
	}
	if cmd.HasAvailableSubCommands() {
		sections = append(sections, fmt.Sprintf("For a command's flags and examples: %s COMMAND --help", cmd.CommandPath()))
	}

	var text []string
	for _, s := range sections {
		if s != "" {
			text = append(text, s)
		}
	}
	return strings.Join(text, "\n\n") + "\n"
}

// section is empty if it has no body.
func section(title, body string) string {
	if body == "" {
		return ""
	}
	return title + ":\n" + strings.TrimRight(body, "\n")
}

// reflow joins the lines of each paragraph, and breaks them again at the width. Indented text stays as it is.
func reflow(text string, width int) string {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	for i, paragraph := range paragraphs {
		if strings.TrimLeft(paragraph, " \t") == paragraph {
			paragraphs[i] = display.Wrap(strings.ReplaceAll(paragraph, "\n", " "), width)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

func usageLines(cmd *cobra.Command) string {
	if cmd.HasAvailableSubCommands() {
		return "  " + cmd.CommandPath() + " COMMAND"
	}
	lines := "  " + cmd.UseLine()
	if len(cmd.Aliases) > 0 {
		lines += "\n  Also called: " + strings.Join(cmd.Aliases, ", ")
	}
	return lines
}

// commandSections lists the subcommands by group, and last those that have none.
func commandSections(cmd *cobra.Command, width int) []string {
	nameWidth := 0
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			nameWidth = max(nameWidth, len(child.Name()))
		}
	}
	margin := strings.Repeat(" ", nameWidth+4)
	list := func(groupID string) string {
		var lines strings.Builder
		for _, child := range cmd.Commands() {
			if child.GroupID == groupID && child.IsAvailableCommand() {
				short := strings.ReplaceAll(display.Wrap(child.Short, width-len(margin)), "\n", "\n"+margin)
				fmt.Fprintf(&lines, "  %-*s  %s\n", nameWidth, child.Name(), short)
			}
		}
		return lines.String()
	}

	var sections []string
	for _, group := range cmd.Groups() {
		sections = append(sections, section(group.Title, list(group.ID)))
	}
	if len(cmd.Groups()) > 0 {
		return append(sections, section("Other commands", list("")))
	}
	return []string{section("Commands", list(""))}
}

// flagsOf gives a command's flags under one topic, in the order of their definition.
func flagsOf(cmd *cobra.Command, topic Topic) *pflag.FlagSet {
	chosen := pflag.NewFlagSet("", pflag.ContinueOnError)
	chosen.SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		own := General
		if annotation := flag.Annotations[topicAnnotation]; len(annotation) > 0 {
			own = Topic(annotation[0])
		}
		if own == topic && flag.Name != "help" {
			chosen.AddFlag(flag)
		}
	})
	return chosen
}
