package plan

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// maxProcessBytes bounds a job's variables, command and arguments together.
// They are part of its Kubernetes Job, and etcd takes no object over 1.5 MiB.
const maxProcessBytes = 1 << 20

// overrideTests tell, for each name that forbidOverrides takes, whether settings use it.
var overrideTests = map[string]func(*batch.Settings) bool{
	"image":               func(s *batch.Settings) bool { return s.Image != "" },
	"imageTagName":        func(s *batch.Settings) bool { return s.ImageTagName != "" },
	"command":             func(s *batch.Settings) bool { return s.Command != nil },
	"args":                func(s *batch.Settings) bool { return s.Args != nil },
	"variables":           func(s *batch.Settings) bool { return len(s.Variables) > 0 },
	"resources":           func(s *batch.Settings) bool { return s.Resources != nil },
	"node":                func(s *batch.Settings) bool { return s.Node != nil },
	"runtime":             func(s *batch.Settings) bool { return s.Runtime != nil },
	"runAsUser":           func(s *batch.Settings) bool { return s.RunAsUser != nil },
	"timeLimitSeconds":    func(s *batch.Settings) bool { return s.TimeLimitSeconds != nil },
	"backoffLimit":        func(s *batch.Settings) bool { return s.BackoffLimit != nil },
	"failurePolicy":       func(s *batch.Settings) bool { return s.FailurePolicy != nil },
	"safeToRestart":       func(s *batch.Settings) bool { return s.SafeToRestart != nil },
	"startTimeoutSeconds": func(s *batch.Settings) bool { return s.StartTimeoutSeconds != nil },
	"restartPolicy":       func(s *batch.Settings) bool { return s.RestartPolicy != nil },
}

// CheckOverrides checks the settings of a restart or a copy.
func CheckOverrides(r *batch.Revision, s batch.Settings) batch.Problems {
	p := newPlanner(r, batch.Settings{})
	p.jobSettings(&s)
	return p.problems
}

// CheckRestart checks overrides for a job that runs under own, which may be an
// older revision than r. What r allows was decided for r's pods, so it is
// enough only where own's pods can reach the same things.
func CheckRestart(r, own *batch.Revision, s batch.Settings) batch.Problems {
	resolved := s
	if s.Image == "" && s.ImageTagName != "" && batch.RepositoryOf(own.Settings.Image) != batch.RepositoryOf(r.Settings.Image) {
		resolved.Image = own.Settings.Image // which is what gets the tag
	}
	if problems := CheckOverrides(r, resolved); problems != nil || r.SameGrants(own) {
		return problems
	}
	problems := CheckOverrides(own, s)
	for i := range problems {
		problems[i].Message += ", in the revision that the batch keeps; a copy runs under the current one"
	}
	return problems
}

// CheckComponent checks a component's own settings and limits. Paths are those of the configuration.
func CheckComponent(r *batch.Revision) batch.Problems {
	var c checker
	sound := *r
	sound.Settings = c.settings(&r.Settings)
	sound.MaxResources = c.amounts("maxResources", r.MaxResources)
	checkAtLeast(&c, "maxTimeLimitSeconds", &r.MaxTimeLimit, 0)
	c.timeLimit(r, &r.Settings)
	c.labels("jobLabels", r.JobLabels)
	c.placement(&sound, sound.Resolve(batch.Settings{}))
	c.processSize(sizeOfProcess(&r.Settings).total())
	for _, name := range batch.ElasticResources {
		if ceiling := sound.MaxResources[name]; ceiling != "" && !batch.AmountExceeds(ceiling, "0") {
			c.add(keyPath("maxResources", name), "must be above 0")
		}
	}
	for i, name := range r.ForbidOverrides {
		if overrideTests[name] == nil {
			c.add(indexPath("forbidOverrides", i), "%s is not a per-job setting such as image, command, args or variables", batch.Excerpt(name))
		}
	}
	for i, pattern := range r.AllowedImages {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			c.add(indexPath("allowedImages", i), "%s is not a pattern such as registry.example/team/*", batch.Excerpt(pattern))
		}
	}
	return c.problems
}

