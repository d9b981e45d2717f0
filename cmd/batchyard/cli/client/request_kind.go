package client

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/decode"
)

const (
	jobListField     = "jobScheduleDescriptions"
	maxParallelField = "maxParallel"
)

var (
	// sharedFields are those that both a job and a batch have.
	sharedFields       = []string{"labels", "suspend", "priority", "reusePods"}
	listOfJobs         = regexp.MustCompile(`(?i)` + jobListField)
	unknownMaxParallel = regexp.MustCompile(`(?i)^unknown field maxParallel is ignored`)
)

// An inspection is what a request's file turns out to be.
type inspection struct {
	isBatch  bool
	warnings []string
	// maxParallel is set in a job template that has one. It is meant for the batch that the rows make.
	maxParallel int32
}

// inspectRequest tells a batch's request from a job's, and gives the warnings that it would get. The server ignores
// unknown fields, so a batch with a mistake, or the wrong file, would otherwise run as one job of defaults.
// isTemplate says that the request is for --each.
func inspectRequest(body []byte, isTemplate bool) (inspection, error) {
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
	wholeBatch := inspection{isBatch: true, warnings: asBatch.Warnings}
	if slices.Contains(batchFields, jobListField) || mentionsJobList(asBatch) {
		return wholeBatch, nil
	}

	// batchErr is not final: YAML with none of a batch's fields fails to be read as one, and may well be a job.
	var job api.JobScheduleDescription
	asJob, err := limit.RequestText(text, &job)
	setsNoJobField := reflect.ValueOf(job).IsZero() && len(asJob.Problems) == 0
	if len(batchFields) > 0 && setsNoJobField {
		// It is a batch with no jobs, which is refused later.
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

	if isTemplate {
		batchFields = slices.DeleteFunc(batchFields, func(name string) bool { return name == maxParallelField })
		asJob.Warnings = slices.DeleteFunc(asJob.Warnings, unknownMaxParallel.MatchString)
	}
	if len(batchFields) > 0 {
		return inspection{}, fmt.Errorf("only a batch has %s, so this file is a batch, and its job belongs under %s",
			strings.Join(batchFields, " and "), jobListField)
	}
	for _, problem := range asBatch.Problems {
		if problem.Field == maxParallelField {
			return inspection{}, errors.New(listProblems([]api.FieldError{problem}))
		}
	}
	return inspection{warnings: asJob.Warnings, maxParallel: batch.MaxParallel}, nil
}

// batchOnlyFields names the fields that only a batch has, and that a request sets or tries to set and gets wrong.
func batchOnlyFields(batch api.BatchScheduleDescription, findings decode.Findings) []string {
	var names []string
	for field, value := range reflect.ValueOf(batch).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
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
