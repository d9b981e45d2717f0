package chaos

import (
	"context"
	"encoding/json"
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

	// lastGiven maps a pod's name to the Attempt in its last reply, since a result does not name its job.
	lastGiven sync.Map
}

type trap struct {
	onReply bool // it waits for a reply that gives a job, and not for a request that hands in a result
	caught  chan target
	drop    chan bool // lets the exchange go on, or loses it
}

// A target is a runner's pod and the attempt that it holds.
type target struct {
	Attempt
	pod string
}

func (t *traps) setTrap(onReply bool) *trap {
	set := &trap{onReply: onReply, caught: make(chan target, 1), drop: make(chan bool, 1)}
	t.set.Store(set)
	return set
}

func (t *traps) dropsRequest(request runnerRequest) bool {
	exchange := readExchange(request)
	given, known := t.lastGiven.Load(exchange.Pod)
	if exchange.Result == nil || !known {
		return false
	}
	return t.spring(false, target{given.(Attempt), exchange.Pod})
}

func (t *traps) dropsReply(request runnerRequest, reply replicaReply) bool {
	var parsed protocol.Reply
	err := json.Unmarshal(reply.body, &parsed)
	if err != nil || parsed.Job == nil {
		return false
	}
	given := target{attemptOf(parsed.Job), readExchange(request).Pod}
	t.lastGiven.Store(given.pod, given.Attempt)
	return !parsed.Job.Stop && t.spring(true, given)
}

// spring waits for the test's decision, if this is the first exchange to reach a trap that is set for it.
func (t *traps) spring(onReply bool, caught target) (drop bool) {
	set := t.set.Load()
	if set == nil || set.onReply != onReply {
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

// readExchange gives one with no pod and no result for a watch.
func readExchange(request runnerRequest) (exchange protocol.Exchange) {
	_ = json.Unmarshal(request.body, &exchange) // the server judges a bad request
	return exchange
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
