package batch

import (
	"slices"

	"github.com/batchyard/batchyard/api"
)

// MaxJobFiles is the most files that a job can be given, and the most outputs that it can keep.
const MaxJobFiles = 10_000

// FileLimits bound a job's files and, apart from those, its outputs.
type FileLimits struct {
	FileBytes int64
	JobBytes  int64
}

// StagingSetting names a setting for which a runner must move files before or after the job's program.
// It is empty if the settings need no staging.
func StagingSetting(s *Settings) string {
	switch {
	case len(s.Files) > 0:
		return "files"
	case IsTrue(s.Outputs):
		return "outputs"
	case IsTrue(s.Upstream):
		return "upstream"
	default:
		return ""
	}
}

// RunnerSetting names a setting of the component for which its jobs need a runner by default, or is empty.
func (r *Revision) RunnerSetting() string {
	if r.ReusePods {
		return "reusePods"
	}
	return StagingSetting(&r.Settings)
}

// IsTrue reports whether an optional setting is set, and is true.
func IsTrue(setting *bool) bool { return setting != nil && *setting }

// MergeFiles lays one list of files over another, path by path. The result may be one of the two, and is read-only.
func MergeFiles(over, under []api.InputFile) []api.InputFile {
	if len(over) == 0 {
		return slices.Clip(under)
	}
	if len(under) == 0 {
		return slices.Clip(over)
	}
	replaced := make(map[string]bool, len(over))
	for _, file := range over {
		replaced[file.Path] = true
	}
	kept := slices.DeleteFunc(slices.Clone(under), func(file api.InputFile) bool { return replaced[file.Path] })
	return append(kept, over...)
}

// codeSettings are those that decide which code a job runs.
var codeSettings = []string{"image", "command", "args", "variables"}

// TakesFiles reports whether requests may give the component's jobs files. A file in the working directory
// can take the place of a module, so a component that fixes its code takes none unless it says so.
func (r *Revision) TakesFiles() bool {
	if slices.Contains(r.ForbidOverrides, "files") {
		return false
	}
	if r.AllowFiles != nil {
		return *r.AllowFiles
	}
	return !slices.ContainsFunc(r.ForbidOverrides, func(name string) bool { return slices.Contains(codeSettings, name) })
}
