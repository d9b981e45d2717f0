package console

import (
	"fmt"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// maxPreviews is the most images that a job's page shows.
const maxPreviews = 12

// outputs are what a job's page shows of the files that one attempt wrote.
type outputs struct {
	section
	Problem *errorReply // why they could not be listed

	Count   int // of all the attempt's files
	Bytes   int64
	Matches int // how many of them the search found
	Files   listing[api.OutputFile]

	Previews     []api.OutputFile
	HiddenImages int // how many of the matches are images with no preview on this page
}

// readOutputs lists an attempt's outputs. A failure is shown in their place, since the rest of the page is still of use.
func (v *visit) readOutputs(attempt api.Attempt) outputs {
	if !v.CanHandle() || !anyStarted(attempt.PodStatuses) {
		return outputs{}
	}
	// Outputs are stored as a pod ends, and the attempt's next pod drops them.
	current := v.sectionAt(fmt.Sprintf("%d %s %d", attempt.Attempt, attempt.Phase, len(attempt.PodStatuses)))
	if current.Unchanged {
		return outputs{section: current}
	}
	params := &api.GetJobFilesParams{Attempt: new(int(attempt.Attempt))}
	all, err := read[[]api.OutputFile](v.api().GetJobFiles(v.ctx, v.name, params))
	if err != nil {
		return outputs{Problem: asErrorReply(err)} // with no version, the next update tries again
	}
	shown := chooseOutputs(all, v.Query.Get("q"), v.offset())
	shown.section = current
	return shown
}

// chooseOutputs takes one page of the files whose paths hold the search text, in any letter case.
// The previews are the first images from the start of that page on, so a plot shows even behind a thousand tables.
func chooseOutputs(all []api.OutputFile, search string, offset int) outputs {
	shown := outputs{Count: len(all)}
	search = strings.ToLower(strings.TrimSpace(search))
	var matches []api.OutputFile
	for _, file := range all {
		shown.Bytes += file.Size
		if strings.Contains(strings.ToLower(file.Path), search) {
			matches = append(matches, file)
		}
	}
	shown.Matches = len(matches)
	shown.Files = pageOf(matches, offset)

	for position, file := range matches {
		if imageType(file.Path) == "" {
			continue
		}
		fits := file.Size > 0 && file.Size <= maxPreviewBytes
		if fits && position >= offset && len(shown.Previews) < maxPreviews {
			shown.Previews = append(shown.Previews, file)
		} else {
			shown.HiddenImages++
		}
	}
	return shown
}

// PreviewLimits says in words which images get a preview.
func (outputs) PreviewLimits() string {
	return fmt.Sprintf("A page previews %d images, of up to %s each.", maxPreviews, byteSize(maxPreviewBytes))
}
