package store

import (
	"sync"

	"golang.org/x/sync/semaphore"
)

// An upload has one buffer of its own, for which its caller has reserved memory. To receive a chunk while others are being stored,
// it borrows spare ones if any are free. So a slow sender holds little, and a busy replica gets slower and no larger.

// spareBytes is the memory of all of a replica's spare buffers.
const spareBytes = 32 << 20

// spareBuffers lends buffers of a chunk's size.
type spareBuffers struct {
	room  *semaphore.Weighted
	pools map[int64]*sync.Pool // by size
}

func newSpareBuffers() *spareBuffers {
	return &spareBuffers{
		room:  semaphore.NewWeighted(spareBytes),
		pools: map[int64]*sync.Pool{postgresChunkBytes: {}, bucketChunkBytes: {}},
	}
}

// uploadBuffers are those that one upload can use.
type uploadBuffers struct {
	own        chan []byte // empty while that is in use
	spares     *spareBuffers
	chunkBytes int64
}

// newUploadBuffers is for a file of this size, or -1 if that is not known.
func newUploadBuffers(spares *spareBuffers, chunkBytes, size int64) uploadBuffers {
	own := make(chan []byte, 1)
	own <- make([]byte, ownBufferBytes(chunkBytes, size))
	return uploadBuffers{own: own, spares: spares, chunkBytes: chunkBytes}
}

func ownBufferBytes(chunkBytes, size int64) int64 {
	if size < 0 {
		return chunkBytes
	}
	return min(chunkBytes, size+1) // the extra byte shows that the body has ended
}

// take gives a buffer, and the function that gives it back. With no spare to be had, it waits for the upload's own.
func (u uploadBuffers) take() (buffer []byte, giveBack func()) {
	if len(u.own) > 0 || !u.spares.room.TryAcquire(u.chunkBytes) {
		own := <-u.own
		return own, func() { u.own <- own }
	}

	pool := u.spares.pools[u.chunkBytes]
	spare, found := pool.Get().(*[]byte)
	if !found {
		spare = new(make([]byte, u.chunkBytes))
	}
	return *spare, func() {
		pool.Put(spare)
		u.spares.room.Release(u.chunkBytes)
	}
}
