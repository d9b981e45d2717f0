package allocate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/batchyard/batchyard/internal/batch"
)

// These tests play the launcher against random queues, one tick at a time.

type playedJob struct {
	demand batch.Demand
	ticks  int
}

// A playedBatch has one lane. If it is endless, each job that starts is replaced by its like.
type playedBatch struct {
	Lane
	queued      []playedJob
	endless     bool
	maxParallel int
	arrives     int
}

type playedAttempt struct {
	playedJob
	batch *playedBatch
	ends  int
}

type play struct {
	t      *testing.T
	random *rand.Rand
	limits Limits

	allocator    *Allocator
	reservations []Reservation
	batches      []*playedBatch
	live         []playedAttempt
	now          int
}

var playedResources = []string{"cpu", "gpu", batch.ResourceJobs}

func newPlay(t *testing.T, seed uint64) *play {
	p := &play{t: t, random: rand.New(rand.NewPCG(seed, 0)), allocator: new(Allocator)}
	p.limits = Limits{Budget: p.randomBudget(), MaxParallel: p.maybe(10), Components: map[string]ComponentLimits{}}
	for _, name := range []string{"a", "b"} {
		p.limits.Components[name] = ComponentLimits{
			Budget:       p.randomBudget(),
			OwnerBudget:  p.randomBudget(),
			MaxParallel:  p.maybe(8),
			Weight:       1 + p.random.IntN(3),
			ShareByOwner: p.random.IntN(2) == 0,
		}
	}
	return p
}

// maybe gives 0 half of the time, and otherwise a number up to most.
func (p *play) maybe(most int) int { return p.random.IntN(2) * (1 + p.random.IntN(most)) }

func (p *play) randomBudget() batch.Demand {
	budget := batch.Demand{}
	for _, resource := range playedResources {
		if p.random.IntN(3) == 0 {
			budget[resource] = float64(4 + p.random.IntN(8))
		}
	}
	return budget
}

// addBatch adds a batch whose jobs need up to most of each resource.
func (p *play) addBatch(owner string, most int) *playedBatch {
	b := &playedBatch{arrives: p.random.IntN(20), maxParallel: p.maybe(3)}
	b.Batch = int64(len(p.batches) + 1)
	b.Component = []string{"a", "b"}[p.random.IntN(2)]
	b.Owner = owner
	size := batch.Demand{batch.ResourceJobs: 1}
	for _, resource := range []string{"cpu", "gpu"} {
		if amount := p.maybe(most); amount > 0 {
			size[resource] = float64(amount)
		}
	}
	b.Shape = int64(size["cpu"]*100 + size["gpu"])
	for range 1 + p.random.IntN(4) {
		b.queued = append(b.queued, playedJob{demand: size, ticks: 1 + p.random.IntN(7)})
	}
	p.batches = append(p.batches, b)
	return b
}

func (p *play) usage() *Usage {
	usage := new(Usage)
	usage.Reserve(p.reservations)
	for _, a := range p.live {
		usage.Add(a.batch.Pool, a.batch.Owner, a.demand, Load{Live: 1})
	}
	return usage
}

// lanes reads the queue as the store does. Unless all is set, it reads only the first two owners of a component.
func (p *play) lanes(usage *Usage, all bool) []Lane {
	var lanes []Lane
	for _, b := range p.batches {
		lane := b.Lane
		lane.Room = len(b.queued)
		if b.maxParallel > 0 {
			lane.Room = min(lane.Room, b.maxParallel-b.Live)
		}
		if b.arrives > p.now || lane.Room <= 0 {
			continue
		}
		if p.limits.Budgeted(b.Component) {
			lane.Demand = b.queued[0].demand
		}
		first := p.allocator.FirstOwners(p.limits, usage, b.Component, 2)
		if !all && first != nil {
			if !slices.Contains(first, b.Owner) && usage.reservations.of(&lane) == nil {
				continue
			}
			lane.LastOwnerRead = b.Owner == first[1]
		}
		lanes = append(lanes, lane)
	}
	return lanes
}

// tick ends the attempts whose time has come, and launches until nothing more starts.
func (p *play) tick() {
	p.now++
	p.live = slices.DeleteFunc(p.live, func(a playedAttempt) bool {
		if a.ends <= p.now {
			p.changeLive(a.batch, -1)
		}
		return a.ends <= p.now
	})
	for p.launch(p.now%3 == 0) {
		p.checkLimits()
	}
}

func (p *play) changeLive(b *playedBatch, by int) {
	b.Live += by
	b.LastServed = b.LastServed.AddDate(p.now+1-b.LastServed.Year(), 0, 0)
}

func (p *play) launch(readAll bool) (started bool) {
	usage := p.usage()
	grants := p.allocator.Allocate(p.limits, usage, p.lanes(usage, readAll), 1+p.random.IntN(10), true)
	p.reservations = usage.Reservations()
	for _, grant := range grants {
		b := p.batches[grant.Batch-1]
		for range grant.Jobs {
			job := b.queued[0]
			b.queued = b.queued[1:]
			if b.endless {
				b.queued = append(b.queued, job)
			}
			p.live = append(p.live, playedAttempt{playedJob: job, batch: b, ends: p.now + job.ticks})
			p.changeLive(b, +1)
		}
	}
	return len(grants) > 0
}

