package console

import (
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	// maxMetricsReadBytes bounds the time that a page takes if the jobs have large payloads or results.
	maxMetricsReadBytes = 256 << 20
	// maxMetricsReadTime keeps a visitor with a low rateLimit from holding a turn of largeTables for minutes.
	maxMetricsReadTime = 30 * time.Second
	// largestAPIPage is the most jobs that the API lists at once.
	largestAPIPage = 1000
)

// A metricsReader fills a table from the API, one job at a time, until the batch ends or a limit is reached.
type metricsReader struct {
	table     *metricsTable
	deadline  time.Time
	bytesRead int64
	cut       bool // whether it left jobs out
}

// errNotASweep means that the batch starts with a large payload. Reading one for each job would soon reach the limit.
var errNotASweep = errors.New("the payloads are too large to be parameters")

func (v *visit) readMetricsTable() (*metricsReader, error) {
	reader := &metricsReader{table: newMetricsTable(), deadline: time.Now().Add(maxMetricsReadTime)}
	if v.CanHandle() {
		err := reader.readResults(v)
		if !errors.Is(err, errNotASweep) {
			return reader, err
		}
	}
	return reader, reader.readJobs(v)
}

// checkLimits is called when there is another job to add. It sets cut if that is one too many.
func (r *metricsReader) checkLimits(reply *json.Decoder) {
	r.cut = r.table.full() || r.bytesRead+reply.InputOffset() > maxMetricsReadBytes || time.Now().After(r.deadline)
}

// readResults takes the batch's results, which have the payloads.
func (r *metricsReader) readResults(v *visit) error {
	response, err := checkOK(v.api().GetBatchResults(v.ctx, v.name))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	lines := json.NewDecoder(response.Body)
	for {
		var result api.JobResult
		err := lines.Decode(&result)
		if errors.Is(err, io.EOF) {
			r.bytesRead = lines.InputOffset()
			return nil
		}
		if err != nil {
			return err
		}
		r.checkLimits(lines)
		if r.cut {
			return nil
		}
		if len(r.table.rows) == 0 && len(result.Payload)+len(result.PayloadBase64) > maxParameterBytes {
			return errNotASweep
		}
		row := metricsRow{Name: result.Name, JobID: result.JobID, Index: result.Index, Phase: result.Phase}
		r.table.add(row, result.Metrics, result.Payload)
	}
}

// readJobs takes the list of the batch's jobs, which has no payloads. A viewer may read it too.
func (r *metricsReader) readJobs(v *visit) error {
	var cursor string
	for {
		next, err := r.readPageOfJobs(v, cursor)
		if err != nil || next == "" || r.cut {
			return err
		}
		cursor = next
	}
}

func (r *metricsReader) readPageOfJobs(v *visit, cursor string) (next string, err error) {
	params := &api.GetBatchJobsParams{Limit: new(largestAPIPage), Cursor: optional(cursor)}
	response, err := checkOK(v.api().GetBatchJobs(v.ctx, v.name, params))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	list := json.NewDecoder(response.Body)
	if _, err := list.Token(); err != nil { // the opening bracket
		return "", err
	}
	for list.More() {
		r.checkLimits(list)
		if r.cut {
			return "", nil
		}
		var job struct {
			Name   string
			JobID  string
			Index  int32
			Phase  api.Phase
			Report struct{ Metrics api.Metrics }
		}
		if err := list.Decode(&job); err != nil {
			return "", err
		}
		r.table.add(metricsRow{Name: job.Name, JobID: job.JobID, Index: job.Index, Phase: job.Phase}, job.Report.Metrics, "")
	}
	_, err = list.Token() // a list that was cut off has no closing bracket
	r.bytesRead += list.InputOffset()
	return response.Header.Get("X-Next-Cursor"), err
}
