// Package rows turns a file of rows, a matrix or a set of files into the jobs of a batch, and a batch's results back into rows.
package rows

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
	"github.com/batchyard/batchyard/internal/decode"
)

// Web applications export such pages under the name of a workbook.
var startsAsMarkup = regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table)\b`)

// A Table is the rows of a file.
type Table struct {
	Columns []string
	Rows    []Row
	// Sheet is the name of the sheet, if the file is a workbook.
	Sheet string
	// Notes say what was skipped or guessed.
	Notes []string

	labelLine int // of a first row that looks like units or column names, or 0
}

// A Row is one job's input.
type Row struct {
	Line    int               // where it starts in the file, or its number in the sheet; 0 if it is from no file
	Cells   map[string]string // by column
	Payload string            // a JSON object

	// Label tells it from the other rows of a matrix or of a sweep over files, as in "rate=0.1,depth=2".
	Label string
	// Files are those that only its jobs get.
	Files []*localfiles.File
}

// Options settle what a file leaves open.
type Options struct {
	// FileName may be empty. Its extension decides between readings that fit equally well.
	FileName   string
	Delimiter  rune // 0 to find it from the content
	HeaderLine int  // 0 to find it from the content
	// NoHeader makes every line a row, with the columns 1, 2 and so on.
	NoHeader bool
	// Sheet names the sheet of a workbook. The default is the first that is not hidden.
	Sheet string
	// Needed are columns that the header is known to have, which helps to find it.
	Needed []string

	// onlyFirstColumn says that there is no header, and that the template uses column 1 alone.
	onlyFirstColumn bool
}

// extension is that of the file's name, in lower case and without a final .gz.
func (o Options) extension() string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(o.FileName), ".gz"))
}

// Read reads CSV, TSV, JSON Lines, a JSON array of objects or an .xlsx
// workbook, which it tells apart by their content.
func Read(data []byte, options Options) (*Table, error) {
	if options.NoHeader {
		options.onlyFirstColumn = slices.Equal(options.Needed, []string{"1"})
		options.Needed = nil // they are numbers, and would match cells
	}
	data, err := decode.Unzip(data)
	if err != nil {
		return nil, err
	}
	table := new(Table)
	if isWorkbook(data) {
		err = table.readWorkbook(data, options)
	} else {
		err = table.readText(data, options)
	}
	return table, err
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// readText reads a file that is no workbook: JSON, or lines of delimited cells.
func (t *Table) readText(data []byte, options Options) error {
	if options.Sheet != "" {
		return errors.New("this is not an .xlsx workbook, so it has no use for --sheet")
	}
	data, windows1252, err := decode.SpreadsheetText(data)
	if err != nil {
		return err
	}
	if windows1252 {
		t.note("the text is not UTF-8, so it is read as Windows-1252: to be sure, save it as CSV UTF-8")
	}
	text := plainLines(string(data))
	switch {
	case startsAsMarkup.MatchString(text):
		return errors.New("this is HTML or XML, not a table: open it in a spreadsheet program, and save it as .xlsx or CSV")
	case !isJSON(text, options.extension()):
		return t.readDelimited(text, options)
	case options.NoHeader:
		return errors.New("this is JSON, whose keys name the columns, so it has no use for --no-header")
	}
	return t.readJSON(text)
}

// plainLines ends every line with \n alone.
func plainLines(text string) string {
	text = strings.TrimSuffix(text, "\x1a") // DOS's end of file
	// Lines that end with \r alone can still have a few \n, inside quoted cells.
	mostlyCarriageReturns := strings.Count(text, "\r") > 2*strings.Count(text, "\n")
	if mostlyCarriageReturns && !strings.Contains(text, "\r\n") {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	// Joining files leaves their byte-order marks at the starts of lines.
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\ufeff", "").Replace(text)
}

// Column finds a column by its name, or else by the one name that differs only in case.
func (t *Table) Column(name string) (string, error) {
	if slices.Contains(t.Columns, name) {
		return name, nil
	}
	var alike []string
	for _, column := range t.Columns {
		if strings.EqualFold(column, name) {
			alike = append(alike, column)
		}
	}
	if len(alike) == 1 {
		return alike[0], nil
	}
	if _, err := strconv.Atoi(name); err == nil {
		return "", fmt.Errorf("there is no column %q; the columns are %.40q, and are numbered only with --no-header",
			name, t.Columns)
	}
	if nearest := decode.Nearest(name, t.Columns); nearest != "" {
		return "", fmt.Errorf("there is no column %q; did you mean %q?", name, nearest)
	}
	if t.Sheet != "" {
		return "", fmt.Errorf("the sheet %q has no column %q, only %.40q: name another with --sheet", t.Sheet, name, t.Columns)
	}
	return "", fmt.Errorf("there is no column %q; the columns are %.40q", name, t.Columns)
}

// jsonString quotes text for JSON, and leaves <, > and & as they are.
func jsonString(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}
