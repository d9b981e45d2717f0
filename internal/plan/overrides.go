package plan

import "github.com/batchyard/batchyard/internal/batch"

// CheckOverrides checks the settings of a restart or a copy.
func CheckOverrides(r *batch.Revision, s batch.Settings) batch.Problems {
	p := newPlanner(r, batch.Settings{})
	p.jobSettings(&s)
	return p.problems
}

// CheckRestart checks the overrides of a restart. current is the component's revision, and
// original is the one that the batch was submitted under, with which the job will run again.
//
// The overrides must pass the current revision, so that a rule that was tightened applies at once.
// But what it allows was decided for its own pods. If the original's pods
// can reach other things, the overrides must pass the original too.
func CheckRestart(current, original *batch.Revision, s batch.Settings) batch.Problems {
	// A tag alone goes on the original's image, so that is the image to check.
	asRun := s
	onlyTag := s.Image == "" && s.ImageTagName != ""
	if onlyTag && batch.RepositoryOf(original.Settings.Image) != batch.RepositoryOf(current.Settings.Image) {
		asRun.Image = original.Settings.Image
	}
	problems := CheckOverrides(current, asRun)
	if problems != nil || current.SameGrants(original) {
		return problems
	}

	problems = CheckOverrides(original, s)
	for i := range problems {
		problems[i].Message += ", in the revision that the batch keeps; a copy runs under the current one"
	}
	return problems
}
