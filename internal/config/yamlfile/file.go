// Package yamlfile reads a YAML file that a person wrote into Go values. It
// takes keys in any case and numbers with or without quotes, and remembers the
// line of every value, so that later checks can point at it.
package yamlfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/internal/decode/yamltree"
)

const (
	// maxProblems bounds each of a File's lists.
	maxProblems = 200

	// These stop aliases that multiply or loop. See yamltree.Walker.
	maxSteps      = 500_000
	bytesPerStep  = 64
	maxMergeDepth = 50
)

// A File is what reading has learnt of a text.
type File struct {
	// Unknown lists the keys that matched no field. The caller decides whether they are errors.
	Unknown Problems
	// Doubts lists what is valid YAML but looks like a mistake. The caller warns of them.
	Doubts Problems

	problems Problems
	lines    map[string]int // by path, for each value that the text gives
	blanks   map[string]int // the lines of the keys that have no value, by path
	walker   yamltree.Walker
}

// Read fills the struct that target points to, naming its fields by their json
// tags. Fields that the text leaves out or sets to null keep their values. The
// error is for text that is not one YAML mapping; all else is left for Err.
func Read(data []byte, target any) (*File, error) {
	root, problem := parse(data)
	if problem != nil {
		return nil, Problems{*problem}
	}
	f := &File{
		lines:  map[string]int{},
		blanks: map[string]int{},
		walker: yamltree.Walker{
			MaxSteps:         maxSteps,
			BytesPerStep:     bytesPerStep,
			MaxDepth:         maxMergeDepth + 1,
			MergeListAliases: true,
		},
	}
	f.value(root, reflect.ValueOf(target).Elem(), "")
	if f.walker.Err() != nil {
		return nil, Problems{{Message: "the file's aliases refer to themselves or expand to too many values"}}
	}
	return f, nil
}

// Has reports whether the text gives a value at path.
func (f *File) Has(path string) bool { return f.lines[path] > 0 }

// RefuseBlank records a problem if the text has the key at path with no value. Such a key counts as left
// out, so this is for those that allow more when they are, since a template's empty variable looks the same.
func (f *File) RefuseBlank(path, message string) {
	if line, blank := f.blanks[path]; blank {
		f.addAt(line, path, "%s", message)
	}
}

// Add records a problem with the value at path, on its line or that of the
// nearest value around it. A value's first problem hides the later ones, which
// tend to follow from it.
func (f *File) Add(path, format string, args ...any) {
	given := f.nearestGiven(path)
	hidden := slices.ContainsFunc(f.problems, func(earlier Problem) bool {
		aboutParent := earlier.Path == given && strings.HasPrefix(path, given+".")
		return earlier.Path == path || aboutParent
	})
	if !hidden {
		f.addAt(f.lines[given], path, format, args...)
	}
}

// nearestGiven shortens a path until the text gives a value at it.
func (f *File) nearestGiven(path string) string {
	for path != "" && !f.Has(path) {
		lastStep := max(strings.LastIndexAny(path, ".["), 0)
		path = path[:lastStep]
	}
	return path
}

func (f *File) addAt(line int, path, format string, args ...any) {
	if len(f.problems) < maxProblems {
		f.problems = append(f.problems, Problem{Line: line, Path: path, Message: fmt.Sprintf(format, args...)})
	}
}

// Err returns the recorded problems and any others as Problems, in line order, or nil.
// Doubts alone are no error. They come with one, since they may be its cause.
func (f *File) Err(others ...Problem) error {
	all := slices.Concat(others, f.problems)
	if len(all) == 0 {
		return nil
	}
	all = slices.Concat(f.Doubts, all)
	slices.SortStableFunc(all, func(a, b Problem) int { return a.Line - b.Line })
	return all
}
