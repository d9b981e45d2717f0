package plan

import (
	"cmp"
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const filesField = "files"

// IsDigest reports whether the text is a SHA-256 digest in lower-case hexadecimal. A file's id is one.
func IsDigest(text string) bool {
	notHex := func(r rune) bool { return (r < '0' || r > '9') && (r < 'a' || r > 'f') }
	return len(text) == 2*sha256.Size && !strings.ContainsFunc(text, notHex)
}

// files checks one level's files by themselves.
func (c *checker) files(files []api.InputFile) {
	if len(files) == 0 {
		return
	}
	if len(files) > batch.MaxJobFiles {
		c.add(filesField, "has %d files; the limit is %d, so put them in an archive", len(files), batch.MaxJobFiles)
		return
	}
	earlier := newFileTree(nil)
	for i, file := range files {
		field := indexPath(filesField, i)
		if !IsDigest(file.ID) {
			c.add(field+".id", "%s is not a file's id; upload the file with POST /files and use the id from the reply, "+
				"or give the command line --file",
				batch.Excerpt(file.ID))
		}
		fault := protocol.PathFault(file.Path)
		if fault == "" && earlier.files[file.Path] {
			fault = "is listed twice"
		}
		if fault == "" {
			fault = earlier.clash(file.Path)
		}
		if fault != "" {
			c.add(field+".path", "%s %s", batch.Excerpt(file.Path), fault)
			continue
		}
		earlier.add(file.Path)
	}
}

// A fileTree holds the paths of some files, and of the folders that those lie in.
type fileTree struct {
	files, folders map[string]bool
}

func newFileTree(files []api.InputFile) fileTree {
	tree := fileTree{files: map[string]bool{}, folders: map[string]bool{}}
	for _, file := range files[:min(len(files), batch.MaxJobFiles)] {
		if protocol.PathFault(file.Path) == "" {
			tree.add(file.Path)
		}
	}
	return tree
}

// add takes a valid path.
func (t fileTree) add(file string) {
	t.files[file] = true
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		t.folders[folder] = true
	}
}

// clash says why a file with this valid path cannot be added, or is empty. It can replace a file.
func (t fileTree) clash(file string) string {
	if t.folders[file] {
		return "is also the folder of another file"
	}
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if t.files[folder] {
			return "lies in " + batch.Excerpt(folder) + ", which is also a file"
		}
	}
	return ""
}

// filesOver checks files that are laid over others.
func (c *checker) filesOver(files []api.InputFile, under fileTree) {
	if len(under.files) == 0 || len(files) > batch.MaxJobFiles {
		return
	}
	count := len(under.files)
	for i, file := range files {
		if protocol.PathFault(file.Path) != "" || under.files[file.Path] {
			continue
		}
		count++
		if fault := under.clash(file.Path); fault != "" {
			c.add(indexPath(filesField, i)+".path", "%s %s", batch.Excerpt(file.Path), fault)
		}
	}
	if count > batch.MaxJobFiles {
		c.add(filesField, "would give the job %d files with its batch's; the limit is %d", count, batch.MaxJobFiles)
	}
}

// permittedFiles refuses files in a component that takes none. If forbidOverrides names them, that has been reported.
func (c *checker) permittedFiles(r *batch.Revision, s *batch.Settings) {
	if len(s.Files) == 0 || r.TakesFiles() || slices.Contains(r.ForbidOverrides, filesField) {
		return
	}
	if r.AllowFiles != nil {
		c.add(filesField, "cannot be set: the component %s has allowFiles: false", r.Component)
		return
	}
	c.add(filesField, "cannot be set: the component %s fixes its code with forbidOverrides, and does not set allowFiles: true",
		r.Component)
}

