package batch

import (
	"fmt"
	"slices"

	"github.com/batchyard/batchyard/api"
)

// MaxJobFiles is the most files that a job can be given, and the most outputs that it can keep.
const MaxJobFiles = 10_000

// FileLimits bound a job's files and, apart from those, its outputs.
type FileLimits struct {
	FileBytes int64
	JobBytes  int64
}

// StagingSetting names a setting for which a runner must move files before or after the job's program.
// It is empty if the settings need no staging.
func StagingSetting(s *Settings) string {
	switch {
	case len(s.Files) > 0:
		return "files"
	case IsTrue(s.Outputs):
		return "outputs"
	case IsTrue(s.Upstream):
		return "upstream"
	default:
		return ""
	}
}

// RunnerSetting names a setting of the component for which its jobs need a runner by default, or is empty.
func (r *Revision) RunnerSetting() string {
	if r.ReusePods {
		return "reusePods"
	}
	return StagingSetting(&r.Settings)
}

// IsTrue reports whether an optional setting is set, and is true.
func IsTrue(setting *bool) bool { return setting != nil && *setting }

// mergeFiles lays one list of files over another, path by path. The result may be one of the two, and is read-only.
func mergeFiles(over, under []api.InputFile) []api.InputFile {
	if len(over) == 0 {
		return slices.Clip(under)
	}
	if len(under) == 0 {
		return slices.Clip(over)
	}
	replaced := make(map[string]bool, len(over))
	for _, file := range over {
		replaced[file.Path] = true
	}
	kept := slices.DeleteFunc(slices.Clone(under), func(file api.InputFile) bool { return replaced[file.Path] })
	return append(kept, over...)
}

// codeSettings are those that decide which code a job runs.
var codeSettings = []string{"image", "command", "args", "variables"}

// TakesFiles reports whether requests may give the component's jobs files. A file in the working directory
// can take the place of a module, so a component that fixes its code takes none unless it says so.
func (r *Revision) TakesFiles() bool {
	if slices.Contains(r.ForbidOverrides, "files") {
		return false
	}
	if r.AllowFiles != nil {
		return *r.AllowFiles
	}
	return !slices.ContainsFunc(r.ForbidOverrides, func(name string) bool { return slices.Contains(codeSettings, name) })
}

// Process gives the command and arguments of a job with these resolved settings. An empty command is the image's own.
func (r *Revision) Process(s Settings) (command, args []string) {
	container := r.JobContainer()
	return chooseList(s.Command, container.Command), chooseList(s.Args, container.Args)
}

// OutputsEnd is what a runner said of a program's outputs. It is a stored format.
type OutputsEnd struct {
	Stored bool   `json:"stored,omitempty"` // nothing is missing
	Error  string `json:"error,omitempty"`
}

// ExitStagingFailed is the exit code of a run whose files could not be moved. It equals protocol.ExitStagingFailed.
const ExitStagingFailed = 74

const outputsCutOff = "The pod ended before all outputs were stored."

// OutputsNotStored is why a run has failed whose program exited 0.
func OutputsNotStored(outputs OutputsEnd) Cause {
	detail := outputs.Error
	if detail == "" {
		detail = "Its runner did not store them; check that runner.image is of the server's release."
	}
	return Cause{Reason: ReasonOutputsNotStored, Message: "The program succeeded, but outputs are missing. " + detail}
}

// maxFalseStarts is how many shared pods may end while they fetch one attempt's inputs.
const maxFalseStarts = 3

// inputsEndPods reports whether it must be the attempt's inputs that end its pods, as by filling their disks.
// A job whose program has not started is queued again, and such a job would be for ever.
func (a *Attempt) inputsEndPods() (Cause, bool) {
	hasInputs := a.Policy.Files || a.Policy.Upstream
	const format = "%d shared pods ended while they fetched the job's inputs. Those may be too large for its ephemeral-storage."
	cause := Cause{Reason: ReasonInputsNotFetched, Message: fmt.Sprintf(format, a.FalseStarts)}
	return cause, hasInputs && a.FalseStarts >= maxFalseStarts
}

// requireOutputs turns the success of a run in a shared pod into a failure, if outputs are missing.
func (a *Attempt) requireOutputs(end RunEnd) RunEnd {
	if end.Kind != RunSucceeded || !a.Policy.Outputs || end.Outputs.Stored {
		return end
	}
	end.Kind = RunFailed
	end.Cause = OutputsNotStored(end.Outputs)
	end.Shown.Reason = "Error"
	end.ExitCode = new(int32(ExitStagingFailed))
	return end
}

const outputsReplaced = "Kubernetes started another pod afterwards, which dropped them and did not succeed."

// successLostItsOutputs is for a success that Kubernetes has run again before we could
// stop it, as successWillBeRerun describes. Each pod drops the outputs of those before it.
func (a *Attempt) successLostItsOutputs() bool {
	if !a.Policy.Outputs || !a.succeeded() {
		return false
	}
	for _, pod := range slices.Backward(a.Pods) {
		if pod.succeeded() || !pod.Started.IsZero() {
			return !pod.succeeded()
		}
	}
	return false
}

// outputError says what is missing from the attempt's outputs, which are those of the last pod that started.
func (a *Attempt) outputError() string {
	if !a.Policy.Outputs || a.Phase == api.PhaseSucceeded {
		return ""
	}
	if a.successLostItsOutputs() {
		return "The program had stored its outputs. " + outputsReplaced
	}
	for _, pod := range slices.Backward(a.Pods) {
		if pod.Started.IsZero() {
			continue
		}
		programNeverRan := pod.Cause.Reason == ReasonStartError || pod.Cause.Reason == ReasonInputsNotFetched
		switch {
		case pod.Outputs.Error != "":
			return pod.Outputs.Error
		case pod.Outputs.Stored || programNeverRan || !Ended(a.Phase):
			return ""
		default:
			return outputsCutOff
		}
	}
	return ""
}
