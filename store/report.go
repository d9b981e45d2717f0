package store

import (
	"encoding/json"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A storedReport is the JSON in an attempt's report column. The error lives there, and not in a column
// of its own, so that a 1.0.0 replica which replaces the report leaves no stale error behind.
type storedReport struct {
	*api.Report
	Error string `json:"error,omitempty"`
}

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

func sentReportErrorOf(j *batch.Job) string {
	if j.Current == nil {
		return ""
	}
	return j.Current.SentReportError
}
