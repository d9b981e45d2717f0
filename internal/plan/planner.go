package plan

import (
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A planner checks jobs over one batch's defaults. What the defaults contribute
// is worked out once, so a job costs no more than its own text.
type planner struct {
	checker
	revision *batch.Revision
	defaults batch.Settings

	placement     batch.Settings // the sound image, resources, node and runtime of the defaults
	shape         int64          // of a job that changes none of those
	size          processSize
	variableSizes map[string]int

	// What a job with no settings of its own would be refused for. These count
	// only if some job does not put them right, and are then reported once.
	placementProblems, sizeProblems batch.Problems
	reported                        map[api.FieldError]bool
}

func newPlanner(r *batch.Revision, defaults batch.Settings) *planner {
	p := &planner{revision: r, defaults: defaults, reported: map[api.FieldError]bool{}}
	p.object = defaultsField
	p.placement = p.settings(&defaults)
	p.permitted(r, &defaults)
	p.object = ""

	p.shape, p.placementProblems = p.place(batch.Settings{})
	base := batch.Merge(defaults, r.Settings)
	p.size = sizeOfProcess(&base)
	p.variableSizes = make(map[string]int, len(base.Variables))
	for name, value := range base.Variables {
		p.variableSizes[name] = sizeOfVariable(name, value)
	}
	p.sizeProblems = p.measure(&batch.Settings{})
	return p
}

// dropUnsetNumbers keeps Radix's rule that a 0 which could not be meant leaves
// the batch's default in force. Some generated clients send it for "unset".
func (p *planner) dropUnsetNumbers(own *batch.Settings) {
	if own.TimeLimitSeconds != nil && *own.TimeLimitSeconds == 0 && p.defaults.TimeLimitSeconds != nil {
		own.TimeLimitSeconds = nil
	}
	if own.RunAsUser != nil && *own.RunAsUser == 0 && p.defaults.RunAsUser != nil {
		own.RunAsUser = nil
	}
}

// jobSettings checks a job's own settings, alone and over the defaults, and returns its shape.
func (p *planner) jobSettings(own *batch.Settings) int64 {
	placement := p.settings(own)
	p.permitted(p.revision, own)
	shape, problems := p.shape, p.placementProblems
	if own.Image != "" || own.ImageTagName != "" || own.Resources != nil || own.Node != nil || own.Runtime != nil {
		shape, problems = p.place(placement)
	}
	p.blame(problems, p.placementProblems)
	if problems := p.measure(own); problems != nil && p.sizeProblems != nil {
		p.blame(p.sizeProblems, p.sizeProblems)
	} else {
		p.blame(problems, nil)
	}
	return shape
}

func (p *planner) place(own batch.Settings) (int64, batch.Problems) {
	// The component's variables play no part here, and would be copied for every job.
	component := *p.revision
	component.Settings.Variables = nil
	requested := batch.Merge(own, p.placement)
	resolved := component.Resolve(requested)
	var c checker
	c.allowedImage(p.revision, requested, resolved.Image)
	c.placement(p.revision, resolved)
	return batch.ShapeOf(resolved), c.problems
}

func (p *planner) measure(own *batch.Settings) batch.Problems {
	size := p.size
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

// blame reports each problem under the job, unless the defaults alone cause it.
func (p *planner) blame(problems, ofDefaults batch.Problems) {
	for _, problem := range problems {
		switch {
		case !p.inList || !slices.Contains(ofDefaults, problem):
			p.add(problem.Field, "%s", problem.Message)
		case !p.reported[problem] && !p.full():
			p.reported[problem] = true
			p.problems = append(p.problems, api.FieldError{Field: defaultsField + "." + problem.Field, Message: problem.Message})
		}
	}
}
