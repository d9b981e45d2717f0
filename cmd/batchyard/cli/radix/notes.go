package radix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/internal/config/yamlfile"
)

// note adds a note for the operator. It goes through Problem, which keeps the file's control characters off the terminal.
func (im *importer) note(format string, args ...any) {
	im.notes = append(im.notes, yamlfile.Problem{Message: fmt.Sprintf(format, args...)}.String())
}

// addAccessNotes says who can call the scheduler.
func (im *importer) addAccessNotes(components []component) {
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
}

// addPlatformNotes names what Radix set up for the application as a whole.
func (im *importer) addPlatformNotes() {
	im.note("Radix gave every application RADIX_APP=%s, RADIX_ENVIRONMENT=%s and RADIX_COMPONENT. Jobs still get them; "+
		"set them yourself on the applications that call the scheduler.", im.name, im.environment)
	im.note("Only Radix knows RADIX_CLUSTERNAME, RADIX_CLUSTER_TYPE, RADIX_DNS_ZONE, RADIX_CONTAINER_REGISTRY, " +
		"RADIX_GIT_COMMIT_HASH and RADIX_GIT_TAGS. Add those that your jobs read under variables.")
	im.note("Radix's namespaces gave a CPU request of 100m to a job that names no CPU. A LimitRange does the same.")
	if hubs := im.app.Spec.PrivateImageHubs; len(hubs) > 0 {
		im.note("Create the docker-registry Secret %s with the credentials for %s.",
			pullSecret, strings.Join(slices.Sorted(maps.Keys(hubs)), ", "))
	}
	for _, e := range im.app.Spec.Environments {
		if bool(e.Egress) && strings.EqualFold(e.Name, im.environment) {
			im.note("The environment's egress rules are not carried over. "+
				"Write a NetworkPolicy for pods with the label radix-app=%s.", im.name)
		}
	}
}

// addUnknownKeyNotes lists the keys of jobs that the import does not know.
func (im *importer) addUnknownKeyNotes() {
	for _, unknown := range im.file.Unknown {
		// Keys inside a volume or a vault belong to the object that the operator is asked to create.
		inObject := strings.Contains(unknown.Path, "volumeMounts[") || strings.Contains(unknown.Path, "azureKeyVaults[")
		if strings.HasPrefix(unknown.Path, "spec.jobs[") && !inObject {
			im.note("Not carried over: %s", unknown)
		}
	}
}
