package allocate

import (
	"slices"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
)

// oneSlot has the two ways to give a component a single slot. Under maxParallel, the queue is not read while that is held.
var oneSlot = map[string]ComponentLimits{
	"maxParallel": {MaxParallel: 1, ShareByOwner: true},
	"budget":      {Budget: batch.Demand{batch.ResourceJobs: 1}, ShareByOwner: true},
}

// A slotQueue plays the launches of a component that has one slot.
type slotQueue struct {
	limits       Limits
	allocator    Allocator
	reservations []Reservation
	holder       string // empty while the slot is free
}

func newSlotQueue(limits ComponentLimits) *slotQueue {
	return &slotQueue{limits: Limits{MaxStarting: 100, Components: map[string]ComponentLimits{"c": limits}}}
}

func ownersLane(owner string, key int64, submitted int64) Lane {
	demand := batch.Demand{batch.ResourceJobs: 1}
	return Lane{Pool: Pool{Component: "c"}, Batch: key, Owner: owner, Room: 5, Demand: demand, LastServed: time.Unix(submitted, 0)}
}

func (q *slotQueue) launch(lanes ...Lane) {
	usage := new(Usage)
	usage.Reserve(q.reservations)
	if q.holder != "" {
		usage.Add(Pool{Component: "c"}, q.holder, batch.Demand{batch.ResourceJobs: 1}, Load{Live: 1})
	}
	if !q.limits.HasFreeSlot(usage, "c") {
		lanes = nil
	}
	for _, grant := range q.allocator.Allocate(q.limits, usage, lanes, 1, true) {
		granted := slices.IndexFunc(lanes, func(lane Lane) bool { return lane.Batch == grant.Batch })
		q.holder = lanes[granted].Owner
	}
	q.reservations = usage.Reservations()
}

// handOn frees the slot, and gives its next holder.
func (q *slotQueue) handOn(lanes ...Lane) string {
	q.holder = ""
	q.launch(lanes...)
	return q.holder
}

func TestANewOwnerGoesBeforeOneThatHeldTheSlotWhileItWaited(t *testing.T) {
	for name, limits := range oneSlot {
		for _, firsts := range [][]Lane{
			{ownersLane("first", 1, 0)},
			{ownersLane("first", 1, 0), ownersLane("first", 2, 1)},
		} {
			q := newSlotQueue(limits)
			q.launch(firsts...)
			all := append(firsts, ownersLane("new", 3, 5))
			q.launch(all...)

			if next := q.handOn(all...); next != "new" {
				t.Errorf("under a %s, with %d batches, %q got the slot back", name, len(firsts), next)
			}
		}
	}
}

func TestOwnersThatComeBackWithOldBatchesPassNobodyWhoWaits(t *testing.T) {
	for name, limits := range oneSlot {
		q := newSlotQueue(limits)
		q.launch(ownersLane("x", 1, 0))
		waiting := ownersLane("waiting", 100, 50)

		// x and y have chains of batches, so each has a lane only while the other holds the slot.
		var holders []string
		for link := range int64(2) {
			returning := ownersLane("y", 2+link, 0)
			if q.holder == "y" {
				returning.Owner = "x"
			}
			q.launch(returning, waiting)
			holders = append(holders, q.handOn(returning, waiting))
		}

		if want := []string{"y", "waiting"}; !slices.Equal(holders, want) {
			t.Errorf("under a %s, the slot went to %q, want %q", name, holders, want)
		}
	}
}

func TestOwnersThatHaveJustFreedASlotAreNotTheFirstToBeRead(t *testing.T) {
	limits := Limits{MaxStarting: 100, Components: map[string]ComponentLimits{"c": {MaxParallel: 2, ShareByOwner: true}}}
	lanes := []Lane{ownersLane("a", 1, 0), ownersLane("b", 2, 0), ownersLane("c", 3, 0), ownersLane("d", 4, 0)}
	var allocator Allocator
	allocator.Allocate(limits, new(Usage), lanes[:2], 2, true)
	held := new(Usage)
	held.Add(Pool{Component: "c"}, "a", lanes[0].Demand, Load{Live: 1})
	held.Add(Pool{Component: "c"}, "b", lanes[1].Demand, Load{Live: 1})
	allocator.Allocate(limits, held, lanes, 2, true)

	first := allocator.FirstOwners(limits, new(Usage), "c", 2)
	if want := []string{"c", "d"}; !slices.Equal(first, want) {
		t.Errorf("the first owners are %q, want %q", first, want)
	}
}
