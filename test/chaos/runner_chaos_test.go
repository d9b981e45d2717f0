package chaos

import (
	"cmp"
	"flag"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

var runnerJobs = flag.Int("jobs", 0, "the size of TestRunnerChaos's batch, in the place of 1,500 or, with -full, 100,000")

// mostTries is how often a fault may miss before the run fails.
const mostTries = 10

// faultsPerPipeline spaces the pipelines out, since each starts a pod.
const faultsPerPipeline = 3

type runnerRunSize struct {
	jobs        int // in the first batch
	moreJobs    int // in each batch that is added if the faults outlast the first
	maxParallel int
	logs        int // about how many are read, besides those of the jobs that a fault touched
}

// A runnerRun is one run of TestRunnerChaos. Only the test's own goroutine uses it.
type runnerRun struct {
	t         *testing.T
	e         *harness.Env
	size      runnerRunSize
	pair      *pair
	proxy     *proxy
	programs  *programs
	pipelines *pipelines
	later     *laterUsers

	began      time.Time
	current    string // the batch that keeps the runners busy
	requests   int    // numbers the idempotency keys
	aimAtFiles bool   // the current fault is for a job that has files
	evidence   RunnerEvidence
	files      FileEvidence
}

func TestRunnerChaos(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Fatal("this test needs Linux, since it finds the runners' processes in /proc")
	}
	size := runnerRunSize{jobs: cmp.Or(*runnerJobs, 1500), moreJobs: 600, maxParallel: 6, logs: 100}
	if *full {
		size = runnerRunSize{jobs: cmp.Or(*runnerJobs, 100_000), moreJobs: 2000, maxParallel: 16, logs: 2000}
	}
	faults := planRunnerFaults(random(0), *full)
	t.Logf("seed %d: %d jobs and %d faults", *seed, size.jobs, len(faults))

	r := startRunnerRun(t, size)
	watch := newClusterWatch(r.e, homeCluster)
	stopWatching := background(t, watch.followJobs, watch.followPods)
	stream := &eventStream{pair: r.pair, cursor: r.e.Get("/batches").Header.Get("X-Event-Cursor")}
	stopStreaming := background(t, stream.follow)
	users := r.pair.users
	stopUsers := background(t, users.uploadSlowly, users.download)
	r.later = startLaterUsers(r.pair, true)

	request := sharedBatch(size.jobs, size.maxParallel)
	users.uploadInputs(t.Context(), request.JobScheduleDescriptions...)
	first := r.e.SubmitBatch(request).Name
	r.current = first
	r.evidence.Submits = []Submit{{Name: first, Jobs: size.jobs, MaxParallel: size.maxParallel}}
	for i, fault := range faults {
		// The faults are spread over the first four fifths of the batch, which leaves them room to fall behind.
		due := size.jobs * 4 / 5 * i / len(faults)
		if !r.awaitUnfinished(first, size.jobs-due) {
			t.Fatalf("the batch is stuck as %s", harness.JSON(r.readBatch(first)))
		}
		// A pipeline's retry and a start time are about ten seconds away, so late ones would hold up the end.
		nearTheEnd := len(faults)-i <= 2*faultsPerPipeline
		if i%faultsPerPipeline == 0 && !nearTheEnd {
			r.pipelines.begin(t.Context())
		}
		if i%faultsPerCrowd == 0 {
			r.submitCrowd()
		}
		if i%faultsPerPipeline != 0 && !nearTheEnd {
			r.later.submitDelayed()
		}
		r.aimAtFiles = i%2 == 1
		r.strikeUntilHit(fault)
	}
	r.later.faultsEnded()
	r.awaitChanceMishaps()
	stopUsers()
	r.log("the faults have stopped")
	needs := r.awaitPipelines()
	r.pair.awaitCrowds()
	r.later.awaitJobs()
	for _, submit := range r.evidence.Submits {
		r.awaitUnfinished(submit.Name, 0) // the checker names the jobs that are left
	}
	r.log("the jobs have ended")

	r.evidence.Leftovers = r.awaitNoLeftovers()
	r.evidence.Records = r.programs.read()
	r.evidence.Handouts = r.proxy.traps.allHandouts()
	r.readResults()
	r.readLogs()
	stream.awaitAll(r.e)
	stopStreaming()
	stopWatching()
	r.evidence.Events = slices.DeleteFunc(slices.Clone(stream.events), isOfLaterUser)
	r.evidence.Events = slices.DeleteFunc(r.evidence.Events, r.pipelines.hasEvent)
	r.evidence.Events = slices.DeleteFunc(r.evidence.Events, r.pair.isOfCrowd)
	r.evidence.KubeJobs, r.evidence.Pods = watch.ofMainComponent()
	r.log("the results are in")
	r.files = r.pair.collectFiles(needs, func(string) bool { return true })
	r.log("the files are checked and deleted")

	keepEvidence(r.e, "runner-", r.evidence, r.files)
	r.summarise()
	r.checkWitnessesSawSomething()
	checkFiles(t, r.files)
	r.later.check("runner-", stream.events, r.evidence.KubeJobs)
	watch.checkBudgets()
	r.checkUsage()
	for _, finding := range CheckRunners(r.evidence) {
		t.Error(finding)
	}
}

