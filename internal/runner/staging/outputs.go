//go:build unix

package staging

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// maxPassedOverLines keeps a job with many sockets or links from flooding its own log.
const maxPassedOverLines = 10

// An output is a file to store. Both paths are relative to the output folder.
type output struct {
	path   string
	source string // differs from path for a link
	size   int64
}

// A survey finds the files in a job's output folder that are to be stored.
type survey struct {
	root     *os.Root // of the output folder
	realPath string   // of the output folder, with no link in it
	limits   protocol.OutputLimits
	say      func(string)

	found      []output
	missing    *missing
	passedOver int
}

// outputs gives the files that are within the limits, smallest first. It adds all others to those that are missing.
func (s *survey) outputs() ([]output, error) {
	if err := s.walk(s.root, "", 0); err != nil {
		return nil, err
	}
	if untold := s.passedOver - maxPassedOverLines; untold > 0 {
		s.say(fmt.Sprintf("skips %d more entries in the output folder that are not files", untold))
	}
	s.keepSmallest()

	var total int64
	for i, file := range s.found {
		total += file.size
		if total > s.limits.TotalBytes {
			s.dropFrom(i, "a job's outputs may have at most "+describeBytes(s.limits.TotalBytes)+" in all")
			break
		}
	}
	return s.found, nil
}

func (s *survey) walk(folder *os.Root, folderPath string, depth int) error {
	return eachEntry(folder, func(entry fs.DirEntry) {
		name := path.Join(folderPath, entry.Name())
		var err error
		switch {
		case entry.IsDir():
			err = s.visitFolder(folder, name, depth+1)
		case entry.Type() == fs.ModeSymlink:
			err = s.visitLink(name)
		default:
			err = s.visitFile(name, name)
		}
		if err != nil {
			s.missing.add(name, withoutPath(err).Error())
		}
	})
}

func (s *survey) visitFolder(parent *os.Root, name string, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("the folder is nested more than %d deep", maxDepth)
	}
	folder, err := parent.OpenRoot(path.Base(name))
	if err != nil {
		return err
	}
	defer folder.Close()
	return s.walk(folder, name, depth)
}

// visitLink resolves the link itself, because os.Root refuses an absolute one even if it stays in the folder.
// The file is still opened through the root.
func (s *survey) visitLink(name string) error {
	target, err := filepath.EvalSymlinks(filepath.Join(s.realPath, name))
	if err != nil {
		return errors.New("the link leads nowhere")
	}
	source, err := filepath.Rel(s.realPath, target)
	if err != nil || !filepath.IsLocal(source) {
		return errors.New("the link leads out of the output folder")
	}
	return s.visitFile(name, source)
}

func (s *survey) visitFile(name, source string) error {
	info, err := s.root.Lstat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		s.passOver(name, "a link to a folder, whose files are stored under their own paths")
		return nil
	}
	if !info.Mode().IsRegular() {
		s.passOver(name, "not a regular file")
		return nil
	}
	if fault := protocol.PathFault(name); fault != "" {
		return errors.New("the path " + fault)
	}
	if info.Size() > s.limits.FileBytes {
		return errors.New("a file may have at most " + describeBytes(s.limits.FileBytes))
	}

	s.found = append(s.found, output{path: name, source: source, size: info.Size()})
	if len(s.found)/2 > s.limits.Files {
		s.keepSmallest() // a job may have written millions
	}
	return nil
}

func (s *survey) passOver(name, what string) {
	s.passedOver++
	if s.passedOver <= maxPassedOverLines {
		s.say(fmt.Sprintf("skips the output %s, which is %s", quote(name), what))
	}
}

// keepSmallest sorts the files, and drops those beyond the number that a job may have.
func (s *survey) keepSmallest() {
	slices.SortFunc(s.found, func(a, b output) int {
		return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(a.path, b.path))
	})
	if len(s.found) > s.limits.Files {
		s.dropFrom(s.limits.Files, fmt.Sprintf("a job may keep at most %d files", s.limits.Files))
	}
}

func (s *survey) dropFrom(first int, reason string) {
	for _, file := range s.found[first:] {
		s.missing.add(file.path, reason)
	}
	s.found = slices.Delete(s.found, first, len(s.found))
}
