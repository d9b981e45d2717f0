package client

import (
	"bytes"
	"cmp"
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
	sharedField = regexp.MustCompile(`(?i)^(labels|suspend|priority)`)
	listOfJobs  = regexp.MustCompile(`(?i)jobScheduleDescriptions`)
)

// inspectRequest tells a batch's request from a job's, and gives the warnings that it would get. The server ignores
// unknown fields, so a batch with a mistake, or the wrong file, would otherwise run as one job of defaults.
func inspectRequest(body []byte) (isBatch bool, warnings []string, err error) {
	if text, err := decode.Text(body); err == nil && len(bytes.TrimSpace(text)) == 0 {
		return false, nil, errors.New("there is no request in it; {} runs the component's defaults")
	}
	var batch api.BatchScheduleDescription
	asBatch, batchErr := decode.Request(body, &batch)
	batch.Labels, batch.Suspend, batch.Priority = nil, false, 0
	if batchErr == nil && (!reflect.ValueOf(batch).IsZero() || slices.ContainsFunc(asBatch.Warnings, listOfJobs.MatchString) ||
		slices.ContainsFunc(asBatch.Problems, func(p api.FieldError) bool { return !sharedField.MatchString(p.Field) })) {
		return true, asBatch.Warnings, nil
	}

	// YAML with none of a batch's fields fails to be read as one, and may well be a job.
	var job api.JobScheduleDescription
	asJob, err := decode.Request(body, &job)
	switch {
	case err != nil || slices.ContainsFunc(asJob.Warnings, listOfJobs.MatchString):
		return false, nil, cmp.Or(err, batchErr)
	case reflect.ValueOf(job).IsZero() && len(asJob.Problems) == 0 && len(asJob.Warnings) > 0:
		return false, nil, fmt.Errorf("it sets no field of a job or a batch: %s", strings.Join(asJob.Warnings, "; "))
	}
	return false, asJob.Warnings, nil
}
