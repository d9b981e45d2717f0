// Package localfiles is the user's side of a job's files: finding those to upload, and saving those that are downloaded.
package localfiles

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// mostFiles ends the search of a folder that was named by mistake, such as a home directory. No batch has more jobs.
const mostFiles = batch.MaxJobs

// skippedNames are left out of every folder, as the Python package leaves them out. Tools make them, and no job needs them.
var skippedNames = []string{".git", "__pycache__"}

// A File is a file of the user's that a job is to get.
type File struct {
	Source     string // where it is on this machine
	Path       string // where the job finds it
	Size       int64
	Executable bool

	SHA256 string // empty until Hash is called
	ID     string // the server's name for its bytes, once it has them

	info fs.FileInfo // as it was when it was found
}

// A Finder turns the paths and patterns that a user gives into files.
type Finder struct {
	// Notes name what was left out and may be missed.
	Notes []string

	found int
}

// Collect finds the files of each argument, which is a file, a folder or a pattern.
func (f *Finder) Collect(ctx context.Context, arguments []string) ([]*File, error) {
	var all []*File
	for _, argument := range arguments {
		sources, err := expand(argument)
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			files, err := f.filesOf(ctx, source, withHidden)
			if err != nil {
				return nil, err
			}
			all = append(all, files...)
		}
	}
	return Merge(all)
}

// expand gives the paths that an argument stands for. As in a shell, a pattern passes over hidden names.
func expand(argument string) ([]string, error) {
	_, err := os.Lstat(argument)
	if err == nil || !strings.ContainsAny(argument, "*?[") {
		return []string{argument}, nil
	}
	if strings.Contains(argument, "**") {
		return nil, fmt.Errorf("%s: ** is not supported; name the folder to get all that is below it", argument)
	}
	pattern := filepath.Clean(argument)
	matches, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", argument, err)
	}
	matches = slices.DeleteFunc(matches, func(match string) bool { return hiddenNames(match) > hiddenNames(pattern) })
	if len(matches) == 0 {
		return nil, fmt.Errorf("no file matches %s", argument)
	}
	return matches, nil
}

// hiddenNames counts the parts of a path that begin with a dot.
func hiddenNames(source string) int { return strings.Count("/"+filepath.ToSlash(source), "/.") }

// PathInJob keeps a relative path that stays inside the current directory, and gives any other its last name.
func PathInJob(source string) string {
	if filepath.IsLocal(source) {
		return filepath.ToSlash(filepath.Clean(source))
	}
	// Only the absolute path of ".." shows its name.
	if absolute, err := filepath.Abs(source); err == nil {
		source = absolute
	}
	return filepath.ToSlash(filepath.Base(source))
}

// A hiddenRule says whether a folder's names that begin with a dot are taken.
type hiddenRule bool

const (
	withHidden    hiddenRule = true
	withoutHidden hiddenRule = false
)

// filesOf gives the one file at source, or all those below it if it is a folder.
func (f *Finder) filesOf(ctx context.Context, source string, hidden hiddenRule) ([]*File, error) {
	info, err := os.Stat(source)
	if err != nil {
		return nil, cannotRead(source, err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is neither a file nor a folder; save it as a file first", source)
	}
	w := walk{Finder: f, hidden: hidden}
	if err := w.add(ctx, source, PathInJob(source), info); err != nil {
		return nil, err
	}
	if len(w.files) == 0 {
		return nil, fmt.Errorf("the folder %s has no files to send", source)
	}
	return w.files, nil
}

// A walk goes through one folder and those below it, following links.
type walk struct {
	*Finder
	hidden hiddenRule
	files  []*File
	inside []string // the real paths of the folders that it has entered and not left
}

func (w *walk) add(ctx context.Context, source, pathInJob string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return w.addFolder(ctx, source, pathInJob)
	case !info.Mode().IsRegular():
		w.note("%s is neither a file nor a folder, and is left out", source)
		return nil
	}
	if fault := protocol.PathFault(pathInJob); fault != "" {
		return fmt.Errorf("%q cannot be sent, because its path %s", source, fault)
	}
	w.found++
	if w.found > mostFiles {
		return fmt.Errorf("there are more than %d files, the last of them %s; name fewer, or pack them in an archive",
			mostFiles, source)
	}
	w.files = append(w.files, &File{
		Source:     source,
		Path:       pathInJob,
		Size:       info.Size(),
		Executable: info.Mode()&0o111 != 0,
		info:       info,
	})
	return nil
}

