package store

import "golang.org/x/sync/semaphore"

// An upload has one buffer of its own, for which its caller has reserved memory. To receive a chunk while others are being
// stored, it adds more if the replica has spare memory. So a busy replica gets slower, and no larger.

// spareBytes is the memory for all of a replica's uploads beyond their first buffers.
const spareBytes = 64 << 20

// uploadBuffers are those of one upload. Only the goroutine that reads its body takes them.
type uploadBuffers struct {
	idle       chan []byte
	spare      *semaphore.Weighted
	added      int64 // how many of the buffers come from the spare memory
	chunkBytes int64
}

// newUploadBuffers is for a file of this size, or -1 if that is not known. The caller must release them.
func newUploadBuffers(spare *semaphore.Weighted, chunkBytes, size int64) *uploadBuffers {
	u := &uploadBuffers{idle: make(chan []byte, chunksInMemory), spare: spare, chunkBytes: chunkBytes}
	u.idle <- make([]byte, firstBufferBytes(chunkBytes, size))
	return u
}

func firstBufferBytes(chunkBytes, size int64) int64 {
	if size < 0 {
		return chunkBytes
	}
	return min(chunkBytes, size+1) // the extra byte shows that the body has ended
}

// take gives an idle buffer or a new one, or else waits for one to be given back.
func (u *uploadBuffers) take() []byte {
	wantsAnother := len(u.idle) == 0 && 1+u.added < chunksInMemory
	if !wantsAnother {
		return <-u.idle
	}
	granted := u.spare.TryAcquire(u.chunkBytes)
	if !granted {
		return <-u.idle
	}
	u.added++
	return make([]byte, u.chunkBytes)
}

func (u *uploadBuffers) giveBack(buffer []byte) { u.idle <- buffer }

func (u *uploadBuffers) release() { u.spare.Release(u.added * u.chunkBytes) }
