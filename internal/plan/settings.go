package plan

import (
	"fmt"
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
	// maxGPUListBytes bounds node.gpu, a list of types.
	maxGPUListBytes = 512
	// These are Kubernetes' limits for a Job's podFailurePolicy.
	maxFailureRules = 20
	maxExitCodes    = 255
)

// settings checks each of one level's settings by itself. It returns the placement:
// the valid parts of those settings that decide a job's shape. The checks that
// span levels use that, so that they do not report the same mistake again.
func (c *checker) settings(s *batch.Settings) batch.Settings {
	var placement batch.Settings
	placement.Image = c.image(s.Image)
	placement.ImageTagName = c.tag(s.ImageTagName)
	c.arguments("command", s.Command)
	c.arguments("args", s.Args)
	c.variables(s.Variables)
	placement.Resources = c.resources(s.Resources)
	placement.Node = c.node(s.Node)
	placement.Runtime = c.runtime(s.Runtime)
	placement.Cluster = s.Cluster
	placement.Replicas = c.replicas(s.Replicas)
	checkAtLeast(c, "runAsUser", s.RunAsUser, 1)
	checkAtLeast(c, "timeLimitSeconds", s.TimeLimitSeconds, 1)
	checkAtLeast(c, "backoffLimit", s.BackoffLimit, 0)
	checkAtLeast(c, "startTimeoutSeconds", s.StartTimeoutSeconds, 0)
	c.failurePolicy(s.FailurePolicy)
	c.restartPolicy(s.RestartPolicy)
	c.files(s.Files)
	return placement
}

// checkAtLeast checks an optional number's lower bound. It also holds the number to 32 bits, as Kubernetes does.
func checkAtLeast[N int32 | int64](c *checker, field string, value *N, least N) {
	if value == nil {
		return
	}
	switch {
	case *value < least:
		c.add(field, "must be at least %d, not %d", least, *value)
	case *value > math.MaxInt32:
		c.add(field, "must be at most %d, not %d", math.MaxInt32, *value)
	}
}

// image returns the image if it is valid.
func (c *checker) image(image string) string {
	if image == "" || image == c.lastImage {
		return image
	}
	if _, err := parseImage(image); err != nil {
		c.add("image", "%s is not an image name such as registry.example/team/app:1.2, with its path in lower case",
			batch.Excerpt(image))
		return ""
	}
	c.lastImage = image
	return image
}

// tag returns the tag if it is valid.
func (c *checker) tag(tag string) string {
	if tag != "" && !tagPattern.MatchString(tag) {
		c.add("imageTagName",
			"%s is not a tag: use up to 128 letters, digits, '_', '.' and '-', and do not start with '.' or '-'",
			batch.Excerpt(tag))
		return ""
	}
	return tag
}

func (c *checker) arguments(field string, list []string) {
	for i, argument := range list {
		if len(argument) > maxArgumentBytes {
			c.add(indexPath(field, i),
				"is %d bytes; an argument must be under 128 KiB, so send it as the payload", len(argument))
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

// variableFault says what is wrong with an environment variable, or is empty.
func variableFault(name, value string) string {
	unfitForName := func(r rune) bool { return r <= ' ' || r > '~' || r == '=' }
	size := len(name) + len("=") + len(value)
	switch {
	case name == "" || strings.ContainsFunc(name, unfitForName):
		return "is not a variable name: use printable ASCII without spaces or '='"
	case strings.HasPrefix(name, "BATCHYARD_"):
		return "cannot be set: names that start with BATCHYARD_ are reserved; use another name"
	case size > maxArgumentBytes:
		const format = "is %d bytes with its name; a variable must be under 128 KiB, so send it as the payload"
		return fmt.Sprintf(format, size)
	}
	return batch.TextFault(value, maxArgumentBytes)
}

// node returns the setting if all of it is valid.
func (c *checker) node(node *api.Node) *api.Node {
	if node == nil {
		return nil
	}
	before := c.found
	c.text("node.gpu", node.Gpu, maxGPUListBytes)
	if c.found == before {
		wanted, excluded := batch.GPUTypes(node.Gpu)
		for _, name := range slices.Concat(wanted, excluded) {
			if name == "" || len(validation.IsValidLabelValue(name)) > 0 {
				c.add("node.gpu", "%s is not a GPU type such as nvidia-v100", batch.Excerpt(name))
			}
		}
	}
	if node.GpuCount != "" && !isGPUCount(node.GpuCount) {
		c.add("node.gpuCount", "%s is not a number of GPUs", batch.Excerpt(node.GpuCount))
	}
	if c.found > before {
		return nil
	}
	return node
}

// isGPUCount reports whether text is a 16-bit number. The bound on its length rules out endless leading zeros.
func isGPUCount(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil && len(text) <= len("65535")
}

// runtime returns the setting if all of it is valid.
func (c *checker) runtime(runtime *api.Runtime) *api.Runtime {
	if runtime == nil {
		return nil
	}
	before := c.found
	if arch := runtime.Architecture; arch != "" && arch != "amd64" && arch != "arm64" {
		c.add("runtime.architecture", "must be amd64 or arm64, not %s", batch.Excerpt(arch))
	}
	if runtime.NodeType != "" && len(validation.IsDNS1123Label(runtime.NodeType)) > 0 {
		c.add("runtime.nodeType", "%s is not a node type: use up to 63 lower-case letters, digits and inner hyphens",
			batch.Excerpt(runtime.NodeType))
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
			c.add(indexPath(field+".values", i), "cannot be 0 with the operator In, since exit code 0 is not a failure")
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
		c.add("restartPolicy.when", "must be Never, OnFailure, OnInfrastructureFailure or Always, not %s",
			batch.Excerpt(string(policy.When)))
	}
	checkAtLeast(c, "restartPolicy.maxRestarts", policy.MaxRestarts, 0)
	checkAtLeast(c, "restartPolicy.backoffSeconds", policy.BackoffSeconds, 0)
	checkAtLeast(c, "restartPolicy.resetAfterSeconds", &policy.ResetAfterSeconds, 0)
	factor := policy.MemoryFactor
	inRange := factor >= 1 && !math.IsInf(factor, 1) // false for NaN too
	if factor != 0 && !inRange {
		c.add("restartPolicy.memoryFactor", "must be a number of at least 1, not %v", factor)
	}
}
