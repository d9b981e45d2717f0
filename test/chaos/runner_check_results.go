package chaos

import (
	"fmt"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// resultsAreTrue compares every attempt with what its program recorded.
func (c *runnerChecker) resultsAreTrue() {
	victims := map[string][]Attempt{}
	for name, job := range c.Jobs {
		if !ended(job.Phase) {
			continue
		}
		history := c.history(job)
		for _, result := range history {
			attempt := Attempt{name, result.Attempt}
			c.checkResult(attempt, result)
			c.checkReport(attempt, result)
			if lostItsPod(result) {
				victims[podOf(result)] = append(victims[podOf(result)], attempt)
			}
		}
		c.checkHistory(job, history)
	}

	for pod, attempts := range victims {
		if len(attempts) > 1 {
			c.report(WrongResult, "pod %s held one job at a time, and its end failed %v", pod, attempts)
		}
	}
}

func lostItsPod(result api.Attempt) bool {
	return result.Phase == api.PhaseFailed && (result.Reason == "Evicted" || result.Reason == "Orphaned")
}

// mostFalseStarts is how many pods may end before they start a job with files. Then its attempt fails.
const mostFalseStarts = 3

func lostItsInputs(result api.Attempt) bool {
	return result.Phase == api.PhaseFailed && result.Reason == "InputsNotFetched"
}

// struckPodsOf counts the pods that were given the attempt, and that the test struck.
func (c *runnerChecker) struckPodsOf(attempt Attempt) (count int) {
	for _, handout := range c.Handouts {
		if handout.Attempt == attempt && c.Struck[handout.Pod] {
			count++
		}
	}
	return count
}

func podOf(result api.Attempt) string {
	if len(result.PodStatuses) == 0 {
		return ""
	}
	return result.PodStatuses[len(result.PodStatuses)-1].Name
}

func describeResult(result api.Attempt) string {
	text := fmt.Sprintf("%s (%s: %s)", result.Phase, result.Reason, result.Message)
	if result.ExitCode != nil {
		text += fmt.Sprint(" with exit code ", *result.ExitCode)
	}
	return text
}

// checkResult allows an attempt three ends: its program's own, that of pods which the test struck, and a stop that it asked for.
func (c *runnerChecker) checkResult(attempt Attempt, result api.Attempt) {
	start, started := c.recorded(attempt, Started)
	if started && start.Pod != podOf(result) {
		c.report(WrongResult, "%s ran in pod %s, and the API says %q", attempt, start.Pod, podOf(result))
	}

	switch {
	case result.Phase == api.PhaseStopped:
		if !c.askedToStop(attempt.Job) && c.restartsAskedOf(attempt.Job) == 0 {
			c.report(WrongResult, "%s is %s, and nobody stopped it", attempt, describeResult(result))
		}
	case lostItsPod(result):
		if !c.Struck[podOf(result)] {
			c.report(WrongResult, "%s is %s, and nothing struck its pod %s", attempt, describeResult(result), podOf(result))
		} else if started && !c.lastInStruckPod(attempt) {
			c.report(WrongResult, "%s is %s, and its pod went on to another job", attempt, describeResult(result))
		}
	case lostItsInputs(result):
		if started {
			c.report(WrongResult, "%s is %s, and its program started", attempt, describeResult(result))
		} else if struck := c.struckPodsOf(attempt); struck < mostFalseStarts {
			c.report(WrongResult, "%s is %s, and only %d of its pods were struck", attempt, describeResult(result), struck)
		}
	default:
		c.checkOwnEnd(attempt, result)
	}
}

func (c *runnerChecker) checkOwnEnd(attempt Attempt, result api.Attempt) {
	end, finished := c.recorded(attempt, Finished)
	if !finished {
		c.report(WrongResult, "%s is %s, and its program did not finish", attempt, describeResult(result))
		return
	}

	rightPhase := result.Phase == api.PhaseSucceeded
	if end.ExitCode != 0 {
		rightPhase = result.Phase == api.PhaseFailed && result.Reason == "NonZeroExitCode"
	}
	rightCode := result.ExitCode != nil && *result.ExitCode == end.ExitCode
	if !rightPhase || !rightCode {
		c.report(WrongResult, "%s is %s, and its program exited with %d", attempt, describeResult(result), end.ExitCode)
	}
}

// checkHistory checks that the job ran again after each lost pod, and otherwise only on request.
func (c *runnerChecker) checkHistory(job api.JobStatus, history []api.Attempt) {
	unexplained := int(job.Attempt) - 1
	for _, result := range history {
		isLast := result.Attempt == job.Attempt
		wasStruck := lostItsPod(result) || lostItsInputs(result)
		switch {
		case isLast && result.Phase != job.Phase:
			c.report(WrongResult, "%s is %s, and its last attempt is %s", job.Name, job.Phase, describeResult(result))
		case isLast && wasStruck && !c.askedToStop(job.Name):
			c.report(Lost, "%s lost its pod, and did not run again", job.Name)
		case !isLast && wasStruck:
			unexplained--
		}
	}
	if unexplained > c.restartsAskedOf(job.Name) {
		c.report(RanAgain, "%s had %d attempts, and %d restarts were asked for", job.Name, job.Attempt, c.restartsAskedOf(job.Name))
	}

	// A restart follows every stop of a whole batch.
	if job.Phase == api.PhaseStopped && !c.Stopped[job.Name] {
		c.report(Lost, "%s was left Stopped", job.Name)
	}
}

func (c *runnerChecker) askedToStop(job string) bool {
	return c.Stopped[job] || c.Stopped[batchOf(job)]
}

func (c *runnerChecker) restartsAskedOf(job string) int {
	return c.Restarts[job] + c.Restarts[batchOf(job)]
}

// lastInStruckPod reports whether the attempt's runner may have been unable to hand its result in.
func (c *runnerChecker) lastInStruckPod(attempt Attempt) bool {
	start, _ := c.recorded(attempt, Started)
	return c.Struck[start.Pod] && c.lastInPod[start.Pod] == attempt
}

// checkReport demands the report of a program whose own end counted. Any other may have none.
func (c *runnerChecker) checkReport(attempt Attempt, result api.Attempt) {
	_, finished := c.recorded(attempt, Finished)
	ownEnd := finished && result.Phase != api.PhaseStopped && !lostItsPod(result)
	switch {
	case result.Report != nil && result.Report.Message != attempt.signature():
		c.report(WrongOutput, "%s has the report %q", attempt, result.Report.Message)
	case result.Report == nil && ownEnd:
		c.report(WrongOutput, "%s has no report", attempt)
	}
}

// logsAreTheirOwn allows a log to be missing only if the program was cut short, or its pod took the log with it.
func (c *runnerChecker) logsAreTheirOwn() {
	for _, log := range c.Logs {
		var printed []string
		for line := range strings.Lines(log.Text) {
			// The runner says so in a job's log when the job's files have to wait for the server.
			isNotice := strings.HasPrefix(line, "[batchyard:") || strings.HasPrefix(line, "batchyard-runner has no reply from ")
			if !isNotice {
				printed = append(printed, strings.TrimSpace(line))
			}
		}

		_, finished := c.recorded(log.Attempt, Finished)
		mayBeMissing := !finished || c.lastInStruckPod(log.Attempt)
		isOwn := len(printed) == 1 && printed[0] == log.signature()
		excused := len(printed) == 0 && mayBeMissing
		if !isOwn && !excused {
			c.report(WrongOutput, "%s has the log %.500q", log.Attempt, log.Text)
		}
	}
}
