package chaos

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

var (
	full = flag.Bool("full", false, "run 1,000 jobs under the full list of faults")
	seed = flag.Uint64("seed", 1, "chooses the jobs, the requests and the order of the faults")
	keep = flag.String("keep", "", "a directory in which to keep the evidence and the replicas' logs")
)

// The short runs mostly wait, so they overlap. TestChaos crashes its API server, and so has the second control plane.
func TestMain(m *testing.M) { os.Exit(harness.MainWithClusters(m, 2)) }

const cronEvery = 7 * time.Second

// wantsMesh, as a job's argument, has the webhook add to its pods a container that never ends by itself.
const wantsMesh = "with-mesh"

// script is every job's program. Its payload says how long it works, how many
// of its attempts fail, and how it exits on SIGTERM. A cron run has none.
var script = useFiles + `
record() { echo "$BATCHYARD_JOB_NAME $BATCHYARD_ATTEMPT $1 $2" >> "$RECORDS"; }
seconds=1 failures=0 on_term=143 code=0
if [ -s "$BATCHYARD_PAYLOAD_FILE" ]; then read seconds failures on_term < "$BATCHYARD_PAYLOAD_FILE"; fi
trap 'record terminated $on_term; exit $on_term' TERM
record started 0
use_files
` + whileHeld + `
sleep $seconds & wait
trap '' TERM
if [ $BATCHYARD_ATTEMPT -le $failures ]; then code=3; fi
record finished $code
exit $code`

// readRecords reads the lines that script wrote.
func readRecords(t *testing.T, path string) (records []Record) {
	for line := range strings.Lines(string(harness.Must(os.ReadFile(path))(t))) {
		var r Record
		if _, err := fmt.Sscan(line, &r.Job, &r.Number, &r.What, &r.ExitCode); err != nil {
			t.Fatalf("a container recorded %q: %v", line, err)
		}
		records = append(records, r)
	}
	return records
}

func configuration(records, runsDir string, more ...string) string {
	return scriptConfiguration(records, runsDir, append(more, sharingLines()...))
}

// scriptConfiguration has the main component run script. The lines go on from that component's keys.
func scriptConfiguration(records, runsDir string, lines []string) string {
	text := harness.Config(slices.Concat(
		[]string{"    variables: {RECORDS: " + harness.JSON(records) + ", RUNS_DIR: " + harness.JSON(runsDir) + "}"},
		lines,
		[]string{"cluster: {holdNameFor: 8s, resync: 3s}"},
	)...)
	return strings.Replace(text, `["true"]`, harness.JSON([]string{"sh", "-c", script}), 1)
}

// random gives each activity its own sequence, so that the timing of one cannot change the choices of another.
func random(activity uint64) *rand.Rand { return rand.New(rand.NewPCG(*seed, activity)) }

func between(r *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(r.Int64N(int64(most-least)))
}

