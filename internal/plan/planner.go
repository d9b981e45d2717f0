package plan

import (
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A planner checks jobs over one batch's defaults.
//
// Some checks need a job's settings merged with the defaults and the component's: those
// of its placement (image, resources, node and runtime) and that of its process's size.
// Merging everything for each of 100,000 jobs would be slow. So what the defaults contribute
// is worked out once, and a job costs no more than its own text.
type planner struct {
	checker
	revision *batch.Revision
	defaults batch.Settings
	// addedDefaults are those of a request that adds jobs, if it has any. They become part of each job's own settings.
	addedDefaults *batch.Settings

	defaultPlacement batch.Settings // the valid image, resources, node and runtime of the defaults
	defaultShape     int64          // of a job that changes none of those
	defaultSize      processSize    // of a job with no variables, command or arguments of its own
	variableSizes    map[string]int // each variable's part of defaultSize
	defaultFiles     fileTree

	// The problems that a job with no settings of its own would have. They count
	// only if some job does not put them right, and are then reported once.
	defaultPlacementProblems batch.Problems
	defaultSizeProblems      batch.Problems
	reported                 map[api.FieldError]bool
}

// newPlanner checks a batch's defaults by themselves, and prepares to check its jobs.
func newPlanner(r *batch.Revision, defaults batch.Settings) *planner {
	p := &planner{revision: r, defaults: defaults, reported: map[api.FieldError]bool{}}
	p.object = defaultsField
	p.defaultPlacement = p.settings(&defaults)
	p.permitted(r, &defaults)
	p.object = ""
	if len(defaults.Files) > 0 {
		p.defaultFiles = newFileTree(defaults.Files)
	}

	p.defaultShape, p.defaultPlacementProblems = p.checkPlacement(batch.Settings{})

	base := batch.Merge(defaults, r.Settings)
	p.defaultSize = sizeOfProcess(&base)
	p.variableSizes = make(map[string]int, len(base.Variables))
	for name, value := range base.Variables {
		p.variableSizes[name] = sizeOfVariable(name, value)
	}
	p.defaultSizeProblems = p.checkSize(&batch.Settings{})
	return p
}

// dropUnsetNumbers keeps Radix's rule that a 0 which could not be meant leaves
// the batch's default in force. Some generated clients send it for "unset".
func dropUnsetNumbers(own, defaults *batch.Settings) {
	if isZero(own.TimeLimitSeconds) && defaults.TimeLimitSeconds != nil {
		own.TimeLimitSeconds = nil
	}
	if isZero(own.RunAsUser) && defaults.RunAsUser != nil {
		own.RunAsUser = nil
	}
}

func isZero(number *int64) bool { return number != nil && *number == 0 }

// jobSettings checks a job's own settings, alone and over the defaults, and returns its shape.
func (p *planner) jobSettings(own *batch.Settings) int64 {
	// 1. Check each setting by itself, and that the component lets a request set it.
	placement := p.settings(own)
	p.permitted(p.revision, own)

	// 2. Check the placement that results.
	shape := p.defaultShape
	placementProblems := p.defaultPlacementProblems
	if changesPlacement(own) {
		shape, placementProblems = p.checkPlacement(placement)
	}
	p.report(placementProblems, p.defaultPlacementProblems)

	// 3. Check the size that results. If the defaults alone are too large, that is the one
	// problem to report, though each job's total, and so its message, may differ.
	sizeProblems := p.checkSize(own)
	if sizeProblems != nil && p.defaultSizeProblems != nil {
		sizeProblems = p.defaultSizeProblems
	}
	p.report(sizeProblems, p.defaultSizeProblems)
	return shape
}

// changesPlacement reports whether a job's own settings may give it another shape than its batch's defaults do.
func changesPlacement(own *batch.Settings) bool {
	return own.Image != "" || own.ImageTagName != "" || batch.SetsSize(*own)
}

// checkPlacement resolves a job's own placement over the defaults and the component's, and gives its shape and problems.
func (p *planner) checkPlacement(own batch.Settings) (int64, batch.Problems) {
	// The component's variables play no part here, and would be copied for every job.
	component := *p.revision
	component.Settings.Variables = nil
	requested := batch.Merge(own, p.defaultPlacement)
	resolved := component.Resolve(requested)

	var c checker
	c.allowedImage(p.revision, requested, resolved.Image)
	c.resolvedResources(p.revision, resolved)
	return batch.ShapeOf(resolved), c.problems
}

// checkSize checks the size of a job's process, by adjusting the default size for what the job replaces.
func (p *planner) checkSize(own *batch.Settings) batch.Problems {
	size := p.defaultSize
	for name, value := range own.Variables {
		size.variables += sizeOfVariable(name, value) - p.variableSizes[name]
	}
	if own.Command != nil {
		size.command = sizeOfList(own.Command)
	}
	if own.Args != nil {
		size.args = sizeOfList(own.Args)
	}
	var c checker
	c.processSize(size.total())
	return c.problems
}

// report adds each problem under the current job. One that the batch's defaults
// alone cause goes under the defaults instead, and only once for the whole batch.
func (p *planner) report(problems, ofDefaults batch.Problems) {
	for _, problem := range problems {
		causedByDefaults := p.inList && slices.Contains(ofDefaults, problem)
		if !causedByDefaults {
			p.add(problem.Field, "%s", problem.Message)
			continue
		}
		if p.reported[problem] || p.full() {
			continue
		}
		p.reported[problem] = true
		problem.Field = defaultsField + "." + problem.Field
		p.problems = append(p.problems, problem)
	}
}
