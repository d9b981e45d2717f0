package chaos

import (
	"time"

	"github.com/batchyard/batchyard/api"
)

// LaterEvidence is all that was seen of the work that comes later: jobs with a
// start time, open batches and schedules. All of its times are from one machine's clock.
type LaterEvidence struct {
	// What the test asked for and did.
	Delayed     []DelayedJob
	OpenBatches []OpenBatch
	Schedules   []Schedule
	Faults      []time.Time // when each began
	FaultsEnded time.Time

	// What the API says.
	Events []api.Event
	Jobs   map[string]api.JobStatus // the delayed jobs and all jobs of the open batches, at the end

	// What the cluster and the programs say.
	KubeJobs []*KubeJob
	Stamps   []Stamp // in the order of writing
}

// A Stamp is a Record with the time at which the program wrote it, rounded down to a second.
type Stamp struct {
	Record
	Time time.Time
}

// A DelayedJob was acknowledged with a startAt of its own, or of its batch.
type DelayedJob struct {
	Name         string
	StartAt      time.Time // the later of the two, in whole seconds
	Acknowledged time.Time
}

// An OpenBatch was submitted with no jobs, got some additions, and was closed.
type OpenBatch struct {
	Name        string
	ReusePods   bool
	Additions   []Addition
	BeforeClose api.BatchStatus // read just before the first request to close it was sent
}

// An Addition is one request to add jobs, which may have been sent many times with one idempotency key.
type Addition struct {
	Key       string
	JobIDs    []string
	DependsOn []string // the ids of earlier jobs. All of the new jobs depend on them
	// Replies has the names in each reply that was not lost on the way, in the order of JobIDs.
	Replies [][]string
}

// A Schedule ticks at a fixed interval.
type Schedule struct {
	Name        string
	Owner       string
	Concurrency api.Concurrency
	Every       time.Duration
	FirstTick   time.Time // the nextRun of the reply that created it
}

// scheduleLabel is in a schedule's request, and has its name. It finds the runs whatever else the server says of them.
const scheduleLabel = "scheduled-by"
