// Package rows turns a file of rows into the jobs of a batch, and a batch's results back into rows.
package rows

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/batchyard/batchyard/internal/decode"
)

// A Table is the rows of a file.
type Table struct {
	Columns []string
	Rows    []Row
	// Notes say what was skipped or guessed.
	Notes []string
}

// A Row is one job's input.
type Row struct {
	Line    int
	Cells   map[string]string
	Payload string // a JSON object
}

// Options settle what a CSV file leaves open. The zero value guesses.
type Options struct {
	Delimiter  rune
	HeaderLine int
	// Needed are columns that the header is known to have, which helps to find it.
	Needed []string
}

// Read reads CSV, TSV, JSON Lines or a JSON array of objects, which it tells apart by their content.
func Read(data []byte, options Options) (*Table, error) {
	table := new(Table)
	text, err := table.decodeText(data)
	if err != nil {
		return nil, err
	}
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") && strings.HasPrefix(strings.TrimSpace(start[1:]), "{") {
		err = table.readJSON(text)
	} else {
		err = table.readDelimited(text, options)
	}
	if err == nil && len(table.Rows) == 0 {
		err = errors.New("there are no rows: the file needs a header and at least one row below it")
	}
	return table, err
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

func (t *Table) decodeText(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return "", errors.New("this is a workbook or an archive, not text: save the sheet as CSV")
	}
	data, err := decode.Unzip(data)
	if err == nil {
		data, err = decode.Text(data)
	}
	if err != nil {
		return "", err
	}
	if at := bytes.IndexByte(data, 0); at >= 0 {
		return "", fmt.Errorf("line %d has a NUL byte, so this is not a text file: save it as CSV in UTF-8", lineAt(string(data), at))
	}
	if !utf8.Valid(data) {
		// Windows-1252 text is almost never valid UTF-8 by chance, so a file with both has been mixed.
		if at := bytes.IndexFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }); at >= 0 {
			return "", fmt.Errorf("line %d is UTF-8 but line %d is not: save the whole file as UTF-8",
				lineAt(string(data), at), lineAt(string(data), bytes.IndexRune(data, utf8.RuneError)))
		}
		t.note("the text is not UTF-8, so it is read as Windows-1252")
		if data, err = charmap.Windows1252.NewDecoder().Bytes(data); err != nil {
			return "", err
		}
	}
	text := strings.TrimSuffix(string(data), "\x1a") // DOS's end of file
	if strings.Count(text, "\r") > 2*strings.Count(text, "\n") && !strings.Contains(text, "\r\n") {
		return strings.ReplaceAll(text, "\r", "\n"), nil
	}
	// Joining files leaves their byte-order marks at the starts of lines.
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\ufeff", "").Replace(text), nil
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// Column finds a column by its name, or else by the one name that differs only in case.
func (t *Table) Column(name string) (string, error) {
	if slices.Contains(t.Columns, name) {
		return name, nil
	}
	alike := slices.DeleteFunc(slices.Clone(t.Columns), func(column string) bool { return !strings.EqualFold(column, name) })
	if len(alike) == 1 {
		return alike[0], nil
	}
	if nearest := decode.Nearest(name, t.Columns); nearest != "" {
		return "", fmt.Errorf("there is no column %q; did you mean %q?", name, nearest)
	}
	return "", fmt.Errorf("there is no column %q; the columns are %.40q", name, t.Columns)
}

func jsonString(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}
