package store

import (
	"errors"
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// mostBatches keeps a run small enough for its requests to meet on the same jobs.
const mostBatches = 3

// promises are what acknowledged requests entitle their callers to.
type promises struct {
	batches   map[string]bool        // submitted and not deleted
	stopped   map[batch.JobKey]int32 // no attempt after this one
	restarted map[batch.JobKey]int32 // some attempt after this one
}

func newPromises() promises {
	return promises{
		batches:   map[string]bool{},
		stopped:   map[batch.JobKey]int32{},
		restarted: map[batch.JobKey]int32{},
	}
}

func (p promises) stop(j *batch.Job) {
	if !batch.Ended(j.Phase) {
		p.stopped[j.Key] = j.Attempt
		delete(p.restarted, j.Key)
	}
}

func (p promises) restart(j *batch.Job) {
	delete(p.stopped, j.Key)
	canRunAgain := batch.Ended(j.Phase) && j.Cause.Reason != batch.ReasonDependencyFailed
	if j.Live() || canRunAgain {
		p.restarted[j.Key] = j.Attempt
	}
}

func oneOf[V any](t *rapid.T, label string, values ...V) V {
	return rapid.SampledFrom(values).Draw(t, label)
}

func (w *world) submit() {
	t := w.t
	request := api.BatchScheduleDescription{
		MaxParallel:      oneOf[int32](t, "maxParallel", 0, 0, 1, 2),
		Suspend:          w.cluster.chance(8, "suspend"),
		ReusePods:        new(rapid.Bool().Draw(t, "reusePods")),
		TolerateFailures: oneOf(t, "tolerateFailures", "", "", "0", "1", "50%"),
	}
	request.DefaultRadixJobComponentConfig.Command = []string{"work"}
	if *request.ReusePods {
		// The model's Job controller replaces no pods, but a runner's retries are our own.
		request.DefaultRadixJobComponentConfig.BackoffLimit = new(oneOf[int32](t, "backoffLimit", 0, 1))
	}
	kind := oneOf(t, "kind", "plain", "dependsOn", "until", "dependsOn", "count", "open", "open")
	size := rapid.IntRange(1, 5).Draw(t, "size")
	for i := range size {
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, w.description(i))
	}
	switch kind {
	case "dependsOn":
		order := rapid.Permutation([]int{0, 1, 2, 3, 4}[:size]).Draw(t, "order")
		for at, dependant := range order {
			for _, needed := range order[:at] {
				if rapid.Bool().Draw(t, "depends") {
					d := &request.JobScheduleDescriptions[dependant]
					d.DependsOn = append(d.DependsOn, fmt.Sprint(needed))
				}
			}
		}
	case "open":
		request.Open = true
	case "until":
		request.Until = oneOf(t, "until", "succeeded >= 2", "metrics.loss.min < 0.5", "finished >= 1")
		fallthrough
	case "count":
		request.Count = new(rapid.Int32Range(1, 6).Draw(t, "count"))
	}
	for _, b := range w.rows.batches {
		if !b.Removed && w.cluster.chance(3, "after") {
			request.After = append(request.After, b.Name)
		}
	}
	draft := draftOf(t, request)
	noError(t, w.store.Submit(w.ctx, testCall, draft, 0))
	w.promises.batches[draft.Batch.Name] = true
}

func (w *world) description(position int) api.JobScheduleDescription {
	d := api.JobScheduleDescription{JobID: fmt.Sprint(position), Suspend: w.cluster.chance(10, "held")}
	when := oneOf(w.t, "restartPolicy",
		"", "", api.RestartWhenOnFailure, api.RestartWhenOnInfrastructureFailure, api.RestartWhenAlways)
	if when != "" {
		backoff := oneOf[int32](w.t, "backoff", 0, 5)
		d.RestartPolicy = &api.RestartPolicy{When: when, MaxRestarts: new(int32(1)), BackoffSeconds: &backoff}
	}
	if w.cluster.chance(4, "another shape") {
		d.Resources = &api.Resources{Requests: api.ResourceList{"cpu": "2"}}
		d.StartTimeoutSeconds = new(int64(20))
	}
	return d
}

// request sends one request. A refused one must change nothing.
func (w *world) request() {
	jobs := w.rows.shown()
	roomForMore := len(w.promises.batches) < mostBatches
	if len(jobs) == 0 || (roomForMore && w.cluster.chance(4, "submit")) {
		w.submit()
		return
	}
	j := jobs[rapid.IntRange(0, len(jobs)-1).Draw(w.t, "job")]
	var err error
	if b := w.rows.batch(j); b.Open && rapid.Bool().Draw(w.t, "add or close") {
		err = w.addOrClose(b)
	} else if rapid.Bool().Draw(w.t, "on the batch") {
		members := slices.DeleteFunc(jobs, func(other *batch.Job) bool { return other.Key.Batch != j.Key.Batch })
		err = w.requestOnBatch(w.rows.batch(j), members)
	} else {
		err = w.requestOnJob(j)
	}
	if err == nil {
		return
	}
	if !errors.As(err, new(*Refusal)) && !errors.As(err, new(batch.Problems)) {
		w.t.Fatalf("%v", err)
	}
	before := w.rows.String()
	after := w.read().String()
	if before != after {
		w.t.Fatalf("the refusal %q changed\n%s\ninto\n%s", err, before, after)
	}
}

