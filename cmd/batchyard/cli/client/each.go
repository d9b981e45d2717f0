package client

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
)

// eachFlags are --each and the flags that describe its file.
type eachFlags struct {
	flags      *pflag.FlagSet
	file       string
	idColumn   string
	delimiter  string
	sheet      string
	headerLine int
	noHeader   bool
}

func (f *eachFlags) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVar(&f.file, "each", "", "run a job for each row of this CSV, TSV, JSON Lines or .xlsx `file`")
	flags.StringVar(&f.idColumn, "id-column", "", "take each job's id from this `column`")
	flags.StringVar(&f.delimiter, "delimiter", "", "the `character` between cells, or \"tab\" (default guessed)")
	flags.IntVar(&f.headerLine, "header-line", 0, "the `line` that names the columns (default guessed)")
	flags.BoolVar(&f.noHeader, "no-header", false, "the file has no header; its columns are ${row.1}, ${row.2} and so on")
	flags.StringVar(&f.sheet, "sheet", "", "read the sheet with this `name` (default the first)")
	help.Put(flags, help.ManyJobs, "each")
	help.Put(flags, help.Rows, "id-column", "delimiter", "header-line", "no-header", "sheet")
}

// check finds flags that contradict each other, before any file is read.
func (f *eachFlags) check(templatePath string) error {
	describesFile := f.idColumn != "" || f.delimiter != "" || f.headerLine != 0 || f.noHeader || f.sheet != ""
	switch {
	case f.file == "" && f.flags.Changed("each"):
		return errors.New("--each needs a file")
	case f.file == "" && describesFile:
		return errors.New("--id-column, --delimiter, --header-line, --no-header and --sheet " +
			"describe the file of --each, which is missing")
	case f.noHeader && f.headerLine != 0:
		return errors.New("--no-header and --header-line cannot both be given")
	case f.file == "-" && templatePath == "-":
		return errors.New("the template and the rows cannot both come from standard input")
	case len(f.delimiterRunes()) > 1:
		return fmt.Errorf(`--delimiter must be one character or "tab", not %q`, f.delimiter)
	}
	return nil
}

func (f *eachFlags) delimiterRunes() []rune {
	if f.delimiter == "tab" || f.delimiter == `\t` {
		return []rune{'\t'}
	}
	return []rune(f.delimiter)
}

// read reads the file's rows. needed are columns that it is known to have.
func (f *eachFlags) read(c *client, needed []string) (*rows.Table, error) {
	data, err := c.readFile(f.file)
	if err != nil {
		return nil, err
	}
	options := rows.Options{
		FileName:   f.file,
		HeaderLine: f.headerLine,
		NoHeader:   f.noHeader,
		Sheet:      f.sheet,
		Needed:     needed,
	}
	if f.delimiter != "" {
		options.Delimiter = f.delimiterRunes()[0]
	}
	table, err := rows.Read(data, options)
	if err != nil {
		return nil, inFile(fileName(f.file), err)
	}
	return table, nil
}

func describeTable(table *rows.Table) string {
	size := display.Count(len(table.Rows), "row")
	if table.Sheet != "" {
		size += fmt.Sprintf(" of the sheet %q", table.Sheet)
	}
	return fmt.Sprintf("%s with the columns %.200s", size, strings.Join(table.Columns, ", "))
}
