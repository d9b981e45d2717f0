//go:build unix

package staging

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// parallelUploads is low, so that large files do not take the bandwidth from small ones when time is short.
const parallelUploads = 4

var errChanged = errors.New("the file changed while it was sent")

// Store sends what is in the job's output folder, once nothing writes there any more. It returns
// a Result's OutputError, which is empty if all is stored. If ctx ends, its cause is the reason given.
func (s *Stager) Store(ctx context.Context, job Job) (outputError string) {
	info, err := s.root.Lstat(protocol.OutputFolder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "" // the job has removed it, and so has no outputs
	case err == nil && !info.IsDir():
		return "No outputs were stored: the job replaced $" + protocol.VariableOutputDirectory + " with a link or a file."
	}
	var missing missing
	if err := s.storeFolder(ctx, job, &missing); err != nil {
		return fmt.Sprintf("No outputs were stored: the output folder could not be read: %v.", withoutPath(err))
	}
	return missing.sentences()
}

func (s *Stager) storeFolder(ctx context.Context, job Job, missing *missing) error {
	unlockFolders(s.root, protocol.OutputFolder, 0)
	root, err := s.root.OpenRoot(protocol.OutputFolder)
	if err != nil {
		return err
	}
	defer root.Close()
	realPath, err := filepath.EvalSymlinks(s.absolute(protocol.OutputFolder))
	if err != nil {
		return err
	}
	survey := &survey{root: root, realPath: realPath, limits: *job.Outputs, say: job.Say, missing: missing}
	outputs, err := survey.outputs()
	if err != nil {
		return err
	}
	s.newSession(job, "store the job's outputs", s.config.OutputPatience).uploadAll(ctx, root, outputs, missing)
	return nil
}

// uploadAll sends the files in their order, a few at once. One that fails does not hold up the others.
func (s *session) uploadAll(ctx context.Context, root *os.Root, outputs []output, missing *missing) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	failures := make([]error, len(outputs))
	queue := make(chan int)
	var workers sync.WaitGroup
	for range min(parallelUploads, len(outputs)) {
		workers.Go(func() {
			for i := range queue {
				failures[i] = s.upload(ctx, root, outputs[i])
				if endsAllUploads(failures[i]) {
					giveUp(failures[i])
				}
			}
		})
	}
	for i := range outputs {
		queue <- i
	}
	close(queue)
	workers.Wait()

	var givenUp []string
	for i, err := range failures {
		switch {
		case err == nil:
		case endsAllUploads(err) || errors.Is(err, context.Cause(ctx)):
			givenUp = append(givenUp, outputs[i].path)
		default:
			missing.add(outputs[i].path, withoutPath(err).Error())
		}
	}
	if len(givenUp) > 0 {
		missing.addFirst(givenUp, context.Cause(ctx).Error())
	}
}

// endsAllUploads is true if the attempt is over, or the server has been away for too long.
func endsAllUploads(err error) bool {
	return hasStatus(err, http.StatusUnauthorized) || hasStatus(err, protocol.StatusRefused) || errors.Is(err, errOutOfPatience)
}

func (s *session) upload(ctx context.Context, root *os.Root, o output) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	file, err := openOutput(root, o.source)
	if err != nil {
		return err
	}
	defer file.Close()

	u := &upload{run: s.job.Run, path: o.path, file: file, progress: progressMark{session: s}}
	for range maxDigestTries {
		if err := u.measure(ctx); err != nil {
			return err
		}
		err = s.retry(ctx, u.send)
		if !hasStatus(err, protocol.StatusWrongDigest) && !errors.Is(err, errChanged) {
			break
		}
	}
	return err
}

// openOutput does not block on a pipe, which a process that outlived the job may have put in the file's place.
func openOutput(root *os.Root, name string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	file, err := root.OpenFile(name, flags, 0)
	if errors.Is(err, fs.ErrPermission) && root.Chmod(name, readableFile) == nil {
		return root.OpenFile(name, flags, 0)
	}
	return file, err
}

// An upload is one output on its way.
type upload struct {
	run      string
	path     string
	file     *os.File
	size     int64
	digest   string
	progress progressMark
}

// measure reads the file for its size and digest.
func (u *upload) measure(ctx context.Context) error {
	info, err := u.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errChanged
	}
	u.size = info.Size()

	// It reads a piece at a time, so that a large file can be given up.
	const pieceBytes = 16 << 20
	hash := sha256.New()
	for offset := int64(0); offset < u.size; offset += pieceBytes {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		piece := io.NewSectionReader(u.file, offset, min(pieceBytes, u.size-offset))
		if err := copyBytes(hash, piece); err != nil {
			return err
		}
	}
	u.digest = hex.EncodeToString(hash.Sum(nil))
	return nil
}

func (u *upload) send(t *try) error {
	// A file that has shrunk would look like a broken connection, and be sent for ever.
	info, err := u.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() != u.size {
		return errChanged
	}

	var body io.Reader = http.NoBody // any other empty body would go without a Content-Length
	if u.size > 0 {
		body = t.watch(io.NewSectionReader(u.file, 0, u.size), u.progress.from(0))
	}
	query := url.Values{"run": {u.run}, "path": {u.path}, "sha256": {u.digest}}
	request, err := t.newRequest(http.MethodPut, protocol.OutputPath+"?"+query.Encode(), body)
	if err != nil {
		return err
	}
	request.ContentLength = u.size
	request.Header.Set("Content-Type", "application/octet-stream")
	response, err := t.send(request)
	if err != nil {
		return err
	}
	// A connection is used again only if its reply has been read.
	_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, maxFailureBytes))
	_ = response.Body.Close()
	return nil
}
