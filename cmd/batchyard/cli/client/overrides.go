package client

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
	"github.com/batchyard/batchyard/internal/decode"
)

// overrideFlags are the per-job settings that run, restart and copy take.
type overrideFlags struct {
	flags        *pflag.FlagSet
	file         string
	image        string
	imageTag     string
	cpu          string
	memory       string
	gpus         uint16
	variables    []string
	timeLimit    time.Duration
	backoffLimit int32
}

func (f *overrideFlags) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVar(&f.image, "image", "", "run this `image`")
	flags.StringVar(&f.imageTag, "image-tag", "", "run this `tag` of the image")
	flags.StringArrayVarP(&f.variables, "env", "e", nil, "set an environment variable, as `NAME=VALUE`; may be repeated")
	flags.StringVar(&f.cpu, "cpu", "", "request this `quantity` of CPU, as in 500m")
	flags.StringVar(&f.memory, "memory", "", "request this `quantity` of memory and make it the limit, as in 2Gi")
	flags.Uint16Var(&f.gpus, "gpu", 0, "request this `number` of GPUs")
	flags.DurationVar(&f.timeLimit, "time-limit", 0, "stop the program and count it as failed if it runs longer than this, as in 30m")
	flags.Int32Var(&f.backoffLimit, "backoff-limit", 0, "if the program fails, retry it up to this `number` of times")
	flags.StringVar(&f.file, "settings", "", "read more settings from this YAML or JSON `file`; flags win over it")
	help.Put(flags, help.EachJob, "image", "image-tag", "env", "cpu", "memory", "gpu", "time-limit", "backoff-limit", "settings")
}

// settings reads the file of --settings, if there is one, and lays the other flags over it.
func (f *overrideFlags) settings(c *client) (api.RadixJobComponentConfig, error) {
	var s api.RadixJobComponentConfig
	if f.file != "" {
		text, err := c.readFile(f.file)
		if err != nil {
			return s, err
		}
		if setsReusePods(text) {
			return s, fmt.Errorf("%s: reusePods is fixed at submit, so --settings cannot change it; "+
				"give --reuse-pods or --reuse-pods=false to submit or run", f.file)
		}
		if err := c.decodeRequest(text, &s); err != nil {
			return s, fmt.Errorf("%s: %w", f.file, err)
		}
	}
	if f.image != "" {
		s.Image = f.image
	}
	if f.imageTag != "" {
		s.ImageTagName = f.imageTag
	}
	variables, err := splitPairs("--env", f.variables)
	if err != nil {
		return s, err
	}
	s.Variables = merged(s.Variables, variables)
	setsResources := f.cpu != "" || f.memory != ""
	if setsResources && s.Resources == nil {
		s.Resources = new(api.Resources)
	}
	if f.cpu != "" {
		s.Resources.Requests = merged(s.Resources.Requests, api.ResourceList{"cpu": f.cpu})
	}
	if f.memory != "" {
		memory := api.ResourceList{"memory": f.memory}
		s.Resources.Requests = merged(s.Resources.Requests, memory)
		s.Resources.Limits = merged(s.Resources.Limits, memory)
	}
	if f.flags.Changed("gpu") {
		s.Node = cmp.Or(s.Node, new(api.Node))
		s.Node.GpuCount = fmt.Sprint(f.gpus)
	}
	if f.flags.Changed("time-limit") {
		s.TimeLimitSeconds = new(int64(math.Ceil(f.timeLimit.Seconds())))
	}
	if f.flags.Changed("backoff-limit") {
		s.BackoffLimit = &f.backoffLimit
	}
	return s, nil
}

// setsReusePods reports whether a file of settings has that field, with any value.
func setsReusePods(text []byte) bool {
	var fields struct {
		ReusePods *bool `json:"reusePods"`
	}
	findings, err := decode.Request(text, &fields)
	return err == nil && (fields.ReusePods != nil || len(findings.Problems) > 0)
}

// merged copies over into under, which may be nil, and returns the result.
func merged[M ~map[string]string](under M, over map[string]string) M {
	if under == nil {
		return maps.Clone(over)
	}
	maps.Copy(under, over)
	return under
}

// splitPairs reads NAME=VALUE items. pflag's own map flag is not used, because it cuts values at commas.
func splitPairs(flag string, items []string) (map[string]string, error) {
	var values map[string]string
	for _, item := range items {
		name, value, ok := strings.Cut(item, "=")
		if !ok {
			return nil, fmt.Errorf("%s needs NAME=VALUE, not %q", flag, item)
		}
		values = merged(values, map[string]string{name: value})
	}
	return values, nil
}
