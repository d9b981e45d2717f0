package scenarios_test

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/test/harness"
)

const modesPage = "../../docs/runner-scenarios.md"

// ownPodsOnly lists the scenarios that cannot apply to shared pods, under the headings that modesPage gives them.
// If only a part of a scenario cannot apply, leave it off this list and have that part ask harness.SharedPods.
var ownPodsOnly = map[string][]string{
	"They need ports": {
		"TestJobHasAServiceUnderItsNameAcrossARestart",
		"TestJobIsReachedUnderItsNameAcrossARestart",
	},
	"They need a payload Secret": {
		"TestPayloadSecretIsAwaitedAndMustBeOfferedToTheComponent",
	},
	"They test how a log is read from a node": {
		"TestAShortLogOfAFinishedPodIsRequestedOnce",
		"TestFinishedPodsLogOutlastsAnOutage",
		"TestFollowedLogNeverEndsCleanlyWithoutItsEnd",
		"TestFollowedLogResumesWhenTheLinkToItsNodeIsCut",
		"TestLogThatIsCutPartWayIsReadWhole",
		"TestLogThatNeverComesBlocksNeitherStopNorCleanUp",
		"TestStoredLogIsWholeThoughItsFileWasMissing",
		"TestLogWhoseFileStaysMissingIsSoonGivenUp",
		"TestLiveLogIsWholeThoughItsFileWasMissing",
		"TestStoredLogOfAFinishedPodIsWholeAfterACut",
		"TestStoredLogOfAStoppedPodIsWholeAfterACut",
		"TestStoredTailStandsInForAClusterThatHangs",
	},
	"They test a job's own Kubernetes Job": {
		"TestAJobCreatedButNotRecordedIsAdoptedUnderAHold",
		"TestStoppingJobSaysThatItsDeletionIsRefused",
	},
	"They run no job": {
		"TestAScaleDownStopsTheDependantsOfWhatItRemoves",
		"TestCursorOutsideRetentionIsRefused",
		"TestEachTickOfAScheduleSubmitsOneRunOnTwoReplicas",
		"TestEventThatCommitsLateIsNotSkipped",
		"TestEventsAreFilteredByJobAndBySelector",
		"TestEventsResumeOnAnotherReplicaFromAnyEvent",
		"TestEveryLifecycleExampleIsRunAndListed",
		"TestFailedDeliveriesAreListedSentAgainAndTrimmed",
		"TestImpossibleDependenciesAreRefused",
		"TestLargeBatchIsDeliveredInBoundedBodiesThatOutliveIt",
		"TestManyBatchesAreEachDeliveredOnceAndInOrder",
		"TestMetricsCountErrorsOfKubernetesAndPostgres",
		"TestRequestsReachAWideBatchInTheirOrder",
		"TestSlowReaderIsDroppedAndResumes",
		"TestSubmitsPastMaxQueuedAreRefusedUntilThereIsRoom",
		"TestThousandStreamsAndWaitsHoldNoConnections",
		"TestWebhooksHaveRadixsShapeAndAreSigned",
	},
}

// runsInBothModes also leaves out the tests in this file, those of runners, which set
// reusePods themselves, and those of gangs, which cannot have it.
// With -short it keeps only those that the process node cannot run.
func runsInBothModes(test testing.InternalTest) bool {
	function := runtime.FuncForPC(reflect.ValueOf(test.F).Pointer())
	path, _ := function.FileLine(function.Entry())
	file := filepath.Base(path)
	if file == "modes_test.go" || strings.HasPrefix(file, "runners") || strings.HasPrefix(file, "gangs") {
		return false
	}
	if testing.Short() && !needsKubelet(file) {
		return false
	}

	for _, names := range ownPodsOnly {
		if slices.Contains(names, test.Name) {
			return false
		}
	}
	return true
}

func needsKubelet(file string) bool {
	source, err := os.ReadFile(file)
	return err != nil || strings.HasPrefix(string(source), "//go:build e2e")
}

func TestDocsListTheScenariosThatCannotApplyToSharedPods(t *testing.T) {
	t.Parallel()
	documented := map[string][]string{}
	var heading string
	for line := range strings.Lines(string(harness.Must(os.ReadFile(modesPage))(t))) {
		switch {
		case strings.HasPrefix(line, "#"):
			heading = strings.Trim(line, "# \n")
		case strings.HasPrefix(line, "- `Test"):
			documented[heading] = append(documented[heading], strings.Trim(line, "- `\n"))
		}
	}

	if diff := cmp.Diff(ownPodsOnly, documented); diff != "" {
		t.Errorf("ownPodsOnly (-) and %s (+) differ:\n%s", modesPage, diff)
	}
}

func TestEveryScenarioListedForOwnPodsExists(t *testing.T) {
	t.Parallel()
	// It reads the source, since a build has the tests of only one kind of node.
	var source strings.Builder
	for _, file := range harness.Must(filepath.Glob("*_test.go"))(t) {
		source.Write(harness.Must(os.ReadFile(file))(t))
	}

	for _, names := range ownPodsOnly {
		for _, name := range names {
			if !strings.Contains(source.String(), "\nfunc "+name+"(") {
				t.Errorf("ownPodsOnly lists %s, and there is no such test", name)
			}
		}
	}
}
