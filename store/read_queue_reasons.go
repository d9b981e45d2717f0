package store

import (
	"slices"
	"sync"
	"time"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// Why a job is queued is not stored, since one freed slot could change it for 100,000 rows.
// It is worked out when the job is read, from the state that this file loads.

// queueStateLifetime is how long a queueState is reused, so that not every read counts the live attempts.
const queueStateLifetime = 200 * time.Millisecond

// A queueState is what holds back queued jobs, beyond their own batches.
type queueState struct {
	outage batch.Cause // zero while there is a leader that can use the cluster
	usage  allocate.Usage
}

// A queueCache holds the latest queueState.
type queueCache struct {
	mu     sync.Mutex
	state  queueState
	loaded time.Time
}

// queueFor gives what is needed to say why the jobs wait, or nil if all have ended.
// It also fills in the names of the jobs that they depend on.
func (s *Store) queueFor(t *tx, view View, jobs ...*batch.Job) (*batch.Queue, error) {
	if err := nameDependencies(t, jobs); err != nil {
		return nil, err
	}
	if allJobsEnded(jobs) {
		return nil, nil
	}
	state, err := s.queueCache.loadIfStale(t, view.Limits)
	if err != nil {
		return nil, err
	}
	demands, err := s.demandsOfQueued(t, view, jobs)
	if err != nil {
		return nil, err
	}
	limitCause := func(b *batch.Batch, j *batch.Job) batch.Cause {
		pool := allocate.Pool{Component: b.Component, Shape: j.Shape}
		return view.Limits.Explain(&state.usage, allocate.Lane{Pool: pool, Batch: b.Key, Owner: b.Owner, Demand: demands[j.Key]})
	}
	return &batch.Queue{Outage: state.outage, LimitCause: limitCause}, nil
}

// demandsOfQueued gives what those of the jobs that are queued would request, if a budget binds them.
func (s *Store) demandsOfQueued(t *tx, view View, jobs []*batch.Job) (map[batch.JobKey]batch.Demand, error) {
	if !view.Limits.Budgeted(view.Component) {
		return nil, nil
	}
	queued := slices.DeleteFunc(slices.Clone(jobs), func(j *batch.Job) bool { return !j.Queued() })
	if len(queued) == 0 {
		return nil, nil
	}
	batches, err := loadBatchesOfJobs(t, queued)
	if err != nil {
		return nil, err
	}
	demands, err := s.loadDemands(t, queued, revisionsOf(batches))
	byJob := make(map[batch.JobKey]batch.Demand, len(demands))
	for i, demand := range demands {
		byJob[queued[i].Key] = demand
	}
	return byJob, err
}

func allJobsEnded(jobs []*batch.Job) bool {
	for _, j := range jobs {
		if !batch.Ended(j.Phase) {
			return false
		}
	}
	return true
}

// loadIfStale gives the cached state, or else loads and caches a new one. It does not
// hold the lock during the query, so that one slow transaction delays no other.
func (c *queueCache) loadIfStale(t *tx, limits allocate.Limits) (queueState, error) {
	if state, fresh := c.get(); fresh {
		return state, nil
	}
	state, err := loadQueueState(t, limits)
	if err != nil {
		return queueState{}, err
	}
	c.set(state)
	return state, nil
}

func (c *queueCache) get() (state queueState, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state, time.Since(c.loaded) < queueStateLifetime
}

func (c *queueCache) set(state queueState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state = state
	c.loaded = time.Now()
}

func loadQueueState(t *tx, limits allocate.Limits) (queueState, error) {
	var hasLeader bool
	var clusterOutage string
	if err := t.scanRow(`SELECT expires > now(), cluster_outage FROM lease`, nil, &hasLeader, &clusterOutage); err != nil {
		return queueState{}, err
	}
	var outage batch.Cause
	switch {
	case !hasLeader:
		outage = batch.Cause{Reason: batch.ReasonNoWorker, Message: "No replica is running the worker just now."}
	case clusterOutage != "":
		outage = batch.Cause{Reason: batch.ReasonClusterUnavailable, Message: "Kubernetes cannot be used: " + clusterOutage}
	}
	usage, err := loadUsage(t, limits)
	return queueState{outage: outage, usage: usage}, err
}
