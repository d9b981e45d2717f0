package rows

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// placeholder matches ${row.COLUMN}.
var placeholder = regexp.MustCompile(`\$\{row\.([^}]*)\}`)

// longestLabel is the most bytes in a jobId that is made up. A longer one is hard to read, and may not fit a folder's name.
const longestLabel = 200

// A Template is a batch whose jobs are made again for every row.
type Template struct {
	batch    api.BatchScheduleDescription
	jobs     []api.JobScheduleDescription
	idColumn string
}

// NewTemplate checks that a request can serve as a template. idColumn may be empty.
func NewTemplate(request api.BatchScheduleDescription, idColumn string) (*Template, error) {
	t := &Template{batch: request, jobs: request.JobScheduleDescriptions, idColumn: idColumn}
	if len(t.jobs) == 0 {
		return nil, errors.New("there must be a job description, as the template for every row")
	}
	if len(t.jobs) > 1 && idColumn != "" {
		return nil, fmt.Errorf("--id-column would give a row's %d jobs the same id: "+
			"give each description its own, as in jobId: \"fetch-${row.%s}\"", len(t.jobs), idColumn)
	}

	// A placeholder that is left once the jobs have been filled in is in a field that fill does not reach.
	request.JobScheduleDescriptions = nil
	for _, job := range t.jobs {
		if job.Payload != "" || job.PayloadBase64 != nil || job.PayloadSecretRef != nil {
			return nil, errors.New("in a sweep the row is the payload, so the template cannot have one")
		}
		filled := fill(job, func(string) string { return "" })
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, filled)
	}
	rest, err := json.Marshal(request)
	if stray := placeholder.Find(rest); stray != nil {
		return t, fmt.Errorf("%s is where no row can fill it in: use it in the job's own "+
			"command, args, variables, resources, labels, jobId, dependsOn, image, imageTagName or node", stray)
	}
	return t, err
}

// JobsPerRow is how many jobs each row makes. They follow one another in the batch.
func (t *Template) JobsPerRow() int { return len(t.jobs) }

// Columns names the columns that the template uses.
func (t *Template) Columns() []string {
	var columns []string
	if t.idColumn != "" {
		columns = append(columns, t.idColumn)
	}
	// Filling in a copy of a job asks for each column that it uses.
	for _, job := range t.jobs {
		fill(job, func(column string) string {
			columns = append(columns, column)
			return ""
		})
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// Batch makes the jobs of each row. It adds its own doubts to the table's notes.
func (t *Template) Batch(table *Table) (api.BatchScheduleDescription, error) {
	request := t.batch
	if err := t.checkFits(table); err != nil {
		return request, err
	}
	needed := t.Columns()
	columns := map[string]string{} // the table's spelling of each name in the template
	for _, name := range needed {
		column, err := table.Column(name)
		if err != nil {
			return request, err
		}
		columns[name] = column
	}
	if t.idColumn != "" {
		if err := table.checkIDs(columns[t.idColumn]); err != nil {
			return request, err
		}
	}
	request.Count = t.count(table)
	request.JobScheduleDescriptions = make([]api.JobScheduleDescription, 0, len(table.Rows)*len(t.jobs))
	for _, row := range table.Rows {
		for _, name := range needed {
			if _, ok := row.Cells[columns[name]]; !ok {
				return request, fmt.Errorf("the row on line %d has no %q", row.Line, columns[name])
			}
		}
		cell := func(name string) string { return row.Cells[columns[name]] }
		for _, description := range t.jobs {
			job := fill(description, cell)
			job.Payload = row.Payload
			job.JobID = t.jobID(job.JobID, row, cell)
			request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
		}
	}
	return request, nil
}

// checkFits refuses a template that is right for one row, but not for as many as the table has.
func (t *Template) checkFits(table *Table) error {
	if jobs := len(table.Rows) * len(t.jobs); jobs > batch.MaxJobs {
		return fmt.Errorf("the %d rows make %d jobs, and a batch holds at most %d", len(table.Rows), jobs, batch.MaxJobs)
	}
	if len(table.Rows) < 2 {
		return nil
	}
	fixedIDs := map[string]bool{}
	for _, job := range t.jobs {
		fixedIDs[job.JobID] = !varies(job.JobID)
	}
	for _, job := range t.jobs {
		for _, id := range job.DependsOn {
			if fixedIDs[id] {
				return fmt.Errorf("every row would have a job %q, so dependsOn cannot tell them apart: "+
					"put a column in the jobId and in dependsOn, as in \"%s-${row.COLUMN}\"", id, id)
			}
		}
	}
	return nil
}

// jobID takes the id column, or else the template's own id. With neither, a label that is unique serves.
func (t *Template) jobID(own string, row Row, cell func(column string) string) string {
	if t.idColumn != "" {
		if blank(cell(t.idColumn)) {
			return cell(t.idColumn)
		}
		return joinWithComma(cell(t.idColumn), row.Label)
	}
	// The label says nothing of a row of a file, nor of which of a row's jobs this is.
	labelIsUnique := row.Line == 0 && len(t.jobs) == 1
	if own == "" && labelIsUnique && len(row.Label) <= longestLabel {
		return row.Label
	}
	return own
}

// count gives the batch's count, or nil where the server's default is to run each job once.
func (t *Template) count(table *Table) *int32 {
	jobs := int32(len(table.Rows) * len(t.jobs))
	given := t.batch.Count
	if given == nil && t.batch.Until != "" {
		return &jobs // with no count, the server would repeat the rows until the condition is met
	}
	if given != nil && *given > 0 && *given < jobs {
		table.note("the count lets only the first %d of the %d rows run", int(*given)/len(t.jobs), len(table.Rows))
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
	job.DependsOn = fillList(job.DependsOn, text)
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
