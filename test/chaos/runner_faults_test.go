package chaos

import (
	"math/rand/v2"
	"os"
	"slices"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/test/harness"
)

type runnerFault struct {
	name        string
	short, full int // how often it must hit in each kind of run
	strike      strike
}

// A strike reports whether it hit an exchange or a running program.
type strike func(*runnerRun) (hit bool)

// An action is done to one runner, or to the job that it holds. It reports whether that was still there.
type action func(*runnerRun, target) (done bool)

func planRunnerFaults(r *rand.Rand, full bool) (plan []runnerFault) {
	var (
		kill      action = (*runnerRun).killRunner
		evict     action = (*runnerRun).evictPod
		deleteJob action = (*runnerRun).deleteKubeJob
		stop      action = (*runnerRun).stopJob
		restart   action = (*runnerRun).restartJob
	)
	for _, f := range []runnerFault{
		{"kill the leader", 0, 3, causing(connectionCut, (*pair).killLeader)},
		{"kill the follower", 1, 3, causing(connectionCut, func(p *pair) { p.kill(1 - p.leader) })},
		{"freeze the leader briefly", 1, 2, causing(timedOut, func(p *pair) { p.freezePastTimeout(p.leader) })},
		{"freeze the follower", 0, 2, causing(timedOut, func(p *pair) { p.freezePastTimeout(1 - p.leader) })},
		{"freeze the leader until it is deposed", 0, 1, causing(timedOut, (*pair).deposeLeader)},
		{"crash Postgres", 1, 2, causing(unavailable, (*pair).crashPostgres)},
		{failover, 0, 1, causing(unavailable, (*pair).failOver)},

		{"kill a runner whose program runs", 1, 3, whileRunning(kill)},
		{"kill a runner whose result is lost", 1, 3, withResultLost(kill)},
		{"kill a runner whose next job is lost", 1, 3, withReplyLost(kill)},
		{"kill a runner whose output is lost", 1, 3, withOutputLost(kill)},
		{"kill a runner as it starts a job", 0, 20, (*runnerRun).killAtStart},
		{"kill every runner that is given one job", 0, 1, (*runnerRun).killEveryRunnerOfAJob},
		{"kill a runner, and crash Postgres", 0, 1, withResultLost(andThen(kill, (*pair).crashPostgres))},
		{"evict a pod whose program runs", 1, 2, whileRunning(evict)},
		{"evict a pod whose result is lost", 0, 2, withResultLost(evict)},
		{"evict a pod whose next job is lost", 0, 2, withReplyLost(evict)},
		{"evict a pod whose output is lost", 0, 2, withOutputLost(evict)},
		{"evict a pod as its runner starts a job", 0, 4, atStart(evict)},
		{"evict a pod, and kill the leader", 0, 2, whileRunning(andThen(evict, (*pair).killLeader))},
		{"delete a Job whose program runs", 1, 2, whileRunning(deleteJob)},
		{"delete a Job whose result is lost", 0, 2, withResultLost(deleteJob)},
		{"delete a Job whose next job is lost", 0, 2, withReplyLost(deleteJob)},
		{"delete a Job as its runner starts a job", 0, 4, atStart(deleteJob)},

		{"stop a job that runs", 1, 2, whileRunning(stop)},
		{"stop a job whose result is lost", 0, 2, withResultLost(stop)},
		{"stop a job that its runner has not heard of", 0, 2, withReplyLost(stop)},
		{"stop a job whose output is lost", 0, 2, withOutputLost(stop)},
		{"restart a job that runs", 1, 2, whileRunning(restart)},
		{"restart a job whose result is lost", 0, 2, withResultLost(restart)},
		{"restart a job that its runner has not heard of", 0, 2, withReplyLost(restart)},
		{"restart a job whose output is lost", 0, 2, withOutputLost(restart)},
		{"restart a job as it starts", 0, 4, atStart(restart)},
		{"suspend and resume the batch", 1, 2, (*runnerRun).suspendAndResume},
		{"pause and unpause the component", 0, 2, (*runnerRun).pauseAndUnpause},
		{"stop and restart another batch", 0, 2, (*runnerRun).stopAndRestartBatch},
	} {
		times := f.short
		if full {
			times = f.full
		}
		plan = append(plan, slices.Repeat([]runnerFault{f}, times)...)
	}
	r.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	return plan
}

// causing strikes while jobs are being handed out. It has hit if some exchange then suffers the mishap.
func causing(symptom mishap, fault func(*pair)) strike {
	return func(r *runnerRun) bool {
		trap, _ := r.catch(jobGiven)
		trap.drop <- false
		before := r.proxy.counts()[symptom]
		fault(r.pair)
		return r.proxy.counts()[symptom] > before
	}
}

// withResultLost acts when a program has ended, and the server has not heard of it.
func withResultLost(act action) strike {
	return func(r *runnerRun) bool {
		trap, caught := r.catch(resultSent)
		done := act(r, caught)
		trap.drop <- true
		return done
	}
}

