//go:build unix

package staging

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

type digest = [sha256.Size]byte

var errWrongDigest = errors.New("its bytes did not match their SHA-256 digest")

// A download is the part of an input that has arrived so far.
type download struct {
	id       string
	want     digest
	file     *os.File
	size     int64
	hash     hash.Hash
	progress progressMark
}

// download writes an input's bytes into an empty file, and checks their digest.
func (s *session) download(ctx context.Context, id string, want digest, file *os.File) error {
	d := &download{id: id, want: want, file: file, hash: sha256.New(), progress: progressMark{session: s}}
	for range maxDigestTries {
		err := s.retry(ctx, d.resume)
		if !errors.Is(err, errWrongDigest) {
			return err
		}
		if err := d.startOver(); err != nil {
			return err
		}
	}
	return fmt.Errorf("%w, in %d tries", errWrongDigest, maxDigestTries)
}

// resume asks for the bytes that have not yet arrived.
func (d *download) resume(t *try) error {
	request, err := t.newRequest(http.MethodGet, protocol.InputPath+"?id="+url.QueryEscape(d.id), nil)
	if err != nil {
		return err
	}
	if d.size > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.size))
	}
	response, err := t.send(request)
	if hasStatus(err, http.StatusRequestedRangeNotSatisfiable) {
		return errWrongDigest // all has arrived, and it was not right
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()

	// A proxy may drop the Range, and the whole file comes again.
	resumed := strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.size))
	if d.size > 0 && !resumed {
		if err := d.startOver(); err != nil {
			return err
		}
	}

	err = copyBytes(d, t.watch(response.Body, d.progress.from(d.size)))
	_, diskFailed := errors.AsType[*fs.PathError](err)
	switch {
	case diskFailed:
		return err
	case digest(d.hash.Sum(nil)) == d.want:
		return nil
	case err != nil:
		return t.broken(err)
	default:
		return errWrongDigest
	}
}

// Write adds bytes that have arrived.
func (d *download) Write(bytes []byte) (int, error) {
	count, err := d.file.WriteAt(bytes, d.size)
	d.hash.Write(bytes[:count])
	d.size += int64(count)
	return count, err
}

func (d *download) startOver() error {
	d.size = 0
	d.hash.Reset()
	return d.file.Truncate(0)
}