func startRunnerRun(t *testing.T, size runnerRunSize) *runnerRun {
	r := &runnerRun{
		t:        t,
		size:     size,
		proxy:    newProxy(t),
		programs: newPrograms(t),
		began:    time.Now(),
		evidence: RunnerEvidence{
			Struck:   map[string]bool{},
			Stopped:  map[string]bool{},
			Restarts: map[string]int{},
			Batches:  map[string]api.BatchStatus{},
			Jobs:     map[string]api.JobStatus{},
			Attempts: map[string][]api.Attempt{},
		},
	}
	runsDir := t.TempDir()
	config := harness.Config(slices.Concat(
		[]string{"    variables: {RECORD_DIR: " + harness.JSON(r.programs.dir) + ", RUNS_DIR: " + harness.JSON(runsDir) + "}"},
		sharingLines(),
		[]string{"url: " + r.proxy.url(), "cluster: {holdNameFor: 8s, resync: 3s}"},
	)...)
	r.e = harness.Prepare(t, strings.Replace(config, `["true"]`, harness.JSON([]string{"sh", "-c", runnerScript}), 1))
	r.pair = startPair(t, r.e, nil, "", runsDir)
	r.pipelines = &pipelines{users: r.pair.users}
	t.Cleanup(r.pipelines.submitting.Wait)
	r.proxy.start(r.pair)
	return r
}

func (r *runnerRun) log(what string) {
	r.t.Helper()
	r.t.Logf("%5.1fs, %6d lines recorded: %s", time.Since(r.began).Seconds(), len(r.programs.read()), what)
}

// strikeUntilHit repeats a fault that has missed, since a run with no finding proves nothing about that one.
func (r *runnerRun) strikeUntilHit(fault runnerFault) {
	for range mostTries {
		r.keepBusy()
		r.pair.findLeader()
		r.log(fault.name)
		r.later.faultBegins()
		hit := fault.strike(r)
		if hit {
			return
		}
		r.log("that missed")
		// After the kill of one replica all runners are connected to the other, so the next try would miss too.
		r.proxy.server.CloseClientConnections()
	}
	r.t.Errorf("the fault %q missed %d times", fault.name, mostTries)
}

// awaitChanceMishaps keeps jobs running until the proxy has caused each kind. A short run may not have had them all.
func (r *runnerRun) awaitChanceMishaps() {
	for _, what := range []mishap{requestLost, replyLost, sentAgain, staleRefused} {
		harness.Await(r.t, "the mishap "+string(what), func() bool {
			happened := r.proxy.counts()[what] > 0
			if !happened {
				r.keepBusy()
			}
			return happened
		}, func(happened bool) bool { return happened })
	}
}

// findLeader is rest without the pause.
func (p *pair) findLeader() {
	for i := range p.replicas {
		if replica := p.replicas[i].Load(); replica.Exited() {
			p.t.Fatalf("replica %d exited by itself, with code %d", replica.PID(), replica.Wait())
		}
	}
	p.leader = harness.Await(p.t, "a leader", p.holder, func(i int) bool { return i >= 0 })
}

// endings counts the attempts by how they ended, as in "Failed/Evicted".
func (r *runnerRun) endings() map[string]int {
	c := runnerChecker{RunnerEvidence: r.evidence}
	endings := map[string]int{}
	for _, job := range r.evidence.Jobs {
		for _, attempt := range c.history(job) {
			endings[describeEnd(attempt)]++
		}
	}
	return endings
}

// checkUsage looks at the operator, who owns exactly the batches that are in the record.
func (r *runnerRun) checkUsage() {
	endings := r.endings()
	finished := endings["Succeeded"] + endings["Failed/NonZeroExitCode"]
	made := 0
	for ending, attempts := range endings {
		if ending != "Stopped/StopRequested" {
			made += attempts
		}
	}
	// A batch's stop also ends queued jobs, which never start. At most one job for each runner had started.
	made += len(r.evidence.Stopped) * r.size.maxParallel
	checkUsage(r.e, func(owner string) bool { return owner == operator }, finished, made)
}

func (r *runnerRun) summarise() {
	evidence := r.evidence
	r.t.Logf("%d jobs in %d batches; %d pods, of which %d were struck; %d lines recorded, %d events, %d logs read",
		len(evidence.Jobs), len(evidence.Submits), len(evidence.Pods), len(evidence.Struck),
		len(evidence.Records), len(evidence.Events), len(evidence.Logs))
	r.t.Log("attempts:", r.endings())
	r.t.Log("exchanges:", r.proxy.counts())
	r.t.Log("transfers of files:", r.proxy.transferCounts())
}

// checkWitnessesSawSomething fails a run whose evidence could not have shown a violation.
func (r *runnerRun) checkWitnessesSawSomething() {
	endings := r.endings()
	for _, ending := range []string{"Succeeded", "Failed/NonZeroExitCode", "Failed/Evicted", "Stopped/StopRequested"} {
		if endings[ending] == 0 {
			r.t.Errorf("no attempt ended as %s", ending)
		}
	}
	if len(r.evidence.KubeJobs) == 0 || len(r.evidence.Pods) == 0 || len(r.evidence.Logs) == 0 {
		r.t.Error("a witness saw nothing, so the run proves nothing")
	}
}
