package launch

import (
	"time"

	"github.com/batchyard/batchyard/internal/allocate"
)

// With many owners, a launch reads only the lanes of those that are first in line, so that it takes no longer than
// with few. Now and then one reads them all. That finds the owners that have begun to wait, and the jobs that
// can pass those at the front because they need something else.

const (
	// ownersPerRead is how many of a component's owners an ordinary launch reads. More free slots than that take more launches.
	ownersPerRead = 12

	// restPerFullRead times what reading all owners took is the rest before they are read again.
	// So that takes 1% of the time, for each component that has many.
	restPerFullRead = 100
	// longestRest bounds how long a new owner goes unseen, even after a read that was held up.
	longestRest = 5 * time.Second
)

// ownersToRead gives store.QueueRead's FirstOwners, which gives nil when it is time to read all of a component's.
// unable is the number of batches that are known to be unable to start a job.
func (l *Launcher) ownersToRead(limits allocate.Limits, unable int, now time.Time) func(*allocate.Usage, string) []string {
	// Those batches could be all that the first owners have, and then nobody would be served.
	mayFindNothing := unable >= ownersPerRead
	return func(usage *allocate.Usage, component string) []string {
		if mayFindNothing || l.fullReadIsDue(component, now) {
			return nil
		}
		return l.allocator.FirstOwners(limits, usage, component, ownersPerRead)
	}
}

func (l *Launcher) fullReadIsDue(component string, now time.Time) bool {
	return !now.Before(l.nextFullRead[component])
}

// noteFullReads is called once the lanes have been read and judged. A component that
// had no free slot has no lanes among them, so its full read stays due until it has one.
func (l *Launcher) noteFullReads(lanes []allocate.Lane, began time.Time) {
	took := l.Clock.Since(began)
	next := l.Clock.Now().Add(min(took*restPerFullRead, longestRest))
	for i := range lanes {
		component := lanes[i].Component
		if l.fullReadIsDue(component, began) {
			l.nextFullRead[component] = next
		}
	}
}
