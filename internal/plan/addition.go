package plan

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// maxAddedDefaultsBytes bounds an addition's defaults times its jobs, since each job stores them.
const maxAddedDefaultsBytes = 32 << 20

// Addition checks a request to add jobs to an open batch. current is the component's revision.
//
// The jobs will run under the revision that the batch keeps, so they must pass that. A batch
// can stay open for long, so they must also pass any limit that has been tightened since.
func Addition(current *batch.Revision, open batch.OpenBatch, d api.BatchAddition) (*batch.Addition, batch.Problems) {
	kept := open.KeptRevision
	tightened := withLimitsOf(current, kept)
	addition, problems := planAddition(tightened, open, d)
	if problems != nil || reflect.DeepEqual(tightened, kept) {
		return addition, problems
	}

	addition, problems = planAddition(kept, open, d)
	for i := range problems {
		problems[i].Message += ", in the revision that the batch keeps; a new batch runs under the current one"
	}
	return addition, problems
}

// withLimitsOf gives the kept revision with the current one's limits on requests.
func withLimitsOf(current, kept *batch.Revision) *batch.Revision {
	r := *kept
	r.AllowFiles = current.AllowFiles
	r.AllowedImages = current.AllowedImages
	r.ForbidOverrides = current.ForbidOverrides
	r.MaxResources = current.MaxResources
	r.MaxTimeLimit = current.MaxTimeLimit
	r.MaxReplicas = current.MaxReplicas
	r.Clusters = current.Clusters
	return &r
}

func planAddition(r *batch.Revision, open batch.OpenBatch, d api.BatchAddition) (*batch.Addition, batch.Problems) {
	descriptions := d.JobScheduleDescriptions
	p := newPlanner(r, open.Defaults)
	if !p.jobCount(len(descriptions)) {
		return nil, p.problems
	}
	p.takeAddedDefaults(&d.DefaultRadixJobComponentConfig, len(descriptions))
	if p.problems != nil {
		return nil, p.problems
	}

	submission := &batch.Submission{Type: api.BatchTypeBatch, Defaults: open.Defaults, ReusePods: open.ReusePods}
	for _, upstream := range open.After {
		submission.After = append(submission.After, upstream.Name)
	}
	p.fillSpecs(submission, descriptions)
	earlier := p.addedDependencies(submission.Specs, descriptions)
	p.dependencyRules(submission, batch.RuleOf(open.DefaultAnyEnd), descriptions)
	p.finishSpecs(submission)
	if p.problems != nil {
		return nil, p.problems
	}
	return &batch.Addition{Submission: submission, Earlier: earlier}, nil
}

// takeAddedDefaults checks an addition's defaults by themselves, so that a problem in them is reported once.
func (p *planner) takeAddedDefaults(defaults *batch.Settings, jobs int) {
	if reflect.ValueOf(*defaults).IsZero() {
		return
	}
	p.addedDefaults = defaults
	p.problems = append(p.problems, newPlanner(p.revision, *defaults).problems...)

	text, _ := json.Marshal(defaults) // every field has a JSON form
	if most := maxAddedDefaultsBytes / len(text); jobs > most {
		p.add(defaultsField, "is stored with each added job, and at %d bytes it allows %d jobs in a request; "+
			"add fewer at a time, or give these settings when you open the batch", len(text), most)
	}
}

// addedDependencies turns the entries of dependsOn that name new jobs into positions, and returns the others.
// So an id means a job of the same request if there is one, and each request can use the same ids.
func (c *checker) addedDependencies(specs []batch.Spec, descriptions []api.JobScheduleDescription) []batch.EarlierDependency {
	var earlier []batch.EarlierDependency
	positions := positionsByID(descriptions)
	for i := 0; i < len(descriptions) && !c.full(); i++ {
		c.index = i
		var needs []int32
		for entry, id := range descriptions[i].DependsOn {
			position, isNew := positions[id]
			switch {
			case id == "" || batch.TextFault(id, maxIDBytes) != "":
				c.add(indexPath("dependsOn", entry), noSuchJobID, batch.Excerpt(id))
			case !isNew:
				earlier = append(earlier, batch.EarlierDependency{Dependant: i, Entry: entry, JobID: id})
			case position == ambiguous:
				c.add(indexPath("dependsOn", entry), ambiguousJobID, batch.Excerpt(id))
			default:
				needs = append(needs, position)
			}
		}
		specs[i].DependsOn = needs
	}
	c.cycles(specs)
	return earlier
}

// A BatchState is what the store knows of an open batch while it holds the lock.
type BatchState struct {
	Jobs int32
	// WithID has the positions of the jobs that have each id in Addition.Earlier. Two are enough to show that there are several.
	WithID map[string][]int32
	// Shapes are those of its unfinished jobs.
	Shapes []int64
}

// Place gives an addition's descriptions as the batch is to store them. It leaves the addition as it is.
func Place(a *batch.Addition, state BatchState) ([]batch.Spec, batch.Problems) {
	specs := slices.Clone(a.Specs)
	for i := range specs {
		needs := slices.Clone(specs[i].DependsOn)
		for k := range needs {
			needs[k] += state.Jobs
		}
		specs[i].DependsOn = needs
	}

	c := checker{object: descriptionsField, inList: true}
	for _, need := range a.Earlier {
		c.index = need.Dependant
		switch found := state.WithID[need.JobID]; len(found) {
		case 0:
			c.add(indexPath("dependsOn", need.Entry), noSuchJobID, batch.Excerpt(need.JobID))
		case 1:
			specs[need.Dependant].DependsOn = append(specs[need.Dependant].DependsOn, found[0])
		default:
			c.add(indexPath("dependsOn", need.Entry), ambiguousJobID, batch.Excerpt(need.JobID))
		}
	}
	if c.problems != nil {
		return nil, c.problems
	}
	for i := range specs {
		slices.Sort(specs[i].DependsOn)
		specs[i].DependsOn = slices.Compact(specs[i].DependsOn)
	}

	if a.ReusePods {
		return specs, checkSharedShapes(specs, state.Shapes)
	}
	limitShapes(specs, state.Shapes)
	return specs, nil
}

// checkSharedShapes applies maxSharedShapes to new jobs together with the earlier ones.
func checkSharedShapes(specs []batch.Spec, earlier []int64) batch.Problems {
	shapes := map[int64]bool{}
	for _, shape := range earlier {
		shapes[shape] = true
	}
	before := len(shapes)
	for i := range specs {
		shapes[specs[i].Shape] = true
	}
	if len(shapes) <= max(before, maxSharedShapes) {
		return nil
	}
	message := fmt.Sprintf("would need %d kinds of pod together with the batch's earlier jobs, and reusePods allows %d. "+
		"Give more of them the same image, resources, placement and user, or let those jobs end first", len(shapes), maxSharedShapes)
	return batch.Problems{{Field: descriptionsField, Message: message}}
}
