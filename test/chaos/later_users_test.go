package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// The files named later_* have the users whose work comes later: jobs with a start time, open batches
// and schedules. Nobody stops or deletes their jobs, so the checks on them can be exact.

// stamping goes before a program. It records the start and the exit with their times. The variable LINGER
// names a file, and makes the job slow for as long as that exists, up to LINGER_SECONDS.
const stamping = `
stamp() { echo "$BATCHYARD_JOB_NAME $BATCHYARD_ATTEMPT $1 $2 $(date +%s)" >> "$STAMPS"; }
stamp started 0
trap 'stamp finished $?' EXIT
trap 'exit 143' TERM
lingered=0
while [ -e "$LINGER" ] && [ $lingered -lt $LINGER_SECONDS ]; do sleep 1 & wait; lingered=$((lingered + 1)); done
`

// laterLabel marks the batches of the later users in the events.
const laterLabel = "later"

// laterUsers submit work that comes later. Only the test's own goroutine calls their methods.
type laterUsers struct {
	t          *testing.T
	pair       *pair
	jobs       laterJobs
	random     *rand.Rand
	feeder     *feeder
	delays     int    // how many requests have had a start time
	lingerFile string // while it exists, the schedules' runs are slow
	evidence   LaterEvidence
}

// laterJobs describes the jobs of the later users. Any goroutine may use it.
type laterJobs struct {
	reusePods  bool
	stampsFile string
}

// startLaterUsers begins with an open batch. reusePods says which kind of run this is.
func startLaterUsers(pair *pair, reusePods bool) *laterUsers {
	jobs := laterJobs{reusePods: reusePods, stampsFile: filepath.Join(pair.t.TempDir(), "stamps")}
	return &laterUsers{t: pair.t, pair: pair, jobs: jobs, random: random(20), feeder: startFeeder(pair.users, jobs)}
}

// job describes one that succeeds, if need be on a later attempt. A fileSeed of 0 gives it no files.
func (l laterJobs) job(id string, fileSeed int) api.JobScheduleDescription {
	// In pods of their own they go on to the usual script, so that Check judges them too.
	program := script
	if l.reusePods {
		program = useFiles + "\nuse_files"
	}
	job := harness.Shell(stamping + program)
	job.JobID = id
	job.RestartPolicy = &api.RestartPolicy{When: api.RestartWhenOnFailure, MaxRestarts: new(int32(10)), BackoffSeconds: new(int32(0))}
	job.Variables = api.EnvVars{}
	if fileSeed != 0 {
		giveFiles(&job, fileSeed)
	}
	job.Variables["STAMPS"] = l.stampsFile
	job.Variables[pipelineVariable] = "true" // the proxy's traps expect runnerScript, and must let these pass
	return job
}

func (l laterJobs) batch(key string, jobs ...api.JobScheduleDescription) api.BatchScheduleDescription {
	request := harness.Jobs(jobs...)
	request.Labels = api.Labels{keyLabel: key, laterLabel: "true"}
	request.ReusePods = new(l.reusePods)
	return request
}

func isOfLaterUser(event api.Event) bool { return event.Batch.Labels[laterLabel] != "" }

// submitDelayed submits work that is due in a few seconds, so that the next fault finds it waiting.
// The start time is on a batch, on a batch's member, on both, and on a single job, in turn.
func (l *laterUsers) submitDelayed() {
	now := time.Now().Truncate(time.Second)
	late := now.Add(time.Duration(6+l.random.IntN(6)) * time.Second)
	early := now.Add(2 * time.Second)
	key := fmt.Sprint("delayed-", l.delays)
	job := l.jobs.job("delayed", 0)
	batchStartAt := time.Time{}
	single := false
	switch l.delays % 5 {
	case 0:
		batchStartAt = late
	case 1:
		job.StartAt = late
	case 2:
		batchStartAt = early
		job.StartAt = late
	case 3:
		job.StartAt = late
		single = !l.jobs.reusePods // a single job cannot share a pod
	case 4:
		batchStartAt = late
		job.StartAt = early
	}
	l.delays++

	request := l.jobs.batch(key, job)
	request.StartAt = batchStartAt
	var name string
	if single {
		job.Labels = request.Labels
		var reply api.JobStatus
		l.post("/jobs", key, job, &reply)
		name = reply.Name
	} else {
		var reply api.BatchStatus
		l.post("/batches", key, request, &reply)
		name = reply.JobStatuses[0].Name
	}
	l.evidence.Delayed = append(l.evidence.Delayed, DelayedJob{Name: name, StartAt: late, Acknowledged: time.Now()})
}