func (w *walk) addFolder(ctx context.Context, source, pathInJob string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	resolved, err := realPath(source)
	if err != nil {
		return cannotRead(source, err)
	}
	// A link to any folder above this one would lead back here, and would also send all that lies beside it.
	isLoop := slices.ContainsFunc(w.inside, func(entered string) bool { return contains(resolved, entered) })
	if isLoop {
		w.note("%s is a link to a folder that holds it, and is left out", source)
		return nil
	}
	entries, err := os.ReadDir(source)
	if err != nil {
		return cannotRead(source, err)
	}

	w.inside = append(w.inside, resolved)
	for _, entry := range entries {
		if err := w.addEntry(ctx, source, pathInJob, entry); err != nil {
			return err
		}
	}
	w.inside = w.inside[:len(w.inside)-1]
	return nil
}

func (w *walk) addEntry(ctx context.Context, folder, folderInJob string, entry fs.DirEntry) error {
	name := entry.Name()
	if slices.Contains(skippedNames, name) || (w.hidden == withoutHidden && strings.HasPrefix(name, ".")) {
		return nil
	}
	source := filepath.Join(folder, name)
	info, err := os.Stat(source)
	isBrokenLink := err != nil && entry.Type() == fs.ModeSymlink && !errors.Is(err, fs.ErrPermission)
	if isBrokenLink {
		w.note("%s is a link that leads nowhere, and is left out", source)
		return nil
	}
	if err != nil {
		return cannotRead(source, err)
	}
	return w.add(ctx, source, path.Join(folderInJob, name), info)
}

func (f *Finder) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

func realPath(source string) (string, error) {
	absolute, err := filepath.Abs(source)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// contains reports whether inner is folder or lies below it.
func contains(folder, inner string) bool {
	relative, err := filepath.Rel(folder, inner)
	return err == nil && filepath.IsLocal(relative)
}

func cannotRead(source string, err error) error {
	return fmt.Errorf("cannot read %s: %w", source, cause(err))
}

// cause drops the system call and the path from an error, for a message that names the file itself.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// Merge keeps one of each file that was named twice. It refuses files that cannot be in one directory together.
func Merge(files []*File) ([]*File, error) {
	var merged []*File
	places := Places{}
	for _, file := range files {
		if err := places.Check(file); err != nil {
			return nil, err
		}
		if places[file.Path] == nil {
			places.Add(file)
			merged = append(merged, file)
		}
	}
	return merged, nil
}

// Places maps each path in a job to the file that is there or, for a folder, to one that is below it.
type Places map[string]*File

// Add takes the file's path, and those of its folders.
func (p Places) Add(file *File) {
	for place := file.Path; place != "."; place = path.Dir(place) {
		p[place] = file
	}
}

// Check fails if another file has this one's path, or the path of one of its folders.
func (p Places) Check(file *File) error {
	for place := file.Path; place != "."; place = path.Dir(place) {
		other := p[place]
		if other == nil {
			continue
		}
		bothFolders := place != file.Path && place != other.Path
		sameFile := file.Path == other.Path && os.SameFile(file.info, other.info)
		if !bothFolders && !sameFile {
			return fmt.Errorf("%s and %s both need the path %s in the job; rename one, or name a folder that holds both",
				other.Source, file.Source, place)
		}
	}
	return nil
}
