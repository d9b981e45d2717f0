package kube

import (
	"maps"
	"path"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// RunnerDirectory is where a runner's own mounts are in its container.
const RunnerDirectory = "/batchyard-runner"

const (
	programDirectory = RunnerDirectory + "/bin"
	runnerProgram    = programDirectory + "/" + protocol.ProgramName
	filesDirectory   = RunnerDirectory + "/files"
)

// The volumes that only a pod with a runner has.
const (
	RunnerProgramVolume = "batchyard-runner"
	RunnerFilesVolume   = "batchyard-runner-files"
	RunnerTokenVolume   = "batchyard-runner-token"
)

// A RunnerLaunch is what a pod needs in order to have a runner.
type RunnerLaunch struct {
	Image string // holds the runner's program
	CA    string // certificates in PEM by which it can know the server; may be empty
}

// perJobVariables differ from job to job, so a runner's container does not have them.
var perJobVariables = []string{
	"BATCHYARD_JOB_NAME", "BATCHYARD_JOB_ID", "BATCHYARD_JOB_INDEX", "BATCHYARD_ATTEMPT", "RADIX_JOB_NAME",
}

// pathVariables name files in the container. A job takes them from its runner,
// since a node that has no mounts, as in `batchyard dev`, changes them.
var pathVariables = []string{"BATCHYARD_PAYLOAD_FILE", "BATCHYARD_TOKEN_FILE", "BATCHYARD_REPORT_FILE"}

// installRunner makes the job's container run a runner, in the place of mountFiles and the job's command.
func (l *Launch) installRunner(pod *corev1.PodSpec, container *corev1.Container) {
	secrets := path.Join(RunnerDirectory, "auth")
	payloads := path.Join(RunnerDirectory, "job-payload")
	tokens := path.Join(RunnerDirectory, "job-token")

	// A payload and a token are kept in memory, as they are in a Secret's volume.
	inMemory := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}}
	pod.Volumes = append(pod.Volumes,
		secretVolume(RunnerTokenVolume, l.Secret, TokenKey(l.attemptName()), tokenFile),
		corev1.Volume{Name: PayloadVolume, VolumeSource: inMemory},
		corev1.Volume{Name: TokenVolume, VolumeSource: inMemory},
	)
	container.VolumeMounts = append(container.VolumeMounts,
		corev1.VolumeMount{Name: RunnerTokenVolume, MountPath: secrets, ReadOnly: true},

		// The runner writes these two in one place, and its jobs read them where they would in a pod of their own.
		corev1.VolumeMount{Name: PayloadVolume, MountPath: payloads},
		corev1.VolumeMount{Name: PayloadVolume, MountPath: l.Revision.PayloadPath, ReadOnly: true},
		corev1.VolumeMount{Name: TokenVolume, MountPath: tokens},
		corev1.VolumeMount{Name: TokenVolume, MountPath: l.tokenDirectory(), ReadOnly: true},
	)

	container.Command = []string{runnerProgram, protocol.CommandRun}
	container.Args = nil

	env := slices.DeleteFunc(l.environment(container), func(v corev1.EnvVar) bool {
		return slices.Contains(perJobVariables, v.Name)
	})
	container.Env = append(env,
		literalVariable(protocol.VariableTokenFile, path.Join(secrets, tokenFile)),
		literalVariable(protocol.VariableJobPayloadFile, path.Join(payloads, payloadFile)),
		literalVariable(protocol.VariableJobTokenFile, path.Join(tokens, tokenFile)),
		fieldVariable(protocol.VariablePod, "metadata.name"),
		fieldVariable(protocol.VariableNode, "spec.nodeName"),
	)
	l.addRunner(pod, container, l.Runner)
}

