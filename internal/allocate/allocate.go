package allocate

import (
	"cmp"
	"math"
	"time"
)

// A Lane is one batch's queued jobs of one shape.
type Lane struct {
	Pool
	Batch      int64
	Priority   int32
	Live       int       // the live attempts of the whole batch
	LastServed time.Time // when the batch last gained or freed a slot
	Room       int       // how many more attempts the batch could start, in all its lanes together
	// Next holds the sequence numbers of the lane's first jobs, to keep request
	// order between the lanes of one batch. It is empty if the batch has no other lane.
	Next []int32
}

// A Grant lets a lane start some attempts.
type Grant struct {
	Batch int64
	Shape int64
	Jobs  int
}

// An Allocator hands out free slots. All that it remembers between calls is the order in
// which components last got one, so that components that tie alternate. The zero value is ready to use.
type Allocator struct {
	slotsGiven int64
	lastSlot   map[string]int64 // for each component, slotsGiven when it last got one
}

// Allocate shares up to maxSlots slots among the lanes, and adds them to the usage.
//
// It gives out one slot at a time, each to the lane that is first in line among those
// that the limits leave room for. Each slot counts as usage at once and so changes who is
// next, so the shares come out even without being worked out in advance. First in line is:
//
//  1. Among components, the one with the fewest live attempts for its weight.
//  2. Within a component, the batch with the highest priority, then the one with the fewest
//     live attempts, then the one that has waited longest. So a single job
//     that is submitted behind a huge batch gets the next slot.
//  3. Within a batch, the job that was requested first, except that those of a stuck pool go last.
//
// Free slots are left unused in two cases. One is while the lane that is first in line
// waits to learn whether its pods fit a node: see the loop below. The other applies
// unless eager is set, and is for a pool that is close to MaxStarting: see nearlyFullPools.
func (a *Allocator) Allocate(limits Limits, usage *Usage, lanes []Lane, maxSlots int, eager bool) []Grant {
	if a.lastSlot == nil {
		a.lastSlot = map[string]int64{}
	}
	r := round{
		allocator:        a,
		limits:           limits,
		usage:            usage,
		lanes:            lanes,
		givenToLane:      make([]int, len(lanes)),
		givenToBatch:     map[int64]int{},
		pausedComponents: map[string]bool{},
	}
	if !eager {
		r.skippedPools = nearlyFullPools(limits, usage)
	}

	for given := 0; given < maxSlots; {
		i, found := r.firstInLine()
		if !found {
			break
		}
		lane := &lanes[i]
		if !limits.atUnplacedCap(usage, lane.Pool) {
			r.give(i)
			given++
			continue
		}

		// The pool has all the unplaced attempts that it may, but none is stuck, or it would
		// have had no room. So Kubernetes is about to place its pods or say why not. Until
		// then the slot stays free, or a lane that is further back in line would take it.
		r.pausedComponents[lane.Component] = true
		onlyOverallLimit := limits.MaxParallel > 0 && limits.Components[lane.Component].MaxParallel == 0
		if onlyOverallLimit {
			// All components compete for this slot, so none of them may have it.
			break
		}
	}
	return r.grants()
}

// minStartingToGather is the least MaxStarting at which nearlyFullPools applies. A quarter of it is two slots.
const minStartingToGather = 8

// nearlyFullPools gives the pools that have less than a quarter of MaxStarting free. They wait for
// more, because attempts that are claimed together share one Secret, and one at a time would each need their own.
func nearlyFullPools(limits Limits, usage *Usage) map[Pool]bool {
	if limits.MaxStarting < minStartingToGather {
		return nil
	}
	pools := map[Pool]bool{}
	for pool, load := range usage.pools {
		if load.Unstarted > limits.MaxStarting*3/4 {
			pools[pool] = true
		}
	}
	return pools
}

// A round is the state of one call of Allocate. Its methods name a lane by its index in lanes.
type round struct {
	allocator *Allocator
	limits    Limits
	usage     *Usage
	lanes     []Lane

	givenToLane  []int
	givenToBatch map[int64]int

	// These get no more slots in this round.
	skippedPools     map[Pool]bool
	pausedComponents map[string]bool
}

// firstInLine finds the lane that should get the next slot, if any can take one.
func (r *round) firstInLine() (index int, found bool) {
	best := -1
	for i := range r.lanes {
		lane := &r.lanes[i]
		if r.givenToBatch[lane.Batch] >= lane.Room {
			continue
		}
		if best >= 0 && !r.goesBefore(i, best) {
			continue
		}
		if r.pausedComponents[lane.Component] || r.skippedPools[lane.Pool] {
			continue
		}
		if r.limits.HasRoom(r.usage, lane.Pool) {
			best = i
		}
	}
	return best, best >= 0
}

// goesBefore reports whether lane i is ahead of lane j, in the order that Allocate describes.
func (r *round) goesBefore(i, j int) bool {
	x, y := &r.lanes[i], &r.lanes[j]
	switch {
	case x.Batch == y.Batch:
		return r.compareWithinBatch(i, j) < 0
	case x.Component == y.Component:
		return r.compareBatches(x, y) < 0
	default:
		return r.compareComponents(x.Component, y.Component) < 0
	}
}

func (r *round) compareComponents(x, y string) int {
	return cmp.Or(
		cmp.Compare(r.livePerWeight(x), r.livePerWeight(y)),
		cmp.Compare(r.allocator.lastSlot[x], r.allocator.lastSlot[y]),
		cmp.Compare(x, y),
	)
}

func (r *round) livePerWeight(component string) float64 {
	weight := max(1, r.limits.Components[component].Weight)
	return float64(r.usage.components[component].Live) / float64(weight)
}

func (r *round) compareBatches(x, y *Lane) int {
	return cmp.Or(
		cmp.Compare(y.Priority, x.Priority), // the higher goes first
		cmp.Compare(x.Live+r.givenToBatch[x.Batch], y.Live+r.givenToBatch[y.Batch]),
		x.LastServed.Compare(y.LastServed),
		cmp.Compare(x.Batch, y.Batch),
	)
}

func (r *round) compareWithinBatch(i, j int) int {
	iStuck := r.usage.pools[r.lanes[i].Pool].Stuck > 0
	jStuck := r.usage.pools[r.lanes[j].Pool].Stuck > 0
	switch {
	case iStuck == jStuck:
		return cmp.Compare(r.nextSeq(i), r.nextSeq(j))
	case iStuck:
		return +1
	default:
		return -1
	}
}

// nextSeq gives the sequence number of the lane's first job that has no slot yet.
// A lane with no such job known goes last.
func (r *round) nextSeq(i int) int32 {
	next := r.lanes[i].Next
	if given := r.givenToLane[i]; given < len(next) {
		return next[given]
	}
	return math.MaxInt32
}

// give hands one slot to a lane. The attempt that will fill it begins with no node and no container.
func (r *round) give(i int) {
	lane := &r.lanes[i]
	r.givenToLane[i]++
	r.givenToBatch[lane.Batch]++
	r.usage.Add(lane.Pool, Load{Live: 1, Unstarted: 1, Unplaced: 1})
	r.allocator.slotsGiven++
	r.allocator.lastSlot[lane.Component] = r.allocator.slotsGiven
}

func (r *round) grants() []Grant {
	var grants []Grant
	for i, jobs := range r.givenToLane {
		if jobs > 0 {
			grants = append(grants, Grant{Batch: r.lanes[i].Batch, Shape: r.lanes[i].Shape, Jobs: jobs})
		}
	}
	return grants
}
