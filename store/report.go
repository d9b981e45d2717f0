package store

import (
	"context"
	"encoding/json"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// PutReport replaces the report of the job's live attempt. An attempt of 0 is whichever is live.
// leftOut says what was dropped from the report, if anything. A nil report keeps the last one.
func (s *Store) PutReport(ctx context.Context, call Call, name string, attempt int32, report *api.Report, leftOut string) error {
	return s.onJob(ctx, call, name, func(_ *edit, _ *editedBatch, j *batch.Job) error {
		otherAttempt := attempt != 0 && attempt != j.Attempt
		if !j.Live() || otherAttempt {
			return refuse(Conflict, "job %s has no live attempt to report on", name)
		}
		if report != nil {
			j.Current.Report = report
		}
		j.Current.SentReportError = leftOut
		return nil
	})
}

// A storedReport is the JSON in an attempt's report column. The error lives there, and not in a column
// of its own, so that a 1.0.0 replica which replaces the report leaves no stale error behind.
type storedReport struct {
	*api.Report
	Error string `json:"error,omitempty"`
}

// reportColumn stores an attempt's Report and SentReportError together, and NULL if it has neither.
func reportColumn() field[batch.Attempt] {
	target := func(a *batch.Attempt) any { return reportTarget{a} }
	encode := func(a *batch.Attempt) []byte {
		if a.Report == nil && a.SentReportError == "" {
			return nil
		}
		return marshal(storedReport{Report: a.Report, Error: a.SentReportError})
	}
	return encoded("report", "json", target, encode)
}

// A reportTarget scans a storedReport into an attempt.
type reportTarget struct{ attempt *batch.Attempt }

func (t reportTarget) ScanBytes(text []byte) error {
	if text == nil {
		return nil
	}
	var stored storedReport
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	if stored.Report == nil && stored.Error == "" {
		stored.Report = new(api.Report) // the job cleared its report with {}
	}
	t.attempt.Report = stored.Report
	t.attempt.SentReportError = stored.Error
	return nil
}

// reportOf gives the report of the job's current attempt, or else of the one that this edit has left behind.
func reportOf(j *batch.Job) *api.Report {
	switch {
	case j.Current != nil:
		return j.Current.Report
	case len(j.Past) > 0:
		return j.Past[0].Report
	default:
		return nil
	}
}

// sentReportErrorOf says what was left out of the last report that the job's current attempt sent.
func sentReportErrorOf(j *batch.Job) string {
	if j.Current == nil {
		return ""
	}
	return j.Current.SentReportError
}
