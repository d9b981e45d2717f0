package chaos

import "github.com/batchyard/batchyard/api"

// RunnerEvidence is all that was seen of a run whose jobs share pods. TestRunnerChaos collects it.
type RunnerEvidence struct {
	// What the test asked for and did.
	Submits  []Submit
	Struck   map[string]bool // the pods that were killed or evicted, or whose Jobs were deleted
	Stopped  map[string]bool // the jobs and batches that were asked to stop
	Restarts map[string]int  // how often each job or batch was asked to restart
	Handouts []Handout       // of the jobs with files, as its proxy saw them

	// What the API says.
	Events   []api.Event
	Batches  map[string]api.BatchStatus
	Jobs     map[string]api.JobStatus
	Attempts map[string][]api.Attempt // of the jobs that had more than one
	Logs     []Log                    // of a sample of the attempts

	// What the cluster and the programs say. The Job of a KubeJob or a Pod is a runner's name.
	KubeJobs  []*KubeJob
	Pods      []*Pod
	Records   []RunnerRecord // in the order of writing
	Leftovers []string
}

// A Submit is a batch that was acknowledged.
type Submit struct {
	Name        string
	Jobs        int
	MaxParallel int
}

// A Handout is a reply that gave an attempt to a pod, whether or not it arrived.
type Handout struct {
	Attempt
	Pod string
}

// A RunnerRecord is a line that a program wrote in a shared pod.
type RunnerRecord struct {
	Record
	Pod string
}

// Alive is what a program records, again and again, while the test keeps it running.
const Alive = "alive"

// A Log is what the API gives as an attempt's log.
type Log struct {
	Attempt
	Text string
}

// signature is what a program prints, and gives as its report's message.
func (a Attempt) signature() string { return "I am " + a.String() }
