// Package chaos runs Batchyard under faults, and checks that its guarantees held. See docs/chaos.md.
//
// A test makes a run and collects evidence. Pure functions then find what is wrong with it:
//
//   - Check judges TestChaos, whose jobs have pods of their own, and TestClusterChaos, which has two clusters.
//   - CheckRunners judges TestRunnerChaos, whose jobs share pods (the files named runner_*).
//   - CheckFiles judges inputs and outputs (files_*).
//   - CheckBudgets judges budgets (budget_*).
//   - CheckLater judges start times, open batches and schedules (later_*).
package chaos

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/api"
)

// Evidence is all that was seen of a run, by observers that share no code with the worker.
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
	Leftovers []string // objects and rows that were never cleaned up

	// Blind lists the periods in which no replica may have been watching the cluster.
	Blind []Period
}

// An Accepted job was named in the reply to a submit.
type Accepted struct {
	Name      string
	Cluster   string   // the one that it asked for, if any
	Needs     []string // the jobs in its dependsOn
	MayBeGone bool     // a request that removes it was sent, or `until` may drop it
	Upstream  bool     // it reads the results and outputs of those
	Deleted   bool     // its deletion was acknowledged
}

// An Attempt names one run of a job.
type Attempt struct {
	Job    string
	Number int32
}

func (a Attempt) String() string { return fmt.Sprintf("attempt %d of %s", a.Number, a.Job) }

// A KubeJob is a Kubernetes Job other than a placeholder. Versions are the
// cluster's resourceVersions, which on one etcd order all changes.
type KubeJob struct {
	Attempt
	Cluster      string
	FirstVersion uint64 // the version at which it was first seen
	BackoffLimit int32
	Component    string
	Owner        string              // by its pod's label
	Requests     corev1.ResourceList // of its pod
}

// A Pod is what the watch saw of one pod.
type Pod struct {
	Attempt
	Cluster     string
	Component   string
	LiveUntil   uint64 // it had not ended before this version
	Ended       bool   // it has succeeded, failed or vanished
	Interrupted bool   // its deletion began before the job's own container ended, or in the same whole second
	// EndedFirst means that the job's own container was seen ended while no deletion had begun.
	EndedFirst bool
	// HeldOpen means that an injected container was still running then.
	HeldOpen bool
	// NoGrace means that its deletion began with no grace period, so the cluster did not wait for its node.
	// No check reads it. It explains a program that outlived its attempt.
	NoGrace bool
	// Vanished is when the watch found the pod gone, or zero.
	Vanished time.Time
}

// A Record is a line that a container wrote.
type Record struct {
	Attempt
	What     string // Started, Finished or Terminated
	ExitCode int32
}

// What containers record.
const (
	Started    = "started"
	Finished   = "finished"   // it is about to exit of its own accord
	Terminated = "terminated" // it got SIGTERM
)

// A Period is a stretch of time, in one cluster or, if that is empty, in all.
type Period struct {
	From, To time.Time
	Cluster  string
}

// hides reports whether the pod vanished in the period.
func (p Period) hides(pod *Pod) bool {
	inCluster := p.Cluster == "" || p.Cluster == pod.Cluster
	return inCluster && pod.Vanished.After(p.From) && pod.Vanished.Before(p.To)
}
