package console

import (
	"io"
	"mime"
	"net/http"
	"strconv"

	"github.com/batchyard/batchyard/api"
)

// The API takes no cookies, so what a page links to or streams passes through here.

// followedLines is where a followed log starts. The download has all of it. It is one more
// than the page keeps (maxLines in terminal.js), which is how the page knows that a log is longer.
const followedLines = 10_001

func sendLog(v *visit) error {
	var params api.GetJobLogsParams
	if attempt, err := strconv.Atoi(v.Query.Get("attempt")); err == nil {
		params.Attempt = &attempt
	}
	if v.Query.Has("follow") {
		params.Follow, params.Tail = new(true), new(followedLines)
	}
	return v.download(".log")(v.api().GetJobLogs(v.ctx, v.name, &params))
}

func sendPayload(v *visit) error {
	return v.download(".payload")(v.api().GetJobPayload(v.ctx, v.name))
}

func sendResults(v *visit) error {
	return v.download(".jsonl")(v.api().GetBatchResults(v.ctx, v.name))
}

// download relays a reply as it arrives, as a file that no browser renders.
func (v *visit) download(extension string) func(*http.Response, error) error {
	return func(response *http.Response, err error) error {
		if response, err = accepted(response, err); err != nil {
			return err
		}
		defer response.Body.Close()
		header := v.reply.Header()
		header.Set("Content-Type", response.Header.Get("Content-Type"))
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": v.name + extension}))
		header.Set("X-Accel-Buffering", "no")
		v.reply.WriteHeader(http.StatusOK)
		// A quiet log has begun too. A visitor who has left shows in the copy.
		_ = http.NewResponseController(v.reply).Flush()
		if _, err := io.Copy(flushing{v.reply}, response.Body); err != nil {
			panic(http.ErrAbortHandler) // so that the browser does not take part of a file for the whole
		}
		return nil
	}
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.ResponseWriter.Write(data)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.ResponseWriter).Flush()
}
