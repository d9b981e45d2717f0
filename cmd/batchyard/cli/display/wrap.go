package display

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mattn/go-runewidth"
)

// minWrapWidth is the least room that is worth breaking lines for.
const minWrapWidth = 20

// These match the start of a line, with any spaces before it.
var (
	word         = regexp.MustCompile(`^ *[^ ]+`)
	quotedOrWord = regexp.MustCompile("^ *(?:[^ `]*`[^`]*`[^ ]*|" + shortQuote + "[^ ]*|[^ ]+)")
)

// shortQuote matches a value that may be pasted, such as '0 3 * * *'. It must begin a word, which an apostrophe does not.
const shortQuote = `\(?(?:"[^"]{1,40}"|'[^']{1,40}')`

// commandAtEnd comes before a command that the user may want to paste.
const commandAtEnd = ": batchyard "

// Wrap breaks each line of text between words, so that it fits into width columns. The rest of a line
// is indented as its start is. A word that is too long stays whole, so that a name can be pasted.
func Wrap(text string, width int) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		lines[i] = wrapLine(line, indent, width)
	}
	return strings.Join(lines, "\n")
}

// wrapLine puts indent before each line but the first.
func wrapLine(line, indent string, width int) string {
	room := width - len(indent)
	if runewidth.StringWidth(line) <= width || room < minWrapWidth {
		return line
	}
	var wrapped strings.Builder
	column := 0
	for _, piece := range pieces(line, room) {
		if column > 0 && column+runewidth.StringWidth(piece) > width {
			wrapped.WriteString("\n")
			piece = indent + strings.TrimLeft(piece, " ")
			column = 0
		}
		wrapped.WriteString(piece)
		column += runewidth.StringWidth(piece)
	}
	return wrapped.String()
}

// pieces cuts a line where it may be broken. A command stays together if it has room on a line of its own.
func pieces(line string, room int) []string {
	command := ""
	if at := strings.LastIndex(line, commandAtEnd); at >= 0 && runewidth.StringWidth(line[at+len(": "):]) <= room {
		command = line[at+len(":"):]
		line = strings.TrimSuffix(line, command)
	}
	var all []string
	for {
		piece := quotedOrWord.FindString(line)
		if runewidth.StringWidth(piece) > room {
			piece = word.FindString(line)
		}
		if piece == "" {
			break
		}
		all = append(all, piece)
		line = line[len(piece):]
	}
	if command != "" {
		all = append(all, command)
	}
	return all
}

// HangingLine writes a head and a text. On a terminal, the text's further lines are indented to where it began.
func (s Screen) HangingLine(head, text string) {
	fmt.Fprintln(s, head+s.hang(Safe(text), runewidth.StringWidth(head)))
}

// hang wraps text that begins at a margin.
func (s Screen) hang(text string, margin int) string {
	if !s.IsTerminal() {
		return text
	}
	return strings.ReplaceAll(Wrap(text, s.Width()-margin), "\n", "\n"+strings.Repeat(" ", margin))
}

// Wrap fits text to a terminal. On a pipe it leaves the lines whole, for scripts and logs.
func (s Screen) Wrap(text string) string {
	if !s.IsTerminal() {
		return text
	}
	return Wrap(text, s.Width())
}
