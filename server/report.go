package server

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
)

// reportLimit is the largest body of a report. Every pod has a token that may send
// reports, so the limit is low enough that they cannot use up the memory that submits need.
const reportLimit = smallBytes

// PutJobReport replaces what a job says of itself.
func (s *Server) PutJobReport(_ http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	c.routine = c.job != nil
	report, leftOut, err := c.readReport()
	if err != nil {
		c.fail(err)
		return
	}

	// A job reports for the attempt that its token belongs to. An admin has no attempt number, and sends 0.
	attempt := orElse(c.job, store.TokenHolder{}).Attempt
	if leftOut != "" && reflect.ValueOf(report).IsZero() {
		// The report has only unknown fields. Storing it would erase the last report,
		// and refusing it could fail the job, as under `set -e`. So only the explanation is stored.
		leftOut += `; a report has "progress", "message", "metrics" and "result", and named numbers go in "metrics"`
		err = s.store.PutReport(c.ctx, c.storeCall(), jobName, attempt, nil, leftOut)
		c.acknowledge(err, "the report of job %s has no known field, so the last one stays", jobName)
		return
	}
	err = s.store.PutReport(c.ctx, c.storeCall(), jobName, attempt, &report, leftOut)
	c.acknowledge(err, "the report of job %s is stored", jobName)
}

// readReport decodes and checks the body. leftOut is the warnings about it, which are stored with the report.
func (c *call) readReport() (report api.Report, leftOut string, err error) {
	c.bodyLimit = reportLimit
	queryWarnings := len(c.warnings)
	text, mistyped, err := c.decode(&report)
	if err != nil {
		return report, "", err
	}
	if len(text) == 0 {
		return report, "", invalid("body", "is empty; send {} to clear the report")
	}
	if err := joinProblems(mistyped, plan.CheckReport(report)); err != nil {
		return report, "", err
	}
	bodyWarnings := c.warnings[queryWarnings:]
	return report, batch.CleanText(strings.Join(bodyWarnings, "; ")), nil
}
