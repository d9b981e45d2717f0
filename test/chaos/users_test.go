package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/test/harness"
)

// keyLabel repeats a submit's Idempotency-Key, so that the events show it.
const keyLabel = "key"

// users send requests to whichever replica, whatever is wrong with it.
type users struct {
	t                *testing.T
	pair             *pair
	quota, submitted atomic.Int64 // jobs
	reads            []api.JobStatus

	mu           sync.Mutex
	submits      []*submit
	acknowledged map[string]int
}

// A submit was acknowledged.
type submit struct {
	path  string // of the batch, or of the single job
	batch string // empty for a single job
	jobs  []Accepted
}

func newUsers(t *testing.T, pair *pair) *users {
	return &users{t: t, pair: pair, acknowledged: map[string]int{}}
}

// send returns the status code, or 0 if there was no answer.
func (u *users) send(ctx context.Context, method, path string, body, reply any, key string) int {
	// A frozen replica may still carry the request out, long after this.
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	var text string
	if body != nil {
		text = harness.JSON(body)
	}
	request, _ := http.NewRequestWithContext(ctx, method, u.pair.url()+path, strings.NewReader(text)) // the address is sound
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch code := response.StatusCode; {
	case err != nil, code == http.StatusOK && reply != nil && json.Unmarshal(answer, reply) != nil:
		return 0
	case code >= 500 && code != http.StatusServiceUnavailable:
		u.t.Errorf("%s %s: %d %s", method, path, code, answer)
	}
	return response.StatusCode
}

func pick[V any](r *rand.Rand, values ...V) V { return values[r.IntN(len(values))] }

func describe(r *rand.Rand, id int) api.JobScheduleDescription {
	d := api.JobScheduleDescription{
		JobID: strconv.Itoa(id), Suspend: r.IntN(20) == 0,
		Payload: fmt.Sprint(pick(r, 0, 0, 0.3, 1, 2, 4), pick(r, 0, 0, 0, 0, 1, 99), pick(r, 0, 143)),
	}
	if when := pick(r, "", "", "", "", api.RestartWhenOnFailure, api.RestartWhenOnInfrastructureFailure, api.RestartWhenAlways); when != "" {
		d.RestartPolicy = &api.RestartPolicy{When: when, MaxRestarts: new(int32(1)), BackoffSeconds: new(r.Int32N(2))}
	}
	if r.IntN(4) == 0 {
		d.Args = []string{wantsMesh}
	}
	if r.IntN(6) == 0 {
		d.BackoffLimit = new(int32(1))
	}
	return d
}

func describeBatch(r *rand.Rand) (b api.BatchScheduleDescription) {
	b.Suspend, b.MaxParallel = r.IntN(10) == 0, pick[int32](r, 0, 0, 4)
	for id := range 2 + r.IntN(6) {
		b.JobScheduleDescriptions = append(b.JobScheduleDescriptions, describe(r, id))
	}
	switch pick(r, "plain", "dependsOn", "tolerance", "until", "count") {
	case "dependsOn":
		for id := 1; id < len(b.JobScheduleDescriptions); id++ {
			b.JobScheduleDescriptions[id].DependsOn = []string{strconv.Itoa(r.IntN(min(id, 2)))}
		}
	case "tolerance":
		b.TolerateFailures = pick(r, "0", "1", "25%")
	case "until":
		b.Until, b.Count, b.MaxParallel = "succeeded >= 3", new(int32(6)), 3
	case "count":
		b.Count = new(4 + r.Int32N(5))
	}
	return b
}

// allow lets the submits go on up to a total of jobs, and by at least one.
func (u *users) allow(jobs int) { u.quota.Store(max(int64(jobs), u.submitted.Load()+1)) }

func (u *users) submit(ctx context.Context) {
	r := random(2)
	for n := 0; timing.Sleep(ctx, between(r, 50*time.Millisecond, 400*time.Millisecond)); n++ {
		for u.submitted.Load() >= u.quota.Load() && timing.Sleep(ctx, 20*time.Millisecond) {
		}
		if key := strconv.Itoa(n); r.IntN(3) == 0 {
			u.submitJob(ctx, key, describe(r, 0))
		} else {
			u.submitBatch(ctx, key, describeBatch(r), r.IntN(8) == 0)
		}
	}
}

// insist sends a submit until it is answered.
func (u *users) insist(ctx context.Context, path, key string, body, reply any) (accepted bool) {
	for {
		code := u.send(ctx, http.MethodPost, path, body, reply, key)
		if code != 0 && code < 500 || !timing.Sleep(ctx, 100*time.Millisecond) {
			return code == http.StatusOK
		}
	}
}

