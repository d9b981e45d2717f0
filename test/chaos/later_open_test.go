package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/test/harness"
)

// faultsPerOpenBatch is for how many faults a batch stays open.
const faultsPerOpenBatch = 3

// A feeder is a user who fills one open batch after another, in a goroutine of its own.
// It adds jobs just as each fault begins, so that its requests meet the fault.
type feeder struct {
	users  *users
	jobs   laterJobs
	random *rand.Rand
	faults chan struct{} // closed after the last fault
	done   chan struct{}

	additions int
	batches   []OpenBatch
}

// A mischance is what happens to the first reply to an addition, apart from what the faults do to it.
type mischance int

const (
	replyArrives mischance = iota
	replyIgnored           // the user acts as if it had been lost, so the retry is sure to come after the commit
	userHangsUp            // within milliseconds, so the retry races with the first request
	mischances
)

func startFeeder(users *users, jobs laterJobs) *feeder {
	f := &feeder{users: users, jobs: jobs, random: random(21), faults: make(chan struct{}, 1), done: make(chan struct{})}
	background(users.t, f.run)
	return f
}

// nudge says that a fault begins. A feeder that is still busy with an earlier fault may miss it.
func (f *feeder) nudge() {
	select {
	case f.faults <- struct{}{}:
	default:
	}
}

func (f *feeder) finish() { close(f.faults) }

// awaitClosed returns the batches, once finish has been called and the last of them is closed.
func (f *feeder) awaitClosed() []OpenBatch {
	select {
	case <-f.done:
	case <-time.After(2 * harness.Patience):
		f.users.t.Fatal("a request on an open batch is never answered")
	}
	return f.batches
}

func (f *feeder) run(ctx context.Context) {
	defer close(f.done)
	for number := 0; ctx.Err() == nil; number++ {
		asTeam := as(ctx, teams[number%len(teams)], mainComponent)
		batch, opened := f.open(asTeam, fmt.Sprint("open-", number))
		if !opened {
			return
		}
		moreFaults := f.fill(asTeam, &batch)
		// Every other batch runs dry before its close, which is when a wrong one would complete.
		f.close(asTeam, &batch, number%2 == 0)
		f.batches = append(f.batches, batch)
		if !moreFaults {
			return
		}
	}
}

func (f *feeder) open(ctx context.Context, key string) (batch OpenBatch, opened bool) {
	request := f.jobs.batch(key)
	request.JobScheduleDescriptions = []api.JobScheduleDescription{}
	request.Open = true
	request.MaxParallel = 2
	var reply api.BatchStatus
	opened = f.mustPost(ctx, "/batches", key, request, &reply)
	return OpenBatch{Name: reply.Name, ReusePods: f.jobs.reusePods}, opened
}

// mustPost repeats a request until it is answered, and fails the test if the answer is a refusal.
func (f *feeder) mustPost(ctx context.Context, path, key string, body, reply any) (accepted bool) {
	accepted = f.users.sendUntilAnswered(ctx, path, key, body, reply)
	if !accepted && ctx.Err() == nil {
		f.users.t.Errorf("POST %s with the key %q was refused", path, key)
	}
	return accepted
}

// fill adds jobs during each of the next few faults. It reports whether more faults may come.
func (f *feeder) fill(ctx context.Context, batch *OpenBatch) (moreFaults bool) {
	// A job in a shared pod costs so little that there can be many more.
	pairsPerFault := 1
	if f.jobs.reusePods {
		pairsPerFault = 4
	}
	for range faultsPerOpenBatch {
		select {
		case _, moreFaults = <-f.faults:
		case <-ctx.Done():
			return false
		}
		if !moreFaults {
			return false
		}
		for range pairsPerFault {
			f.addTwoAtOnce(ctx, batch)
		}
	}
	return true
}

