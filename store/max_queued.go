package store

// A submit or a scale-up checks its component's maxQueued twice. The first check takes no lock, and
// turns away what clearly does not fit before any row is written. But two callers could both pass it
// and exceed the limit together. So each checks again at its end, under a lock that lasts until it
// commits. Callers then wait for each other only there, and not while their rows are being copied.
const (
	// countWaiting counts the waiting jobs of the component $1.
	countWaiting = `SELECT coalesce(sum(waiting), 0)::bigint FROM component_counts WHERE component = $1`
	// lockQueue takes the lock for the second check of the component $1.
	lockQueue = `SELECT pg_advisory_xact_lock('component_counts'::regclass::oid::integer, hashtext($1))`
)

// checkQueue refuses more jobs if they would take the component past maxQueued. A maxQueued of 0 is no limit.
func checkQueue(component string, waiting, more, maxQueued int) error {
	if maxQueued > 0 && waiting+more > maxQueued {
		return refuse(QueueFull, "component %s has %d waiting jobs, and %d more would pass its maxQueued of %d",
			component, waiting, more, maxQueued)
	}
	return nil
}

// checkScaleUp makes the first check for jobs that the edit adds, and has saving make the second.
func (e *edit) checkScaleUp(component string, more, maxQueued int) error {
	check := func() error {
		waiting, err := column[int](e.tx, countWaiting, component)
		if err != nil {
			return err
		}
		return checkQueue(component, waiting[0], more, maxQueued)
	}
	e.finalCheck = func() error {
		e.queue(lockQueue, component)
		return check()
	}
	return check()
}
