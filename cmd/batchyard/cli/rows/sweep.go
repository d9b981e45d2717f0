package rows

import (
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
	"github.com/batchyard/batchyard/internal/batch"
)

// FileColumn holds each job's own file in a sweep over files.
const FileColumn = "file"

// Axis makes a table of one column from NAME=A,B. As in CSV, a value with a comma goes in double quotes.
func Axis(text string) (*Table, error) {
	name, list, _ := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	if name == "" || blank(list) || strings.Contains(name, "}") || !utf8.ValidString(text) {
		return nil, fmt.Errorf("needs NAME=VALUE,VALUE, not %q", text)
	}
	// With line breaks as commas, the output of a command such as seq can be the list.
	reader := csv.NewReader(strings.NewReader(strings.TrimSpace(list)))
	reader.TrimLeadingSpace = true
	reader.FieldsPerRecord = -1
	lines, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf(`%s has a stray quote: put a value with a comma or a quote in "…", and double its own quotes`, name)
	}

	table := &Table{Columns: []string{name}}
	seen := map[string]bool{}
	for _, value := range slices.Concat(lines...) {
		value = strings.TrimSpace(value)
		if value == "" {
			table.note("%s has an empty value, which makes jobs too", name)
		} else if seen[value] {
			table.note("%s has the value %.40q more than once", name, value)
		}
		seen[value] = true
		table.Rows = append(table.Rows, rowOfOne(name, value, name+"="+value))
	}
	return table, nil
}

// OfFiles makes a row for each item, whose one column is the item's path in the job.
func OfFiles(items []localfiles.Item) *Table {
	table := &Table{Columns: []string{FileColumn}}
	for _, item := range items {
		path := item.Path
		if strings.HasPrefix(path, "-") {
			path = "./" + path // or a program would take it for an option
		}
		row := rowOfOne(FileColumn, path, item.Name)
		row.Files = item.Files
		table.Rows = append(table.Rows, row)
	}
	return table
}

func rowOfOne(column, cell, label string) Row {
	return Row{
		Cells:   map[string]string{column: cell},
		Payload: "{" + jsonString(column) + ":" + jsonString(cell) + "}",
		Label:   strings.Map(folderSafe, label),
	}
}

// folderSafe replaces what would keep a label from naming a folder.
func folderSafe(r rune) rune {
	if r == '/' || r == '\\' || unicode.IsControl(r) {
		return '_'
	}
	return r
}

// Product has a row for each way to take one row from every table. The last table's rows change fastest.
// Only the first table may come from a file, and its notes are the product's.
func Product(tables ...*Table) (*Table, error) {
	if len(tables) == 1 {
		return tables[0], nil
	}
	var sizes []string
	size := 1
	for _, table := range tables {
		sizes = append(sizes, fmt.Sprint(len(table.Rows)))
		size = min(size*len(table.Rows), batch.MaxJobs+1) // the cap keeps it from overflowing
	}
	if size > batch.MaxJobs {
		return nil, fmt.Errorf("the sweep has %s jobs, and a batch holds at most %d", strings.Join(sizes, " × "), batch.MaxJobs)
	}

	product := *tables[0]
	for _, table := range tables[1:] {
		for _, column := range table.Columns {
			if slices.Contains(product.Columns, column) {
				return nil, fmt.Errorf("the sweep has two columns named %q; rename one", column)
			}
		}
		var rows []Row
		for _, first := range product.Rows {
			for _, second := range table.Rows {
				rows = append(rows, first.joined(second))
			}
		}
		product.Columns = slices.Concat(product.Columns, table.Columns)
		product.Rows = rows
	}
	return &product, nil
}

func (r Row) joined(other Row) Row {
	cells := make(map[string]string, len(r.Cells)+len(other.Cells))
	maps.Copy(cells, r.Cells)
	maps.Copy(cells, other.Cells)
	r.Cells = cells
	// The payloads are joined as text, so that a row of JSON keeps its own types and order.
	r.Payload = "{" + joinWithComma(members(r.Payload), members(other.Payload)) + "}"
	r.Label = joinWithComma(r.Label, other.Label)
	if other.Files != nil {
		r.Files = other.Files
	}
	return r
}

// members gives what is between an object's braces.
func members(object string) string {
	object = strings.TrimSpace(object)
	return strings.TrimSpace(object[1 : len(object)-1])
}

// joinWithComma puts a comma between two texts, unless one is empty.
func joinWithComma(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "," + second
}
