// Package bucket reaches the object store that the configuration's files.url names: S3, or Azure Blob Storage.
//
// Google's own driver is left out, since it would add 20 MB to the program and 10 MiB
// to its memory, and Cloud Storage also speaks S3.
package bucket

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // azblob://
	_ "gocloud.dev/blob/s3blob"    // s3://
	"gocloud.dev/gcerrors"
)

const contentType = "application/octet-stream"

// A Bucket is a client of one address. It needs no closing.
type Bucket struct {
	address *url.URL
	objects *blob.Bucket
	s3      *s3.Client // nil for another kind of bucket
}

// Open makes a client, with credentials from where the cloud's own library finds them. It does not contact the bucket.
func Open(ctx context.Context, address string) (*Bucket, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	objects, err := blob.OpenBucket(context.WithoutCancel(ctx), address)
	if err != nil {
		return nil, err
	}
	b := &Bucket{address: parsed, objects: objects}
	objects.As(&b.s3)
	return b, nil
}

// Put stores an object.
func (b *Bucket) Put(ctx context.Context, name string, data []byte) error {
	if b.s3 != nil {
		return b.putInS3(ctx, name, data)
	}
	return b.objects.Upload(ctx, name, bytes.NewReader(data), &blob.WriterOptions{ContentType: contentType})
}

// putInS3 sends the bytes from where they are. The driver would first copy them twice, which triples an upload's memory.
func (b *Bucket) putInS3(ctx context.Context, name string, data []byte) error {
	options := b.address.Query()
	request := &s3.PutObjectInput{
		Bucket:               &b.address.Host,
		Key:                  new(options.Get("prefix") + name),
		Body:                 bytes.NewReader(data),
		ContentType:          new(contentType),
		ServerSideEncryption: types.ServerSideEncryption(options.Get("ssetype")),
	}
	if key := options.Get("kmskeyid"); key != "" {
		request.SSEKMSKeyId = &key
	}
	_, err := b.s3.PutObject(ctx, request)
	return err
}

// Open reads an object from an offset to its end.
func (b *Bucket) Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	const toTheEnd = -1
	return b.objects.NewRangeReader(ctx, name, offset, toTheEnd, &blob.ReaderOptions{BeforeRead: quietAboutChecksums})
}

// quietAboutChecksums keeps the S3 library from printing a line for each reply that has no checksum.
// Those who read a file check its digest.
func quietAboutChecksums(as func(any) bool) error {
	var options *[]func(*s3.Options)
	if as(&options) {
		*options = append(*options, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
	}
	return nil
}

// DeleteAll deletes the objects whose names begin with the prefix.
func (b *Bucket) DeleteAll(ctx context.Context, prefix string) error {
	listed := b.objects.List(&blob.ListOptions{Prefix: prefix})
	for {
		object, err := listed.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		err = b.objects.Delete(ctx, object.Key)
		if err != nil && gcerrors.Code(err) != gcerrors.NotFound {
			return err
		}
	}
}
