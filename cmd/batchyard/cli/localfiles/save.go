package localfiles

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// A SaveError is about one file that could not be saved. Others may still be.
type SaveError struct{ error }

// A Destination is the folder that downloads go into. Nothing is written outside it, whatever links it holds.
// Its methods may be called from several goroutines.
type Destination struct {
	root      *os.Root
	overwrite bool

	mu sync.Mutex
	// placed holds the paths that are done, by their folded form, since a file system may take two for one.
	placed map[string]string
}

// OpenDestination makes the folder if it is missing. With overwrite, a download replaces a file that differs.
func OpenDestination(folder string, overwrite bool) (*Destination, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder %s: %w", folder, cause(err))
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot open the folder %s: %w", folder, cause(err))
	}
	return &Destination{root: root, overwrite: overwrite, placed: map[string]string{}}, nil
}

// Close releases the folder.
func (d *Destination) Close() error { return d.root.Close() }

// Save puts a file at its path, unless the same bytes are there already. fetch must write those bytes to the Partial.
// The file appears whole and checked, or not at all.
func (d *Destination) Save(ctx context.Context, file api.OutputFile, fetch func(*Partial) error) (fetched bool, err error) {
	if fault := protocol.PathFault(file.Path); fault != "" {
		return false, &SaveError{fmt.Errorf("%q is not saved, because its path %s", file.Path, fault)}
	}
	if d.holds(ctx, file) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.placed[fold(file.Path)] = file.Path
		return false, nil
	}
	if err := d.checkFree(file.Path); err != nil {
		return false, err
	}

	folder := path.Dir(file.Path)
	if err := d.root.MkdirAll(folder, 0o777); err != nil {
		return false, d.cannotSave(file.Path, err)
	}
	temporary := path.Join(folder, ".batchyard-"+rand.Text()+".part")
	opened, err := d.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return false, d.cannotSave(file.Path, err)
	}
	defer func() {
		opened.Close()
		_ = d.root.Remove(temporary) // after the rename there is nothing to remove
	}()

	partial := &Partial{destination: d, file: file, opened: opened, hash: sha256.New()}
	if err := fetch(partial); err != nil {
		return false, err
	}
	if hex.EncodeToString(partial.hash.Sum(nil)) != file.Sha256 {
		return false, d.cannotSave(file.Path, errWrongBytes)
	}
	if err := opened.Close(); err != nil {
		return false, d.cannotSave(file.Path, err)
	}
	return true, d.place(temporary, file.Path)
}

var errWrongBytes = errors.New("the bytes that arrived are not those that the job stored")

// holds reports whether the file is there already. One that cannot be read counts as different.
func (d *Destination) holds(ctx context.Context, file api.OutputFile) bool {
	info, err := d.root.Stat(file.Path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != file.Size {
		return false
	}
	existing, err := d.root.Open(file.Path)
	if err != nil {
		return false
	}
	defer existing.Close()
	sum, err := digest(ctx, existing, new(atomic.Int64))
	return err == nil && sum == file.Sha256
}

// checkFree fails if saving to name would destroy something that must be kept.
func (d *Destination) checkFree(name string) error {
	info, err := d.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return d.cannotSave(name, err)
	case info.IsDir():
		return d.cannotSave(name, errors.New("a folder has that name"))
	case !d.overwrite:
		return &SaveError{fmt.Errorf("%s is there already and differs; --overwrite replaces it", d.shown(name))}
	}
	return nil
}

// place checks the name again, since it may have been taken during the transfer.
func (d *Destination) place(temporary, name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if earlier, ok := d.placed[fold(name)]; ok && d.sameFile(earlier, name) {
		return d.cannotSave(name, fmt.Errorf("this file system takes it for %s", earlier))
	}
	if err := d.checkFree(name); err != nil {
		return err
	}
	if err := d.root.Rename(temporary, name); err != nil {
		return d.cannotSave(name, err)
	}
	d.placed[fold(name)] = name
	return nil
}

func (d *Destination) sameFile(a, b string) bool {
	first, firstErr := d.root.Lstat(a)
	second, secondErr := d.root.Lstat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (d *Destination) shown(name string) string { return filepath.Join(d.root.Name(), name) }

func (d *Destination) cannotSave(name string, err error) error {
	return &SaveError{fmt.Errorf("cannot save %s: %w", d.shown(name), cause(err))}
}

// A Partial is a download that is under way, in a temporary file. Its methods fail with a SaveError.
type Partial struct {
	destination *Destination
	file        api.OutputFile
	opened      *os.File
	hash        hash.Hash
	size        int64
}

// Size is how many bytes have arrived.
func (p *Partial) Size() int64 { return p.size }

// Write refuses more bytes than the file is listed with.
func (p *Partial) Write(data []byte) (int, error) {
	if p.size+int64(len(data)) > p.file.Size {
		return 0, p.destination.cannotSave(p.file.Path, errWrongBytes)
	}
	n, err := io.MultiWriter(p.opened, p.hash).Write(data)
	p.size += int64(n)
	if err != nil {
		return n, p.destination.cannotSave(p.file.Path, err)
	}
	return n, nil
}

// Reset starts again from the first byte. What was written stays until it is written over.
func (p *Partial) Reset() error {
	p.size = 0
	p.hash.Reset()
	if _, err := p.opened.Seek(0, io.SeekStart); err != nil {
		return p.destination.cannotSave(p.file.Path, err)
	}
	return nil
}
