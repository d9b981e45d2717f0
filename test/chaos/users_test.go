package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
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

// users are the simulated clients. They send each request to a random replica, even one that is dead or frozen.
type users struct {
	t         *testing.T
	pair      *pair
	quota     atomic.Int64 // submits pause once this many jobs have been submitted
	submitted atomic.Int64
	runsDir   string // where the programs that have files record their runs

	// Each of these is written by one activity.
	reads     []api.JobStatus
	uploaded  []string // the digests of uploadSlowly
	downloads []Outputs
	pauses    int

	mu           sync.Mutex
	submits      []*submit
	acknowledged map[string]int
}

// A submit is a batch or a single job that was acknowledged.
type submit struct {
	path  string // of the batch, or of the single job
	batch string // empty for a single job
	jobs  []Accepted
}

func newUsers(t *testing.T, pair *pair, runsDir string) *users {
	return &users{t: t, pair: pair, runsDir: runsDir, acknowledged: map[string]int{}}
}

// send is sendBytes for JSON.
func (u *users) send(ctx context.Context, method, path string, body, reply any, key string) int {
	var text string
	if body != nil {
		text = harness.JSON(body)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if key != "" {
		header.Set("Idempotency-Key", key)
	}
	code, answer := u.sendBytes(ctx, method, path, strings.NewReader(text), header)
	if code == http.StatusOK && reply != nil {
		if err := json.Unmarshal(answer, reply); err != nil {
			return 0
		}
	}
	return code
}

// sendBytes returns the status code, or 0 if there was no whole answer.
func (u *users) sendBytes(ctx context.Context, method, path string, body io.Reader, header http.Header) (code int, answer []byte) {
	// A frozen replica may still carry the request out, long after this.
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	request := u.pair.newRequest(ctx, method, path, body)
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	if err != nil {
		return 0, nil
	}
	code = response.StatusCode
	if code >= 500 && code != http.StatusServiceUnavailable {
		u.t.Errorf("%s %s: %d %s", method, path, code, answer)
	}
	return code, answer
}

func pick[V any](r *rand.Rand, values ...V) V { return values[r.IntN(len(values))] }

func describe(r *rand.Rand, id int) api.JobScheduleDescription {
	d := api.JobScheduleDescription{
		JobID:   strconv.Itoa(id),
		Suspend: r.IntN(20) == 0,
		Payload: fmt.Sprint(pick(r, 0, 0, 0.3, 1, 2, 4), pick(r, 0, 0, 0, 0, 1, 99), pick(r, 0, 143)),
	}
	d.Resources = randomResources(r)
	when := pick(r, "", "", "", "", api.RestartWhenOnFailure, api.RestartWhenOnInfrastructureFailure, api.RestartWhenAlways)
	if when != "" {
		d.RestartPolicy = &api.RestartPolicy{When: when, MaxRestarts: new(int32(1)), BackoffSeconds: new(r.Int32N(2))}
	}
	if r.IntN(4) == 0 {
		d.Args = []string{wantsMesh}
	}
	if r.IntN(6) == 0 {
		d.BackoffLimit = new(int32(1))
	}
	if r.IntN(4) == 0 {
		giveFiles(&d, r.IntN(1e9))
	}
	return d
}

func describeBatch(r *rand.Rand) (b api.BatchScheduleDescription) {
	b.Suspend = r.IntN(10) == 0
	b.MaxParallel = pick[int32](r, 0, 0, 4)
	for id := range 2 + r.IntN(6) {
		b.JobScheduleDescriptions = append(b.JobScheduleDescriptions, describe(r, id))
	}
	switch pick(r, "plain", "dependsOn", "tolerance", "until", "count") {
	case "dependsOn":
		for id := 1; id < len(b.JobScheduleDescriptions); id++ {
			b.JobScheduleDescriptions[id].DependsOn = []string{strconv.Itoa(r.IntN(min(id, 2)))}
		}
		if r.IntN(2) == 0 {
			passFilesOn(r, b.JobScheduleDescriptions)
		}
	case "tolerance":
		b.TolerateFailures = pick(r, "0", "1", "25%")
	case "until":
		b.Until = "succeeded >= 3"
		b.Count = new(int32(6))
		b.MaxParallel = 3
	case "count":
		b.Count = new(4 + r.Int32N(5))
	}
	return b
}

// passFilesOn gives every job files, and has each dependant read its upstream.
func passFilesOn(r *rand.Rand, jobs []api.JobScheduleDescription) {
	for i := range jobs {
		giveFiles(&jobs[i], r.IntN(1e9))
		if len(jobs[i].DependsOn) > 0 {
			jobs[i].Upstream = new(true)
		}
	}
}

func readsUpstream(job api.JobScheduleDescription) bool { return job.Upstream != nil }

// allow lets the submits go on up to a total of jobs, and by at least one.
func (u *users) allow(jobs int) { u.quota.Store(max(int64(jobs), u.submitted.Load()+1)) }

func (u *users) submit(ctx context.Context) {
	r := random(2)
	for n := 0; timing.Sleep(ctx, between(r, 50*time.Millisecond, 400*time.Millisecond)); n++ {
		u.awaitQuota(ctx)
		key := strconv.Itoa(n)
		asTeam := as(ctx, pick(r, teams...), mainComponent)
		if r.IntN(3) == 0 {
			u.submitJob(asTeam, key, describe(r, 0))
		} else {
			u.submitBatch(asTeam, key, describeBatch(r), r.IntN(8) == 0)
		}
	}
}

// awaitQuota returns when more jobs may be submitted, or the context ends.
func (u *users) awaitQuota(ctx context.Context) {
	for u.submitted.Load() >= u.quota.Load() {
		if !timing.Sleep(ctx, 20*time.Millisecond) {
			return
		}
	}
}

// sendUntilAnswered repeats a submit with one idempotency key, until it is accepted or refused.
// It gives up on a 500 too, which has failed the test already and would most likely come again.
func (u *users) sendUntilAnswered(ctx context.Context, path, key string, body, reply any) (accepted bool) {
	for {
		code := u.send(ctx, http.MethodPost, path, body, reply, key)
		if code != 0 && code != http.StatusServiceUnavailable {
			return code == http.StatusOK
		}
		if !timing.Sleep(ctx, 100*time.Millisecond) {
			return false
		}
	}
}

func (u *users) submitJob(ctx context.Context, key string, request api.JobScheduleDescription) {
	request.Labels = api.Labels{keyLabel: key}
	u.uploadInputs(ctx, request)
	var job api.JobStatus
	accepted := u.sendUntilAnswered(ctx, "/jobs", key, request, &job)
	if accepted {
		u.note(&submit{path: "/jobs/" + job.Name, jobs: []Accepted{{Name: job.Name}}})
	}
}

func (u *users) submitBatch(ctx context.Context, key string, request api.BatchScheduleDescription, afterLast bool) {
	last := u.recent(0)
	// A job with upstream fails if a batch in after has been deleted, which would look like a wrong result.
	mayWait := !slices.ContainsFunc(request.JobScheduleDescriptions, readsUpstream)
	if afterLast && mayWait && last != nil && last.batch != "" {
		request.After = []string{last.batch} // refused if that has been deleted
	}
	request.Labels = api.Labels{keyLabel: key}
	u.uploadInputs(ctx, request.JobScheduleDescriptions...)
	var reply api.BatchStatus
	accepted := u.sendUntilAnswered(ctx, "/batches", key, request, &reply)
	if !accepted {
		return
	}
	s := &submit{path: "/batches/" + reply.Name, batch: reply.Name}
	for i, job := range reply.JobStatuses {
		description := request.JobScheduleDescriptions[i%len(request.JobScheduleDescriptions)]
		accepted := Accepted{Name: job.Name, Upstream: readsUpstream(description), MayBeGone: request.Until != ""}
		for _, id := range description.DependsOn {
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

// recentSubmits is how many of the latest submits the users read and change. Those are the likeliest to be running.
const recentSubmits = 6

// recent gives the submit that is so many before the latest, or nil if there is none yet.
func (u *users) recent(back int) *submit {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.submits) == 0 {
		return nil
	}
	return u.submits[len(u.submits)-1-back%len(u.submits)]
}

func (u *users) accepted() (jobs []Accepted) {
	for _, s := range u.submits {
		jobs = append(jobs, s.jobs...)
	}
	return jobs
}

// change stops, restarts, holds, scales and deletes recent submits at random. It sends
// each request once, so one that gets no answer may or may not have happened.
func (u *users) change(ctx context.Context) {
	r := random(3)
	for timing.Sleep(ctx, between(r, 100*time.Millisecond, time.Second)) {
		s := u.recent(r.IntN(recentSubmits))
		member := r.IntN(100)
		onBatch := r.IntN(4) == 0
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
				s.jobs[i].MayBeGone = true
				s.jobs[i].Deleted = s.jobs[i].Deleted || code == http.StatusOK
			}
		case action == "scale" && s.batch != "":
			count := 1 + member%9
			code = u.send(ctx, http.MethodPatch, s.path, api.BatchUpdate{Count: new(int32(count))}, nil, "")
			for i := count; i < len(s.jobs); i++ {
				s.jobs[i].MayBeGone = true
			}
		case action == "scale": // a single job cannot be scaled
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
		if s := u.recent(r.IntN(recentSubmits)); s != nil {
			u.reads = append(u.reads, u.readJobs(ctx, s)...)
		}
	}
}

// readJobs gives the statuses of a submit's jobs, or none if the read fails.
func (u *users) readJobs(ctx context.Context, s *submit) []api.JobStatus {
	if s.batch != "" {
		var batch api.BatchStatus
		code := u.send(ctx, http.MethodGet, s.path, nil, &batch, "")
		if code != http.StatusOK {
			return nil
		}
		return batch.JobStatuses
	}
	var job api.JobStatus
	code := u.send(ctx, http.MethodGet, s.path, nil, &job, "")
	if code != http.StatusOK {
		return nil
	}
	return []api.JobStatus{job}
}
