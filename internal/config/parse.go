package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/internal/config/yamlfile"
	"github.com/batchyard/batchyard/internal/decode"
)

const maxTailBytes = 16 << 20

// document is the file's own shape.
type document struct {
	Config
	Entries []componentEntry `json:"components"`
}

// A checker checks a document and tidies its values.
type checker struct{ *yamlfile.File }

// Load reads a configuration file. The files that it names are found relative to it.
func Load(path string) (*Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	config, err := Parse(data)
	if problems, ok := errors.AsType[yamlfile.Problems](err); ok {
		for i := range problems {
			problems[i].File = path
		}
	}
	if err != nil {
		return nil, err
	}
	config.anchorFiles(filepath.Dir(path))
	return config, nil
}

// Parse checks a configuration and fills in its defaults. The error is
// yamlfile.Problems, with a line for everything that is wrong.
func Parse(data []byte) (*Config, error) {
	doc := document{Config: defaults()}
	file, err := yamlfile.Read(data, &doc)
	if err != nil {
		return nil, err
	}
	c, config := checker{file}, &doc.Config
	c.components(config, doc.Entries)
	c.limits(config)
	c.nodeLabels(config)
	c.baseURL("url", &config.URL)
	c.origins(config.CORS.AllowedOrigins)
	c.auth(config)
	if err := file.Err(file.Unknown...); err != nil {
		return nil, err
	}
	for _, doubt := range file.Doubts {
		config.Doubts = append(config.Doubts, doubt.String())
	}
	return config, nil
}

// Dev is the configuration of `batchyard dev` without a file: one component that runs any command.
func Dev() *Config {
	config, err := Parse([]byte(`components: [{name: default, image: "localhost/busybox:1", allowedImages: ["*"], allowChildJobs: true}]`))
	if err != nil {
		panic(err) // the text is constant
	}
	return config
}

func (c *Config) anchorFiles(directory string) {
	anchor := func(file *string) {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(directory, *file)
		}
	}
	for _, component := range c.Components {
		anchor(&component.Notifications.SecretFile)
	}
	if c.Auth != nil {
		for i := range c.Auth.OIDC {
			anchor(&c.Auth.OIDC[i].CAFile)
			anchor(&c.Auth.OIDC[i].TokenFile)
		}
	}
}

func (c checker) limits(config *Config) {
	c.within("maxParallel", config.MaxParallel, 0, math.MaxInt32)
	c.within("cluster.maxStarting", config.Cluster.MaxStarting, 1, math.MaxInt32)
	c.within("logs.tailBytes", config.Logs.TailBytes, 0, maxTailBytes)
	c.positive("retention.finishedFor", config.Retention.FinishedFor)
	c.positive("retention.eventsFor", config.Retention.EventsFor)
	c.positive("cluster.lostNodeAfter", config.Cluster.LostNodeAfter)
	c.positive("cluster.holdNameFor", config.Cluster.HoldNameFor)
	c.positive("cluster.resync", config.Cluster.Resync)
	if config.Cluster.KeepFinishedFor < 0 {
		c.Add("cluster.keepFinishedFor", "must not be negative")
	}
	switch limit := &config.RateLimit; {
	case limit.PerSecond < 0 || limit.PerSecond > 1e6:
		c.Add("rateLimit.perSecond", "must be from 0 to 1000000, not %v", limit.PerSecond)
	case limit.PerSecond == 0 && limit.Burst != 0:
		c.Add("rateLimit.burst", "has no effect without perSecond")
	case limit.Burst == 0:
		limit.Burst = int(math.Ceil(2 * limit.PerSecond))
	default:
		c.within("rateLimit.burst", limit.Burst, 1, math.MaxInt32)
	}
}

func (c checker) nodeLabels(config *Config) {
	labels := config.Cluster.NodeLabels
	for _, label := range [][2]string{
		{"architecture", labels.Architecture}, {"nodeType", labels.NodeType}, {"gpu", labels.GPU}, {"gpuResource", labels.GPUResource},
	} {
		if len(validation.IsQualifiedName(label[1])) > 0 {
			c.Add("cluster.nodeLabels."+label[0], "%.100q is not a name such as example.com/pool", label[1])
		}
	}
}

func (c checker) origins(origins []string) {
	for i, origin := range origins {
		origins[i] = strings.ToLower(strings.TrimSuffix(origin, "/"))
		if address := webAddress(origins[i]); origin != "*" && (address == nil || origins[i] != address.Scheme+"://"+address.Host) {
			c.Add(item("cors.allowedOrigins", i), "%.100q is not an origin such as https://app.example", origin)
		}
	}
}

// webAddress is nil unless text is an absolute HTTP or HTTPS address.
func webAddress(text string) *url.URL {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil
	}
	return address
}

func (c checker) baseURL(path string, text *string) {
	*text = strings.TrimRight(*text, "/")
	if address := webAddress(*text); *text != "" && (address == nil || address.User != nil || strings.ContainsAny(*text, "?#")) {
		c.Add(path, "must be an address such as http://batchyard:8080, with no user, query or fragment")
	} else if strings.HasSuffix(*text, "/api/v1") {
		c.Add(path, "must not end in /api/v1, which jobs add")
	}
}

func (c checker) within(path string, value, least, most int) {
	if value < least || value > most {
		c.Add(path, "must be from %d to %d, not %d", least, most, value)
	}
}

func (c checker) positive(path string, duration time.Duration) {
	if duration <= 0 {
		c.Add(path, "must be longer than 0")
	}
}

func (c checker) required(path, value string) {
	if strings.TrimSpace(value) == "" {
		c.Add(path, "is required")
	}
}

// oneOf accepts an option in any case, and leaves it in its own.
func oneOf[S ~string](c checker, path string, value *S, options ...string) {
	at := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, string(*value)) })
	switch {
	case at >= 0:
		*value = S(options[at])
	case *value == "":
		c.Add(path, "is required: use one of %s", strings.Join(options, ", "))
	default:
		c.Add(path, "must be one of %s, not %.100q", strings.Join(options, ", "), *value)
	}
}

func (c checker) knownComponent(path, name string, config *Config) {
	if config.Component(name) != nil {
		return
	}
	var names []string
	for _, component := range config.Components {
		names = append(names, component.Name)
	}
	if nearest := decode.Nearest(name, names); nearest != "" {
		c.Add(path, "no component is named %.100q; did you mean %s?", name, nearest)
	} else {
		c.Add(path, "no component is named %.100q", name)
	}
}

func item(path string, index int) string { return fmt.Sprintf("%s[%d]", path, index) }