// permitted checks one level of a request against what its component allows.
func (c *checker) permitted(r *batch.Revision, s *batch.Settings) {
	const refusal = "cannot be set: the component %s forbids overriding %s"
	for _, name := range r.ForbidOverrides {
		if used := overrideTests[name]; used != nil && used(s) {
			c.add(name, refusal, r.Component, name)
		}
		// Other settings that would change the same thing.
		if name == "image" && s.ImageTagName != "" && !slices.Contains(r.ForbidOverrides, "imageTagName") {
			c.add("imageTagName", refusal, r.Component, name)
		}
		if name == "resources" && s.RestartPolicy != nil && s.RestartPolicy.MemoryFactor > 1 {
			c.add("restartPolicy.memoryFactor", refusal, r.Component, name)
		}
		if name == "resources" && s.Node != nil && *s.Node != (api.Node{}) && !slices.Contains(r.ForbidOverrides, "node") {
			c.add("node", refusal, r.Component, name)
		}
	}
	c.timeLimit(r, s)
}

func (c *checker) timeLimit(r *batch.Revision, s *batch.Settings) {
	if r.MaxTimeLimit > 0 && s.TimeLimitSeconds != nil && *s.TimeLimitSeconds > r.MaxTimeLimit {
		c.add("timeLimitSeconds", "%d is above the component's maxTimeLimitSeconds of %d", *s.TimeLimitSeconds, r.MaxTimeLimit)
	}
}

func (c *checker) allowedImage(r *batch.Revision, requested batch.Settings, image string) {
	if requested.Image == "" && requested.ImageTagName == "" || allowsImage(r, image) {
		return
	}
	field := "image"
	if requested.Image == "" {
		field = "imageTagName"
	}
	allowed := cmp.Or(strings.Join(r.AllowedImages, ", "), "only tags of "+batch.RepositoryOf(r.Settings.Image))
	c.add(field, "%s is not among the component's allowedImages (%s)", batch.Excerpt(image), allowed)
}

// placement checks resolved resources against each other and the component's ceilings.
func (c *checker) placement(r *batch.Revision, resolved batch.Settings) {
	// A nodeType hides the node setting only until a restart takes the nodeType away.
	gpus, ceiling := batch.GPUCount(batch.Settings{Node: resolved.Node}), r.MaxResources[r.NodeLabels.GPUResource]
	if batch.AmountExceeds(strconv.FormatInt(gpus, 10), ceiling) {
		c.add("node.gpuCount", "%d is above the component's maxResources of %s", gpus, ceiling)
	}
	if resolved.Resources == nil {
		return
	}
	start, requests, limits := len(c.problems), resolved.Resources.Requests, resolved.Resources.Limits
	for name, request := range requests {
		field, limit := keyPath("resources.requests", name), limits[name]
		switch {
		case batch.AmountExceeds(request, r.MaxResources[name]):
			c.add(field, "%s is above the component's maxResources of %s", request, r.MaxResources[name])
		case batch.AmountExceeds(request, limit):
			c.add(field, "%s is above the limit of %s", request, limit)
		case !slices.Contains(batch.ElasticResources, name) && (limit == "" || batch.AmountExceeds(limit, request)):
			c.add(field, "needs an equal limit: Kubernetes does not overcommit this resource")
		}
	}
	for name, limit := range limits {
		field := keyPath("resources.limits", name)
		switch {
		case batch.AmountExceeds(limit, r.MaxResources[name]):
			c.add(field, "%s is above the component's maxResources of %s", limit, r.MaxResources[name])
		case name == "memory" && batch.AmountExceeds(limit, "0") && batch.AmountExceeds("1M", limit):
			c.add(field, "%s is too little to start a container; megabytes are written M or Mi", limit)
		case hugePages(name) && cmp.Or(requests["cpu"], requests["memory"], limits["cpu"], limits["memory"]) == "":
			c.add(field, "needs an amount of cpu or memory beside it")
		}
	}
	c.sortSince(start)
}

// A processSize is the room that the parts of a process take in a manifest.
type processSize struct{ variables, command, args int }

func (s processSize) total() int { return s.variables + s.command + s.args }

func sizeOfProcess(s *batch.Settings) processSize {
	size := processSize{command: sizeOfList(s.Command), args: sizeOfList(s.Args)}
	for name, value := range s.Variables {
		size.variables += sizeOfVariable(name, value)
	}
	return size
}

// sizeOfVariable counts each $ twice, as the manifest escapes it, and the name
// twice, as the API server's record of field owners repeats it.
func sizeOfVariable(name, value string) int {
	return 2*len(name) + len(value) + strings.Count(value, "$") + 64
}

func sizeOfList(list []string) (size int) {
	for _, text := range list {
		size += len(text) + 16
	}
	return size
}

func (c *checker) processSize(size int) {
	if size > maxProcessBytes {
		c.add("variables", "with command and args, take %d bytes of the pod; the limit is 1 MiB, so send large input as the payload", size)
	}
}