// background runs activities until stop, or the end of the test.
func background(t *testing.T, activities ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for _, activity := range activities {
		running.Go(func() { activity(ctx) })
	}
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func TestChaos(t *testing.T) {
	t.Parallel()
	faults := planFaults(random(0), *full)
	jobs := 48
	if *full {
		jobs = 1000
	}
	t.Logf("seed %d: %d jobs and %d faults", *seed, jobs, len(faults))
	began := time.Now()
	records := filepath.Join(t.TempDir(), "records")
	runsDir := t.TempDir()
	cron := fmt.Sprintf(`    cron: {schedules: ["@every %s"], concurrency: Allow}`, cronEvery)
	e := harness.PrepareOn(t, harness.Stack.Clusters[1], configuration(records, runsDir, cron))
	e.InjectContainer(harness.Endless, func(manifest string) bool { return strings.Contains(manifest, wantsMesh) })
	watch := newClusterWatch(e, homeCluster)
	stopWatching := background(t, watch.followJobs, watch.followPods)
	pair := startPair(t, e, watch, records, runsDir)
	users := pair.users
	stream := &eventStream{pair: pair, cursor: e.Get("/batches").Header.Get("X-Event-Cursor")}
	stopStreaming := background(t, stream.follow)

	stopUsers := background(t, users.submit, users.change, users.read, users.uploadSlowly, users.download, users.pauseNowAndThen)
	pair.submitGathering()
	later := startLaterUsers(pair, false)
	later.putSchedules()
	for i, fault := range faults {
		if i%faultsPerCrowd == 0 {
			pair.submitCrowd(api.JobScheduleDescription{Payload: "0 0 0"}, false)
		}
		// Half of each fault's share of the jobs comes just before it, and half while it lasts.
		pair.submitMeshJobs()
		pair.rest()
		// A start time that lay beyond the last fault would hold up the end.
		if i < len(faults)-1 {
			later.submitDelayed()
		}
		users.allow(jobs * (2*i + 1) / (2 * len(faults)))
		pair.awaitCreate()
		users.allow(jobs * (i + 1) / len(faults))
		t.Logf("%5.1fs %s", time.Since(began).Seconds(), fault.name)
		later.faultBegins()
		fault.strike(pair)
	}
	later.faultsEnded()
	harness.Await(t, "the last submits", users.submitted.Load, func(n int64) bool { return n >= int64(jobs) })
	stopUsers()

	// Replace both replicas with ones that have no cron schedule. Then no request is
	// still being served, and no more jobs are submitted.
	e.Configure(configuration(records, runsDir))
	pair.replaceBoth()
	e.Post("/unpause", nil)
	ticks := int(time.Since(began) / cronEvery)
	t.Logf("%5.1fs the faults have stopped", time.Since(began).Seconds())
	resumeUnfinished(e) // so that held jobs run during the next two waits
	later.deleteSchedules()
	later.awaitJobs()

	evidence := Evidence{
		Accepted: append(users.accepted(), pair.ownJobs...),
		Reads:    users.reads,
		Jobs:     awaitEnd(e),
		Attempts: map[string][]api.Attempt{},
		Blind:    pair.blind,
	}
	for name := range evidence.Jobs {
		evidence.Attempts[name] = e.Attempts(name)
	}
	pair.awaitCrowds()
	evidence.Leftovers = awaitNoLeftovers(e, pair.database)
	stream.awaitAll(e)
	stopStreaming()
	stopWatching()
	evidence.Events = stream.events
	evidence.Records = readRecords(t, records)
	evidence.KubeJobs, evidence.Pods = watch.ofMainComponent()
	files := pair.collectFilesOf(evidence)
	t.Logf("%5.1fs the evidence is in", time.Since(began).Seconds())

	keepEvidence(e, "", evidence, files)
	summarise(t, evidence, users, pair)
	checkFailoversHappened(t, pair, faults)
	checkEvictionsHappened(t, evidence)
	checkInjectionsHappened(t, evidence)
	checkEachBatchCameOnce(t, evidence.Events, ticks)
	checkFiles(t, files)
	later.check("", evidence.Events, evidence.KubeJobs)
	watch.checkBudgets()
	checkUsage(e, func(string) bool { return true }, countUndisturbed(evidence), len(evidence.KubeJobs))
	reportFindings(t, evidence)
}

func reportFindings(t *testing.T, evidence Evidence) {
	for _, finding := range Check(evidence) {
		if finding.Violation() {
			t.Error(finding)
		} else {
			t.Log("known limit:", finding)
		}
	}
}

// countUndisturbed counts the attempts whose program finished. It leaves out one whose
// pod was interrupted or went while no replica watched, unless the API shows its exit code.
func countUndisturbed(evidence Evidence) int {
	finished := map[Attempt]bool{}
	for _, record := range evidence.Records {
		if record.What == Finished {
			finished[record.Attempt] = true
		}
	}
	for _, pod := range evidence.Pods {
		unseen := slices.ContainsFunc(evidence.Blind, func(p Period) bool { return p.hides(pod) })
		if (pod.Interrupted || unseen) && resultOf(evidence, pod.Attempt).ExitCode == nil {
			delete(finished, pod.Attempt)
		}
	}
	return len(finished)
}

// collectFilesOf is collectFiles for the jobs in the evidence.
func (p *pair) collectFilesOf(evidence Evidence) FileEvidence {
	return p.collectFiles(upstreamNeeds(evidence.Accepted), func(job string) bool {
		_, inAPI := evidence.Jobs[job]
		return inAPI
	})
}

// upstreamNeeds leaves out the jobs that may have been removed, since their dependencies may have gone first.
func upstreamNeeds(jobs []Accepted) map[string][]string {
	needs := map[string][]string{}
	for _, job := range jobs {
		if job.Upstream && !job.MayBeGone {
			needs[job.Name] = job.Needs
		}
	}
	return needs
}

// checkEachBatchCameOnce checks that neither a repeated submit nor a tick of the component's cron made a second batch.
func checkEachBatchCameOnce(t *testing.T, events []api.Event, ticks int) {
	created := map[string]int{}
	for _, event := range events {
		if event.Type == api.EventTypeBatchCreated && event.Batch.Labels[scheduleLabel] == "" {
			created[event.Batch.Labels[keyLabel]]++
		}
	}
	if runs := created[""]; runs == 0 || runs > ticks {
		t.Errorf("%d cron ticks started %d runs", ticks, runs)
	}
	for key, n := range created {
		if key != "" && n > 1 {
			t.Errorf("the submit with key %s made %d batches", key, n)
		}
	}
}

// describeEnd gives the phase and any reason, as in "Failed/Evicted".
func describeEnd(attempt api.Attempt) string {
	return strings.TrimSuffix(string(attempt.Phase)+"/"+attempt.Reason, "/")
}

func summarise(t *testing.T, evidence Evidence, users *users, pair *pair) {
	ends := map[string]int{}
	for _, history := range evidence.Attempts {
		for _, attempt := range history {
			ends[describeEnd(attempt)]++
		}
	}
	t.Logf("%d jobs acknowledged, %d in the API at the end; %d Kubernetes Jobs, %d pods, %d events, %d reads",
		len(evidence.Accepted), len(evidence.Jobs), len(evidence.KubeJobs), len(evidence.Pods), len(evidence.Events), len(evidence.Reads))
	t.Log("requests acknowledged:", users.acknowledged)
	t.Log("pauses:", users.pauses)
	if users.pauses == 0 {
		t.Error("the component was never paused")
	}
	t.Log("attempts:", ends)
	t.Log("Kubernetes Jobs that a killed or deposed leader had not recorded:", pair.unrecorded)
	for _, cause := range slices.Sorted(maps.Keys(pair.takeovers)) {
		times := slices.Sorted(slices.Values(pair.takeovers[cause]))
		median := times[len(times)/2].Seconds()
		longest := times[len(times)-1].Seconds()
		t.Logf("takeover after %s: median %.2fs, longest %.2fs, of %d", cause, median, longest, len(times))
	}
	if ends[string(api.PhaseSucceeded)] == 0 || len(evidence.KubeJobs) == 0 || len(evidence.Pods) == 0 || len(evidence.Reads) == 0 {
		t.Error("a witness saw nothing, so the run proves nothing")
	}
}

// keepEvidence begins the files' names with prefix.
func keepEvidence(e *harness.Env, prefix string, evidence any, files FileEvidence) {
	if *keep == "" {
		return
	}
	keepFile(e.T, prefix+"evidence.json", harness.JSON(evidence))
	keepFile(e.T, prefix+"files.json", harness.JSON(files))
	keepFile(e.T, prefix+"replicas.log", e.Log())
}

// keepFile writes a file into the directory of the flag -keep.
func keepFile(t testing.TB, name, text string) {
	if err := os.WriteFile(filepath.Join(*keep, name), []byte(text), 0o600); err != nil {
		t.Error(err)
	}
}
