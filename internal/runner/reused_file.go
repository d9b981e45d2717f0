//go:build unix

package runner

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// A reusedFile is written over in place for each job, and stays open in between.
//
// In place, because a file that is a bind mount cannot be replaced. Open, because
// ext4 starts writing a file to disk when it is closed after having been emptied.
type reusedFile struct {
	path   string
	file   *os.File    // nil until it is first used
	opened fs.FileInfo // tells the open file from another at the same path
}

// readableByAll is for a job that changes its user, as an entrypoint that drops root does.
const readableByAll = 0o644

// open makes sure that the open file is the one at the path, which a job may have removed or replaced.
func (f *reusedFile) open() (size int64, err error) {
	if f.file != nil {
		current, err := os.Stat(f.path)
		if err == nil && os.SameFile(current, f.opened) && current.Mode() == f.opened.Mode() {
			return current.Size(), nil
		}
		f.close()
	}
	file, err := os.OpenFile(f.path, os.O_RDWR|os.O_CREATE, readableByAll)
	if err != nil {
		return 0, err
	}
	opened, err := makeReadableByAll(file)
	if err != nil {
		_ = file.Close()
		return 0, err
	}
	f.file = file
	f.opened = opened
	return opened.Size(), nil
}

// makeReadableByAll undoes the umask, and describes the file. It leaves alone one that
// all can read already, such as the termination message, which belongs to the kubelet.
func makeReadableByAll(file *os.File) (fs.FileInfo, error) {
	info, err := file.Stat()
	if err != nil || info.Mode()&readableByAll == readableByAll {
		return info, err
	}
	if err := file.Chmod(info.Mode() | readableByAll); err != nil {
		return nil, err
	}
	return file.Stat()
}

func (f *reusedFile) close() {
	if f.file != nil {
		_ = f.file.Close()
		f.file = nil
	}
}

// write makes contents all that the file holds.
func (f *reusedFile) write(contents []byte) error {
	size, err := f.open()
	if err != nil {
		return err
	}
	if _, err := f.file.WriteAt(contents, 0); err != nil {
		return err
	}
	if size > int64(len(contents)) {
		return f.file.Truncate(int64(len(contents)))
	}
	return nil
}

// readEnd returns at most limit bytes from the end of the file.
func (f *reusedFile) readEnd(limit int64) ([]byte, error) {
	size, err := f.open()
	if err != nil || size == 0 {
		return nil, err
	}
	end := make([]byte, min(size, limit))
	n, err := f.file.ReadAt(end, size-int64(len(end)))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return end[:n], nil
}

func (f *reusedFile) remove() error {
	f.close()
	err := os.Remove(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
