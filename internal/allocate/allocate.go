// Package allocate decides how many attempts may be live, and who gets each
// free slot. It does no I/O.
package allocate

import (
	"cmp"
	"math"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
)

// Limits bound how many attempts are live. Zero is no limit.
type Limits struct {
	MaxParallel int
	MaxStarting int // attempts with no started container, for each component and shape
	Components  map[string]ComponentLimits
}

// ComponentLimits are one component's limit and its share of the overall one.
type ComponentLimits struct {
	MaxParallel int
	Weight      int
}

// A Pool is the jobs of one component that fit the same nodes.
type Pool struct {
	Component string
	Shape     int64
}

// A Load counts live attempts. Each count is a part of the one before.
type Load struct {
	Live      int
	Unstarted int
	Unplaced  int
	Stuck     int // unplaced for a known reason
	Refused   int
}

func (l *Load) add(other Load) {
	l.Live += other.Live
	l.Unstarted += other.Unstarted
	l.Unplaced += other.Unplaced
	l.Stuck += other.Stuck
	l.Refused += other.Refused
}

// Usage is the load of each pool, each component and the whole.
type Usage struct {
	pools      map[Pool]Load
	components map[string]Load
	total      Load
}

// Add counts more load in a pool.
func (u *Usage) Add(pool Pool, load Load) {
	if u.pools == nil {
		u.pools, u.components = map[Pool]Load{}, map[string]Load{}
	}
	ofPool, ofComponent := u.pools[pool], u.components[pool.Component]
	ofPool.add(load)
	ofComponent.add(load)
	u.total.add(load)
	u.pools[pool], u.components[pool.Component] = ofPool, ofComponent
}

// A Lane is one batch's queued jobs of one shape.
type Lane struct {
	Pool
	Batch      int64
	Priority   int32
	Live       int       // of the batch
	LastServed time.Time // when the batch last gained or freed a slot
	Room       int       // how many more attempts the batch could start
	// Next holds its first jobs' sequence numbers if the batch has other lanes, to keep request order between them.
	Next []int32
}

// A Grant lets a lane start some attempts.
type Grant struct {
	Batch int64
	Shape int64
	Jobs  int
}

const (
	// maxRefused is enough refusals to know that more would be refused, and
	// more than a few jobs that no quota will ever admit.
	maxRefused = 10
	// startingPools bounds the Jobs waiting in etcd when a component has very many shapes.
	startingPools = 10
)

// holder names the limit that keeps the pool from starting another attempt.
func (l Limits) holder(u *Usage, pool Pool) string {
	own, component := u.pools[pool], u.components[pool.Component]
	switch {
	case reached(component.Live, l.Components[pool.Component].MaxParallel):
		return batch.ReasonComponentMaxParallel
	case reached(u.total.Live, l.MaxParallel):
		return batch.ReasonGlobalMaxParallel
	case reached(own.Unstarted, l.MaxStarting), own.Refused >= maxRefused,
		own.Unstarted > 0 && reached(component.Unstarted, l.MaxStarting*startingPools),
		own.Stuck > 0 && l.crowds(u, pool):
		return batch.ReasonMaxStarting
	default:
		return ""
	}
}

// HasRoom reports whether the pool may start another attempt.
func (l Limits) HasRoom(u *Usage, pool Pool) bool { return l.holder(u, pool) == "" }

func reached(count, limit int) bool { return limit > 0 && count >= limit }

// crowds reports whether the pool's unplaced attempts hold half of the slots
// that other pools' have left, or a sixteenth once half of all are stuck.
// Beyond that, jobs that fit no node would starve those that do.
func (l Limits) crowds(u *Usage, pool Pool) bool {
	own := u.pools[pool].Unplaced
	crowded := func(limit int, all Load) bool {
		parts := 2
		if all.Stuck*2 >= limit {
			parts = 16
		}
		return limit > 0 && own >= max(1, (limit-(all.Unplaced-own))/parts)
	}
	return crowded(l.Components[pool.Component].MaxParallel, u.components[pool.Component]) || crowded(l.MaxParallel, u.total)
}

// An Allocator hands out free slots. It remembers only whose turn it is
// between components that are equally served.
type Allocator struct {
	clock  int64
	served map[string]int64
}

// Allocate shares up to most slots among the lanes, and adds them to the usage:
// by weight between components, then by priority, then to the batch with the
// fewest live attempts, then to the one that has waited longest. Within a batch
// jobs go in request order, those of a stuck pool last.
//
// Unless eager, a pool near MaxStarting waits for a quarter of it to come free,
// so that its next attempts share one Secret.
func (a *Allocator) Allocate(limits Limits, usage *Usage, lanes []Lane, most int, eager bool) []Grant {
	if a.served == nil {
		a.served = map[string]int64{}
	}
	resting := map[Pool]bool{}
	for pool, load := range usage.pools {
		resting[pool] = !eager && limits.MaxStarting >= 8 && load.Unstarted > limits.MaxStarting*3/4
	}
	given, givenToBatch := make([]int, len(lanes)), map[int64]int{}
	share := func(component string) float64 {
		return float64(usage.components[component].Live) / float64(max(1, limits.Components[component].Weight))
	}
	next := func(i int) int32 {
		if given[i] < len(lanes[i].Next) {
			return lanes[i].Next[given[i]]
		}
		return math.MaxInt32
	}
	before := func(i, j int) bool {
		x, y := &lanes[i], &lanes[j]
		if x.Batch == y.Batch {
			return cmp.Or(cmp.Compare(min(1, usage.pools[x.Pool].Stuck), min(1, usage.pools[y.Pool].Stuck)), cmp.Compare(next(i), next(j))) < 0
		}
		if x.Component != y.Component {
			return cmp.Or(cmp.Compare(share(x.Component), share(y.Component)),
				cmp.Compare(a.served[x.Component], a.served[y.Component]), cmp.Compare(x.Component, y.Component)) < 0
		}
		return cmp.Or(cmp.Compare(y.Priority, x.Priority), cmp.Compare(x.Live+givenToBatch[x.Batch], y.Live+givenToBatch[y.Batch]),
			x.LastServed.Compare(y.LastServed), cmp.Compare(x.Batch, y.Batch)) < 0
	}

	paused := map[string]bool{}
	for most > 0 {
		best := -1
		for i, lane := range lanes {
			if givenToBatch[lane.Batch] < lane.Room && (best < 0 || before(i, best)) &&
				!paused[lane.Component] && !resting[lane.Pool] && limits.HasRoom(usage, lane.Pool) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		lane := lanes[best]
		if limits.crowds(usage, lane.Pool) {
			// The scheduler is about to place the pool's pods or say why not. Until
			// then the slot stays free, or a lane with a lesser claim would take it.
			paused[lane.Component] = true
			if limits.MaxParallel > 0 && limits.Components[lane.Component].MaxParallel == 0 {
				break
			}
			continue
		}
		most--
		given[best]++
		givenToBatch[lane.Batch]++
		usage.Add(lane.Pool, Load{Live: 1, Unstarted: 1, Unplaced: 1})
		a.clock++
		a.served[lane.Component] = a.clock
	}

	var grants []Grant
	for i, jobs := range given {
		if jobs > 0 {
			grants = append(grants, Grant{Batch: lanes[i].Batch, Shape: lanes[i].Shape, Jobs: jobs})
		}
	}
	return grants
}
