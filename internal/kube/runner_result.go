package kube

import (
	"cmp"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// ReadRunEnd reads a runner's result as a container's end is read, so that a job is judged alike in either kind of pod.
func ReadRunEnd(result *protocol.Result) *batch.RunEnd {
	if result == nil {
		return nil
	}
	if result.Ending == protocol.NotStarted {
		return &batch.RunEnd{Kind: batch.RunNotStarted}
	}

	end := &batch.RunEnd{
		Kind:     batch.RunFailed,
		ExitCode: new(result.ExitCode),
		Started:  result.Started,
		Measured: batch.SharedRun{
			Silent:          result.Log.Offset == 0 && len(result.Log.Text) == 0,
			Seconds:         plausibleSeconds(result.Seconds),
			CPUSeconds:      plausibleSeconds(result.CPUSeconds),
			PeakMemoryBytes: max(0, result.PeakMemoryBytes),
		},
		Outputs: batch.OutputsEnd{Stored: result.OutputsStored, Error: batch.CleanText(result.OutputError)},
	}
	var message string
	end.Report, end.ReportError, message = readTerminationMessage(string(result.Report), protocol.MaxReportBytes)
	if result.ReportLeftOut {
		end.ReportError = "The pod's termination message had no room for the report. Keep it under 2 KiB, or send it over HTTP."
	}
	end.Shown = cause("Error", message)

	switch result.Ending {
	case protocol.Exited:
		if result.ExitCode == 0 {
			end.Kind = batch.RunSucceeded
			end.Shown.Reason = "Completed"
		} else {
			end.Cause = exitedWith(result.ExitCode, end.Shown.Message)
		}
	case protocol.OutOfMemory:
		end.Shown = cause(batch.ReasonOOMKilled, outOfMemoryPrefix+" "+message)
		end.Cause = cause(batch.ReasonOOMKilled, "The container ran out of memory.")
	case protocol.TimedOut:
		end.Cause = cause(batch.ReasonDeadlineExceeded, "The program ran past its time limit (timeLimitSeconds).")
		end.Shown = end.Cause
	case protocol.StartError:
		end.Shown = cause(batch.ReasonStartError, result.Error)
		end.Cause = startError(result.Error)
	case protocol.NoInputs:
		end.Cause = cause(batch.ReasonInputsNotFetched, "The job's inputs could not be fetched: "+result.Error+".")
		end.Shown = end.Cause
	default:
		end.Kind = batch.RunCutShort
	}
	return end
}

// NameLimitInCause adds to a run's cause the limit that it met, which its runner does not know.
func NameLimitInCause(end *batch.RunEnd, settings batch.Settings) {
	switch end.Cause.Reason {
	case batch.ReasonDeadlineExceeded:
		end.Cause.Message = pastTimeLimit("program", *settings.TimeLimitSeconds)
	case batch.ReasonOOMKilled:
		if settings.Resources != nil && settings.Resources.Limits["memory"] != "" {
			end.Cause.Message = "The container ran out of memory at its limit of " + settings.Resources.Limits["memory"] + "."
		}
	}
}

// plausibleSeconds keeps a figure within what a time.Duration can hold.
func plausibleSeconds(seconds float64) float64 {
	const century = 100 * 365 * 24 * 60 * 60
	return min(max(seconds, 0), century)
}

func isRunnerPod(pod *corev1.Pod) bool { return pod.Labels[LabelRunner] == "true" }

// readRunnerPod adds what only a runner's pod has.
func readRunnerPod(p *batch.Pod, pod *corev1.Pod) {
	p.Deadline = deadlineOf(pod)
	for _, status := range pod.Status.InitContainerStatuses {
		if status.Name == batch.RunnerContainer {
			ended := cmp.Or(status.State.Terminated, &corev1.ContainerStateTerminated{ExitCode: -1})
			p.RunnerNotCopied = p.Cause.Reason == batch.ReasonInitFailed && ended.ExitCode != 0
		}
	}
}

// readWrappedEnd reads what a runner says of the program in a job's own pod. It gives nil if the pod has no runner, or
// if that left no word. The container's exit code stays the one that counts, since Kubernetes goes by it too.
func readWrappedEnd(pod *corev1.Pod, message string) *batch.RunEnd {
	if pod.Labels[LabelWrapped] != "true" {
		return nil
	}
	word := readLastWord(message)
	if word == nil {
		return nil
	}
	if word.End != nil && word.End.Kind != batch.RunNotStarted {
		return word.End
	}
	return &batch.RunEnd{Kind: batch.RunNotStarted, Outputs: batch.OutputsEnd{NeverRan: true}}
}

// whyWrappedFailed gives the cause of a failure that only the runner in a job's own pod knows of. It may give none.
func whyWrappedFailed(end *batch.RunEnd, exitCode int32) batch.Cause {
	switch {
	case end == nil:
		return batch.Cause{}
	case end.Kind == batch.RunSucceeded && exitCode == protocol.ExitStagingFailed:
		return batch.OutputsNotStored(end.Outputs)
	case end.Cause.Reason == batch.ReasonStartError, end.Cause.Reason == batch.ReasonInputsNotFetched:
		return end.Cause
	default:
		return batch.Cause{}
	}
}

// readLastWord gives nil for a termination message that is not a runner's last word.
func readLastWord(message string) *batch.LastWord {
	var word protocol.LastWord
	if err := json.NewDecoder(strings.NewReader(message)).Decode(&word); err != nil || word.Process == "" {
		return nil
	}
	end := ReadRunEnd(word.Result)
	if end != nil {
		end.Measured.Silent = false // a last word has no room for the log, so it does not show that there is none
	}
	return &batch.LastWord{Process: batch.CleanText(word.Process), Number: word.Number, End: end}
}