// post sends a submit that must succeed, as one of the teams.
func (l *laterUsers) post(path, key string, body, reply any) {
	ctx := as(l.t.Context(), pick(l.random, teams...), mainComponent)
	accepted := l.pair.users.sendUntilAnswered(ctx, path, key, body, reply)
	if !accepted {
		l.t.Fatalf("the submit of %s was refused", key)
	}
}

// faultBegins must be called just before each fault.
func (l *laterUsers) faultBegins() {
	l.evidence.Faults = append(l.evidence.Faults, time.Now())
	l.feeder.nudge()
}

// faultsEnded lets the last open batch close, and the schedules' runs end quickly.
func (l *laterUsers) faultsEnded() {
	l.evidence.FaultsEnded = time.Now()
	l.feeder.finish()
	if l.lingerFile != "" {
		l.pair.must(os.Remove(l.lingerFile))
	}
}

// awaitJobs waits for the delayed jobs and the open batches to end, and adds their jobs to the evidence.
func (l *laterUsers) awaitJobs() {
	e := l.pair.e
	l.evidence.OpenBatches = l.feeder.awaitClosed()
	l.evidence.Jobs = map[string]api.JobStatus{}
	awaitNone(e, func() (unfinished []string) { // the checker names any that are left
		for _, delayed := range l.evidence.Delayed {
			job := e.Job(delayed.Name)
			l.evidence.Jobs[job.Name] = job
			if !ended(job.Phase) {
				unfinished = append(unfinished, job.Name)
			}
		}
		for _, open := range l.evidence.OpenBatches {
			batch := e.Batch(open.Name)
			for _, job := range batch.JobStatuses {
				l.evidence.Jobs[job.Name] = job
			}
			if batch.Condition != api.ConditionCompleted {
				unfinished = append(unfinished, batch.Name)
			}
		}
		return unfinished
	})
}

// check reports the findings. prefix begins the name of the file in which the evidence is kept.
func (l *laterUsers) check(prefix string, events []api.Event, kubeJobs []*KubeJob) {
	evidence := l.evidence
	for _, event := range events {
		if isOfLaterUser(event) {
			evidence.Events = append(evidence.Events, event)
		}
	}
	evidence.KubeJobs = kubeJobs
	evidence.Stamps = readStamps(l.t, l.jobs.stampsFile)
	if *keep != "" {
		keepFile(l.t, prefix+"later.json", harness.JSON(evidence))
	}

	summariseLater(l.t, evidence)
	for _, finding := range CheckLater(evidence) {
		l.t.Error(finding)
	}
}

// readStamps reads the lines that stamping wrote.
func readStamps(t *testing.T, path string) (stamps []Stamp) {
	for line := range strings.Lines(string(harness.Must(os.ReadFile(path))(t))) {
		var stamp Stamp
		var seconds int64
		_, err := fmt.Sscan(line, &stamp.Job, &stamp.Number, &stamp.What, &stamp.ExitCode, &seconds)
		if err != nil {
			t.Fatalf("a program recorded %q: %v", line, err)
		}
		stamp.Time = time.Unix(seconds, 0)
		stamps = append(stamps, stamp)
	}
	return stamps
}

func summariseLater(t *testing.T, evidence LaterEvidence) {
	var additions, repeated int
	for _, batch := range evidence.OpenBatches {
		for _, addition := range batch.Additions {
			additions++
			if len(addition.Replies) > 1 {
				repeated++
			}
		}
	}
	t.Logf("%d jobs with a start time; %d additions to %d open batches, of which %d were answered more than once",
		len(evidence.Delayed), additions, len(evidence.OpenBatches), repeated)

	runs := map[string]int{}
	for _, event := range evidence.Events {
		schedule := event.Batch.Labels[scheduleLabel]
		if event.Type == api.EventTypeBatchCreated && schedule != "" {
			runs[schedule]++
		}
	}
	if len(evidence.Schedules) > 0 {
		t.Log("runs of schedules:", runs)
	}
}
