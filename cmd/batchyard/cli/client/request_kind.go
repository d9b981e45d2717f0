package client

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/decode"
)

const (
	jobListField     = "jobScheduleDescriptions"
	defaultsField    = "defaultRadixJobComponentConfig"
	maxParallelField = "maxParallel"
)

var (
	// sharedFields are those that both a job and a batch have.
	sharedFields = []string{"labels", "suspend", "priority", "reusePods", "dependencyRule", "startAt"}
	listOfJobs   = regexp.MustCompile(`(?i)` + jobListField)
	unknownField = regexp.MustCompile(`^unknown field (\w+) is ignored`)
)

// An inspection is what a request's file turns out to be.
type inspection struct {
	draft
	warnings []string
	// problems are what the draft could not take over from the file. If the file is sent as it is, the server names them.
	problems []api.FieldError
}

// inspectRequest tells a batch's request from a job's, and gives the warnings that it would get. The server ignores
// unknown fields, so a batch with a mistake, or the wrong file, would otherwise run as one job of defaults.
// A job with some of a batch's fields beside its own is a batch of that one description.
func inspectRequest(body []byte) (inspection, error) {
	const limit = decode.Limit(decode.MaxBody)
	data, err := limit.Unzip(body)
	if err != nil {
		return inspection{}, err
	}
	text, err := decode.Text(data)
	if err != nil {
		return inspection{}, err
	}
	if !decode.Zipped(body) && len(bytes.TrimSpace(text)) == 0 {
		return inspection{}, errors.New("there is no request in it; {} runs the component's defaults")
	}
	var batch api.BatchScheduleDescription
	asBatch, batchErr := limit.RequestText(text, &batch)
	var batchFields []string
	if batchErr == nil {
		batchFields = batchOnlyFields(batch, asBatch)
	}
	wholeBatch := inspection{
		draft:    draft{BatchScheduleDescription: batch, isBatch: true},
		warnings: asBatch.Warnings,
		problems: slices.Concat(asBatch.Problems, encodingProblems(text)),
	}
	if slices.Contains(batchFields, jobListField) || mentionsJobList(asBatch) {
		return wholeBatch, nil
	}

	// batchErr is not final: YAML with none of a batch's fields fails to be read as one, and may well be a job.
	var job api.JobScheduleDescription
	asJob, err := limit.RequestText(text, &job)
	setsNoJobField := reflect.ValueOf(job).IsZero() && len(asJob.Problems) == 0
	startsEmpty := batch.Open && err == nil && setsOnlySharedFields(job)
	if (len(batchFields) > 0 && setsNoJobField) || startsEmpty {
		// It is a batch with no jobs, which is refused later unless it is open.
		return wholeBatch, nil
	}
	if err != nil {
		return inspection{}, err
	}
	if mentionsJobList(asJob) {
		// It was meant as a batch after all, so what matters is why it could not be read as one.
		return inspection{}, batchErr
	}
	if setsNoJobField && len(asJob.Warnings) > 0 {
		return inspection{}, fmt.Errorf("it sets no field of a job or a batch: %s", strings.Join(asJob.Warnings, "; "))
	}

	one := inspection{
		draft:    draft{BatchScheduleDescription: wrap(job, batch), wrapped: true},
		warnings: slices.DeleteFunc(slices.Clone(asJob.Warnings), callsBatchFieldUnknown),
		problems: slices.Concat(asJob.Problems, encodingProblems(text)),
	}
	// A field that is set to zero shows only in its warning.
	one.isBatch = len(batchFields) > 0 || len(one.warnings) < len(asJob.Warnings)
	if !one.isBatch {
		return one, nil
	}
	for _, warning := range asBatch.Warnings {
		if strings.Contains(warning, defaultsField+".") {
			one.warnings = append(one.warnings, warning)
		}
	}
	for _, problem := range asBatch.Problems {
		if !slices.Contains(one.problems, problem) {
			one.problems = append(one.problems, problem)
		}
	}
	return one, batchErr
}

func setsOnlySharedFields(job api.JobScheduleDescription) bool {
	for field, value := range reflect.ValueOf(job).Fields() {
		if !value.IsZero() && !slices.Contains(sharedFields, jsonName(field)) {
			return false
		}
	}
	return true
}

// encodingProblems keeps bytes that are not UTF-8 from being replaced without a word when a draft is encoded.
func encodingProblems(text []byte) []api.FieldError {
	if utf8.Valid(text) {
		return nil
	}
	return []api.FieldError{{Message: "the text is not UTF-8; save it as UTF-8"}}
}

// callsBatchFieldUnknown reports whether a warning about a job only says that it has one of a batch's fields.
func callsBatchFieldUnknown(warning string) bool {
	match := unknownField.FindStringSubmatch(warning)
	if match == nil {
		return false
	}
	for field := range reflect.TypeFor[api.BatchScheduleDescription]().Fields() {
		if strings.EqualFold(jsonName(field), match[1]) {
			return true
		}
	}
	return false
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// batchOnlyFields names the fields that only a batch has, and that a request sets or tries to set and gets wrong.
func batchOnlyFields(batch api.BatchScheduleDescription, findings decode.Findings) []string {
	var names []string
	for field, value := range reflect.ValueOf(batch).Fields() {
		name := jsonName(field)
		isWrong := slices.ContainsFunc(findings.Problems, func(problem api.FieldError) bool {
			return strings.HasPrefix(problem.Field, name)
		})
		if (isWrong || !value.IsZero()) && !slices.Contains(sharedFields, name) {
			names = append(names, name)
		}
	}
	return names
}

// mentionsJobList reports whether a warning names a batch's list of jobs, as it does when that key is misspelt.
func mentionsJobList(findings decode.Findings) bool {
	return slices.ContainsFunc(findings.Warnings, listOfJobs.MatchString)
}
