//go:build unix

package runner

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// shortestOutputError stands for one that has no room in a last word.
const shortestOutputError = "Outputs are missing."

// jobFiles are the files that every job finds at the same paths.
type jobFiles struct {
	payload reusedFile
	token   reusedFile
	// report is the container's termination message. Between jobs it holds the runner's last word.
	report      reusedFile
	reportBytes int // how much of it the kubelet keeps
}

func newJobFiles(s settings) *jobFiles {
	return &jobFiles{
		payload:     reusedFile{path: s.jobPayloadFile},
		token:       reusedFile{path: s.jobTokenFile},
		report:      reusedFile{path: s.reportFile},
		reportBytes: s.reportBytes,
	}
}

// prepare is the last step before a job starts. Once it has succeeded, the last word is gone.
func (f *jobFiles) prepare(job *protocol.Job) error {
	var err error
	if len(job.Payload) == 0 {
		err = f.payload.remove()
	} else {
		err = f.payload.write(job.Payload)
	}
	if err != nil {
		return fmt.Errorf("write the job's payload: %w", err)
	}
	if err := f.token.write([]byte(job.Token)); err != nil {
		return fmt.Errorf("write the job's token: %w", err)
	}
	if err := f.report.write(nil); err != nil {
		return fmt.Errorf("empty the job's report file: %w", err)
	}
	return nil
}

// readReport gives nothing for a file that cannot be read, as a kubelet does.
func (f *jobFiles) readReport() []byte {
	report, _ := f.report.readEnd(protocol.MaxReportBytes)
	return report
}

func (f *jobFiles) writeLastWord(word protocol.LastWord) error {
	text, err := encodeLastWord(word, f.reportBytes)
	if err != nil {
		return err
	}
	return f.report.write(text)
}

// writeFailure leaves a sentence in the termination message. It is also in the pod's log, should this fail.
func (f *jobFiles) writeFailure(sentence string) {
	_ = f.report.write([]byte(cut(sentence, f.reportBytes)))
}

// encodeLastWord makes the word fit the limit, since a kubelet would cut it into something that is not JSON.
// The log is always left out. The report goes next, then as much of the errors as it takes, and then the usage.
// An OutputError never goes altogether, since without one the job could pass for a success.
func encodeLastWord(word protocol.LastWord, limit int) ([]byte, error) {
	if word.Result == nil {
		return json.Marshal(word)
	}
	result := *word.Result
	result.Log = protocol.LogPiece{}
	word.Result = &result
	for {
		text, err := json.Marshal(word)
		switch {
		case err != nil || len(text) <= limit:
			return text, err
		case len(result.Report) > 0:
			result.Report = nil
			result.ReportLeftOut = true
		case result.Error != "":
			result.Error = cut(result.Error, len(result.Error)/2)
		case len(result.OutputError) > 2*len(shortestOutputError):
			result.OutputError = cut(result.OutputError, len(result.OutputError)*3/4) + "…"
		case len(result.OutputError) > len(shortestOutputError):
			result.OutputError = shortestOutputError
		case !result.Started.IsZero():
			result.Started = time.Time{}
			result.Seconds = 0
			result.CPUSeconds = 0
			result.PeakMemoryBytes = 0
		default:
			return text, nil
		}
	}
}

// cut keeps at most limit bytes from the start of the text, and no part of a character.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}
