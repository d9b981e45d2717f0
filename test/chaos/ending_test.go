package chaos

import (
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/test/harness"
)

// awaitNone waits until nothing is left, and gives up when the number left has not gone down
// for harness.Patience. It returns what remains, so that the checker can name each.
func awaitNone(e *harness.Env, left func() []string) []string {
	var before []string
	deadline := time.Now().Add(harness.Patience)
	for {
		now := slices.Sorted(slices.Values(left()))
		if len(now) < len(before) {
			deadline = time.Now().Add(harness.Patience)
		}
		if len(now) == 0 || time.Now().After(deadline) {
			return now
		}
		before = now
		timing.Sleep(e.T.Context(), 500*time.Millisecond)
	}
}

// list reads every page of a list. The path must have a query already.
func list[V any](e *harness.Env, path string) []V {
	var all []V
	page := path
	for {
		reply := e.Get(page)
		all = append(all, harness.Decode[[]V](e.T, reply)...)
		cursor := reply.Header.Get("X-Next-Cursor")
		if cursor == "" {
			return all
		}
		page = path + "&cursor=" + url.QueryEscape(cursor)
	}
}

// awaitEnd lifts every hold, waits for the jobs to end, and returns them all.
func awaitEnd(e *harness.Env) map[string]api.JobStatus {
	// A restart of one batch reopens those that run after it a moment later, so
	// the run has ended only when two looks in a row find nothing unfinished.
	emptyLooks := 0
	awaitNone(e, func() []string {
		unfinished := resumeUnfinished(e)
		if len(unfinished) > 0 {
			emptyLooks = 0
			return unfinished
		}
		emptyLooks++
		if emptyLooks < 2 {
			return []string{"a second look"}
		}
		return nil
	})
	return allJobs(e)
}

// resumeUnfinished returns the names of the unfinished batches and jobs, and resumes those that are suspended.
func resumeUnfinished(e *harness.Env) []string {
	var unfinished []string
	jobs := list[api.JobStatus](e, "/jobs?phase=Waiting,Active")
	for _, batch := range list[api.BatchStatus](e, "/batches?condition=Waiting,Active") {
		unfinished = append(unfinished, batch.Name)
		jobs = append(jobs, batch.JobStatuses...)
		if batch.Suspended {
			e.Post("/batches/"+batch.Name+"/resume", nil)
		}
	}
	for _, job := range jobs {
		if ended(job.Phase) {
			continue
		}
		unfinished = append(unfinished, job.Name)
		if job.Suspended {
			e.Do("POST", "/jobs/"+job.Name+"/resume", nil) // this fails if `until` has just dropped the job
		}
	}
	return unfinished
}

func allJobs(e *harness.Env) map[string]api.JobStatus {
	jobs := list[api.JobStatus](e, "/jobs?limit=100")
	for _, batch := range list[api.BatchStatus](e, "/batches?limit=100") {
		jobs = append(jobs, batch.JobStatuses...)
	}
	byName := map[string]api.JobStatus{}
	for _, job := range jobs {
		byName[job.Name] = job
	}
	return byName
}

// awaitNoLeftovers waits for the clean-up of the cluster, and of the rows that the store
// keeps only for a while. It returns what remains.
func awaitNoLeftovers(e *harness.Env, database *pgxpool.Pool) []string {
	ctx := e.T.Context()
	core := e.Kube.CoreV1()
	return awaitNone(e, func() (left []string) {
		for kind, objects := range map[string]runtime.Object{
			"Job":     harness.Must(e.Kube.BatchV1().Jobs(e.Namespace).List(ctx, metav1.ListOptions{}))(e.T),
			"pod":     harness.Must(core.Pods(e.Namespace).List(ctx, metav1.ListOptions{}))(e.T),
			"Secret":  harness.Must(core.Secrets(e.Namespace).List(ctx, metav1.ListOptions{}))(e.T),
			"Service": harness.Must(core.Services(e.Namespace).List(ctx, metav1.ListOptions{}))(e.T),
		} {
			for _, object := range harness.Must(meta.ExtractList(objects))(e.T) {
				left = append(left, describeLeftover(kind, object.(metav1.Object)))
			}
		}
		rows, _ := database.Query(ctx, `SELECT 'the removed batch ' || name FROM batches WHERE removed
			UNION ALL SELECT format('the removed job %s/%s', batch, seq) FROM jobs WHERE removed
			UNION ALL SELECT format('the unreleased attempt %s/%s/%s', batch, seq, number) FROM attempts WHERE NOT released
			UNION ALL SELECT 'the row of Secret ' || name FROM secrets`) // CollectRows returns the error
		return append(left, harness.Must(pgx.CollectRows(rows, pgx.RowTo[string]))(e.T)...)
	})
}

// describeLeftover says what may be keeping the object, since the cluster is gone when the finding is read.
func describeLeftover(kind string, object metav1.Object) string {
	return fmt.Sprintf("%s %s (being deleted: %t, finalizers: %v, owners: %d)",
		kind, object.GetName(), object.GetDeletionTimestamp() != nil, object.GetFinalizers(), len(object.GetOwnerReferences()))
}