// withOutputLost acts when a program has ended, and one of its outputs has yet to be stored.
func withOutputLost(act action) strike {
	return func(r *runnerRun) bool {
		trap, caught := r.catch(outputSent)
		done := act(r, caught)
		trap.drop <- true
		return done
	}
}

// withReplyLost acts when the server has given a runner a job, and the runner has not heard of it.
func withReplyLost(act action) strike {
	return func(r *runnerRun) bool {
		trap, caught := r.catch(jobGiven)
		done := act(r, caught)
		trap.drop <- true
		return done
	}
}

// atStart acts just after a runner has been sent a job, wherever it has got to by then.
func atStart(act action) strike {
	return func(r *runnerRun) bool {
		trap, caught := r.catch(jobGiven)
		trap.drop <- false
		return act(r, caught)
	}
}

// whileRunning acts on a program that runs until it is signalled. If the signal never comes, its job never ends.
func whileRunning(act action) strike {
	return func(r *runnerRun) bool {
		trap, caught := r.catch(jobGiven)
		letGo := r.programs.keepRunning(caught.Attempt)
		trap.drop <- false

		// A runner that was about to leave gives the job back, so it may run in another pod.
		caught.pod = r.programs.awaitKeptRunning(caught.Attempt)
		done := caught.pod != "" && act(r, caught)
		if !done {
			letGo()
		}
		return done
	}
}

// andThen lets a second fault come before the server has dealt with the first.
func andThen(act action, fault func(*pair)) action {
	return func(r *runnerRun, caught target) bool {
		done := act(r, caught)
		fault(r.pair)
		return done
	}
}

// catch waits for a request or a reply to reach a trap. The caller must then send on the trap's drop.
func (r *runnerRun) catch(at moment) (*trap, target) {
	onlyFiles := r.aimAtFiles
	trap := r.proxy.traps.setTrap(at, func(t target) bool { return t.hasFiles || !onlyFiles })
	return trap, r.awaitCatch(trap)
}

func (r *runnerRun) awaitCatch(trap *trap) target {
	deadline := time.After(harness.Patience)
	for {
		select {
		case caught := <-trap.caught:
			return caught
		case <-time.After(200 * time.Millisecond):
			r.keepBusy()
		case <-deadline:
			r.t.Fatalf("no runner gets or finishes a job; the batch is %s", harness.JSON(r.readBatch(r.current)))
		}
	}
}

func (p *pair) freezePastTimeout(i int) {
	replica := p.replicas[i].Load()
	replica.Freeze()
	defer replica.Thaw()
	timing.Sleep(p.t.Context(), gatewayTimeout*3/2)
}

func (p *pair) crashPostgres() { p.restartPostgres(localstack.Crash) }

// killAtStart aims at the few milliseconds in which a runner takes back its last word, runs the
// program, and writes the next. Finding the process takes longer than all that, so it is done first.
func (r *runnerRun) killAtStart() (hit bool) {
	trap, caught := r.catch(jobGiven)
	pid := findRunner(caught.pod)
	trap.drop <- false
	time.Sleep(between(r.pair.random, 0, 6*time.Millisecond))
	return r.killProcess(caught.pod, pid)
}

// killEveryRunnerOfAJob kills the runners that are given one job with files, until the server gives the attempt up.
func (r *runnerRun) killEveryRunnerOfAJob() (hit bool) {
	r.aimAtFiles = true
	trap, caught := r.catch(jobGiven)
	for range mostFalseStarts - 1 {
		last := caught
		next := r.proxy.traps.setTrap(jobGiven, func(t target) bool { return t.Job == last.Job && t.pod != last.pod })
		killed := r.killRunner(last)
		if !killed {
			r.proxy.traps.set.Store(nil)
			trap.drop <- false
			return false
		}
		trap.drop <- true
		trap = next
		caught = r.awaitCatch(trap)
	}
	killed := r.killRunner(caught)
	trap.drop <- true
	return killed
}

func (r *runnerRun) killRunner(caught target) bool {
	return r.killProcess(caught.pod, findRunner(caught.pod))
}

func (r *runnerRun) killProcess(pod string, pid int) bool {
	if pid == 0 {
		return false
	}
	r.evidence.Struck[pod] = true
	process := harness.Must(os.FindProcess(pid))(r.t)
	return process.Kill() == nil
}

func (r *runnerRun) evictPod(caught target) bool {
	r.evidence.Struck[caught.pod] = true
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: caught.pod}}
	return r.e.Kube.CoreV1().Pods(r.e.Namespace).EvictV1(r.t.Context(), eviction) == nil
}

// deleteKubeJob does as kubectl does: the Job goes at once, and its pod afterwards.
func (r *runnerRun) deleteKubeJob(caught target) bool {
	ctx := r.t.Context()
	pod, err := r.e.Kube.CoreV1().Pods(r.e.Namespace).Get(ctx, caught.pod, metav1.GetOptions{})
	if err != nil {
		return false
	}
	r.evidence.Struck[caught.pod] = true
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	return r.e.Kube.BatchV1().Jobs(r.e.Namespace).Delete(ctx, metav1.GetControllerOf(pod).Name, options) == nil
}
