package store

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const holdNameFor = time.Minute

// A cluster models Kubernetes, and what the worker has heard from it. Its clock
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
	lateUntil   time.Time // a create is on its way
	ownExit     *int32    // of a container that nothing interrupted

	// The worker's memory, which a takeover empties.
	jobForgotten, podForgotten bool
	answered                   bool // the reply to a create is a sighting too
	told                       batch.Observation
}

func (n *jobName) job() batch.ClusterJob { return n.jobs[len(n.jobs)-1] }
func (n *jobName) pod() batch.Pod        { return n.pods[len(n.pods)-1] }
func (n *jobName) hasJob() bool          { return len(n.jobs) > 0 && !n.job().Gone }
func (n *jobName) hasPod() bool          { return len(n.pods) > 0 && !n.pod().Gone }

// mayRun reports whether a container runs, or may yet.
func (n *jobName) mayRun() bool {
	return n.hasPod() && !n.pod().Done || n.hasJob() && len(n.pods) == 0 && n.job().DeletionBegan.IsZero()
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
	// rapid favours small numbers, and shrinks towards 0.
	return !c.calm && int(rapid.Uint32().Draw(c.t, label)*2654435761>>16)%in == in-1
}

func (c *cluster) name(ref AttemptRef) *jobName {
	if c.names[ref] == nil {
		c.names[ref], c.order = &jobName{}, append(c.order, ref)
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
	switch n := c.name(ref); action {
	case batch.ActionCreate:
		c.create(ref)
	case batch.ActionOccupy:
		n.placeholder = n.placeholder || !n.hasJob()
		n.told.Confirmed = n.hasJob()
	case batch.ActionDeleteJob:
		c.deleteJob(ref)
		n.told.Confirmed = !n.hasJob()
	case batch.ActionDeletePods:
		c.deletePod(n)
		fallthrough
	default:
		n.told.Confirmed = true
	}
}

func (c *cluster) create(ref AttemptRef) {
	switch n := c.name(ref); {
	case n.hasJob() || n.placeholder:
		n.told.Confirmed = true
	case c.chance(6, "unanswered"):
		n.told.UnansweredAt = c.now
		c.send(ref)
	case c.chance(10, "refused"):
		n.told.CreateFailure = batch.CreateFailure{Cause: batch.Cause{Reason: batch.ReasonQuotaExceeded}, Final: c.chance(3, "for good")}
	default:
		n.told.CreateFailure, n.answered = batch.CreateFailure{}, true
		c.land(ref)
	}
}

// send puts a create on its way. It may land at any time until the name's hold would end, or never.
func (c *cluster) send(ref AttemptRef) { c.name(ref).lateUntil = c.now.Add(holdNameFor) }

func (c *cluster) landLateCreates() {
	for _, ref := range c.order {
		if n := c.names[ref]; c.now.Before(n.lateUntil) && !n.hasJob() && !n.placeholder {
			n.lateUntil = time.Time{}
			c.land(ref)
		}
	}
}

func (c *cluster) land(ref AttemptRef) {
	n := c.name(ref)
	if len(n.jobs) > 0 {
		c.t.Fatalf("%s was created twice", ref.Name())
	}
	n.jobs = append(n.jobs, batch.ClusterJob{UID: "uid of " + ref.Name(), Created: c.now})
}

func (c *cluster) deleteJob(ref AttemptRef) {
	n := c.name(ref)
	if !n.hasJob() || !n.job().DeletionBegan.IsZero() {
		return
	}
	job := n.job()
	job.DeletionBegan = c.tick()
	// Nothing holds a name between its Job's deletion and its placeholder, which is a known limit.
	n.jobs, n.lateUntil = append(n.jobs, job), time.Time{}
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
	running := slices.DeleteFunc(slices.Clone(c.order), func(ref AttemptRef) bool { return !c.names[ref].hasPod() || c.names[ref].pod().Done })
	if len(running) > 0 {
		c.deletePod(c.names[running[rapid.IntRange(0, len(running)-1).Draw(c.t, "evicted")]])
	}
}

func (c *cluster) moveSome() {
	for _, ref := range c.order {
		for n := c.names[ref]; (n.hasJob() || n.hasPod()) && !c.chance(4, "stands still") && c.move(ref, n) && !c.calm; {
		}
	}
}

// move plays the Job controller, the node and the garbage collector, one step at a time.
func (c *cluster) move(ref AttemptRef, n *jobName) (moved bool) {
	job, deleting := n.job(), !n.job().DeletionBegan.IsZero()
	switch {
	case deleting && !n.hasPod():
		job.Gone = true
	case len(n.pods) == 0:
		job.HadPod, job.Started = true, c.now
		n.pods = append(n.pods, batch.Pod{Name: ref.Name() + "-pod", State: api.PodStatePending, Created: c.now})
	case deleting && n.pod().DeleteBy.IsZero():
		c.deletePod(n)
	case !n.pod().Done:
		c.runPod(n)
	case job.Verdict == "" && !deleting:
		job.Verdict, job.Ended = api.PhaseSucceeded, c.now
		if n.pod().State == api.PodStateFailed {
			job.Verdict, job.Failed, job.Cause = api.PhaseFailed, 1, batch.Cause{Reason: "BackoffLimitExceeded"}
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
	pod, interrupted := n.pod(), !n.pod().DeleteBy.IsZero()
	switch {
	case pod.State == api.PodStatePending && interrupted:
		pod.State, pod.Done = api.PodStateFailed, true
	case pod.State == api.PodStatePending:
		pod.State, pod.Node, pod.Started = api.PodStateRunning, "node", c.now
	default:
		pod.State, pod.Done, pod.Ended, pod.ExitCode = api.PodStateSucceeded, true, c.tick(), new(int32(0))
		if c.chance(3, "fails") {
			pod.State, pod.ExitCode, pod.Cause = api.PodStateFailed, new(int32(3)), batch.Cause{Reason: batch.ReasonExitCode}
		}
		if !interrupted {
			n.ownExit = pod.ExitCode
		}
	}
	n.pods = append(n.pods, pod)
}

// observation gives any earlier version of the Job and of its pod, or none, unless a live read went into it.
func (c *cluster) observation(ref AttemptRef) batch.Observation {
	n := c.name(ref)
	o := n.told
	o.Occupied, n.told.Confirmed = n.placeholder, false
	version := func(versions int, label string) int {
		if o.Confirmed || !c.chance(3, label+" is late") {
			return versions - 1
		}
		return rapid.IntRange(-1, versions-1).Draw(c.t, label)
	}
	if at := version(len(n.jobs), "the Job"); (at >= 0 || n.answered) && !n.jobForgotten {
		o.Job = new(n.jobs[max(at, 0)])
	}
	if at := version(len(n.pods), "the pod"); at >= 0 && !n.podForgotten {
		o.Pods = []batch.Pod{n.pods[at]}
		if o.Confirmed { // the watch has delivered every version by the time that the pod is known to be gone
			o.Pods[0] = n.pods[0]
			for _, later := range n.pods {
				o.Pods[0] = batch.MergePod(o.Pods[0], later)
			}
		}
	}
	return o
}

func (c *cluster) forgetWhatIsGone() {
	for _, n := range c.names {
		n.jobForgotten, n.podForgotten = len(n.jobs) > 0 && !n.hasJob(), len(n.pods) > 0 && !n.hasPod()
		n.told, n.answered = batch.Observation{}, false
	}
}

func (c *cluster) handBack(ref AttemptRef) { c.name(ref).told = batch.Observation{} }

func (c *cluster) clear(ref AttemptRef) {
	n := c.name(ref)
	if n.placeholder = false; n.hasJob() {
		n.jobs = append(n.jobs, batch.ClusterJob{Gone: true})
	}
	if n.hasPod() {
		n.pods = append(n.pods, batch.Pod{Gone: true})
	}
}
