package server

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/batchyard/batchyard/store"
)

const (
	// fileBudget is the memory for the callers' uploads that are arriving, and fileShare what one component may
	// hold of it. Outputs have as much again, so that slow callers cannot use up a stopped job's grace period.
	fileBudget = 192 << 20
	fileShare  = 128 << 20

	// uploadStall drops a sender that has gone quiet. It applies to each read, so it does not limit a file's size.
	uploadStall = time.Minute
)

// incomingFile prepares to read the request's body as a file. It refuses one that says that it is over the limit
// before any of it is read. name is for messages, and statedDigest is optional.
func (c *call) incomingFile(memory *budget, name string, statedDigest *string) (in store.Incoming, err error) {
	var digest string
	if statedDigest != nil {
		digest, err = parseDigest("sha256", *statedDigest)
		if err != nil {
			return in, err
		}
	}
	if encoding := c.request.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return in, refuse(http.StatusUnsupportedMediaType, "a file is stored as it is sent, so it can have no Content-Encoding")
	}
	limit := c.policy.config.Files.Limits().FileBytes
	size := c.request.ContentLength
	if size > limit {
		return in, refuse(http.StatusRequestEntityTooLarge, "%s is %d bytes; files.maxFileBytes is %d", name, size, limit)
	}

	if err := c.receivedMemory.take(c.ctx, memory, c.server.store.UploadMemory(size)); err != nil {
		return in, err
	}
	body := &fileBody{call: c, name: name, limit: limit}
	return store.Incoming{Body: body, Size: size, SHA256: digest, Name: name}, nil
}

// A fileBody reads an upload, and gives each way in which that can fail its reply.
type fileBody struct {
	call  *call
	name  string
	limit int64
	read  int64
}

func (b *fileBody) Read(into []byte) (int, error) {
	c := b.call
	_ = c.control.SetReadDeadline(time.Now().Add(uploadStall)) // a writer with no deadlines cannot stall
	n, err := c.request.Body.Read(into)
	b.read += int64(n)
	c.server.metrics.FileBytesReceived.Add(float64(n))

	switch {
	case b.read > b.limit:
		return n, refuse(http.StatusRequestEntityTooLarge, "%s is over files.maxFileBytes, which is %d", b.name, b.limit)
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF):
		_ = c.control.SetReadDeadline(time.Time{}) // or it could end the request while the last chunks are stored
		return n, io.EOF
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, refuse(http.StatusRequestTimeout, "nothing of %s arrived for %v", b.name, uploadStall)
	default:
		return n, refuse(http.StatusRequestTimeout, "%s broke off after %d bytes: %v", b.name, b.read, err)
	}
}

// sendFile answers with a stored file, or the range of it that the request asks for.
// Its bytes are a job's, so no browser may take them for a page of ours.
func (c *call) sendFile(blob store.Blob, name string) {
	header := c.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	if blob.SHA256 != "" {
		header.Set("ETag", `"`+blob.SHA256+`"`)
	}
	// Each of several ranges would cost a whole chunk. HTTP lets a server answer with all of the file instead.
	if strings.Contains(c.request.Header.Get("Range"), ",") {
		c.request.Header.Del("Range")
	}

	reader := c.server.store.OpenBlob(c.ctx, c.component.Name, blob)
	defer reader.Close()
	reply := &fileReply{call: c, ReadSeeker: reader}
	http.ServeContent(reply, c.request, "", time.Time{}, reply)
	reply.finish(blob.Size)
}

// A fileReply stands on both sides of http.ServeContent, which would send its status before it
// has read a byte, write its errors as plain text, and say nothing of a read that failed.
type fileReply struct {
	io.ReadSeeker
	call    *call
	status  int // held back until the first byte has been read
	readErr error
}

func (f *fileReply) Read(into []byte) (int, error) {
	n, err := f.ReadSeeker.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		f.readErr = err
	}
	return n, err
}

func (f *fileReply) Header() http.Header { return f.call.Header() }

func (f *fileReply) WriteHeader(status int) { f.status = status }

func (f *fileReply) Write(data []byte) (int, error) {
	if f.status >= http.StatusBadRequest {
		return len(data), nil
	}
	if !f.call.replyBegun() {
		f.call.WriteHeader(f.status)
	}
	f.call.server.metrics.FileBytesSent.Add(float64(len(data)))
	return f.call.Write(data)
}

// finish sends the error, or the status of a reply that has no bytes.
func (f *fileReply) finish(size int64) {
	c := f.call
	switch {
	case f.readErr != nil:
		for _, name := range []string{"Content-Disposition", "Content-Range", "ETag"} {
			c.Header().Del(name)
		}
		c.fail(f.readErr)
	case f.status >= http.StatusBadRequest:
		c.Header().Del("Content-Disposition")
		c.fail(refuse(f.status, "the request's Range or condition does not fit the file, which has %d bytes", size))
	case !c.replyBegun():
		c.WriteHeader(f.status)
	}
}
