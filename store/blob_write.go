package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

const (
	// A chunk in Postgres is small, so that its transaction is short. One in a bucket costs a request, which is billed.
	postgresChunkBytes = 512 << 10
	bucketChunkBytes   = 4 << 20

	// chunksInMemory lets one of an upload's chunks arrive while two are being stored.
	chunksInMemory = 3

	// uploadLease is how long the chunks of an upload are kept with no sign of life from it, as after its replica has died.
	uploadLease = 15 * time.Minute
	// leaseRenewal is how often an upload gives that sign.
	leaseRenewal = time.Minute
	// putTimeout bounds the storing of one chunk in the bucket.
	putTimeout = time.Minute
)

// An Incoming is a file on its way in.
type Incoming struct {
	Body   io.Reader // its errors are returned as they are
	Size   int64     // the size that the sender states, or -1
	SHA256 string    // the digest that the sender states, if any
	Name   string    // for messages
}

// UploadMemory is what a caller must reserve to store a file. size is -1 if it is not known.
func (s *Store) UploadMemory(size int64) int64 {
	return firstBufferBytes(newBlob(s.bucket()).chunkBytes, size)
}

func newBlob(bucket Bucket) Blob {
	if bucket != nil {
		return Blob{id: uuid.New(), inBucket: true, chunkBytes: bucketChunkBytes}
	}
	return Blob{id: uuid.New(), chunkBytes: postgresChunkBytes}
}

// A blobWriter stores one Incoming.
type blobWriter struct {
	store     *Store
	bucket    Bucket // nil if the chunks go to Postgres
	component string
	blob      Blob

	// whole is all of a file that fits one chunk of Postgres. It is stored in the transaction that keeps it, and is never begun.
	whole []byte
	begun bool
}

// storeBlob stores a file's bytes, and then runs keep in the transaction that completes them. keep must make a row of
// inputs or outputs hold the blob, or else release it. If anything fails, the bytes are freed.
func (s *Store) storeBlob(ctx context.Context, component string, in Incoming, keep func(*tx, Blob) error) (Blob, error) {
	bucket := s.bucket()
	w := &blobWriter{store: s, bucket: bucket, component: component, blob: newBlob(bucket)}
	err := w.receive(ctx, in)
	if err == nil && in.SHA256 != "" && in.SHA256 != w.blob.SHA256 {
		err = refuse(Invalid, "%s arrived with the sha256 %s, and not %s; it changed or was damaged on the way, so it is not stored",
			in.Name, w.blob.SHA256, in.SHA256)
	}
	if err == nil {
		err = s.write(ctx, func(t *tx) error {
			if err := w.complete(t); err != nil {
				return err
			}
			return keep(t, w.blob)
		})
	}
	if err != nil && w.begun {
		w.abandon(ctx)
	}
	return w.blob, err
}

// receive reads the body and stores its chunks, and sets the blob's size and digest.
func (w *blobWriter) receive(ctx context.Context, in Incoming) error {
	// receiving ends at the first chunk that cannot be stored, or else when they all are.
	storing, receiving := errgroup.WithContext(ctx)
	buffers := newUploadBuffers(w.store.spareMemory, w.blob.chunkBytes, in.Size)
	defer buffers.release()
	readErr := w.readChunks(receiving, in.Body, buffers, storing)
	storeErr := storing.Wait()
	return cmp.Or(storeErr, readErr)
}

// readChunks has the group store each chunk as it arrives.
func (w *blobWriter) readChunks(ctx context.Context, body io.Reader, buffers *uploadBuffers, storing *errgroup.Group) error {
	digest := sha256.New()
	for number := int64(0); ctx.Err() == nil; number++ {
		buffer := buffers.take()
		chunk, ended, err := readChunk(body, buffer)
		digest.Write(chunk)
		w.blob.Size += int64(len(chunk))

		fitsOneRow := number == 0 && ended && !w.blob.inBucket
		if err == nil && !w.begun && !fitsOneRow && len(chunk) > 0 {
			err = w.begin(ctx)
		}
		switch {
		case err != nil || len(chunk) == 0:
			// There is nothing to store.
		case fitsOneRow:
			w.whole = chunk
		default:
			storing.Go(func() error {
				defer buffers.giveBack(buffer)
				return w.storeChunk(ctx, number, chunk)
			})
		}

		if err != nil || ended {
			w.blob.SHA256 = hex.EncodeToString(digest.Sum(nil))
			return err
		}
	}
	return ctx.Err()
}

