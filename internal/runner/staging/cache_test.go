//go:build unix

package staging

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTestCache(t *testing.T) *cache {
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	t.Cleanup(func() { _ = root.Close() })
	c := newCache(root, 0)
	check(t, c.beginJob())
	return c
}

func fillWithText(file *os.File) error {
	_, err := file.WriteString("text")
	return err
}

func wantPlaced(t *testing.T, c *cache, name string, mode fs.FileMode) {
	t.Helper()
	text, err := c.root.ReadFile(name)
	check(t, err)
	info, err := c.root.Stat(name)
	check(t, err)
	if string(text) != "text" || info.Mode() != mode {
		t.Errorf("%s holds %q and has the mode %s", name, text, info.Mode())
	}
}

func wantNothingCached(t *testing.T, c *cache) {
	t.Helper()
	files, err := fs.ReadDir(c.root.FS(), cacheFolder)
	check(t, err)
	if len(files) > 0 {
		t.Errorf("the cache holds %v", files)
	}
}

func TestFileThatCanHaveNoMoreLinksIsCopied(t *testing.T) {
	c := newTestCache(t)
	c.link = func(from, to string) error { return &os.LinkError{Old: from, New: to, Err: syscall.EMLINK} }
	check(t, c.place(cacheKey{executable: true}, "target", fillWithText))
	wantPlaced(t, c, "target", executableFile)
}

func TestSameBytesCanBePlacedWithEitherMode(t *testing.T) {
	c := newTestCache(t)
	check(t, c.place(cacheKey{executable: true}, "program", fillWithText))
	check(t, c.place(cacheKey{}, "data", fillWithText))
	wantPlaced(t, c, "program", executableFile)
	wantPlaced(t, c, "data", readableFile)
}

func TestFullCachePlacesAFileWithoutKeepingIt(t *testing.T) {
	c := newTestCache(t)
	for i := range maxEntries {
		c.entries[cacheKey{digest: digest{1, byte(i), byte(i >> 8)}}] = cacheEntry{}
	}
	check(t, c.place(cacheKey{}, "target", fillWithText))
	wantPlaced(t, c, "target", readableFile)
	wantNothingCached(t, c)
}

func TestFailedFetchLeavesNoPartOfAFile(t *testing.T) {
	c := newTestCache(t)
	err := c.place(cacheKey{}, "target", func(file *os.File) error {
		check(t, fillWithText(file))
		return syscall.ENOSPC
	})
	if !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v, want the fetch's error", err)
	}
	wantNothingCached(t, c)
}