// addTwoAtOnce sends two additions side by side, so that they compete for the batch's next names.
func (f *feeder) addTwoAtOnce(ctx context.Context, batch *OpenBatch) {
	additions := []Addition{f.planAddition(batch, false), f.planAddition(batch, true)}
	var sending sync.WaitGroup
	for i := range additions {
		addition := &additions[i]
		request := f.describe(*addition)
		mischance := mischance((len(batch.Additions) + i) % int(mischances))
		patience := between(f.random, time.Millisecond, 30*time.Millisecond)
		sending.Go(func() {
			f.users.uploadInputs(ctx, request.JobScheduleDescriptions...)
			switch mischance {
			case replyIgnored:
				f.add(ctx, batch.Name, addition, request)
			case userHangsUp:
				impatient, cancel := context.WithTimeout(ctx, patience)
				defer cancel()
				f.users.send(impatient, http.MethodPost, additionsPath(batch.Name), request, nil, addition.Key)
			}
			f.add(ctx, batch.Name, addition, request)
		})
	}
	sending.Wait()
	batch.Additions = append(batch.Additions, additions...)
}

// planAddition makes a dependant wait for one of the last two additions, whose jobs are the likeliest to be unfinished.
func (f *feeder) planAddition(batch *OpenBatch, dependant bool) Addition {
	f.additions++
	addition := Addition{Key: fmt.Sprint("addition-", f.additions)}
	for i := range pick(f.random, 1, 1, 1, 2) {
		addition.JobIDs = append(addition.JobIDs, fmt.Sprint(addition.Key, "-", i))
	}
	if dependant && len(batch.Additions) > 0 {
		addition.DependsOn = pick(f.random, batch.Additions[len(batch.Additions)-2:]...).JobIDs
	}
	return addition
}

// describe gives files to one job in five.
func (f *feeder) describe(addition Addition) (request api.BatchAddition) {
	for _, id := range addition.JobIDs {
		job := f.jobs.job(id, pick(f.random, 0, 0, 0, 0, 1+f.random.IntN(1e9)))
		job.DependsOn = addition.DependsOn
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
	}
	return request
}

func additionsPath(batch string) string { return "/batches/" + batch + "/jobs" }

// add sends an addition until it is answered, and notes the names in the reply.
func (f *feeder) add(ctx context.Context, batch string, addition *Addition, request api.BatchAddition) {
	var reply api.BatchStatus
	accepted := f.mustPost(ctx, additionsPath(batch), addition.Key, request, &reply)
	if !accepted {
		return
	}
	var names []string
	for _, job := range reply.JobStatuses {
		names = append(names, job.Name)
	}
	addition.Replies = append(addition.Replies, names)
}

// close also sends one more addition afterwards. If that is taken, the checker finds a job that no reply named.
func (f *feeder) close(ctx context.Context, batch *OpenBatch, whenDry bool) {
	batch.BeforeClose = f.read(ctx, batch.Name)
	deadline := time.Now().Add(harness.Patience)
	for whenDry && unfinished(batch.BeforeClose.Counts) > 0 && time.Now().Before(deadline) {
		if !timing.Sleep(ctx, 200*time.Millisecond) {
			return
		}
		batch.BeforeClose = f.read(ctx, batch.Name)
	}
	f.mustPost(ctx, "/batches/"+batch.Name+"/close", "", nil, nil)

	tooLate := api.BatchAddition{JobScheduleDescriptions: []api.JobScheduleDescription{f.jobs.job("too-late", 0)}}
	f.users.sendUntilAnswered(ctx, additionsPath(batch.Name), "too-late-for-"+batch.Name, tooLate, nil)
}

// read repeats the read until it is answered, or the context ends.
func (f *feeder) read(ctx context.Context, name string) (batch api.BatchStatus) {
	for {
		code := f.users.send(ctx, http.MethodGet, "/batches/"+name+"?jobs=false", nil, &batch, "")
		if code == http.StatusOK || !timing.Sleep(ctx, 100*time.Millisecond) {
			return batch
		}
	}
}
