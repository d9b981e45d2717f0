package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
	"github.com/batchyard/batchyard/internal/decode"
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
	flags.StringVar(&f.file, "each", "", "make one job for each row of this CSV, TSV, JSON Lines or .xlsx `file`")
	flags.StringVar(&f.idColumn, "id-column", "", "the `column` that gives each job its jobId")
	flags.StringVar(&f.delimiter, "delimiter", "", "the `character` between cells, or \"tab\" (default guessed)")
	flags.IntVar(&f.headerLine, "header-line", 0, "the `line` that names the columns (default guessed)")
	flags.BoolVar(&f.noHeader, "no-header", false, "every line is a row, and the columns are 1, 2 and so on")
	flags.StringVar(&f.sheet, "sheet", "", "the `name` of the workbook's sheet (default the first)")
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

// expand replaces a template with the batch that its rows make.
func (f *eachFlags) expand(c *client, s *submission) error {
	template, err := f.template(c, *s)
	if err != nil {
		return fmt.Errorf("%s: %w", s.source, err)
	}
	data, err := c.readFile(f.file)
	if err != nil {
		return err
	}
	options := rows.Options{
		FileName:   f.file,
		HeaderLine: f.headerLine,
		NoHeader:   f.noHeader,
		Sheet:      f.sheet,
		Needed:     template.Columns(),
	}
	if f.delimiter != "" {
		options.Delimiter = f.delimiterRunes()[0]
	}
	source := &rowSource{name: fileName(f.file)}
	source.table, err = rows.Read(data, options)
	if err != nil {
		return fmt.Errorf("%s: %w", source.name, err)
	}
	batch, err := template.Batch(source.table)
	// The notes come first even after an error, which they may explain.
	for _, note := range source.table.Notes {
		c.warn(source.name + ": " + note)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source.name, err)
	}
	read := display.Count(len(source.table.Rows), "row")
	if source.table.Sheet != "" {
		read += fmt.Sprintf(" of the sheet %q", source.table.Sheet)
	}
	c.say("Read %s with the columns %.200s", read, strings.Join(source.table.Columns, ", "))
	s.isBatch = true
	s.rows = source
	s.body, err = json.Marshal(batch)
	return err
}

// template reads the submitted file as a template. A single job is wrapped in a batch.
func (f *eachFlags) template(c *client, s submission) (*rows.Template, error) {
	var batch api.BatchScheduleDescription
	if s.isBatch {
		if err := c.decodeRequest(s.body, &batch); err != nil {
			return nil, err
		}
		return rows.NewTemplate(batch, f.idColumn)
	}
	var job api.JobScheduleDescription
	// The warnings have been given already, without the one that calls maxParallel unknown.
	findings, err := decode.Request(s.body, &job)
	if err != nil {
		return nil, err
	}
	if len(findings.Problems) > 0 {
		return nil, errors.New(listProblems(findings.Problems))
	}
	// These four are about the request as a whole, so they move to the batch.
	batch.MaxParallel = s.maxParallel
	batch.Priority = job.Priority
	batch.Suspend = job.Suspend
	batch.ReusePods = job.ReusePods
	job.Priority = 0
	job.Suspend = false
	job.ReusePods = nil
	batch.JobScheduleDescriptions = []api.JobScheduleDescription{job}
	return rows.NewTemplate(batch, f.idColumn)
}

// A rowSource is the file that a batch's jobs came from.
type rowSource struct {
	name  string
	table *rows.Table
}

// jobPath matches the start of a field's path in a batch's request, and captures the job's index.
var jobPath = regexp.MustCompile(`^jobScheduleDescriptions\[(\d+)\]\.?`)

// locate names each problem by its row's line, since the user never saw the batch that was sent.
func (r *rowSource) locate(problems []api.FieldError) {
	for i, problem := range problems {
		match := jobPath.FindStringSubmatch(problem.Field)
		if match == nil {
			continue
		}
		index, err := strconv.Atoi(match[1])
		if err != nil || index >= len(r.table.Rows) {
			continue
		}
		line := fmt.Sprintf("line %d of %s", r.table.Rows[index].Line, r.name)
		fieldInJob := strings.TrimPrefix(problem.Field, match[0])
		problems[i].Field = joinNonEmpty(": ", line, fieldInJob)
	}
}
