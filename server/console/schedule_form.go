package console

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A scheduleForm creates one of the visitor's schedules, or edits one.
type scheduleForm struct {
	requestEditor
	Editing     bool
	Name        string
	Cron        string
	TimeZone    string
	Concurrency api.Concurrency
	Suspended   bool

	Problem  *errorReply
	Checked  *api.Schedule // what a dry run would store
	Warnings []string
}

func showNewSchedule(v *visit) error {
	if err := v.needSubmitter(); err != nil {
		return err
	}
	form := scheduleForm{
		requestEditor: requestEditor{Single: true, Request: exampleJob},
		Cron:          "0 3 * * *",
		TimeZone:      "UTC",
		Concurrency:   api.ConcurrencyAllow,
	}
	return v.render(http.StatusOK, "schedule-form", form)
}

func showEditSchedule(v *visit) error {
	if err := v.needSubmitter(); err != nil {
		return err
	}
	s, err := read[api.Schedule](v.api().GetSchedule(v.ctx, v.name, nil))
	if err != nil {
		return err
	}
	request, err := layOutRequest(s.Request)
	if err != nil {
		return err
	}
	var kind struct{ JobScheduleDescriptions json.RawMessage }
	if err := json.Unmarshal(s.Request, &kind); err != nil {
		return err
	}
	form := scheduleForm{
		requestEditor: requestEditor{Single: kind.JobScheduleDescriptions == nil, Request: request},
		Editing:       true,
		Name:          s.Name,
		Cron:          s.Cron,
		TimeZone:      s.TimeZone,
		Concurrency:   s.Concurrency,
		Suspended:     s.Suspended,
	}
	return v.render(http.StatusOK, "schedule-form", form)
}

// saveSchedule serves both forms. That of an existing schedule has the name in its address.
func saveSchedule(v *visit) error {
	if err := v.parseChange(maxSubmitBytes); err != nil {
		return err
	}
	fields := v.request.PostForm
	form := scheduleForm{
		requestEditor: requestEditorOf(fields),
		Editing:       v.name != "",
		Name:          v.name,
		Cron:          strings.TrimSpace(fields.Get("cron")),
		TimeZone:      strings.TrimSpace(fields.Get("timeZone")),
		Concurrency:   api.Concurrency(fields.Get("concurrency")),
		Suspended:     fields.Get("suspended") == "true",
	}
	if !form.Editing {
		form.Name = strings.TrimSpace(fields.Get("name"))
	}
	dryRun := fields.Has("check")
	saved, err := v.sendSchedule(form, dryRun)
	switch {
	case err != nil:
		form.Problem = asErrorReply(err)
		form.Warnings = form.Problem.Warnings
		return v.render(form.Problem.Code, "schedule-form", form)
	case dryRun:
		form.Checked = &saved
		form.Warnings = saved.Warnings
		return v.render(http.StatusOK, "schedule-form", form)
	}
	notices := append([]string{"You saved this schedule."}, saved.Warnings...)
	return v.redirect(v.SchedulePage(saved.Name, saved.Owner), notices...)
}

func (v *visit) sendSchedule(form scheduleForm, dryRun bool) (api.Schedule, error) {
	if !form.Editing {
		if err := v.checkNewScheduleName(form.Name); err != nil {
			return api.Schedule{}, err
		}
	}
	body, linesAbove := form.body()
	params := &api.PutScheduleParams{DryRun: &dryRun}
	saved, err := read[api.Schedule](v.api().PutScheduleWithBody(v.ctx, form.Name, params, bodyType, bytes.NewReader(body)))
	if err != nil {
		problem := asErrorReply(err)
		for i, detail := range problem.Details {
			problem.Details[i].Message = renumberLines(detail.Message, linesAbove)
		}
		renumberWarnings(problem.Warnings, linesAbove)
		return saved, problem
	}
	renumberWarnings(saved.Warnings, linesAbove)
	return saved, nil
}

// checkNewScheduleName keeps a name from leading to another route, and a new schedule from replacing an old one.
func (v *visit) checkNewScheduleName(name string) error {
	if fault := batch.ScheduleNameFault(name); fault != "" {
		return refuse(http.StatusUnprocessableEntity, "%s.", fault)
	}
	_, err := read[api.Schedule](v.api().GetSchedule(v.ctx, name, nil))
	if err == nil {
		return refuse(http.StatusConflict, "You already have a schedule named %s. Edit that one, or choose another name.", name)
	}
	if asErrorReply(err).Code == http.StatusNotFound {
		return nil
	}
	return err
}

// body wraps the request's text without reading it, so that the API is the only one to decode it.
// It also says how many lines it has put above that text.
func (f scheduleForm) body() (body []byte, linesAbove int) {
	fields := []string{
		`"cron": ` + jsonScalar(f.Cron),
		`"timeZone": ` + jsonScalar(f.TimeZone),
		`"concurrency": ` + jsonScalar(f.Concurrency),
		`"suspended": ` + jsonScalar(f.Suspended),
		`"request":`,
	}
	if json.Valid([]byte(f.Request)) {
		return []byte("{" + strings.Join(fields, ", ") + f.Request + "}"), 0
	}
	// YAML goes under its key by indentation, where a mark that starts a document has no place.
	request := documentStart.ReplaceAllString(f.Request, "$1")
	indented := "  " + strings.ReplaceAll(request, "\n", "\n  ")
	return []byte(strings.Join(fields, "\n") + "\n" + strings.TrimSuffix(indented, "  ")), len(fields)
}

var (
	documentStart = regexp.MustCompile(`\A((?:\s*#.*\n)*\s*)---`)
	lineNumber    = regexp.MustCompile(`\bline \d+`)
)

func renumberWarnings(warnings []string, linesAbove int) {
	for i, warning := range warnings {
		warnings[i] = renumberLines(warning, linesAbove)
	}
}

// renumberLines makes the line numbers in one of the API's messages those of the text that the visitor typed.
func renumberLines(message string, linesAbove int) string {
	return lineNumber.ReplaceAllStringFunc(message, func(match string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(match, "line "))
		return "line " + strconv.Itoa(max(1, line-linesAbove))
	})
}
