package store

import (
	"slices"

	"github.com/batchyard/batchyard/internal/allocate"
)

// The first lanes of a pool may all be one owner's. So where owners have
// shares or budgets of their own, the queue is read for each owner by itself.

// openByOwner is "room > 0", written so that only the index lanes_by_owner can serve it. With the
// other index, which has the same order, Postgres would pass over all other owners' lanes to find one's.
const openByOwner = `room + 0 > 0`

// loadLanesByOwner reads the first lanes of each shape, for each of the component's first owners.
func loadLanesByOwner(t *tx, read QueueRead, usage *allocate.Usage, component string) (lanes []allocate.Lane, err error) {
	var owners []string
	if read.FirstOwners != nil {
		owners = read.FirstOwners(usage, component)
	}
	someOwners := owners != nil
	if !someOwners {
		owners, err = loadWaitingOwners(t, component)
		if err != nil || len(owners) == 0 {
			return nil, err
		}
	}

	// The owners share the lanes that a pool would get. With two each, one with a single lane is known to have no more.
	perOwner := max(2, read.PerPool/len(owners))
	lanes, err = loadLanes(t, read, `
		WITH RECURSIVE shapes AS (
			SELECT first.* FROM unnest($4::text[]) o (owner), LATERAL (
				SELECT owner, shape FROM lanes
				WHERE `+openByOwner+` AND component = $3 AND owner = o.owner
				ORDER BY shape
				LIMIT 1) first
			UNION ALL
			SELECT next.* FROM shapes s, LATERAL (
				SELECT owner, shape FROM lanes
				WHERE `+openByOwner+` AND component = $3 AND owner = s.owner AND shape > s.shape
				ORDER BY shape
				LIMIT 1) next)
		SELECT l.* FROM shapes s, LATERAL (
			SELECT * FROM lanes
			WHERE `+openByOwner+` AND component = $3 AND owner = s.owner AND shape = s.shape AND `+notPassedOver+`
			ORDER BY priority DESC, live, turn, batch
			LIMIT $5) l`,
		component, owners, perOwner)
	if err != nil {
		return nil, err
	}

	markLastOfOwners(lanes, perOwner)
	if someOwners {
		markLastOwner(lanes, owners)
	}
	return lanes, nil
}

// loadWaitingOwners lists the owners that have a lane with room, in the way of loadOpenPools.
func loadWaitingOwners(t *tx, component string) ([]string, error) {
	return column[string](t, `
		WITH RECURSIVE owners AS (
			(SELECT owner FROM lanes WHERE `+openByOwner+` AND component = $1 ORDER BY owner LIMIT 1)
			UNION ALL
			SELECT next.* FROM owners o, LATERAL (
				SELECT owner FROM lanes
				WHERE `+openByOwner+` AND component = $1 AND owner > o.owner
				ORDER BY owner
				LIMIT 1) next)
		SELECT * FROM owners`,
		component)
}

// markLastOfOwners marks each lane after which an owner's lanes of a shape were cut off.
func markLastOfOwners(lanes []allocate.Lane, perOwner int) {
	type group struct {
		owner string
		shape int64
	}
	counts := map[group]int{}
	for i := range lanes {
		g := group{owner: lanes[i].Owner, shape: lanes[i].Shape}
		counts[g]++
		lanes[i].LastOfOwnerRead = counts[g] == perOwner
	}
}

// markLastOwner marks a lane of the last of the owners that has any.
func markLastOwner(lanes []allocate.Lane, owners []string) {
	for _, owner := range slices.Backward(owners) {
		if i := slices.IndexFunc(lanes, func(lane allocate.Lane) bool { return lane.Owner == owner }); i >= 0 {
			lanes[i].LastOwnerRead = true
			return
		}
	}
}
