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

type importer struct {
	file        *yamlfile.File
	app         application
	name        string // the application's
	environment string
	images      map[string]string
	notes       []string
}

// Import converts the jobs of one environment, which may be left empty if the
// application has only one. images gives images by job name. The notes say what
// was not carried over and what to do about it. The result passes config.Parse.
func Import(radixconfig []byte, environment string, images map[string]string) (configYAML []byte, notes []string, err error) {
	im := &importer{images: images}
	if im.file, err = yamlfile.Read(radixconfig, &im.app); err != nil {
		return nil, nil, err
	}
	if err := im.file.Err(); err != nil {
		return nil, nil, err
	}
	for _, doubt := range im.file.Doubts {
		im.note("Warning: %s", doubt)
	}
	if err := im.choose(environment); err != nil {
		return nil, nil, err
	}
	var components []component
	for i := range im.app.Spec.Jobs {
		if converted, enabled := im.component(i); enabled {
			components = append(components, converted)
		}
	}
	if len(components) == 0 {
		return nil, nil, fmt.Errorf("every job is disabled in the environment %q", im.environment)
	}
	im.assignPorts(components)
	im.generalNotes(components)
	if configYAML, err = render(components); err != nil {
		return nil, nil, fmt.Errorf("write the configuration: %w", err)
	}
	if err := im.check(configYAML, components); err != nil {
		return nil, nil, err
	}
	return configYAML, im.notes, nil
}

// choose checks the caller's arguments against the application.
func (im *importer) choose(environment string) error {
	if len(im.app.Spec.Jobs) == 0 {
		return errors.New("the file has no spec.jobs; give the radixconfig.yaml of an application with jobs")
	}
	if im.name = strings.ToLower(im.app.Metadata.Name); im.name == "" {
		return errors.New("the file has no metadata.name, which names the application")
	}
	if len(validation.IsDNS1123Label(im.name)) > 0 {
		im.file.Add("metadata.name", "%.100q is not an application's name: use letters, digits and inner hyphens", im.app.Metadata.Name)
		return im.file.Err()
	}
	var environments, jobs []string
	for _, e := range im.app.Spec.Environments {
		environments = append(environments, strings.ToLower(e.Name))
	}
	if im.environment = strings.ToLower(environment); environment == "" && len(environments) == 1 {
		im.environment = environments[0]
	}
	if !slices.Contains(environments, im.environment) {
		return fmt.Errorf("the application has no environment %q; spec.environments lists %q", environment, environments)
	}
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

func (im *importer) note(format string, args ...any) {
	im.notes = append(im.notes, yamlfile.Problem{Message: fmt.Sprintf(format, args...)}.String())
}

// assignPorts finds a free port for each scheduler that cannot have its own:
// under Radix each was a server by itself.
func (im *importer) assignPorts(components []component) {
	wanted, bound := map[int]bool{}, map[int]bool{mainPort: true}
	for _, c := range components {
		wanted[c.SchedulerPort] = true
	}
	for i := range components {
		c := &components[i]
		port := c.SchedulerPort
		if port != 0 && bound[port] {
			for bound[port] || wanted[port] {
				port = max(port%65535+1, 1024)
			}
			c.ListenPort = port
			im.note("%s: port %d is taken, so it listens on %d. Its Service must map %[2]d to %[3]d.", c.Name, c.SchedulerPort, port)
		}
		bound[port] = true
	}
}

func (im *importer) generalNotes(components []component) {
	var open []string
	for _, c := range components {
		if c.OpenSchedulerPort {
			open = append(open, fmt.Sprintf("%s:%d", c.Name, c.SchedulerPort))
		}
	}
	if len(open) > 0 {
		im.note("Warning: as under Radix, whoever can reach %s can run any image with that job's secrets, with no token. "+
			"Admit only your own applications with a NetworkPolicy, and narrow allowedImages.", strings.Join(open, " or "))
		im.note("Run the applications that call http://%s in Batchyard's namespace: a short name is found only there.", open[0])
	}
	im.note("Add an auth section before serving on anything but loopback; `batchyard token` makes a token.")
	im.note("Radix gave every application RADIX_APP=%s, RADIX_ENVIRONMENT=%s and RADIX_COMPONENT. Jobs still get them; "+
		"set them yourself on the applications that call the scheduler.", im.name, im.environment)
	im.note("Only Radix knows RADIX_CLUSTERNAME, RADIX_CLUSTER_TYPE, RADIX_DNS_ZONE, RADIX_CONTAINER_REGISTRY, " +
		"RADIX_GIT_COMMIT_HASH and RADIX_GIT_TAGS. Add those that your jobs read under variables.")
	im.note("Radix's namespaces gave a CPU request of 100m to a job that names no CPU. A LimitRange does the same.")
	if hubs := im.app.Spec.PrivateImageHubs; len(hubs) > 0 {
		im.note("Create the docker-registry Secret %s with the credentials for %s.", pullSecret, strings.Join(slices.Sorted(maps.Keys(hubs)), ", "))
	}
	for _, e := range im.app.Spec.Environments {
		if bool(e.Egress) && strings.EqualFold(e.Name, im.environment) {
			im.note("The environment's egress rules are not carried over. Write a NetworkPolicy for pods with the label radix-app=%s.", im.name)
		}
	}
	for _, unknown := range im.file.Unknown {
		// Keys inside a volume or a vault belong to the object that the operator is asked to create.
		inObject := strings.Contains(unknown.Path, "volumeMounts[") || strings.Contains(unknown.Path, "azureKeyVaults[")
		if strings.HasPrefix(unknown.Path, "spec.jobs[") && !inObject {
			im.note("Not carried over: %s", unknown)
		}
	}
}

// check reads the result as the server will, and points each problem at the line that it came from.
func (im *importer) check(configYAML []byte, components []component) error {
	_, err := config.Parse(configYAML)
	problems, _ := errors.AsType[yamlfile.Problems](err)
	for _, problem := range problems {
		source := "spec.jobs"
		for i, c := range components {
			if rest, found := strings.CutPrefix(problem.Path, fmt.Sprintf("components[%d]", i)); found {
				source = c.source + rest
				if c.overrideSource != "" && im.file.Has(c.overrideSource+rest) {
					source = c.overrideSource + rest
				}
			}
		}
		im.file.Add(source, "%s", problem.Message)
	}
	return im.file.Err()
}