// addOrClose mostly adds jobs, which may depend on any before them.
func (w *world) addOrClose(b *batch.Batch) error {
	const mostJobs = 9
	if b.Count >= mostJobs || w.cluster.chance(8, "close") {
		return w.store.CloseBatch(w.ctx, testCall, b.Name)
	}
	var jobs []api.JobScheduleDescription
	for i := range rapid.IntRange(1, 2).Draw(w.t, "added") {
		position := int(b.Count) + i
		job := w.description(position)
		for needed := range position {
			if w.cluster.chance(2, "depends") {
				job.DependsOn = append(job.DependsOn, fmt.Sprint(needed))
			}
		}
		jobs = append(jobs, job)
	}
	return addJobs(w.ctx, w.store, b.Name, jobs...)
}

func (w *world) requestOnJob(j *batch.Job) error {
	name := w.rows.name(j)
	switch oneOf(w.t, "request", "restart", "stop", "suspend", "report", "resize") {
	case "restart":
		w.promises.restart(j)
		return w.store.RestartJob(w.ctx, testCall, name, nil)
	case "resize":
		w.promises.restart(j)
		resources := &api.Resources{Requests: api.ResourceList{"memory": "1Gi"}}
		return w.store.RestartJob(w.ctx, testCall, name, &batch.Settings{Resources: resources})
	case "stop":
		w.promises.stop(j)
		return w.store.StopJob(w.ctx, testCall, name)
	case "suspend":
		return w.store.SuspendJob(w.ctx, testCall, name, !j.Held)
	default:
		metrics := api.Metrics{"loss": oneOf(w.t, "loss", 1, 0.25)}
		return w.store.PutReport(w.ctx, testCall, name, 0, &api.Report{Metrics: metrics}, "")
	}
}

func (w *world) requestOnBatch(b *batch.Batch, members []*batch.Job) error {
	// In a large batch, most jobs are beyond those that the request's own transaction reaches.
	gradually := func(ask func(*edit, *editedBatch)) error {
		return w.store.request(w.ctx, testCall, func(e *edit) error {
			locked, err := e.lockNamed(b.Component, b.Name)
			if err != nil {
				return err
			}
			ask(e, locked)
			return nil
		})
	}
	gradual := rapid.Bool().Draw(w.t, "gradual")

	switch oneOf(w.t, "request", "restart", "suspend", "scale", "stop", "limit", "delete") {
	case "restart":
		phases := oneOf(w.t, "phases",
			nil, []api.Phase{api.PhaseFailed, api.PhaseStopped}, []api.Phase{api.PhaseSucceeded}, []api.Phase{api.PhaseActive})
		for _, j := range members {
			if phases == nil || slices.Contains(phases, j.Phase) {
				w.promises.restart(j)
			}
		}
		if gradual {
			return gradually(func(e *edit, b *editedBatch) { b.RequestRestart(phases, nil, e.now) })
		}
		return w.store.RestartBatch(w.ctx, testCall, b.Name, phases, nil)
	case "stop":
		for _, j := range members {
			w.promises.stop(j)
		}
		if gradual && b.Condition != api.ConditionCompleted {
			return gradually(func(e *edit, b *editedBatch) { e.stopBatch(b, batch.StopRequested()) })
		}
		return w.store.StopBatch(w.ctx, testCall, b.Name)
	case "suspend":
		return w.store.SuspendBatch(w.ctx, testCall, b.Name, !b.Suspended)
	case "scale":
		update := api.BatchUpdate{Count: new(rapid.Int32Range(1, 6).Draw(w.t, "count"))}
		if gradual && *update.Count < b.Count {
			return gradually(func(e *edit, b *editedBatch) { _, _ = b.Update(update, e.now) }) // any scale-down is valid
		}
		return w.store.UpdateBatch(w.ctx, testCall, b.Name, update, 0)
	case "limit":
		update := api.BatchUpdate{MaxParallel: new(rapid.Int32Range(0, 3).Draw(w.t, "maxParallel"))}
		return w.store.UpdateBatch(w.ctx, testCall, b.Name, update, 0)
	default:
		delete(w.promises.batches, b.Name)
		return w.store.DeleteBatch(w.ctx, testCall, b.Name)
	}
}