// checkLimits adds up the live attempts by itself.
func (p *play) checkLimits() {
	check := func(what string, budget batch.Demand, maxParallel int, counts func(*playedBatch) bool) {
		held := batch.Demand{}
		for _, a := range p.live {
			if counts(a.batch) {
				held.Add(a.demand, 1)
			}
		}
		if !budget.Covers(held) || maxParallel > 0 && held[batch.ResourceJobs] > float64(maxParallel) {
			p.t.Fatalf("%s holds %v, with the budget %v and the maxParallel %d", what, held, budget, maxParallel)
		}
	}
	check("the whole", p.limits.Budget, p.limits.MaxParallel, func(*playedBatch) bool { return true })
	for _, b := range p.batches {
		own := p.limits.Components[b.Component]
		check(b.Component, own.Budget, own.MaxParallel, func(other *playedBatch) bool { return other.Component == b.Component })
		check(b.Owner, own.OwnerBudget, 0, func(other *playedBatch) bool { return other.Component == b.Component && other.Owner == b.Owner })
	}
}

// firstUnstarted finds a batch that is not endless, and has a queued job that fits the budgets.
func (p *play) firstUnstarted() *playedBatch {
	for _, b := range p.batches {
		if b.endless || len(b.queued) == 0 {
			continue
		}
		own := p.limits.Components[b.Component]
		demand := b.queued[0].demand
		if p.limits.Budget.Covers(demand) && own.Budget.Covers(demand) && own.OwnerBudget.Covers(demand) {
			return b
		}
	}
	return nil
}

func (p *play) runUntilAllHaveStarted(eachTick func()) {
	for p.firstUnstarted() != nil {
		if p.now == 2000 {
			p.t.Fatalf("%+v has not started under %+v, with %+v", *p.firstUnstarted(), p.limits, p.reservations)
		}
		eachTick()
		p.tick()
	}
}

func forSeeds(t *testing.T, test func(p *play)) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(newPlay(t, seed)) })
	}
}

func TestNoBudgetIsPassedAndEveryJobThatFitsStartsThroughFailovers(t *testing.T) {
	forSeeds(t, func(p *play) {
		for range 14 {
			b := p.addBatch(fmt.Sprint("owner ", p.random.IntN(5)), 10)
			b.Priority = int32(p.random.IntN(3))
			b.OfLiveParent = p.random.IntN(10) == 0
		}
		p.runUntilAllHaveStarted(func() {
			if p.random.IntN(10) == 0 {
				p.allocator = new(Allocator)
			}
		})
	})
}

func TestEndlessSmallJobsStarveNoLargeOne(t *testing.T) {
	forSeeds(t, func(p *play) {
		// The streams could keep these CPUs busy for ever, and the large jobs need most of them.
		p.limits.Budget = batch.Demand{"cpu": 8}
		for range 6 {
			b := p.addBatch(fmt.Sprint("stream ", p.random.IntN(4)), 2)
			b.queued[0].demand["cpu"] = 1
			b.endless = true
		}
		for range 4 {
			b := p.addBatch(fmt.Sprint("owner ", p.random.IntN(3)), 6)
			b.queued[0].demand["cpu"] = float64(5 + p.random.IntN(4))
		}
		p.runUntilAllHaveStarted(func() {})
	})
}

func TestOwnersWithEndlessWorkHoldEqualDominantShares(t *testing.T) {
	budget := batch.Demand{"cpu": 100, "gpu": 100}
	for seed := range uint64(10) {
		p := newPlay(t, seed)
		p.limits = Limits{Components: map[string]ComponentLimits{"a": {Budget: budget, ShareByOwner: true}}}
		for owner, batches := range []int{1, 4, 20} {
			for range batches {
				b := p.addBatch(fmt.Sprint(owner), 2)
				size := batch.Demand{"cpu": 2, "gpu": float64(owner + 1), batch.ResourceJobs: 1}
				b.queued = []playedJob{{demand: size, ticks: 2 + p.random.IntN(5)}, {demand: size, ticks: 3}}
				b.Component = "a"
				b.Priority = int32(owner)
				b.maxParallel = 0
				b.endless = true
			}
		}
		for p.now < 40 {
			p.tick()
		}

		usage := p.usage()
		var shares []float64
		for owner := range 3 {
			shares = append(shares, p.limits.ownerStanding(usage, "a", fmt.Sprint(owner)).share)
		}
		if slices.Max(shares)-slices.Min(shares) > 0.04 || slices.Min(shares) < 0.35 {
			t.Errorf("seed %d: the shares are %v", seed, shares)
		}
	}
}

func TestSmallAndLargeJobsKeepTheBudgetBusyAndShareItToWithinOneJob(t *testing.T) {
	for _, byOwner := range []bool{true, false} {
		for _, large := range []float64{2, 3, 4, 6, 8} {
			p := newPlay(t, 0)
			p.limits = Limits{Components: map[string]ComponentLimits{"a": {Budget: batch.Demand{"gpu": 8}, ShareByOwner: byOwner}}}
			for _, gpus := range []float64{1, large} {
				b := &playedBatch{Lane: laneOf(int64(len(p.batches)+1), fmt.Sprint(gpus), nil, 0), endless: true}
				for range 9 {
					b.queued = append(b.queued, playedJob{demand: needs(0, gpus), ticks: 9 + p.random.IntN(3)})
				}
				p.batches = append(p.batches, b)
			}

			const ticks = 400
			var mean [2]float64
			for range ticks {
				p.tick()
				for _, a := range p.live {
					mean[a.batch.Batch-1] += a.demand["gpu"] / ticks
				}
			}
			t.Logf("by owner %v, sizes 1 and %v: %.2f", byOwner, large, mean)
			if mean[0]+mean[1] < 7 || min(mean[0], mean[1]) < max(1.9, 4-large/2) {
				t.Errorf("by owner %v, jobs of 1 and %v GPUs hold %.2f on average", byOwner, large, mean)
			}
		}
	}
}