// addRunner gives the job's container what a runner needs in any pod: its program, room for files, and the server's address.
func (l *Launch) addRunner(pod *corev1.PodSpec, container *corev1.Container, runner *RunnerLaunch) {
	onDisk := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	pod.Volumes = append(pod.Volumes,
		corev1.Volume{Name: RunnerProgramVolume, VolumeSource: onDisk},
		corev1.Volume{Name: RunnerFilesVolume, VolumeSource: onDisk},
	)
	container.VolumeMounts = append(container.VolumeMounts,
		corev1.VolumeMount{Name: RunnerProgramVolume, MountPath: programDirectory, ReadOnly: true},
		corev1.VolumeMount{Name: RunnerFilesVolume, MountPath: filesDirectory},
	)
	pod.InitContainers = slices.Insert(pod.InitContainers, 0, l.copyContainer(container, runner.Image))

	container.Env = append(container.Env,
		literalVariable(protocol.VariableURL, l.URL),
		literalVariable(protocol.VariableFilesDirectory, filesDirectory),
		literalVariable(protocol.VariableReportFile, container.TerminationMessagePath),
		literalVariable(protocol.VariableReportBytes, strconv.Itoa(messageLimit(pod))),
	)
	if runner.CA != "" {
		container.Env = append(container.Env, literalVariable(protocol.VariableCA, runner.CA))
	}
}

// copyContainer makes the init container that copies the runner's program from an image.
func (l *Launch) copyContainer(job *corev1.Container, image string) corev1.Container {
	// A quota may demand that every container states these. A pod needs only the larger of an
	// init container's resources and its other containers', so repeating the job's adds nothing.
	elastic := func(list corev1.ResourceList) corev1.ResourceList {
		list = maps.Clone(list)
		maps.DeleteFunc(list, func(name corev1.ResourceName, _ resource.Quantity) bool {
			return !slices.Contains(batch.ElasticResources, string(name))
		})
		return list
	}
	return corev1.Container{
		Name:            batch.RunnerContainer,
		Image:           image,
		ImagePullPolicy: corev1.PullIfNotPresent,
		Command:         []string{protocol.ImageProgram, protocol.CommandInstall, programDirectory},
		VolumeMounts:    []corev1.VolumeMount{{Name: RunnerProgramVolume, MountPath: programDirectory}},
		Resources: corev1.ResourceRequirements{
			Requests: elastic(job.Resources.Requests),
			Limits:   elastic(job.Resources.Limits),
		},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,

		// It needs no rights, so it meets the restricted level whatever the component asks for.
		SecurityContext: &corev1.SecurityContext{
			RunAsNonRoot:           new(true),
			RunAsUser:              copyingUser(l.Revision),
			ReadOnlyRootFilesystem: new(true),
			Capabilities:           &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

// copyingUser is nil, for the user of the pod or of our image, unless the podTemplate would make that root.
func copyingUser(r *batch.Revision) *int64 {
	const userOfOurImage = 65532
	if r.PodTemplate == nil || r.PodTemplate.Spec.SecurityContext == nil {
		return nil
	}
	if user := r.PodTemplate.Spec.SecurityContext.RunAsUser; user != nil && *user == 0 {
		return new(int64(userOfOurImage))
	}
	return nil
}

func fieldVariable(name, field string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}}}
}

// RunnerJob gives the process that the job would have in a pod of its own, for a runner to start.
func RunnerJob(l Launch) *protocol.Job {
	container := l.Revision.JobContainer()
	command, args := l.Revision.Process(l.Settings)

	env := l.environment(container)
	variables := make([]protocol.Variable, len(env))
	for i, variable := range env {
		isPath := slices.Contains(pathVariables, variable.Name)
		if variable.ValueFrom != nil || isPath {
			variables[i] = protocol.Variable{Name: variable.Name, Inherited: true}
		} else {
			variables[i] = protocol.Variable{Name: variable.Name, Value: variable.Value}
		}
	}

	return &protocol.Job{
		Command:          slices.Concat(command, args),
		Variables:        variables,
		ExpandInherited:  len(container.EnvFrom) > 0,
		TimeLimitSeconds: *l.Settings.TimeLimitSeconds,
		GraceSeconds:     l.Revision.GraceSeconds(),
	}
}
