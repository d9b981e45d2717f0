// Package bucket reaches the object store that the configuration's files.url names.
//
// It knows the schemes whose gocloud.dev drivers the program has imported. Only package
// main imports them, since they are slow to link and most tests need none.
package bucket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// A Bucket follows the configuration, so that a reload can add a bucket or change how it is reached.
type Bucket struct {
	url func() string

	mu        sync.Mutex
	openedURL string
	opened    *blob.Bucket
}

// New makes a Bucket. url gives the current address, which is empty if there is none.
func New(url func() string) *Bucket { return &Bucket{url: url} }

// Check says what is wrong with an address. It does not contact the bucket.
func Check(ctx context.Context, url string) error {
	if url == "" {
		return nil
	}
	opened, err := blob.OpenBucket(ctx, url)
	if err != nil {
		return fmt.Errorf("files.url: %w", err)
	}
	return opened.Close()
}

// Configured reports whether there is an address.
func (b *Bucket) Configured() bool { return b.url() != "" }

// current gives the client for the current address. The one before is left open, since transfers may still use it.
func (b *Bucket) current(ctx context.Context) (*blob.Bucket, error) {
	url := b.url()
	if url == "" {
		return nil, errors.New("the configuration has no files.url")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if url != b.openedURL {
		opened, err := blob.OpenBucket(context.WithoutCancel(ctx), url)
		if err != nil {
			return nil, err
		}
		b.opened = opened
		b.openedURL = url
	}
	return b.opened, nil
}

// Put stores an object.
func (b *Bucket) Put(ctx context.Context, name string, data []byte) error {
	bucket, err := b.current(ctx)
	if err != nil {
		return err
	}
	return bucket.Upload(ctx, name, bytes.NewReader(data), &blob.WriterOptions{ContentType: "application/octet-stream"})
}

// Open reads an object from an offset to its end.
func (b *Bucket) Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	bucket, err := b.current(ctx)
	if err != nil {
		return nil, err
	}
	const toTheEnd = -1
	return bucket.NewRangeReader(ctx, name, offset, toTheEnd, nil)
}

// DeleteAll deletes the objects whose names begin with the prefix.
func (b *Bucket) DeleteAll(ctx context.Context, prefix string) error {
	bucket, err := b.current(ctx)
	if err != nil {
		return err
	}
	objects := bucket.List(&blob.ListOptions{Prefix: prefix})
	for {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		err = bucket.Delete(ctx, object.Key)
		if err != nil && gcerrors.Code(err) != gcerrors.NotFound {
			return err
		}
	}
}
