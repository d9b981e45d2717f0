package store

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// holdNameFor is how long a create that went unanswered may take to land.
const holdNameFor = time.Minute

// A cluster models Kubernetes, and what the worker has seen of it. Its clock
// is in the past, so that the store finds every backoff due.
type cluster struct {
	t     *rapid.T
	now   time.Time
	calm  bool // no more faults
	names map[AttemptRef]*jobName
	order []AttemptRef
}

// A jobName is all that has happened under one attempt's name. A Job has one pod.
type jobName struct {
	jobs []batch.ClusterJob // every version
	pods []batch.Pod

	placeholder bool
	lateUntil   time.Time      // a create is on its way
	ownExit     *int32         // of a container that nothing interrupted
	process     *runnerProcess // in the pod of a runner

	// The worker's memory, which a takeover empties.
	jobForgotten, podForgotten bool
	answered                   bool              // the reply to a create shows the Job, even before the watch does
	fromActions                batch.Observation // what the worker's own actions have found out
}

func (n *jobName) job() batch.ClusterJob { return n.jobs[len(n.jobs)-1] }
func (n *jobName) pod() batch.Pod        { return n.pods[len(n.pods)-1] }
func (n *jobName) hasJob() bool          { return len(n.jobs) > 0 && !n.job().Gone }
func (n *jobName) hasPod() bool          { return len(n.pods) > 0 && !n.pod().Gone }

// mayRun reports whether a container runs, or may yet.
func (n *jobName) mayRun() bool {
	podUnfinished := n.hasPod() && !n.pod().Done
	podToCome := n.hasJob() && len(n.pods) == 0 && n.job().DeletionBegan.IsZero()
	return podUnfinished || podToCome
}

func newCluster(t *rapid.T) *cluster {
	return &cluster{t: t, now: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), names: map[AttemptRef]*jobName{}}
}

func (c *cluster) tick() time.Time {
	c.now = c.now.Add(time.Second)
	return c.now
}

// chance is true about once in so many times, and never once the faults have stopped.
func (c *cluster) chance(in int, label string) bool {
	if c.calm {
		return false
	}
	// rapid favours small numbers, so the draw is hashed. It shrinks towards 0, which still means "no".
	hashed := rapid.Uint32().Draw(c.t, label) * 2654435761 >> 16
	return int(hashed)%in == in-1
}

// ensureName gives the history of the attempt's name, and begins one if there is none.
func (c *cluster) ensureName(ref AttemptRef) *jobName {
	if c.names[ref] == nil {
		c.names[ref] = &jobName{}
		c.order = append(c.order, ref)
	}
	return c.names[ref]
}

func (c *cluster) present() map[AttemptRef]*jobName {
	present := map[AttemptRef]*jobName{}
	for ref, n := range c.names {
		if n.hasJob() || n.hasPod() || n.placeholder {
			present[ref] = n
		}
	}
	return present
}

func (c *cluster) act(ref AttemptRef, action batch.Action) {
	n := c.ensureName(ref)
	switch action {
	case batch.ActionCreate:
		c.create(ref)
	case batch.ActionOccupy:
		n.placeholder = n.placeholder || !n.hasJob()
		n.fromActions.Confirmed = n.hasJob()
	case batch.ActionDeleteJob:
		c.deleteJob(ref)
		n.fromActions.Confirmed = !n.hasJob()
	case batch.ActionDeletePods:
		c.deletePod(n)
		fallthrough
	default:
		n.fromActions.Confirmed = true
	}
}

func (c *cluster) create(ref AttemptRef) {
	n := c.ensureName(ref)
	switch {
	case n.hasJob() || n.placeholder:
		n.fromActions.Confirmed = true
	case c.chance(6, "unanswered"):
		n.fromActions.UnansweredAt = c.now
		c.send(ref)
	case c.chance(10, "refused"):
		n.fromActions.CreateFailure = batch.CreateFailure{
			Cause: batch.Cause{Reason: batch.ReasonQuotaExceeded},
			Final: c.chance(3, "for good"),
		}
	default:
		n.fromActions.CreateFailure = batch.CreateFailure{}
		n.answered = true
		c.land(ref)
	}
}

// send puts a create on its way. It may land at any time until the name's hold would end, or never.
func (c *cluster) send(ref AttemptRef) { c.ensureName(ref).lateUntil = c.now.Add(holdNameFor) }

func (c *cluster) landLateCreates() {
	for _, ref := range c.order {
		if n := c.names[ref]; c.now.Before(n.lateUntil) && !n.hasJob() && !n.placeholder {
			n.lateUntil = time.Time{}
			c.land(ref)
		}
	}
}

func (c *cluster) land(ref AttemptRef) {
	n := c.ensureName(ref)
	if len(n.jobs) > 0 {
		c.t.Fatalf("%s was created twice", ref.Name())
	}
	n.jobs = append(n.jobs, batch.ClusterJob{UID: "uid of " + ref.Name(), Created: c.now})
}

func (c *cluster) deleteJob(ref AttemptRef) {
	n := c.ensureName(ref)
	if !n.hasJob() || !n.job().DeletionBegan.IsZero() {
		return
	}
	job := n.job()
	job.DeletionBegan = c.tick()
	n.jobs = append(n.jobs, job)
	// Nothing holds a name between its Job's deletion and its placeholder, which is a known limit.
	n.lateUntil = time.Time{}
}

