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

var (
	// sharedField matches the paths of the fields that both a job and a batch have.
	sharedField = regexp.MustCompile(`(?i)^(labels|suspend|priority|reusePods)`)
	listOfJobs  = regexp.MustCompile(`(?i)jobScheduleDescriptions`)
)

// inspectRequest tells a batch's request from a job's, and gives the warnings that it would get. The server ignores
// unknown fields, so a batch with a mistake, or the wrong file, would otherwise run as one job of defaults.
func inspectRequest(body []byte) (isBatch bool, warnings []string, err error) {
	const limit = decode.Limit(decode.MaxBody)
	data, err := limit.Unzip(body)
	if err != nil {
		return false, nil, err
	}
	text, err := decode.Text(data)
	if err != nil {
		return false, nil, err
	}
	if !decode.Zipped(body) && len(bytes.TrimSpace(text)) == 0 {
		return false, nil, errors.New("there is no request in it; {} runs the component's defaults")
	}
	var batch api.BatchScheduleDescription
	asBatch, batchErr := limit.RequestText(text, &batch)
	if batchErr == nil && meansBatch(batch, asBatch) {
		return true, asBatch.Warnings, nil
	}

	// batchErr is not final: YAML with none of a batch's fields fails to be read as one, and may well be a job.
	var job api.JobScheduleDescription
	asJob, err := limit.RequestText(text, &job)
	if err != nil {
		return false, nil, err
	}
	if mentionsJobList(asJob) {
		// It was meant as a batch after all, so what matters is why it could not be read as one.
		return false, nil, batchErr
	}
	onlyUnknownFields := reflect.ValueOf(job).IsZero() && len(asJob.Problems) == 0 && len(asJob.Warnings) > 0
	if onlyUnknownFields {
		return false, nil, fmt.Errorf("it sets no field of a job or a batch: %s", strings.Join(asJob.Warnings, "; "))
	}
	return false, asJob.Warnings, nil
}

// meansBatch reports whether a request sets a field that only a batch has, or tries to and gets it wrong.
func meansBatch(batch api.BatchScheduleDescription, findings decode.Findings) bool {
	// A job has these four too, so they say nothing.
	batch.Labels = nil
	batch.Suspend = false
	batch.Priority = 0
	batch.ReusePods = nil
	if !reflect.ValueOf(batch).IsZero() || mentionsJobList(findings) {
		return true
	}
	return slices.ContainsFunc(findings.Problems, func(problem api.FieldError) bool {
		return !sharedField.MatchString(problem.Field)
	})
}

// mentionsJobList reports whether a warning names a batch's list of jobs, as it does when that key is misspelt.
func mentionsJobList(findings decode.Findings) bool {
	return slices.ContainsFunc(findings.Warnings, listOfJobs.MatchString)
}
