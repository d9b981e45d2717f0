package rows

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// placeholder matches ${row.COLUMN}.
var placeholder = regexp.MustCompile(`\$\{row\.([^}]*)\}`)

// A Template is a batch whose one job stands for every row.
type Template struct {
	batch    api.BatchScheduleDescription
	job      api.JobScheduleDescription
	idColumn string
}

// NewTemplate checks that a request can serve as a template. idColumn may be empty.
func NewTemplate(batch api.BatchScheduleDescription, idColumn string) (*Template, error) {
	if n := len(batch.JobScheduleDescriptions); n != 1 {
		return nil, fmt.Errorf("with --each there must be one job description, as the template for every row, not %d", n)
	}
	t := &Template{batch: batch, job: batch.JobScheduleDescriptions[0], idColumn: idColumn}
	if t.job.Payload != "" || t.job.PayloadBase64 != nil || t.job.PayloadSecretRef != nil {
		return nil, errors.New("with --each the row is the payload, so the template cannot have one")
	}
	// A placeholder that is left once the job has been filled in is in a field that fill does not reach.
	filled := fill(t.job, func(string) string { return "" })
	batch.JobScheduleDescriptions = []api.JobScheduleDescription{filled}
	rest, err := json.Marshal(batch)
	if stray := placeholder.Find(rest); stray != nil {
		return t, fmt.Errorf("%s is where no row can fill it in: "+
			"use it in the job's own command, args, variables, resources, labels, jobId, image, imageTagName or node", stray)
	}
	return t, err
}

// Columns names the columns that the template uses.
func (t *Template) Columns() []string {
	var columns []string
	if t.idColumn != "" {
		columns = append(columns, t.idColumn)
	}
	// Filling in a copy of the job asks for each column that it uses.
	fill(t.job, func(column string) string {
		columns = append(columns, column)
		return ""
	})
	slices.Sort(columns)
	return slices.Compact(columns)
}

// Batch makes one job for each row. It adds its own doubts to the table's notes.
func (t *Template) Batch(table *Table) (api.BatchScheduleDescription, error) {
	batch := t.batch
	needed := t.Columns()
	columns := map[string]string{} // the table's spelling of each name in the template
	for _, name := range needed {
		column, err := table.Column(name)
		if err != nil {
			return batch, err
		}
		columns[name] = column
	}
	if t.idColumn != "" {
		if err := table.checkIDs(columns[t.idColumn]); err != nil {
			return batch, err
		}
	}
	batch.Count = t.count(table)
	batch.JobScheduleDescriptions = make([]api.JobScheduleDescription, len(table.Rows))
	for i, row := range table.Rows {
		for _, name := range needed {
			if _, ok := row.Cells[columns[name]]; !ok {
				return batch, fmt.Errorf("the row on line %d has no %q", row.Line, columns[name])
			}
		}
		job := fill(t.job, func(name string) string { return row.Cells[columns[name]] })
		job.Payload = row.Payload
		if t.idColumn != "" {
			job.JobID = row.Cells[columns[t.idColumn]]
		}
		batch.JobScheduleDescriptions[i] = job
	}
	return batch, nil
}

// count gives the batch's count, or nil where the server's default is one job for each row.
func (t *Template) count(table *Table) *int32 {
	rows := int32(len(table.Rows))
	given := t.batch.Count
	if given == nil && t.batch.Until != "" {
		return &rows // with no count, the server would repeat the rows until the condition is met
	}
	if given != nil && *given > 0 && *given < rows {
		table.note("the template's count lets only the first %d of the %d rows run", *given, rows)
	}
	return given
}

// Literal keeps Kubernetes from expanding $(NAME) and $$ in an argument.
func Literal(argument string) string { return strings.ReplaceAll(argument, "$", "$$") }

// fill returns a copy of job with each placeholder replaced by its cell.
func fill(job api.JobScheduleDescription, cell func(column string) string) api.JobScheduleDescription {
	text := substitution(cell)
	argument := substitution(func(column string) string { return Literal(cell(column)) })
	job.JobID = text(job.JobID)
	job.Image = text(job.Image)
	job.ImageTagName = text(job.ImageTagName)
	job.Command = fillList(job.Command, argument)
	job.Args = fillList(job.Args, argument)
	job.Variables = fillMap(job.Variables, text)
	job.Labels = fillMap(job.Labels, text)
	if r := job.Resources; r != nil {
		job.Resources = &api.Resources{Requests: fillMap(r.Requests, text), Limits: fillMap(r.Limits, text)}
	}
	if n := job.Node; n != nil {
		job.Node = &api.Node{Gpu: text(n.Gpu), GpuCount: text(n.GpuCount)}
	}
	return job
}

// substitution returns a function that replaces each placeholder in a text by its cell.
func substitution(cell func(column string) string) func(string) string {
	return func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(match string) string {
			return cell(strings.TrimSpace(match[len("${row.") : len(match)-len("}")]))
		})
	}
}

func fillList(list []string, substitute func(string) string) []string {
	list = slices.Clone(list) // Clone keeps an empty list, which clears the component's, apart from nil
	for i, item := range list {
		list[i] = substitute(item)
	}
	return list
}

func fillMap[M ~map[string]string](values M, substitute func(string) string) M {
	if values == nil {
		return nil
	}
	filled := make(M, len(values))
	for key, value := range values {
		filled[key] = substitute(value)
	}
	return filled
}
