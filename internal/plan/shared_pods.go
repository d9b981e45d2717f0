package plan

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/internal/batch"
)

const (
	// reusePodsField is the field's name in a request, in the configuration and in forbidOverrides.
	reusePodsField = "reusePods"

	// maxSharedShapes bounds the lanes of a batch that reuses pods. Unlike in other batches, no two shapes can share one.
	maxSharedShapes = 2 * maxShapes
)

// reusePods says whether a submission's jobs share pods. requested is nil if it is left to the component.
func (p *planner) reusePods(requested *bool) bool {
	r := p.revision
	if requested == nil {
		return r.ReusePods
	}
	if slices.Contains(r.ForbidOverrides, reusePodsField) {
		p.add(reusePodsField, "cannot be set: the component %s forbids overriding %s", r.Component, reusePodsField)
		return r.ReusePods
	}
	if obstacle := obstacleToSharing(r); *requested && obstacle != "" {
		p.add(reusePodsField, "%s", obstacle)
	}
	return *requested
}

// obstacleToSharing says why none of a component's jobs can run in shared pods, or is empty.
func obstacleToSharing(r *batch.Revision) string {
	hasSubPathExpr := func(mount corev1.VolumeMount) bool { return mount.SubPathExpr != "" }
	switch {
	case len(r.Ports) > 0:
		return "cannot be used in a component with ports, since jobs in shared pods have no Service of their own"
	case slices.ContainsFunc(r.JobContainer().VolumeMounts, hasSubPathExpr):
		return "cannot be used in a component that mounts a volume with subPathExpr, since a shared pod's jobs would all " +
			"get one directory. Mount the whole volume, and have each job make its own"
	default:
		return ""
	}
}

// shareSpecs checks that valid jobs can run in shared pods, and gives each the exact shape that it needs there.
func (p *planner) shareSpecs(specs []batch.Spec) {
	// Only the pod's settings and the time limit, on which safeToRestart depends, play a part. The rest may be large.
	ofPod := func(s batch.Settings) batch.Settings {
		pod := batch.PodSettingsOf(s)
		pod.TimeLimitSeconds = s.TimeLimitSeconds
		return pod
	}
	component := *p.revision
	component.Settings = ofPod(component.Settings)
	defaults := ofPod(p.defaults)
	defaultShape := batch.SharedShapeOf(component.Resolve(defaults))

	shapes := map[int64]bool{}
	for i := 0; i < len(specs) && !p.full(); i++ {
		p.index = i
		spec := &specs[i]
		if spec.PayloadSecret != nil {
			p.add("payloadSecretRef", "cannot be used with reusePods, since a shared pod cannot mount a Secret for each job")
		}
		p.checkCommand(spec.Settings.Command, reusePodsField)

		spec.Shape = defaultShape
		if own := ofPod(spec.Settings); !reflect.ValueOf(own).IsZero() {
			spec.Shape = batch.SharedShapeOf(component.Effective(defaults, own, nil))
		}
		shapes[spec.Shape] = true
	}

	if len(shapes) > maxSharedShapes {
		p.object = ""
		p.inList = false
		p.add(reusePodsField, "allows %d kinds of pod in a batch, and these jobs need %d. "+
			"Give more of them the same image, resources, placement and user, or set reusePods to false",
			maxSharedShapes, len(shapes))
	}
}

// NoCommand is the problem of a job that has no command, and a setting that needs a runner.
func NoCommand(setting string) batch.Problems {
	message := "is required with " + setting + ", since a runner takes the place of the image's entrypoint"
	return batch.Problems{{Field: "command", Message: message}}
}

// checkCommand reports a job that would have no command, which the setting needs.
// If it is the defaults that lack one, that is reported once.
func (p *planner) checkCommand(own []string, setting string) {
	levels := [][]string{own, p.defaults.Command, p.revision.Settings.Command, p.revision.JobContainer().Command}
	i := slices.IndexFunc(levels, func(command []string) bool { return command != nil })
	if i >= 0 && len(levels[i]) > 0 {
		return
	}

	problems := NoCommand(setting)
	if own != nil {
		p.report(problems, nil)
	} else {
		p.report(problems, problems)
	}
}

// CheckSharedRestart checks what the overrides of a restart must leave as it is, in a batch that reuses pods.
func CheckSharedRestart(s batch.Settings) batch.Problems {
	if s.Command != nil && len(s.Command) == 0 {
		return NoCommand(reusePodsField)
	}
	return nil
}