// stageSpecs checks that the jobs which need staging can have it, and notes in the submission what they need.
func (p *planner) stageSpecs(s *batch.Submission) {
	specs := s.Specs
	component := &p.revision.Settings
	for i := 0; i < len(specs) && !p.full(); i++ {
		p.index = i
		own := &specs[i].Settings
		// Only whether there are files matters here, so the lists need no merging.
		merged := batch.Settings{
			Files:    own.Files,
			Outputs:  cmp.Or(own.Outputs, p.defaults.Outputs, component.Outputs),
			Upstream: cmp.Or(own.Upstream, p.defaults.Upstream, component.Upstream),
		}
		if len(own.Files) == 0 {
			merged.Files = p.defaults.Files
		}
		setting := batch.StagingSetting(&merged)
		if setting == "" {
			continue
		}
		s.Staging = cmp.Or(s.Staging, setting)
		s.ReadsUpstream = s.ReadsUpstream || batch.IsTrue(merged.Upstream)
		p.filesOver(own.Files, p.defaultFiles)
		if !s.ReusePods { // shareSpecs checks the command of every job
			p.checkCommand(own.Command, setting)
		}
	}
}

// FileIDs lists the distinct ids of the files that a submission names.
func FileIDs(s *batch.Submission) []string {
	var ids []string
	for _, file := range s.Defaults.Files {
		ids = append(ids, file.ID)
	}
	for i := range s.Specs {
		for _, file := range s.Specs[i].Settings.Files {
			ids = append(ids, file.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// StoredFiles is what the store knows of a request's files.
type StoredFiles struct {
	Sizes  map[string]int64 // by id, of those that the caller may use
	Limits batch.FileLimits
}

// CheckSubmission checks that a submission's files are stored, and that each job's are within the limits.
func (f StoredFiles) CheckSubmission(s *batch.Submission) batch.Problems {
	c := checker{object: defaultsField}
	c.storedFiles(f, s.Defaults.Files, fileSizes{})
	if c.problems != nil {
		return c.problems
	}

	defaults := f.sizesOf(s.Defaults.Files)
	c.object = ""
	if s.Type == api.BatchTypeBatch {
		c.object = descriptionsField
		c.inList = true
	}
	for i := 0; i < len(s.Specs) && !c.full(); i++ {
		c.index = i
		c.storedFiles(f, s.Specs[i].Settings.Files, defaults)
	}
	return c.problems
}

// CheckRestart is CheckSubmission for the files of a restart, over those of the batch's defaults.
func (f StoredFiles) CheckRestart(files, defaults []api.InputFile) batch.Problems {
	var c checker
	c.filesOver(files, newFileTree(defaults))
	c.storedFiles(f, files, f.sizesOf(defaults))
	return c.problems
}

// fileSizes are those of one level's files.
type fileSizes struct {
	byPath map[string]int64
	total  int64
}

func (f StoredFiles) sizesOf(files []api.InputFile) fileSizes {
	sizes := fileSizes{byPath: make(map[string]int64, len(files))}
	for _, file := range files {
		sizes.byPath[file.Path] = f.Sizes[file.ID]
		sizes.total += f.Sizes[file.ID]
	}
	return sizes
}

// storedFiles checks one level's files, laid over others.
func (c *checker) storedFiles(stored StoredFiles, files []api.InputFile, under fileSizes) {
	if len(files) == 0 {
		return
	}
	total := under.total
	largest := files[0]
	for i, file := range files {
		size, found := stored.Sizes[file.ID]
		switch {
		case !found:
			c.add(indexPath(filesField, i)+".id", "%s is not among your uploads to this component; upload it again. "+
				"A file goes after a day if it is unused, and otherwise with its last batch", batch.Excerpt(file.Path))
		case size > stored.Limits.FileBytes:
			c.add(indexPath(filesField, i), "%s is %d bytes; files.maxFileBytes is %d",
				batch.Excerpt(file.Path), size, stored.Limits.FileBytes)
		}
		total += size - under.byPath[file.Path]
		if size > stored.Sizes[largest.ID] {
			largest = file
		}
	}
	if total > stored.Limits.JobBytes {
		c.add(filesField, "would give the job %d bytes, of which %s has %d; files.maxJobBytes is %d",
			total, batch.Excerpt(largest.Path), stored.Sizes[largest.ID], stored.Limits.JobBytes)
	}
}