// readChunk fills the buffer, unless the body ends first.
// io.ReadFull would not do, because it gives the same error for a short body as for one that broke off.
func readChunk(body io.Reader, buffer []byte) (chunk []byte, ended bool, err error) {
	filled := 0
	for filled < len(buffer) {
		n, err := body.Read(buffer[filled:])
		filled += n
		if errors.Is(err, io.EOF) {
			return buffer[:filled], true, nil
		}
		if err != nil {
			return nil, false, err
		}
	}
	return buffer, false, nil
}

// begin commits the blob's row, by which its chunks are freed if the upload is never completed.
// It then renews the lease until ctx ends.
func (w *blobWriter) begin(ctx context.Context) error {
	w.begun = true
	err := w.store.write(ctx, func(t *tx) error {
		t.queue(`INSERT INTO blobs VALUES ($1, $2, $3, 0, true, now() + $4)`,
			w.blob.id, w.blob.inBucket, w.blob.chunkBytes, uploadLease)
		return nil
	})
	if err == nil {
		go w.renewLease(ctx)
	}
	return err
}

func (w *blobWriter) renewLease(ctx context.Context) {
	ticker := time.NewTicker(leaseRenewal)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			// If this keeps failing the lease runs out, and complete says so.
			_ = w.setDeleteTime(ctx, uploadLease)
		}
	}
}

// abandon has the chunks freed now. If that fails, they are freed when the lease runs out.
func (w *blobWriter) abandon(ctx context.Context) {
	_ = w.setDeleteTime(context.WithoutCancel(ctx), 0)
}

// setDeleteTime leaves a completed blob alone. A commit may have gone through although its reply was lost.
func (w *blobWriter) setDeleteTime(ctx context.Context, fromNow time.Duration) error {
	return w.store.write(ctx, func(t *tx) error {
		t.queue(`UPDATE blobs SET delete_at = now() + $2 WHERE id = $1 AND writing`, w.blob.id, fromNow)
		return nil
	})
}

func (w *blobWriter) storeChunk(ctx context.Context, number int64, data []byte) error {
	if w.blob.inBucket {
		// A request that was cancelled could still land after the clean-up had passed, so it is left to finish.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), putTimeout)
		defer cancel()
		if err := w.bucket.Put(ctx, objectName(w.blob.id, number), data); err != nil {
			return &BucketError{Err: err}
		}
		return nil
	}

	release, err := w.store.admission.admitTransfer(ctx, w.component)
	if err != nil {
		return err
	}
	defer release()
	return w.store.write(ctx, func(t *tx) error {
		// The commit that completes the blob flushes these too. It also counts them, in case Postgres has crashed in between.
		t.queue(`SET LOCAL synchronous_commit = off`)
		t.queue(insertChunk, w.blob.id, number, data)
		return nil
	})
}

const insertChunk = `INSERT INTO blob_chunks VALUES ($1, $2, $3)`

// complete makes the blob whole and permanent.
func (w *blobWriter) complete(t *tx) error {
	b := w.blob
	if !w.begun {
		t.queue(`INSERT INTO blobs VALUES ($1, false, $2, $3, false, NULL)`, b.id, b.chunkBytes, b.Size)
		if b.Size > 0 {
			t.queue(insertChunk, b.id, 0, w.whole)
		}
		return nil
	}

	chunks := (b.Size + b.chunkBytes - 1) / b.chunkBytes
	completed, err := t.exec(`
		UPDATE blobs SET size = $2, writing = false, delete_at = NULL
		WHERE id = $1 AND writing AND (in_bucket OR $3 = (SELECT count(*) FROM blob_chunks WHERE blob = $1))`,
		b.id, b.Size, chunks)
	if err == nil && completed == 0 {
		return errUploadLost
	}
	return err
}

var errUploadLost = errors.New("the database lost a part of the upload")

// releaseBlob has a completed blob freed.
func releaseBlob(t *tx, b Blob) {
	t.queue(`UPDATE blobs SET delete_at = now() WHERE id = $1`, b.id)
}
