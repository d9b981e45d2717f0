//go:build unix

package staging

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	cacheFolder = "cache"

	// maxEntries bounds the cache's memory. A job's further files are placed without being kept.
	maxEntries = 20_000
	// leastEntryBytes is what a small file counts as, so that spare files leave most entries to the current job.
	leastEntryBytes = 32 << 10

	// backdating is how old a new file is made to look. Any write then changes its time, however coarse the clock.
	backdating = time.Minute
)

// A cacheKey has the mode in it, because all the links to a file share one mode.
type cacheKey struct {
	digest     digest
	executable bool
}

func (k cacheKey) mode() fs.FileMode {
	if k.executable {
		return executableFile
	}
	return readableFile
}

func (k cacheKey) path() string { return fmt.Sprintf("%s/%x-%o", cacheFolder, k.digest, k.mode()) }

// A cacheEntry is what a file looked like when its digest was checked.
type cacheEntry struct {
	size     int64
	modified int64 // in nanoseconds
	lastJob  int64 // the number of the last job that used it
}

func (e cacheEntry) weight() int64 { return max(e.size, leastEntryBytes) }

// A cache keeps inputs for the runner's later jobs, which get hard links to them.
//
// A job can change a file through its link, since it may be root or the file's owner. So each use checks the file first.
type cache struct {
	root       *os.Root
	spareBytes int64
	link       func(from, to string) error // a test replaces it
	job        int64                       // counts the jobs

	// fileLocks, by the first byte of the digest, keep one file from being fetched twice at once.
	fileLocks [256]sync.Mutex
	mu        sync.Mutex
	entries   map[cacheKey]cacheEntry
}

func newCache(root *os.Root, spareBytes int64) *cache {
	return &cache{root: root, spareBytes: spareBytes, link: root.Link, entries: map[cacheKey]cacheEntry{}}
}

func (c *cache) beginJob() error {
	c.job++
	return makeFolders(c.root, cacheFolder, ownerOnly)
}

// use marks a file as one that the current job needs, if the cache has it.
func (c *cache) use(key cacheKey) (entry cacheEntry, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found = c.entries[key]
	if found {
		entry.lastJob = c.job
		c.entries[key] = entry
	}
	return entry, found
}

// place puts a file at the target, and calls fetch to fill it if the cache has no true copy.
func (c *cache) place(key cacheKey, target string, fetch func(*os.File) error) error {
	lock := &c.fileLocks[key.digest[0]]
	lock.Lock()
	defer lock.Unlock()

	entry, found := c.use(key)
	if !found || !c.isUnchanged(key, entry) {
		c.drop(key)
		info, err := c.create(key.path(), key.mode(), fetch)
		if err != nil {
			return err
		}
		if !c.add(key, info) {
			defer c.drop(key)
		}
	}

	err := c.link(key.path(), target)
	// A file can have only so many links, and some file systems allow none.
	if errors.Is(err, syscall.EMLINK) || errors.Is(err, syscall.EPERM) || errors.Is(err, errors.ErrUnsupported) {
		return c.copy(key, target)
	}
	return err
}

func (c *cache) isUnchanged(key cacheKey, entry cacheEntry) bool {
	info, err := c.root.Lstat(key.path())
	return err == nil && info.Mode() == key.mode() && info.Size() == entry.size && info.ModTime().UnixNano() == entry.modified
}

// create makes a read-only file, or leaves none.
func (c *cache) create(name string, mode fs.FileMode, fill func(*os.File) error) (fs.FileInfo, error) {
	file, err := c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	fillErr := fill(file)
	chmodErr := file.Chmod(mode)
	closeErr := file.Close()
	timeErr := c.root.Chtimes(name, time.Time{}, time.Now().Add(-backdating))
	if err := cmp.Or(fillErr, chmodErr, closeErr, timeErr); err != nil {
		_ = c.root.Remove(name)
		return nil, err
	}
	return c.root.Lstat(name)
}

func (c *cache) copy(key cacheKey, target string) error {
	source, err := c.root.Open(key.path())
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = c.create(target, key.mode(), func(file *os.File) error {
		_, err := io.Copy(file, source)
		return err
	})
	return err
}

// add reports false if the cache has no room for another entry.
func (c *cache) add(key cacheKey, info fs.FileInfo) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.entries) >= maxEntries {
		return false
	}
	c.entries[key] = cacheEntry{size: info.Size(), modified: info.ModTime().UnixNano(), lastJob: c.job}
	return true
}

func (c *cache) drop(key cacheKey) {
	c.mu.Lock()
	delete(c.entries, key)
	c.mu.Unlock()
	_ = c.root.Remove(key.path()) // if it stays, making it anew fails and says why
}

// trim drops the files that were used longest ago, until those that none of
// the latest jobs has used fit into the spare room. No file may be being placed.
func (c *cache) trim(latestJobs int64) {
	isSpare := func(entry cacheEntry) bool { return entry.lastJob <= c.job-latestJobs }
	excess := -c.spareBytes
	for _, entry := range c.entries {
		if isSpare(entry) {
			excess += entry.weight()
		}
	}
	if excess <= 0 {
		return
	}

	type spareFile struct {
		key   cacheKey
		entry cacheEntry
	}
	var spare []spareFile
	for key, entry := range c.entries {
		if isSpare(entry) {
			spare = append(spare, spareFile{key, entry})
		}
	}
	slices.SortFunc(spare, func(a, b spareFile) int { return cmp.Compare(a.entry.lastJob, b.entry.lastJob) })
	for _, file := range spare {
		if excess <= 0 {
			return
		}
		c.drop(file.key)
		excess -= file.entry.weight()
	}
}
