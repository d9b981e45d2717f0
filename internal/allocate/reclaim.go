package allocate

import (
	"cmp"
	"slices"
	"time"
)

// leastTurn is how long runners keep their slots against a claim that is only as good as theirs.
// Without it, two equal batches would hand an odd slot back and forth, and start a pod for each job.
const leastTurn = 10 * time.Second

// A Crew is one batch's runners of one shape. A job in a pod of its own frees its slot when it ends,
// and the allocator then gives it out afresh. A runner keeps its slot from job to job, so it must be told to go.
type Crew struct {
	Pool
	Batch    int64
	Priority int32
	Live     int // the slots of the whole batch

	Serving    int
	Leaving    int // these will free their slots in any case
	LastJoined time.Time
}

// A Cap is the most runners that a crew may keep.
type Cap struct {
	Batch int64
	Shape int64
	Keep  int
}

// Reclaim says which crews hold slots that Allocate would give to others, if they were free.
// Each lane's Room must count only jobs that are really queued. It changes the usage.
//
// It plays through what is about to happen. The runners that are leaving go. Then, for as long as a lane
// is first in line, it takes a free slot or else that of the runner with the weakest claim, if that is weaker than its own.
func Reclaim(limits Limits, usage *Usage, lanes []Lane, crews []Crew, now time.Time) []Cap {
	r := reclaim{
		round: round{
			allocator:    &Allocator{},
			limits:       limits,
			usage:        usage,
			lanes:        lanes,
			givenToLane:  make([]int, len(lanes)),
			givenToBatch: map[int64]int{},
		},
		crews: crews,
		taken: make([]int, len(crews)),
		now:   now,
	}
	for _, crew := range crews {
		r.move(crew.Pool, crew.Batch, -crew.Leaving)
	}
	r.enforceLimits()

	waiting := make([]int, len(lanes))
	for i := range lanes {
		waiting[i] = i
	}
	for len(waiting) > 0 {
		first := slices.MinFunc(waiting, r.compareLanes)
		if !r.findSlotFor(first) {
			waiting = slices.DeleteFunc(waiting, func(i int) bool { return i == first })
		}
	}

	var caps []Cap
	for i, crew := range crews {
		if r.taken[i] > 0 {
			caps = append(caps, Cap{Batch: crew.Batch, Shape: crew.Shape, Keep: crew.Serving - r.taken[i]})
		}
	}
	return caps
}

// A reclaim is the state of one call of Reclaim. Its methods name a crew by its index in crews.
type reclaim struct {
	round
	crews []Crew
	taken []int // from each crew
	now   time.Time
}

// move adds slots to a batch, or takes them away.
func (r *reclaim) move(pool Pool, batch int64, slots int) {
	r.usage.Add(pool, Load{Live: slots})
	r.givenToBatch[batch] += slots
}

func (r *reclaim) takeFrom(i int) {
	r.taken[i]++
	r.move(r.crews[i].Pool, r.crews[i].Batch, -1)
}

func (r *reclaim) compareLanes(i, j int) int {
	if r.goesBefore(i, j) {
		return -1
	}
	return +1
}

// enforceLimits takes the slots that are over a limit, as they are after it has been lowered.
func (r *reclaim) enforceLimits() {
	over := func(live, limit int) bool { return limit > 0 && live > limit }
	for {
		i, found := r.weakest(func(crew Crew) bool {
			overOwn := over(r.usage.components[crew.Component].Live, r.limits.Components[crew.Component].MaxParallel)
			return overOwn || over(r.usage.total.Live, r.limits.MaxParallel)
		})
		if !found {
			return
		}
		r.takeFrom(i)
	}
}

// findSlotFor gives the lane one more slot, and reports whether it could.
func (r *reclaim) findSlotFor(index int) bool {
	lane := &r.lanes[index]
	if r.givenToLane[index] >= lane.Room {
		return false
	}

	if !r.limits.HasRoom(r.usage, lane.Pool) {
		i, found := r.weakest(func(crew Crew) bool { return r.yields(crew, lane) })
		if !found {
			return false
		}
		r.takeFrom(i)
	}
	r.givenToLane[index]++
	r.move(lane.Pool, lane.Batch, +1)
	return true
}

// yields reports whether the lane would get the slot of one of the crew's runners, and could use it.
func (r *reclaim) yields(crew Crew, lane *Lane) bool {
	if crew.Batch == lane.Batch {
		return false
	}
	r.move(crew.Pool, crew.Batch, -1)
	defer r.move(crew.Pool, crew.Batch, +1)
	if !r.limits.HasRoom(r.usage, lane.Pool) {
		return false
	}

	order := r.compareStandings(r.standingOfLane(lane), r.standingOfCrew(crew))
	turnIsOver := r.now.Sub(crew.LastJoined) >= leastTurn
	return order < 0 || (order == 0 && turnIsOver)
}

// weakest finds the crew that is last in line, among those that pass and have a runner left.
func (r *reclaim) weakest(passes func(Crew) bool) (index int, found bool) {
	for i, crew := range r.crews {
		if r.taken[i] == crew.Serving || !passes(crew) {
			continue
		}
		if !found || r.compareStandings(r.standingOfCrew(crew), r.standingOfCrew(r.crews[index])) > 0 {
			index = i
			found = true
		}
	}
	return index, found
}

// A standing is what Allocate goes by, apart from the times that break a tie.
type standing struct {
	component string
	priority  int32
	live      int
}

func (r *reclaim) standingOfLane(lane *Lane) standing {
	return standing{component: lane.Component, priority: lane.Priority, live: lane.Live + r.givenToBatch[lane.Batch]}
}

func (r *reclaim) standingOfCrew(crew Crew) standing {
	return standing{component: crew.Component, priority: crew.Priority, live: crew.Live + r.givenToBatch[crew.Batch]}
}

// compareStandings is negative if x goes first.
func (r *reclaim) compareStandings(x, y standing) int {
	if x.component != y.component {
		return cmp.Compare(r.livePerWeight(x.component), r.livePerWeight(y.component))
	}
	return cmp.Or(cmp.Compare(y.priority, x.priority), cmp.Compare(x.live, y.live))
}

// Binding reports whether a maxParallel has been reached. Until then, no runner is in anyone's way.
func (l Limits) Binding(u *Usage) bool {
	for name, load := range u.components {
		if reached(load.Live, l.Components[name].MaxParallel) {
			return true
		}
	}
	return reached(u.total.Live, l.MaxParallel)
}

// HasMaxParallel reports whether there is any such limit to reach.
func (l Limits) HasMaxParallel() bool {
	for _, component := range l.Components {
		if component.MaxParallel > 0 {
			return true
		}
	}
	return l.MaxParallel > 0
}
