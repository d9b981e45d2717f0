package plan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	// Linux refuses to start a program with a longer argument or NAME=value;
	// the last of the 128 KiB is the closing NUL.
	maxArgumentBytes = 128<<10 - 1
	maxResourceNames = 16
	maxLabels        = 64
	maxGPUListBytes  = 512
	maxFailureRules  = 20
	maxExitCodes     = 255
)

// settings checks each of one level's settings by itself. It returns the parts
// that decide where a job runs, as far as they are sound, for checks that span levels.
func (c *checker) settings(s *batch.Settings) (placement batch.Settings) {
	placement.Image, placement.ImageTagName = c.image(s.Image), c.tag(s.ImageTagName)
	c.arguments("command", s.Command)
	c.arguments("args", s.Args)
	c.variables(s.Variables)
	if s.Resources != nil {
		placement.Resources = &api.Resources{
			Requests: c.amounts("resources.requests", s.Resources.Requests),
			Limits:   c.amounts("resources.limits", s.Resources.Limits),
		}
	}
	placement.Node, placement.Runtime = c.node(s.Node), c.runtime(s.Runtime)
	checkAtLeast(c, "runAsUser", s.RunAsUser, 1)
	checkAtLeast(c, "timeLimitSeconds", s.TimeLimitSeconds, 1)
	checkAtLeast(c, "backoffLimit", s.BackoffLimit, 0)
	checkAtLeast(c, "startTimeoutSeconds", s.StartTimeoutSeconds, 0)
	c.failurePolicy(s.FailurePolicy)
	c.restartPolicy(s.RestartPolicy)
	return placement
}

// checkAtLeast also holds a number to 32 bits, as Kubernetes does.
func checkAtLeast[N int32 | int64](c *checker, field string, value *N, least N) {
	switch {
	case value == nil:
	case *value < least:
		c.add(field, "must be at least %d, not %d", least, *value)
	case *value > math.MaxInt32:
		c.add(field, "must be at most %d, not %d", math.MaxInt32, *value)
	}
}

func (c *checker) image(image string) string {
	if image == "" || image == c.lastImage {
		return image
	}
	if _, err := parseImage(image); err != nil {
		c.add("image", "%s is not an image name such as registry.example/team/app:1.2, with its path in lower case", batch.Excerpt(image))
		return ""
	}
	c.lastImage = image
	return image
}

func (c *checker) tag(tag string) string {
	if tag != "" && !tagPattern.MatchString(tag) {
		c.add("imageTagName", "%s is not a tag: use up to 128 letters, digits, '_', '.' and '-', starting with neither of the last two", batch.Excerpt(tag))
		return ""
	}
	return tag
}

func (c *checker) arguments(field string, list []string) {
	for i, argument := range list {
		if len(argument) > maxArgumentBytes {
			c.add(indexPath(field, i), "is %d bytes; an argument must be under 128 KiB, so send it as the payload", len(argument))
		} else if fault := batch.TextFault(argument, maxArgumentBytes); fault != "" {
			c.add(indexPath(field, i), "%s", fault)
		}
	}
}

func (c *checker) variables(variables api.EnvVars) {
	start := len(c.problems)
	for name, value := range variables {
		if fault := variableFault(name, value); fault != "" {
			c.add(keyPath("variables", name), "%s", fault)
		}
	}
	c.sortSince(start)
}

func variableFault(name, value string) string {
	switch size := len(name) + len("=") + len(value); {
	case name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == '=' }):
		return "is not a variable name: use printable ASCII without spaces or '='"
	case strings.HasPrefix(name, "BATCHYARD_"):
		return "cannot be set: names that start with BATCHYARD_ are the scheduler's"
	case size > maxArgumentBytes:
		return "is " + strconv.Itoa(size) + " bytes with its name; a variable must be under 128 KiB, so send it as the payload"
	}
	return batch.TextFault(value, maxArgumentBytes)
}

// amounts returns the sound entries. An empty amount is one: it removes a default.
func (c *checker) amounts(field string, list api.ResourceList) api.ResourceList {
	if len(list) == 0 {
		return nil
	}
	if len(list) > maxResourceNames {
		c.add(field, "names %d resources; the limit is %d", len(list), maxResourceNames)
		return nil
	}
	start, sound := len(c.problems), make(api.ResourceList, len(list))
	for name, text := range list {
		if fault := amountFault(name, text); fault != "" {
			c.add(keyPath(field, name), "%s", fault)
		} else {
			sound[name] = text
		}
	}
	c.sortSince(start)
	return sound
}

func amountFault(name, text string) string {
	elastic := slices.Contains(batch.ElasticResources, name)
	if !elastic && !hugePages(name) && !extendedResource(name) {
		return "is not a resource: use cpu, memory, ephemeral-storage, hugepages-SIZE or a name such as nvidia.com/gpu"
	}
	if text == "" {
		return ""
	}
	amount, ok := batch.ParseAmount(text)
	switch {
	case !ok:
		return batch.Excerpt(text) + " is not a quantity such as 2, 500m or 1Gi"
	case !elastic && amount.MilliValue()%1000 != 0:
		return "must be a whole number, not " + text
	}
	return ""
}

