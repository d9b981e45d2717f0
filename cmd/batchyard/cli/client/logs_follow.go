package client

import (
	"context"
	"hash/crc32"
	"io"
	"net/http"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/logresume"
	"github.com/batchyard/batchyard/internal/timing"
)

// A logFollower prints one attempt's log until the attempt ends, over as many connections as that takes.
// An ingress cuts a stream that is quiet for a minute or so, and a replica cuts its streams when it shuts down.
type logFollower struct {
	client  *client
	out     io.Writer
	jobName string
	params  api.GetJobLogsParams

	// printed marks how far the log has been printed.
	printed logresume.Bookmark
	// The API cannot start a log in the middle, so a new stream begins with this much that is printed already.
	repeatedBytes    int64
	repeatedChecksum uint32

	printErr error // the last write's error
}

// followLog prints a stream of the log until it ends. Unless the stream was whole and the attempt is over,
// it then reads the full log to print what it missed, and opens another stream if the attempt still runs.
func (c *client) followLog(ctx context.Context, out io.Writer, jobName string, params api.GetJobLogsParams) error {
	f := &logFollower{
		client:  c,
		out:     out,
		jobName: jobName,
		params:  params,
		printed: logresume.Bookmark{Tailed: params.Tail != nil},
	}
	for {
		broke, err := f.printStream(ctx)
		if err != nil {
			return err
		}
		// A clean end proves nothing, since some proxies end a stream that they cut as if it were whole.
		ended, err := f.attemptEnded(ctx)
		over := ended || notFound(err)
		if over && !broke {
			return nil
		}
		if err != nil {
			return err
		}
		if !timing.Sleep(ctx, reconnectPause) {
			return ctx.Err()
		}
		if err := f.catchUp(ctx); err != nil {
			return err
		}
		if ended {
			return nil
		}
	}
}

// printStream prints one connection's worth. It fails only where connecting again is of no use.
func (f *logFollower) printStream(ctx context.Context) (broke bool, err error) {
	c := f.client
	log, err := c.open(ctx, func() (*http.Response, error) { return c.api.GetJobLogs(ctx, f.jobName, &f.params) })
	if err != nil {
		return false, err
	}
	defer log.Close()

	// Skip what is printed already. If it differs, the stream counts as broken and catchUp finds the place again.
	repeated := crc32.NewIEEE()
	_, readErr := io.CopyN(repeated, log, f.repeatedBytes)
	if readErr != nil || repeated.Sum32() != f.repeatedChecksum {
		return true, nil
	}
	_, readErr = io.Copy(f, log)
	return readErr != nil, f.printErr
}

// Write prints text, and keeps a failure to print apart from a failure to read.
func (f *logFollower) Write(text []byte) (int, error) {
	_, f.printErr = io.MultiWriter(f.out, &f.printed).Write(text)
	return len(text), f.printErr
}

func (f *logFollower) attemptEnded(ctx context.Context) (bool, error) {
	job, err := f.client.job(ctx, f.jobName)
	if err != nil {
		return false, err
	}
	superseded := f.params.Attempt != nil && int(job.Attempt) > *f.params.Attempt
	return superseded || jobEnded(job), nil
}

// catchUp reads the whole log so far, and prints what came after the break.
func (f *logFollower) catchUp(ctx context.Context) error {
	c := f.client
	var log []byte
	send := func() (*http.Response, error) {
		return c.api.GetJobLogs(ctx, f.jobName, &api.GetJobLogsParams{Attempt: f.params.Attempt, Rank: f.params.Rank})
	}
	err := c.sendWithRetries(ctx, repeatable, send, func(reply *http.Response) error {
		var err error
		log, err = c.readBody(reply)
		return err
	})
	if err != nil {
		return err
	}

	rest, match := f.printed.Rest(log)
	if match != logresume.Certain {
		c.say("warning: the connection was lost, and some of the log of %s may be missing or repeated here",
			c.nameOn(c.err, f.jobName))
	}
	if _, err := f.out.Write(rest); err != nil {
		return err
	}

	// From here on the place is known from the log's start, whatever the first stream began with.
	f.params.Tail = nil
	f.printed = logresume.Bookmark{}
	_, _ = f.printed.Write(log)
	f.repeatedBytes = int64(len(log))
	f.repeatedChecksum = crc32.ChecksumIEEE(log)
	return nil
}
