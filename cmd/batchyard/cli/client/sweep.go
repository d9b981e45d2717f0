package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/rows"
)

const sweepHelp = `--matrix, --each and --each-file each give rows of values, and every row becomes a job. If you give several of
them, every combination does. Write ${row.NAME} where a value belongs: in the command, a variable, a resource or a label.
Put it in single quotes, so that your shell leaves it alone. The job also gets its row as JSON, in $BATCHYARD_PAYLOAD_FILE.`

// staysUnfilled follows a placeholder in the warning about it.
const staysUnfilled = " stays as it is, because there is no --matrix, --each or --each-file to fill it in"

// sweepFlags give the rows that a template is filled in with.
type sweepFlags struct {
	each     eachFlags
	matrix   []string
	eachFile []string
}

func (f *sweepFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.matrix, "matrix", nil,
		"run a job for each value in `NAME=A,B`; if repeated, for each combination")
	flags.StringArrayVar(&f.eachFile, "each-file", nil,
		"run a job for each file in this folder or quoted `pattern`; the job gets the file, and its path is ${row.file}")
	help.Put(flags, help.ManyJobs, "matrix", "each-file")
	f.each.register(flags)
}

func (f *sweepFlags) given() bool {
	return f.each.file != "" || len(f.matrix) > 0 || len(f.eachFile) > 0
}

func (f *sweepFlags) check(templatePath string) error {
	if slices.ContainsFunc(f.eachFile, isBlank) {
		return errors.New("--each-file needs a folder or a pattern")
	}
	return f.each.check(templatePath)
}

// A sweep is the rows that a batch's jobs came from.
type sweep struct {
	table      *rows.Table
	jobsPerRow int
	file       string            // what messages call the file of --each, if there is one
	items      []localfiles.Item // those of --each-file
}

// expand replaces a template's jobs with those that the rows make of them. source is the template's file, if any.
func (f *sweepFlags) expand(ctx context.Context, c *client, d *draft, source string) (*sweep, error) {
	template, err := rows.NewTemplate(d.BatchScheduleDescription, f.each.idColumn)
	if err != nil {
		return nil, inFile(source, err)
	}
	s := &sweep{jobsPerRow: template.JobsPerRow()}
	tables, err := f.axes(c)
	if err != nil {
		return nil, err
	}
	if len(f.eachFile) > 0 {
		var finder localfiles.Finder
		s.items, err = finder.Items(ctx, f.eachFile)
		c.warn(finder.Notes...)
		if err != nil {
			return nil, fmt.Errorf("--each-file: %w", err)
		}
		tables = slices.Insert(tables, 0, rows.OfFiles(s.items))
	}
	var read *rows.Table
	if f.each.file != "" {
		s.file = fileName(f.each.file)
		read, err = f.each.read(c, columnsNotIn(tables, template.Columns()))
		if err != nil {
			return nil, err
		}
		tables = slices.Insert(tables, 0, read)
	}
	s.table, err = rows.Product(tables...)
	if err != nil {
		return nil, err
	}

	if column := rows.BracelessColumn(d.BatchScheduleDescription, s.table); column != "" {
		c.caution(fmt.Sprintf("$row.%s is not filled in; write it with braces, as ${row.%[1]s}", column))
	}
	d.BatchScheduleDescription, err = template.Batch(s.table)
	// The notes come first even after an error, which they may explain.
	for _, note := range s.table.Notes {
		c.warn(joinNonEmpty(": ", s.file, note))
	}
	if err != nil {
		return nil, inFile(s.file, err)
	}
	if read != nil {
		c.say("Read %s", describeTable(read))
	}
	return s, nil
}

// axes makes a table of each --matrix. As with any flag, the last one with a name counts.
func (f *sweepFlags) axes(c *client) ([]*rows.Table, error) {
	var axes []*rows.Table
	for _, text := range f.matrix {
		axis, err := rows.Axis(text)
		if err != nil {
			return nil, fmt.Errorf("--matrix %w", err)
		}
		for _, note := range axis.Notes {
			c.warn("--matrix " + note)
		}
		axis.Notes = nil
		axes = slices.DeleteFunc(axes, func(earlier *rows.Table) bool { return slices.Equal(earlier.Columns, axis.Columns) })
		axes = append(axes, axis)
	}
	return axes, nil
}

// columnsNotIn gives the columns that none of the tables has.
func columnsNotIn(tables []*rows.Table, columns []string) []string {
	return slices.DeleteFunc(columns, func(column string) bool {
		return slices.ContainsFunc(tables, func(table *rows.Table) bool { return strings.EqualFold(table.Columns[0], column) })
	})
}

// row gives the row of the job at an index. With a count there can be more jobs than rows, and the rows then repeat.
func (s *sweep) row(index int) rows.Row {
	return s.table.Rows[index/s.jobsPerRow%len(s.table.Rows)]
}

// describeJob says where the job at an index came from, as in "line 3 of sites.csv: rate=0.1".
func (s *sweep) describeJob(index int) string {
	row := s.row(index)
	line := ""
	if row.Line > 0 {
		line = fmt.Sprintf("line %d of %s", row.Line, s.file)
	}
	description := ""
	if s.jobsPerRow > 1 {
		description = fmt.Sprintf("%s[%d]", jobListField, index%s.jobsPerRow)
	}
	return joinNonEmpty(": ", line, row.Label, description)
}