func hugePages(name string) bool {
	size, found := strings.CutPrefix(name, "hugepages-")
	return found && batch.AmountExceeds(size, "0")
}

func extendedResource(name string) bool {
	return strings.Contains(name, "/") && !strings.HasPrefix(name, "requests.") && len(validation.IsQualifiedName(name)) == 0
}

func (c *checker) node(node *api.Node) *api.Node {
	if node == nil {
		return nil
	}
	before := c.found
	c.text("node.gpu", node.Gpu, maxGPUListBytes)
	if c.found == before {
		for _, name := range slices.Concat(batch.GPUTypes(node.Gpu)) {
			if name == "" || len(validation.IsValidLabelValue(name)) > 0 {
				c.add("node.gpu", "%s is not a GPU type such as nvidia-v100", batch.Excerpt(name))
			}
		}
	}
	if _, err := strconv.ParseUint(node.GpuCount, 10, 16); node.GpuCount != "" && (err != nil || len(node.GpuCount) > 5) {
		c.add("node.gpuCount", "%s is not a number of GPUs", batch.Excerpt(node.GpuCount))
	}
	if c.found > before {
		return nil
	}
	return node
}

func (c *checker) runtime(runtime *api.Runtime) *api.Runtime {
	if runtime == nil {
		return nil
	}
	before := c.found
	if a := runtime.Architecture; a != "" && a != "amd64" && a != "arm64" {
		c.add("runtime.architecture", "must be amd64 or arm64, not %s", batch.Excerpt(a))
	}
	if t := runtime.NodeType; t != "" && len(validation.IsDNS1123Label(t)) > 0 {
		c.add("runtime.nodeType", "%s is not a node type: use up to 63 lower-case letters, digits and inner hyphens", batch.Excerpt(t))
	}
	if c.found > before {
		return nil
	}
	return runtime
}

func (c *checker) failurePolicy(policy *api.FailurePolicy) {
	if policy == nil {
		return
	}
	if len(policy.Rules) > maxFailureRules {
		c.add("failurePolicy.rules", "has %d rules; the limit is %d", len(policy.Rules), maxFailureRules)
		return
	}
	for i, rule := range policy.Rules {
		field := indexPath("failurePolicy.rules", i)
		if !rule.Action.Valid() {
			c.add(field+".action", "must be FailJob, Ignore or Count, not %s", batch.Excerpt(string(rule.Action)))
		}
		c.exitCodes(field+".onExitCodes", rule.OnExitCodes)
	}
}

func (c *checker) exitCodes(field string, on api.FailurePolicyRuleOnExitCodes) {
	if !on.Operator.Valid() {
		c.add(field+".operator", "must be In or NotIn, not %s", batch.Excerpt(string(on.Operator)))
	}
	if len(on.Values) == 0 || len(on.Values) > maxExitCodes {
		c.add(field+".values", "must hold 1 to %d exit codes, not %d", maxExitCodes, len(on.Values))
		return
	}
	for i, code := range on.Values {
		switch {
		case code < 0:
			c.add(indexPath(field+".values", i), "must be at least 0, not %d", code)
		case code == 0 && on.Operator == api.OperatorIn:
			c.add(indexPath(field+".values", i), "cannot be 0 under In: exit code 0 is not a failure")
		case slices.Contains(on.Values[:i], code):
			c.add(indexPath(field+".values", i), "repeats exit code %d", code)
		}
	}
}

func (c *checker) restartPolicy(policy *api.RestartPolicy) {
	if policy == nil {
		return
	}
	if policy.When != "" && !policy.When.Valid() {
		c.add("restartPolicy.when", "must be Never, OnFailure, OnInfrastructureFailure or Always, not %s", batch.Excerpt(string(policy.When)))
	}
	checkAtLeast(c, "restartPolicy.maxRestarts", policy.MaxRestarts, 0)
	checkAtLeast(c, "restartPolicy.backoffSeconds", policy.BackoffSeconds, 0)
	checkAtLeast(c, "restartPolicy.resetAfterSeconds", &policy.ResetAfterSeconds, 0)
	if f := policy.MemoryFactor; f != 0 && (!(f >= 1) || math.IsInf(f, 1)) {
		c.add("restartPolicy.memoryFactor", "must be a number of at least 1, not %v", f)
	}
}

func (c *checker) labels(field string, labels map[string]string) {
	if len(labels) > maxLabels {
		c.add(field, "has %d labels; the limit is %d", len(labels), maxLabels)
		return
	}
	start := len(c.problems)
	for key, value := range labels {
		if len(validation.IsQualifiedName(key)) > 0 {
			c.add(keyPath(field, key), "is not a label name: use up to 63 letters, digits and inner '-', '_' or '.', after an optional domain and '/'")
		} else if len(validation.IsValidLabelValue(value)) > 0 {
			c.add(keyPath(field, key), "%s is not a label value: use up to 63 letters, digits and inner '-', '_' or '.'", batch.Excerpt(value))
		}
	}
	c.sortSince(start)
}
