package chaos

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// A job lasts a few milliseconds, so a fault that came at a random time would seldom hit a given
// step of an exchange. A trap halts one exchange in the proxy until the test has struck.

// traps holds the trap that is set, if there is one.
type traps struct {
	ctx context.Context
	set atomic.Pointer[trap]

	// lastGiven maps a pod's name to the target in its last reply, since a result does not name its job.
	lastGiven sync.Map
	// storing maps the Authorization header of a job with files to its target, since an output names neither job nor pod.
	storing sync.Map
	// handouts has each Handout of a job with files as a key.
	handouts sync.Map
}

// A moment is what a trap waits for.
type moment int

const (
	jobGiven   moment = iota // a reply that gives a job
	outputSent               // a request that stores an output
	resultSent               // a request that hands in a result
)

type trap struct {
	at     moment
	wants  func(target) bool // it lets any other pass
	caught chan target
	drop   chan bool // lets the exchange go on, or loses it
}

// A target is a runner's pod and the attempt that it holds.
type target struct {
	Attempt
	pod      string
	hasFiles bool
}

func (t *traps) setTrap(at moment, wants func(target) bool) *trap {
	set := &trap{at: at, wants: wants, caught: make(chan target, 1), drop: make(chan bool, 1)}
	t.set.Store(set)
	return set
}

func (t *traps) dropsRequest(request runnerRequest) bool {
	if request.method == http.MethodPut {
		given, known := t.storing.Load(request.header.Get("Authorization"))
		return known && t.spring(outputSent, given.(target))
	}
	exchange := readExchange(request)
	given, known := t.lastGiven.Load(exchange.Pod)
	if exchange.Result == nil || !known {
		return false
	}
	return t.spring(resultSent, given.(target))
}

func (t *traps) dropsReply(request runnerRequest, reply replicaReply) bool {
	var parsed protocol.Reply
	err := json.Unmarshal(reply.body, &parsed)
	if err != nil || parsed.Job == nil || isInPipeline(parsed.Job) {
		return false
	}
	given := target{Attempt: attemptOf(parsed.Job), pod: readExchange(request).Pod, hasFiles: parsed.Job.Staging != nil}
	t.lastGiven.Store(given.pod, given)
	if given.hasFiles {
		t.storing.Store("Bearer "+parsed.Job.Token, given)
		t.handouts.Store(Handout{given.Attempt, given.pod}, true)
	}
	return !parsed.Job.Stop && t.spring(jobGiven, given)
}

func (t *traps) allHandouts() (all []Handout) {
	for handout := range t.handouts.Range {
		all = append(all, handout.(Handout))
	}
	return all
}

// spring waits for the test's decision, if this is the first exchange to reach a trap that is set for it.
func (t *traps) spring(at moment, caught target) (drop bool) {
	set := t.set.Load()
	if set == nil || set.at != at || !set.wants(caught) {
		return false
	}
	isFirst := t.set.CompareAndSwap(set, nil)
	if !isFirst {
		return false
	}

	set.caught <- caught
	select {
	case drop := <-set.drop:
		return drop
	case <-t.ctx.Done():
		return true
	}
}

// readExchange gives one with no pod and no result for any other request.
func readExchange(request runnerRequest) (exchange protocol.Exchange) {
	_ = json.Unmarshal(request.body, &exchange) // the server judges a bad request
	return exchange
}

func isInPipeline(job *protocol.Job) bool {
	return slices.ContainsFunc(job.Variables, func(v protocol.Variable) bool { return v.Name == pipelineVariable })
}

func attemptOf(job *protocol.Job) (attempt Attempt) {
	for _, variable := range job.Variables {
		switch variable.Name {
		case "BATCHYARD_JOB_NAME":
			attempt.Job = variable.Value
		case "BATCHYARD_ATTEMPT":
			number, _ := strconv.ParseInt(variable.Value, 10, 32) // 0 matches no attempt
			attempt.Number = int32(number)
		}
	}
	return attempt
}