func (u *users) submitJob(ctx context.Context, key string, request api.JobScheduleDescription) {
	var job api.JobStatus
	if request.Labels = (api.Labels{keyLabel: key}); u.insist(ctx, "/jobs", key, request, &job) {
		u.note(&submit{path: "/jobs/" + job.Name, jobs: []Accepted{{Name: job.Name}}})
	}
}

func (u *users) submitBatch(ctx context.Context, key string, request api.BatchScheduleDescription, afterLast bool) {
	if last := u.recent(func(int) int { return 0 }); afterLast && last != nil && last.batch != "" {
		request.After = []string{last.batch} // refused if that has been deleted
	}
	var reply api.BatchStatus
	if request.Labels = (api.Labels{keyLabel: key}); !u.insist(ctx, "/batches", key, request, &reply) {
		return
	}
	s := &submit{path: "/batches/" + reply.Name, batch: reply.Name}
	for i, job := range reply.JobStatuses {
		accepted := Accepted{Name: job.Name, MayBeGone: request.Until != ""}
		for _, id := range request.JobScheduleDescriptions[i%len(request.JobScheduleDescriptions)].DependsOn {
			needed := slices.IndexFunc(reply.JobStatuses, func(other api.JobStatus) bool { return other.JobID == id })
			accepted.Needs = append(accepted.Needs, reply.JobStatuses[needed].Name)
		}
		s.jobs = append(s.jobs, accepted)
	}
	u.note(s)
}

func (u *users) note(s *submit) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.submits = append(u.submits, s)
	u.submitted.Add(int64(len(s.jobs)))
}

// recent chooses among the latest submits, which are the likeliest to be running.
func (u *users) recent(below func(int) int) *submit {
	u.mu.Lock()
	defer u.mu.Unlock()
	if back := below(6); len(u.submits) > 0 {
		return u.submits[len(u.submits)-1-back%len(u.submits)]
	}
	return nil
}

func (u *users) accepted() (jobs []Accepted) {
	for _, s := range u.submits {
		jobs = append(jobs, s.jobs...)
	}
	return jobs
}

// meddle sends each request once. One that gets no answer may or may not have happened.
func (u *users) meddle(ctx context.Context) {
	r := random(3)
	for timing.Sleep(ctx, between(r, 100*time.Millisecond, time.Second)) {
		s, member, onBatch := u.recent(r.IntN), r.IntN(100), r.IntN(4) == 0
		action := pick(r, "stop", "stop", "stop", "stop", "restart", "restart", "restart", "restart", "restart?phase=Failed,Stopped",
			"suspend", "suspend", "resume", "resume", "scale", "scale", "delete")
		if s == nil {
			continue
		}
		var code int
		switch {
		case action == "delete":
			code = u.send(ctx, http.MethodDelete, s.path, nil, nil, "")
			for i := range s.jobs {
				s.jobs[i].MayBeGone, s.jobs[i].Deleted = true, s.jobs[i].Deleted || code == http.StatusOK
			}
		case action == "scale" && s.batch != "":
			count := 1 + member%9
			code = u.send(ctx, http.MethodPatch, s.path, api.BatchUpdate{Count: new(int32(count))}, nil, "")
			for i := count; i < len(s.jobs); i++ {
				s.jobs[i].MayBeGone = true
			}
		case action == "scale":
		case onBatch || strings.Contains(action, "?") || action == "resume":
			code = u.send(ctx, http.MethodPost, s.path+"/"+action, nil, nil, "")
		default:
			code = u.send(ctx, http.MethodPost, "/jobs/"+s.jobs[member%len(s.jobs)].Name+"/"+action, nil, nil, "")
		}
		if code == http.StatusOK {
			u.acknowledged[action]++
		}
	}
}

// read makes one read after another, so each must show at least what the one before did.
func (u *users) read(ctx context.Context) {
	r := random(4)
	for timing.Sleep(ctx, 200*time.Millisecond) {
		var job api.JobStatus
		var batch api.BatchStatus
		switch s := u.recent(r.IntN); {
		case s == nil:
		case s.batch != "" && u.send(ctx, http.MethodGet, s.path, nil, &batch, "") == http.StatusOK:
			u.reads = append(u.reads, batch.JobStatuses...)
		case s.batch == "" && u.send(ctx, http.MethodGet, s.path, nil, &job, "") == http.StatusOK:
			u.reads = append(u.reads, job)
		}
	}
}
