package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

const (
	// mostDigests is how many files the API looks up in one request.
	mostDigests = 10_000
	// askFirstBytes is the size from which an upload lets the server refuse it before it is sent. A refusal
	// in the middle of a large body can arrive as a broken connection, which hides its reason.
	askFirstBytes = 256 << 10
)

// upload gives each file its id, and sends those that the server does not have. A dry run sends nothing.
func (c *client) upload(ctx context.Context, files []*localfiles.File, dryRun bool) error {
	if len(files) == 0 {
		return nil
	}
	reading := &meter{verb: "Reading", totalBytes: localfiles.TotalSize(files)}
	err := forEach(ctx, c, reading, files, func(ctx context.Context, file *localfiles.File) error {
		return file.Hash(ctx, &reading.bytes)
	})
	if err != nil {
		return err
	}
	if dryRun {
		// The server does not look the ids of a dry run up.
		for _, file := range files {
			file.ID = file.SHA256
		}
		return nil
	}

	// Of the files that have the same bytes, the first stands for all.
	firstWith := map[string]*localfiles.File{}
	var distinct []*localfiles.File
	for _, file := range files {
		if firstWith[file.SHA256] == nil {
			firstWith[file.SHA256] = file
			distinct = append(distinct, file)
		}
	}
	if err := c.uploadMissing(ctx, distinct); err != nil {
		return err
	}
	for _, file := range files {
		file.ID = firstWith[file.SHA256].ID
	}
	return nil
}

func (c *client) uploadMissing(ctx context.Context, files []*localfiles.File) error {
	var missing []*localfiles.File
	for group := range slices.Chunk(files, mostDigests) {
		var digests []string
		for _, file := range group {
			digests = append(digests, file.SHA256)
		}
		ids, err := c.storedFiles(ctx, digests)
		if err != nil {
			return err
		}
		for _, file := range group {
			file.ID = ids[file.SHA256]
			if file.ID == "" {
				missing = append(missing, file)
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}

	sending := &meter{verb: "Uploading", totalBytes: localfiles.TotalSize(missing)}
	err := forEach(ctx, c, sending, missing, func(ctx context.Context, file *localfiles.File) error {
		return c.uploadFile(ctx, sending, file)
	})
	if err != nil {
		return err
	}
	c.say("Uploaded %s", filesAndSize(len(missing), sending.totalBytes))
	return nil
}

func filesAndSize(files int, bytes int64) string {
	return fmt.Sprintf("%s (%s)", display.Count(files, "file"), display.Bytes(bytes))
}

// storedFiles gives the id for each of the digests that the server has from this caller.
func (c *client) storedFiles(ctx context.Context, digests []string) (map[string]string, error) {
	stored, err := call[[]api.UploadedFile](ctx, c, repeatable, func() (*http.Response, error) {
		return c.api.ReuseFiles(ctx, api.FileDigests{Sha256: digests})
	})
	if unknownRoute(err) {
		return nil, errNoFileSupport
	}
	ids := map[string]string{}
	for _, file := range stored {
		ids[file.Sha256] = file.ID
	}
	return ids, err
}

// uploadFile sends one file and sets its id. Each try starts from the first byte.
func (c *client) uploadFile(ctx context.Context, m *meter, file *localfiles.File) error {
	t := &transfer{meter: m}
	defer t.end()
	send := func() (*http.Response, error) {
		try := t.begin(ctx)
		source, err := file.Open()
		if err != nil {
			return nil, err
		}
		// The HTTP client closes the body, which it may still be reading when the reply has come.
		body := struct {
			io.Reader
			io.Closer
		}{t.follow(source, 0), source}
		params := &api.CreateFileParams{Sha256: &file.SHA256, Path: &file.Path}
		return c.api.CreateFileWithBody(try, params, "application/octet-stream", body, withLength(file.Size))
	}
	var stored api.UploadedFile
	err := c.sendWhileAdvancing(ctx, repeatable, t.advanced, send, func(reply *http.Response) error {
		return c.readJSON(reply, &stored)
	})
	if lost, ok := errors.AsType[*connectionError](err); ok {
		if unreadable, ok := errors.AsType[*localfiles.ReadError](lost.cause); ok {
			return unreadable
		}
	}
	if err != nil {
		return fmt.Errorf("cannot upload %s: %w", file.Source, err)
	}
	file.ID = stored.ID
	return nil
}

// withLength lets the server refuse a body by its size.
func withLength(size int64) api.RequestEditorFn {
	return func(_ context.Context, request *http.Request) error {
		request.ContentLength = size
		if size >= askFirstBytes {
			request.Header.Set("Expect", "100-continue")
		}
		if size == 0 {
			// With any other body, a length of 0 means that it is unknown.
			request.Body.Close()
			request.Body = http.NoBody
		}
		return nil
	}
}
