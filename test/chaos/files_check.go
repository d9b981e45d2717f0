package chaos

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/batchyard/batchyard/api"
)

// The kinds of finding about files.
const (
	OutputMissing = "output missing"
	WrongBytes    = "wrong or extra output"
	StaleOutput   = "output of an earlier run"
	WrongUpstream = "wrong upstream"
	UploadDamaged = "upload lost or damaged"
)

// A fileChecker indexes the runs by attempt, and collects the findings of each check.
type fileChecker struct {
	FileEvidence
	shared checker // holds the findings
	runs   map[Attempt][]Run
	latest map[string]int32 // for each job, the highest attempt that had a run
}

// CheckFiles returns all that is wrong with the files of a chaos run.
func CheckFiles(evidence FileEvidence) []Finding {
	c := &fileChecker{
		FileEvidence: evidence,
		runs:         group(evidence.Runs, func(r Run) Attempt { return r.Attempt }),
		latest:       map[string]int32{},
	}
	for _, run := range c.Runs {
		c.latest[run.Job] = max(c.latest[run.Job], run.Number)
	}

	for _, download := range c.Downloads {
		for _, finding := range c.compare(download) {
			c.shared.report(finding.Kind, "%s", finding.Detail)
		}
	}
	for _, run := range c.Runs {
		c.upstreamIsTrue(run)
	}
	c.uploadsAreWhole()
	for _, leftover := range c.Leftovers {
		c.shared.report(LeftBehind, "%s", leftover)
	}
	return c.shared.findings
}

// compare checks an ended attempt's outputs against what the program of its last run wrote.
func (c *fileChecker) compare(got Outputs) (findings []Finding) {
	note := func(kind, format string, args ...any) {
		detail := fmt.Sprintf("%s is %s, and ", got.Attempt, got.Phase) + fmt.Sprintf(format, args...)
		findings = append(findings, Finding{Kind: kind, Detail: detail})
	}
	runs := c.runs[got.Attempt]
	var last Run
	var want map[string][]byte
	if len(runs) > 0 {
		last = runs[len(runs)-1]
		want = last.outputs()
	}

	for _, path := range slices.Sorted(maps.Keys(got.Files)) {
		file := got.Files[path]
		if len(runs) > 0 && last.mayHaveWritten(path, file) {
			continue
		}
		earlier := slices.IndexFunc(runs, func(r Run) bool { return r.mayHaveWritten(path, file) })
		if earlier >= 0 {
			note(StaleOutput, "has %s from run %d of %d", path, earlier+1, len(runs))
		} else {
			note(WrongBytes, "has %s with %d bytes that its program did not write", path, file.Size)
		}
	}

	// A pod drops the outputs of those before it, even if it then ends before its own program starts.
	hadIdlePod := got.Pods > len(runs)
	excused := got.Phase != api.PhaseSucceeded && (got.OutputError != "" || hadIdlePod)
	if excused || !last.Wrote {
		return findings
	}
	for _, path := range slices.Sorted(maps.Keys(want)) {
		if _, stored := got.Files[path]; !stored {
			note(OutputMissing, "lacks %s, with the outputError %q", path, got.OutputError)
		}
	}
	return findings
}

// mayHaveWritten allows a program that was cut short to leave only the beginning of a file.
func (r Run) mayHaveWritten(path string, file File) bool {
	contents, isOwn := r.outputs()[path]
	if !r.Wrote {
		contents = contents[:min(len(contents), file.Size)]
	}
	return isOwn && fileOf(contents) == file
}

// upstreamIsTrue checks that a program found each job that it needs, with the outputs of one of that job's attempts.
func (c *fileChecker) upstreamIsTrue(run Run) {
	if !run.Wrote {
		return
	}
	var found []string
	for _, seen := range run.Upstream {
		found = append(found, seen.Job)
		if !ended(seen.Phase) {
			c.shared.report(WrongUpstream, "%s found %s %s", run.Attempt, seen.Job, seen.Phase)
		} else if findings := c.compareWithEachAttempt(seen); len(findings) > 0 {
			c.shared.report(WrongUpstream, "as %s found it, %s", run.Attempt, findings[0].Detail)
		}
	}

	needs, known := c.Needs[run.Job]
	slices.Sort(found)
	if known && !slices.Equal(found, slices.Sorted(slices.Values(needs))) {
		c.shared.report(WrongUpstream, "%s needs %v, and found %v", run.Attempt, needs, found)
	}
}

// compareWithEachAttempt gives no findings if the outputs are right for some attempt, and otherwise those for the latest.
func (c *fileChecker) compareWithEachAttempt(seen Outputs) (findings []Finding) {
	for seen.Number = 1; seen.Number <= cmp.Or(c.latest[seen.Job], 1); seen.Number++ {
		// An attempt that wrote nothing would fit an empty folder, but cannot be the one that succeeded.
		runs := c.runs[seen.Attempt]
		wrote := len(runs) > 0 && runs[len(runs)-1].Wrote
		if seen.Phase == api.PhaseSucceeded && !wrote && len(seen.Files) == 0 {
			continue
		}
		findings = c.compare(seen)
		if len(findings) == 0 {
			return nil
		}
	}
	return findings
}

func (c *fileChecker) uploadsAreWhole() {
	for _, digest := range c.Uploaded {
		if _, stored := c.Inputs[digest]; !stored {
			c.shared.report(UploadDamaged, "the upload %s was acknowledged, and is gone", digest)
		}
	}
	for digest, actual := range c.Inputs {
		if actual != digest {
			c.shared.report(UploadDamaged, "the chunks of the upload %s have the digest %q", digest, actual)
		}
	}
}
