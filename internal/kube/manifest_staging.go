package kube

import (
	"errors"
	"path"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// outputGraceSeconds is how long a pod that is being ended has to store outputs, beyond its program's grace period.
const outputGraceSeconds = 30

// wrapCommand has a runner stage files around the command of a job in a pod of its own.
// The kubelet still expands the command and makes the environment, so the program gets what it would without.
func (l *Launch) wrapCommand(pod *corev1.PodSpec, container *corev1.Container) error {
	if len(container.Command) == 0 {
		return errors.New("it needs a command, since a runner takes the place of the image's entrypoint")
	}
	l.addRunner(pod, container, l.Wrapper)
	container.Command = slices.Concat([]string{runnerProgram, protocol.CommandWrap}, container.Command)

	// These come first, so that the other variables can refer to them.
	var folders []corev1.EnvVar
	if batch.IsTrue(l.Settings.Outputs) {
		folders = append(folders, literalVariable(protocol.VariableOutputDirectory, path.Join(filesDirectory, protocol.OutputFolder)))
		pod.TerminationGracePeriodSeconds = new(l.Revision.GraceSeconds() + outputGraceSeconds)
	}
	if batch.IsTrue(l.Settings.Upstream) {
		folders = append(folders, literalVariable(protocol.VariableUpstreamDirectory, path.Join(filesDirectory, protocol.UpstreamFolder)))
	}
	container.Env = slices.Concat(folders, container.Env, []corev1.EnvVar{
		literalVariable(protocol.VariableTokenFile, path.Join(l.tokenDirectory(), tokenFile)),
		literalVariable(protocol.VariableGraceSeconds, strconv.FormatInt(l.Revision.GraceSeconds(), 10)),
		literalVariable(protocol.VariablePatienceSeconds, strconv.FormatInt(patienceSeconds(l.Settings), 10)),
	})
	return nil
}

// leastPatienceSeconds lets a job with a very short start time-out outlast a replica's restart.
const leastPatienceSeconds = 30

// patienceSeconds is how long a runner tries for a job's inputs with no progress. Its program has yet to start, so that
// follows the job's start time-out. 0 is for ever.
func patienceSeconds(s batch.Settings) int64 {
	seconds := int64(batch.StartTimeoutOf(s).Seconds())
	if seconds == 0 {
		return 0
	}
	return max(seconds, leastPatienceSeconds)
}

// StagingOf tells a runner what to stage for a job with these resolved settings. It is nil if there is nothing.
// run tells this run of the attempt's program from its others.
func StagingOf(s batch.Settings, run string, limits batch.FileLimits) *protocol.Staging {
	if batch.StagingSetting(&s) == "" {
		return nil
	}
	staging := &protocol.Staging{Run: run, Upstream: batch.IsTrue(s.Upstream), PatienceSeconds: patienceSeconds(s)}
	for _, file := range s.Files {
		// An upload's id is its digest.
		staging.Files = append(staging.Files, protocol.Input{Path: file.Path, ID: file.ID, SHA256: file.ID, Executable: file.Executable})
	}
	if batch.IsTrue(s.Outputs) {
		staging.Outputs = &protocol.OutputLimits{FileBytes: limits.FileBytes, TotalBytes: limits.JobBytes, Files: batch.MaxJobFiles}
	}
	return staging
}
