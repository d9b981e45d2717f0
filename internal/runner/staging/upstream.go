//go:build unix

package staging

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const resultsPath = protocol.UpstreamFolder + "/" + protocol.ResultsFile

// queueUpstream writes the results file, and queues the outputs of the jobs that this one depends on.
func (f *fetch) queueUpstream(ctx context.Context) error {
	// It is made first, so that no job's folder can take its name.
	results, err := f.root.OpenFile(resultsPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, readableFile)
	if err != nil {
		return resultsFailure(err)
	}
	pagesErr := f.queuePages(ctx, results)
	chmodErr := results.Chmod(readableFile)
	closeErr := results.Close()
	if err := cmp.Or(chmodErr, closeErr); err != nil {
		return resultsFailure(err)
	}
	return pagesErr
}

func resultsFailure(err error) error {
	return fmt.Errorf("%s: %w", quote(resultsPath), withoutPath(err))
}

func (f *fetch) queuePages(ctx context.Context, results io.Writer) error {
	target := protocol.UpstreamPath
	for {
		page, err := call[protocol.UpstreamPage](ctx, f.session, http.MethodGet, target, nil)
		if err != nil {
			return fmt.Errorf("the list of upstream jobs: %w", err)
		}
		for _, job := range page.Jobs {
			if err := f.queueUpstreamJob(ctx, job, results); err != nil {
				return err
			}
		}
		if page.Next == "" {
			return nil
		}
		target = protocol.UpstreamPath + "?cursor=" + url.QueryEscape(page.Next)
	}
}

func (f *fetch) queueUpstreamJob(ctx context.Context, job protocol.UpstreamJob, results io.Writer) error {
	name, err := f.makeFirstFreeFolder(job.Folders)
	if err != nil {
		return err
	}
	line, err := resultLine(job.Result, name)
	if err != nil {
		return resultsFailure(err)
	}
	if _, err := results.Write(line); err != nil {
		return resultsFailure(err)
	}
	return f.queue(ctx, protocol.UpstreamFolder+"/"+name, readableFolder, job.Files)
}

// makeFirstFreeFolder passes over a name that is taken, or that no folder can have. A jobId may be such a name.
func (f *fetch) makeFirstFreeFolder(names []string) (string, error) {
	for _, name := range names {
		if protocol.PathFault(name) != "" || strings.Contains(name, "/") {
			continue
		}
		folder := protocol.UpstreamFolder + "/" + name
		err := makeFolder(f.root, folder, readableFolder)
		if err == nil {
			return name, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("%s: %w", quote(folder), withoutPath(err))
		}
	}
	return "", fmt.Errorf("cannot make a folder for an upstream job: each of the names %q is taken or not valid", names)
}

// resultLine adds the folder to the text of a result. Decoding it would reorder its fields and round its numbers.
func resultLine(result json.RawMessage, folder string) ([]byte, error) {
	var compact bytes.Buffer
	if json.Compact(&compact, result) != nil || !bytes.HasPrefix(compact.Bytes(), []byte(`{"`)) {
		return nil, fmt.Errorf("the result of %s is not a JSON object with a field", quote(folder))
	}
	name, err := json.Marshal(folder)
	if err != nil {
		return nil, err
	}
	fields := bytes.TrimSuffix(compact.Bytes(), []byte("}"))
	return fmt.Appendf(fields, `,"folder":%s}`+"\n", name), nil
}
