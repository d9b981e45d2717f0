package allocate

import (
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A large job would never start if small ones took each bit of room as it came free. So when the job that is
// first in line does not fit, what it needs is kept for it, and those behind it may use only the rest.
//
// At first a reservation lasts for one round, and a job with a better claim can come and take its place. It lasts
// until its own job starts once it has held back a job that would have fitted, or a smaller job has overtaken it.
// Otherwise the others could get ahead each time that their shares had fallen, and the large job would never fit.

// A Reservation is room that is kept for the next job of a lane. It is a stored format.
type Reservation struct {
	Batch     int64        `json:"batch"`
	Shape     int64        `json:"shape"`
	Component string       `json:"component"`
	Owner     string       `json:"owner,omitempty"`
	Demand    batch.Demand `json:"demand"`

	// Scope is that of the widest budget in which the room is kept. A job
	// that waits for its owner's budget keeps nothing from other owners.
	Scope api.BudgetScope `json:"scope"`
	// Lasting means that it outlives the round.
	Lasting bool `json:"lasting"`
}

func (r *Reservation) isFor(lane *Lane) bool { return r.Batch == lane.Batch && r.Shape == lane.Shape }

// keepsRoomIn reports whether the reservation counts in an account.
func (r *Reservation) keepsRoomIn(account Account) bool {
	for _, own := range accountsOf(r.Component, r.Owner) {
		if own == account {
			return true
		}
		if own.Scope == r.Scope {
			break
		}
	}
	return false
}

// reservationsAheadOf gives those that the lane must respect. A lane with one of its own respects only older ones.
// The children of live jobs respect none, since the large job may be waiting for the room that their parents hold.
func (u *Usage) reservationsAheadOf(lane *Lane) []Reservation {
	if lane.OfLiveParent {
		return nil
	}
	if own := u.reservationOf(lane); own >= 0 {
		return u.Reservations[:own]
	}
	return u.Reservations
}

// reservationOf gives the index of the lane's reservation, or -1.
func (u *Usage) reservationOf(lane *Lane) int {
	for i := range u.Reservations {
		if u.Reservations[i].isFor(lane) {
			return i
		}
	}
	return -1
}

func (u *Usage) cancelReservation(lane *Lane) {
	if own := u.reservationOf(lane); own >= 0 {
		u.Reservations = slices.Delete(u.Reservations, own, own+1)
	}
}

// keptAheadOf adds up how much of a resource is kept from the lane in an account.
func (u *Usage) keptAheadOf(lane *Lane, account Account, resource string) float64 {
	var kept float64
	ahead := u.reservationsAheadOf(lane)
	for i := range ahead {
		if ahead[i].keepsRoomIn(account) {
			kept += ahead[i].Demand[resource]
		}
	}
	return kept
}

// renewReservations drops those whose jobs have left the queue or have lost their claim, and brings the rest up to date.
func (l Limits) renewReservations(u *Usage, lanes []Lane) {
	earlier := u.Reservations
	u.Reservations = nil
	for _, reservation := range earlier {
		i := slices.IndexFunc(lanes, func(lane Lane) bool { return reservation.isFor(&lane) })
		if i < 0 {
			continue
		}
		lane := &lanes[i]
		shortages := l.shortagesOf(u, lane)
		if l.worthWaitingFor(u, lane, shortages) && !l.outranked(u, lane, shortages, lanes) {
			reservation.Demand = lane.Demand
			u.Reservations = append(u.Reservations, reservation)
		}
	}
}

// worthWaitingFor reports whether the lane's job will start once enough of the running ones have ended. No room stands
// idle for a job that is too large, that needs what stalled attempts hold, or whose like the cluster is not placing.
func (l Limits) worthWaitingFor(u *Usage, lane *Lane, shortages []shortage) bool {
	return l.HasRoom(u, lane.Pool) && u.pools[lane.Pool].Stuck == 0 && !slices.ContainsFunc(shortages, shortage.mayNotEnd)
}

// outranked reports whether a job of a higher priority needs what the lane is short of, and could use it.
func (l Limits) outranked(u *Usage, lane *Lane, shortages []shortage, lanes []Lane) bool {
	for i := range lanes {
		other := &lanes[i]
		if other.Priority <= lane.Priority || other.Component != lane.Component {
			continue
		}
		if l.Components[lane.Component].ShareByOwner && other.Owner != lane.Owner {
			continue
		}
		needsTheSame := slices.ContainsFunc(shortages, func(s shortage) bool {
			return other.Demand[s.resource] > 0 && (s.Scope != api.BudgetScopeOwner || other.Owner == lane.Owner)
		})
		if needsTheSame && l.worthWaitingFor(u, other, l.shortagesOf(u, other)) {
			return true
		}
	}
	return false
}

// wait deals with a lane that is first in line, and whose job does not fit.
func (r *round) wait(p *place, shortages []shortage) {
	wouldHaveFitted := !slices.ContainsFunc(shortages, func(s shortage) bool { return !s.dueToReservations() })
	if wouldHaveFitted {
		r.usage.makeReservationsLast(p.Lane, shortages)
	}

	// Only the first job to be short of something keeps room. If a thousand that wait for GPUs
	// each kept their CPUs too, there would be none left for the jobs that need no GPU.
	scope := shortages[0].Scope
	isFirst := !slices.ContainsFunc(shortages, func(s shortage) bool { return s.Scope == scope && s.awaited() })
	if isFirst && r.limits.worthWaitingFor(r.usage, p.Lane, shortages) {
		r.usage.reserve(p.Lane, scope, r.overtaken(p, shortages))
	}
}

// overtaken reports whether a smaller job has just taken some of what the lane is short of, and with that has no better claim than the lane.
func (r *round) overtaken(p *place, shortages []shortage) bool {
	for _, other := range r.served {
		if compareClaims(other, p) < 0 {
			continue
		}
		accounts := accountsOf(other.Component, other.Owner)
		for _, s := range shortages {
			took := other.Demand[s.resource]
			if took > 0 && took < s.need && slices.Contains(accounts[:], s.Account) {
				return true
			}
		}
	}
	return false
}

// makeReservationsLast marks those that cause the shortages.
func (u *Usage) makeReservationsLast(lane *Lane, shortages []shortage) {
	ahead := u.reservationsAheadOf(lane)
	for i := range ahead {
		for _, s := range shortages {
			if ahead[i].keepsRoomIn(s.Account) && ahead[i].Demand[s.resource] > 0 {
				ahead[i].Lasting = true
			}
		}
	}
}

// reserve keeps room for the lane's job. A reservation that the lane has in a narrower budget is widened, and is then the newest.
func (u *Usage) reserve(lane *Lane, scope api.BudgetScope, lasting bool) {
	reservation := Reservation{
		Batch:     lane.Batch,
		Shape:     lane.Shape,
		Component: lane.Component,
		Owner:     lane.Owner,
		Demand:    lane.Demand,
		Scope:     scope,
		Lasting:   lasting,
	}
	if i := u.reservationOf(lane); i >= 0 {
		earlier := u.Reservations[i]
		if !reservation.widerThan(earlier) {
			return
		}
		reservation.Lasting = lasting || earlier.Lasting
		u.cancelReservation(lane)
	}
	u.Reservations = append(u.Reservations, reservation)
}

func (r *Reservation) widerThan(other Reservation) bool {
	narrowToWide := []api.BudgetScope{api.BudgetScopeOwner, api.BudgetScopeComponent, api.BudgetScopeGlobal}
	return slices.Index(narrowToWide, r.Scope) > slices.Index(narrowToWide, other.Scope)
}