func (c *cluster) deletePod(n *jobName) {
	if n.hasPod() && n.pod().DeleteBy.IsZero() {
		pod := n.pod()
		pod.DeletionBegan = c.tick()
		pod.DeleteBy = pod.DeletionBegan.Add(30 * time.Second)
		n.pods = append(n.pods, pod)
	}
}

func (c *cluster) evictOne() {
	running := slices.DeleteFunc(slices.Clone(c.order), func(ref AttemptRef) bool {
		return !c.names[ref].hasPod() || c.names[ref].pod().Done
	})
	if len(running) > 0 {
		evicted := rapid.IntRange(0, len(running)-1).Draw(c.t, "evicted")
		c.deletePod(c.names[running[evicted]])
	}
}

// moveSome takes each Job a random number of steps on, or exactly one when the cluster is calm.
func (c *cluster) moveSome() {
	for _, ref := range c.order {
		n := c.names[ref]
		for n.hasJob() || n.hasPod() {
			if c.chance(4, "stands still") {
				break
			}
			moved := c.move(ref, n)
			if !moved || c.calm {
				break
			}
		}
	}
}

// move plays the Job controller, the node and the garbage collector, one step at a time.
func (c *cluster) move(ref AttemptRef, n *jobName) (moved bool) {
	job := n.job()
	deleting := !job.DeletionBegan.IsZero()
	switch {
	case deleting && !n.hasPod():
		job.Gone = true
	case len(n.pods) == 0:
		job.HadPod = true
		job.Started = c.now
		n.pods = append(n.pods, batch.Pod{Name: ref.Name() + "-pod", State: api.PodStatePending, Created: c.now})
	case deleting && n.pod().DeleteBy.IsZero():
		c.deletePod(n)
	case !n.pod().Done && ref.Job.IsRunner():
		if !c.runRunnerPod(n) {
			return false
		}
	case !n.pod().Done:
		c.runPod(n)
	case job.Verdict == "" && !deleting:
		job.Verdict = api.PhaseSucceeded
		job.Ended = c.now
		if n.pod().State == api.PodStateFailed {
			job.Verdict = api.PhaseFailed
			job.Failed = 1
			job.Cause = batch.Cause{Reason: "BackoffLimitExceeded"}
		}
	case n.hasPod() && !n.pod().DeleteBy.IsZero():
		pod := n.pod()
		pod.Gone = true
		n.pods = append(n.pods, pod)
	default:
		return false
	}
	n.jobs = append(n.jobs, job)
	return true
}

func (c *cluster) runPod(n *jobName) {
	pod := n.pod()
	interrupted := !pod.DeleteBy.IsZero()
	switch {
	case pod.State == api.PodStatePending && interrupted:
		pod.State = api.PodStateFailed
		pod.Done = true
	case pod.State == api.PodStatePending:
		pod.State = api.PodStateRunning
		pod.Node = "node"
		pod.Started = c.now
	default:
		pod.State = api.PodStateSucceeded
		pod.Done = true
		pod.Ended = c.tick()
		pod.ExitCode = new(int32(0))
		if c.chance(3, "fails") {
			pod.State = api.PodStateFailed
			pod.ExitCode = new(int32(3))
			pod.Cause = batch.Cause{Reason: batch.ReasonExitCode}
		}
		if !interrupted {
			n.ownExit = pod.ExitCode
		}
	}
	n.pods = append(n.pods, pod)
}

// takeObservation gives any earlier version of the Job and of its pod, or none, unless
// a live read went into it. A live read counts for one observation only.
func (c *cluster) takeObservation(ref AttemptRef) batch.Observation {
	n := c.ensureName(ref)
	o := n.fromActions
	o.Occupied = n.placeholder
	n.fromActions.Confirmed = false
	version := func(versions int, label string) int {
		if o.Confirmed || !c.chance(3, label+" is late") {
			return versions - 1
		}
		return rapid.IntRange(-1, versions-1).Draw(c.t, label)
	}
	jobVersion := version(len(n.jobs), "the Job")
	if (jobVersion >= 0 || n.answered) && !n.jobForgotten {
		o.Job = new(n.jobs[max(jobVersion, 0)])
	}
	podVersion := version(len(n.pods), "the pod")
	if podVersion >= 0 && !n.podForgotten {
		o.Pods = []batch.Pod{n.pods[podVersion]}
		if o.Confirmed { // the watch has delivered every version by the time that the pod is known to be gone
			o.Pods[0] = n.pods[0]
			for _, later := range n.pods {
				o.Pods[0] = batch.MergePod(o.Pods[0], later)
			}
		}
	}
	return o
}

// forgetWhatIsGone plays a takeover: the new leader's watches show only the objects that still exist.
func (c *cluster) forgetWhatIsGone() {
	for _, n := range c.names {
		n.jobForgotten = len(n.jobs) > 0 && !n.hasJob()
		n.podForgotten = len(n.pods) > 0 && !n.hasPod()
		n.fromActions = batch.Observation{}
		n.answered = false
	}
}

// handBack forgets what was found out about an attempt whose claim was withdrawn.
func (c *cluster) handBack(ref AttemptRef) { c.ensureName(ref).fromActions = batch.Observation{} }

// clear removes all that is left under the attempt's name.
func (c *cluster) clear(ref AttemptRef) {
	n := c.ensureName(ref)
	n.placeholder = false
	if n.hasJob() {
		n.jobs = append(n.jobs, batch.ClusterJob{Gone: true})
	}
	if n.hasPod() {
		n.pods = append(n.pods, batch.Pod{Gone: true})
	}
}
