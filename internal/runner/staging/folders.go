//go:build unix

package staging

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// These modes are for a program that changes its user, as an entrypoint that drops root does.
const (
	writableFolder fs.FileMode = 0o777
	readableFolder fs.FileMode = 0o755
	readableFile   fs.FileMode = 0o444
	executableFile fs.FileMode = 0o555
)

const (
	// ownerOnly is all that the runner itself needs of a folder.
	ownerOnly fs.FileMode = 0o700
	// entriesAtOnce bounds the memory that reading a folder takes.
	entriesAtOnce = 256
	// maxDepth bounds a walk. It is deeper than any path that passes protocol.PathFault.
	maxDepth = 512
)

// makeFolder makes a new folder that has the mode whatever the umask.
func makeFolder(root *os.Root, name string, mode fs.FileMode) error {
	if err := root.Mkdir(name, mode); err != nil {
		return err
	}
	return root.Chmod(name, mode)
}

// makeFolders makes a folder and its parents, where they are missing.
func makeFolders(root *os.Root, name string, mode fs.FileMode) error {
	err := makeFolder(root, name, mode)
	if errors.Is(err, fs.ErrNotExist) && path.Dir(name) != "." {
		if err := makeFolders(root, path.Dir(name), mode); err != nil {
			return err
		}
		err = makeFolder(root, name, mode)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// eachEntry visits what is in a folder. Unlike fs.WalkDir, it holds
// few names at a time, and copes with those that are not UTF-8.
func eachEntry(folder *os.Root, visit func(fs.DirEntry)) error {
	list, err := folder.Open(".")
	if err != nil {
		return err
	}
	defer list.Close()
	for {
		entries, err := list.ReadDir(entriesAtOnce)
		for _, entry := range entries {
			visit(entry)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// unlockFolders gives the runner back its rights to a folder and those in it, if a job has taken them away.
// It follows no link. A failure shows in whatever is done with the folder next.
func unlockFolders(parent *os.Root, name string, depth int) {
	info, err := parent.Lstat(name)
	if err != nil || !info.IsDir() || depth > maxDepth {
		return
	}
	if info.Mode()&ownerOnly != ownerOnly {
		_ = parent.Chmod(name, info.Mode()|ownerOnly)
	}
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer folder.Close()
	_ = eachEntry(folder, func(entry fs.DirEntry) {
		if entry.IsDir() {
			unlockFolders(folder, entry.Name(), depth+1)
		}
	})
}

// removeTree removes a folder, even if a job has made parts of it unreadable.
func removeTree(root *os.Root, name string) error {
	if root.RemoveAll(name) == nil {
		return nil
	}
	unlockFolders(root, name, 0)
	return root.RemoveAll(name)
}
