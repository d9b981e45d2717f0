// Package chaos judges a run of Batchyard under faults. Its test makes the run:
// see docs/chaos.md.
package chaos

import (
	"time"

	"github.com/batchyard/batchyard/api"
)

// Evidence is all that was seen of a run, by witnesses that share no code with the worker.
type Evidence struct {
	// What clients were told during the run.
	Accepted []Accepted
	Reads    []api.JobStatus // in the order of reading
	Events   []api.Event

	// What the API says at the end.
	Jobs     map[string]api.JobStatus
	Attempts map[string][]api.Attempt

	// What the cluster and the containers say.
	KubeJobs  []*KubeJob
	Pods      []*Pod
	Records   []Record // in the order of writing
	Leftovers []string

	// Blind spells are those in which no replica may have been watching the cluster.
	Blind []Spell
}

// An Accepted job was named in the reply to a submit.
type Accepted struct {
	Name      string
	Needs     []string // the jobs in its dependsOn
	MayBeGone bool     // a request that removes it was sent, or `until` may drop it
	Deleted   bool     // its deletion was acknowledged
}

// An Attempt names one run of a job.
type Attempt struct {
	Job    string
	Number int32
}

// A KubeJob is a Kubernetes Job other than a placeholder. Versions are the
// cluster's resourceVersions, which on one etcd order all changes.
type KubeJob struct {
	Attempt
	FirstVersion uint64
	BackoffLimit int32
}

// A Pod is what the watch saw of one pod.
type Pod struct {
	Attempt
	LiveUntil   uint64 // it had not ended before this version
	Ended       bool
	Interrupted bool // its deletion began before the job's own container ended, or in the same whole second
	// EndedFirst means that the job's own container was seen ended while no deletion had begun.
	EndedFirst bool
	// HeldOpen means that an injected container was still running then.
	HeldOpen bool
	Vanished time.Time
}

// A Record is a line that a container wrote.
type Record struct {
	Attempt
	What     string
	ExitCode int32
}

// What containers record.
const (
	Started    = "started"
	Finished   = "finished"   // it is about to exit of its own accord
	Terminated = "terminated" // it got SIGTERM
)

// A Spell is a stretch of time.
type Spell struct{ From, To time.Time }
