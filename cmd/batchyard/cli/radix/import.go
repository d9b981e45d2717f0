// Package radix turns a Radix application's radixconfig.yaml into Batchyard's configuration.
package radix

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/config/yamlfile"
)

// mainPort is where `batchyard serve` listens by default, so no component can.
const mainPort = 8080

// An importer converts one environment of one application, and gathers the notes for the operator.
type importer struct {
	file        *yamlfile.File
	app         application
	name        string // the application's
	environment string
	images      map[string]string // by job name
	notes       []string
}

// Import converts the jobs of one environment, which may be left empty if the
// application has only one. images gives images by job name. The notes say what
// was not carried over and what to do about it. The result passes config.Parse.
func Import(radixconfig []byte, environment string, images map[string]string) (configYAML []byte, notes []string, err error) {
	im := &importer{images: images}
	im.file, err = yamlfile.Read(radixconfig, &im.app)
	if err != nil {
		return nil, nil, err
	}
	if err := im.file.Err(); err != nil {
		return nil, nil, err
	}
	for _, doubt := range im.file.Doubts {
		im.note("Warning: %s", doubt)
	}
	if len(im.app.Spec.Jobs) == 0 {
		return nil, nil, errors.New("the file has no spec.jobs; give the radixconfig.yaml of an application with jobs")
	}
	if err := im.readApplicationName(); err != nil {
		return nil, nil, err
	}
	if err := im.chooseEnvironment(environment); err != nil {
		return nil, nil, err
	}
	if err := im.checkGivenImages(); err != nil {
		return nil, nil, err
	}
	var components []component
	for i := range im.app.Spec.Jobs {
		converted, enabled := im.convertJob(i)
		if enabled {
			components = append(components, converted)
		}
	}
	if len(components) == 0 {
		return nil, nil, fmt.Errorf("every job is disabled in the environment %q", im.environment)
	}
	im.assignPorts(components)
	im.addAccessNotes(components)
	im.addPlatformNotes()
	im.addUnknownKeyNotes()
	configYAML, err = render(components)
	if err != nil {
		return nil, nil, fmt.Errorf("write the configuration: %w", err)
	}
	if err := im.checkResult(configYAML, components); err != nil {
		return nil, nil, err
	}
	return configYAML, im.notes, nil
}

func (im *importer) readApplicationName() error {
	im.name = strings.ToLower(im.app.Metadata.Name)
	if im.name == "" {
		return errors.New("the file has no metadata.name, which names the application")
	}
	if len(validation.IsDNS1123Label(im.name)) > 0 {
		im.file.Add("metadata.name", "%.100q is not an application's name: use letters, digits and inner hyphens",
			im.app.Metadata.Name)
		return im.file.Err()
	}
	return nil
}

// chooseEnvironment takes the named environment, or with no name the only one.
func (im *importer) chooseEnvironment(name string) error {
	var environments []string
	for _, e := range im.app.Spec.Environments {
		environments = append(environments, strings.ToLower(e.Name))
	}
	im.environment = strings.ToLower(name)
	if name == "" && len(environments) == 1 {
		im.environment = environments[0]
	}
	if !slices.Contains(environments, im.environment) {
		return fmt.Errorf("the application has no environment %q; spec.environments lists %q", name, environments)
	}
	return nil
}

// checkGivenImages refuses an image for a job that the application does not have.
func (im *importer) checkGivenImages() error {
	var jobs []string
	for _, j := range im.app.Spec.Jobs {
		jobs = append(jobs, j.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(im.images)) {
		if !slices.Contains(jobs, name) {
			return fmt.Errorf("an image was given for %q, but the application's jobs are %q", name, jobs)
		}
	}
	return nil
}

// assignPorts finds a free port for each scheduler that cannot have its own:
// under Radix each was a server by itself.
func (im *importer) assignPorts(components []component) {
	wanted := map[int]bool{}
	bound := map[int]bool{mainPort: true}
	for _, c := range components {
		wanted[c.SchedulerPort] = true
	}
	for i := range components {
		c := &components[i]
		port := c.SchedulerPort
		if port != 0 && bound[port] {
			for bound[port] || wanted[port] {
				port = max(port%65535+1, 1024) // the next one that needs no privilege, wrapping round
			}
			c.ListenPort = port
			im.note("%s: port %d is taken, so it listens on %d. Its Service must map %[2]d to %[3]d.",
				c.Name, c.SchedulerPort, port)
		}
		bound[port] = true
	}
}

// checkResult reads the result as the server will, and points each problem at the line that it came from.
func (im *importer) checkResult(configYAML []byte, components []component) error {
	_, err := config.Parse(configYAML)
	problems, _ := errors.AsType[yamlfile.Problems](err)
	for _, problem := range problems {
		im.file.Add(im.sourceOf(problem.Path, components), "%s", problem.Message)
	}
	return im.file.Err()
}

// sourceOf turns a path in the result into the path in the radixconfig.yaml that its value came from.
func (im *importer) sourceOf(path string, components []component) string {
	for i, c := range components {
		rest, found := strings.CutPrefix(path, fmt.Sprintf("components[%d]", i))
		if !found {
			continue
		}
		if c.overrideSource != "" && im.file.Has(c.overrideSource+rest) {
			return c.overrideSource + rest
		}
		return c.source + rest
	}
	return "spec.jobs"
}
