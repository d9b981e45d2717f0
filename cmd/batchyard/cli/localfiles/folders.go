package localfiles

import (
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// JobFolders names a folder for each of a batch's jobs: its jobId if that makes a good name and no other job has it,
// else its index, else its full name. No two are the same, even to a file system that ignores case.
func JobFolders(jobs []api.JobStatus) []string {
	holders := map[string]int{} // how many jobs have each name as their id or their full name
	for _, job := range jobs {
		holders[fold(job.JobID)]++
		holders[fold(job.Name)]++
	}
	folders := make([]string, len(jobs))
	for i, job := range jobs {
		switch {
		case isFolderName(job.JobID) && holders[fold(job.JobID)] == 1:
			folders[i] = job.JobID
		case job.Index != nil && holders[strconv.Itoa(int(*job.Index))] != 1:
			folders[i] = strconv.Itoa(int(*job.Index))
		default:
			folders[i] = job.Name
		}
	}
	return folders
}

// isFolderName also refuses a leading dot. It would hide the folder, or make it one that programs trust, such as .git.
func isFolderName(id string) bool {
	if protocol.PathFault(id) != "" || strings.Contains(id, "/") || strings.HasPrefix(id, ".") {
		return false
	}
	// Windows drops dots and spaces from the end of a name.
	if strings.TrimRight(id, ". ") != id {
		return false
	}
	refusedByWindows := runtime.GOOS == "windows" && strings.ContainsAny(id, `<>:"|?*`)
	return filepath.IsLocal(id) && !refusedByWindows
}

// fold gives the same text for two names that macOS or Windows takes for one.
func fold(name string) string { return norm.NFC.String(cases.Fold().String(name)) }
