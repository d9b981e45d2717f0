package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

// A blob is the bytes of one input or output, cut into chunks. The chunks are rows of Postgres, or objects in a bucket.
// Each is written and read by a short call of its own, so a transfer holds no connection and little memory.
// In a bucket that also leaves no unfinished multipart upload behind when a replica dies, which nothing could list or free.
//
// blob_write.go and blob_read.go move the bytes, and inputs.go and outputs.go say whose they are.

// A Bucket stores objects. It is an interface so that the cloud libraries stay out of every program that uses the store.
type Bucket interface {
	Put(ctx context.Context, name string, data []byte) error
	// Open reads an object from an offset to its end.
	Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error)
	// DeleteAll deletes the objects whose names begin with the prefix.
	DeleteAll(ctx context.Context, prefix string) error
}

// A BucketError is a failure of the bucket. The same call may succeed later.
type BucketError struct{ Err error }

func (e *BucketError) Error() string { return "the bucket for files failed: " + e.Err.Error() }

// A Blob says where a file's bytes are.
type Blob struct {
	id         uuid.UUID
	inBucket   bool
	chunkBytes int64

	Size   int64
	SHA256 string
}

// blobColumns are those of the table blobs, under the alias l, that fill a Blob's targets.
const blobColumns = `l.id, l.in_bucket, l.chunk_bytes, l.size`

func (b *Blob) targets() []any { return []any{&b.id, &b.inBucket, &b.chunkBytes, &b.Size} }

// objectPrefix begins the names of a blob's chunks in the bucket. The id is random, so installations can share a bucket.
func objectPrefix(id uuid.UUID) string { return "batchyard/" + id.String() + "." }

func objectName(id uuid.UUID, chunk int64) string { return fmt.Sprint(objectPrefix(id), chunk) }

// bucket gives nil if none is configured.
func (s *Store) bucket() Bucket {
	if s.bucketNow == nil {
		return nil
	}
	return s.bucketNow()
}

var errNoBucket = &BucketError{Err: errors.New("the file is in a bucket, and the configuration has no files.url")}

const (
	// blobsPerStep is how many blobs one step of the clean-up takes on.
	blobsPerStep = 200
	// chunksPerStep is how many of their chunks it deletes from Postgres. A chunk is some hundred rows of a TOAST table.
	chunksPerStep = 200
	// concurrentDeletes is how many blobs it deletes from the bucket at once.
	concurrentDeletes = 16
	// deleteRetry is how long it may try, and how long a blob that it could not delete then rests.
	deleteRetry = time.Minute
)

// FreeChunks deletes some of the blobs in Postgres that nothing holds, and reports whether there may be more.
func (l *Leader) FreeChunks(ctx context.Context) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		due, err := takeDueBlobs(t, false, 0)
		if err != nil || len(due) == 0 {
			return err
		}
		deleted, err := t.exec(`
			DELETE FROM blob_chunks
			WHERE ctid = ANY (ARRAY(SELECT ctid FROM blob_chunks WHERE blob = ANY ($1) LIMIT $2))`,
			due, chunksPerStep)
		t.queue(`
			DELETE FROM blobs l
			WHERE id = ANY ($1) AND NOT EXISTS (SELECT FROM blob_chunks WHERE blob = l.id OFFSET 0)`,
			due)
		more = deleted == chunksPerStep || len(due) == blobsPerStep
		return err
	})
	return more, err
}

// FreeObjects is FreeChunks for the blobs in the bucket. With no bucket it leaves them, for when there is one again.
func (l *Leader) FreeObjects(ctx context.Context) (more bool, err error) {
	bucket := l.store.bucket()
	if bucket == nil {
		return false, nil
	}
	var due []uuid.UUID
	err = l.write(ctx, func(t *tx) (err error) {
		due, err = takeDueBlobs(t, true, deleteRetry)
		return err
	})
	if err != nil || len(due) == 0 {
		return false, err
	}

	gone, bucketErr := deleteObjects(ctx, bucket, due)
	err = l.write(ctx, func(t *tx) error {
		t.queue(`DELETE FROM blobs WHERE id = ANY ($1)`, gone)
		return nil
	})
	return len(due) == blobsPerStep, errors.Join(bucketErr, err)
}

// takeDueBlobs chooses blobs to delete, and keeps them from being chosen again for a while.
// If one is an upload that has stalled, that can no longer finish.
func takeDueBlobs(t *tx, inBucket bool, rest time.Duration) ([]uuid.UUID, error) {
	return column[uuid.UUID](t, `
		UPDATE blobs SET writing = false, delete_at = CASE WHEN in_bucket THEN now() + $2 ELSE delete_at END
		WHERE id = ANY (ARRAY(
			SELECT id FROM blobs
			WHERE delete_at <= now() AND in_bucket = $1
			ORDER BY delete_at
			LIMIT $3
			FOR UPDATE SKIP LOCKED))
		RETURNING id`,
		inBucket, rest, blobsPerStep)
}

// deleteObjects gives the blobs that are gone from the bucket, and the first failure if that is not all of them.
func deleteObjects(ctx context.Context, bucket Bucket, blobs []uuid.UUID) (gone []uuid.UUID, err error) {
	ctx, cancel := context.WithTimeout(ctx, deleteRetry)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(concurrentDeletes)
	deleted := make([]bool, len(blobs))
	for i, id := range blobs {
		group.Go(func() error {
			if err := bucket.DeleteAll(ctx, objectPrefix(id)); err != nil {
				return &BucketError{Err: err}
			}
			deleted[i] = true
			return nil
		})
	}
	err = group.Wait()
	for i, id := range blobs {
		if deleted[i] {
			gone = append(gone, id)
		}
	}
	return gone, err
}
