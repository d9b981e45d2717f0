package allocate

import "github.com/batchyard/batchyard/internal/batch"

// A Pool is the jobs of one component that have one shape. They fit the same
// nodes and use the same image, so they tend to start or be stuck together.
type Pool struct {
	Component string
	Shape     int64
}

// A fit is the pools of one component whose pods fit the same nodes, whatever their images.
type fit struct {
	component string
	nodes     int32
}

func (p Pool) fit() fit { return fit{component: p.Component, nodes: batch.FitOf(p.Shape)} }

// A Load counts live attempts. Each count is a part of the one before. batch.StartDelayOf says what counts as which.
type Load struct {
	Live      int
	Unstarted int // no container has started
	Unplaced  int // no pod has a node, and others of its shape may fare the same
	Stuck     int // and the cluster has said why, as with Unschedulable
	Refused   int // and the reason is a quota, throttling or a missing permission
}

func (l Load) plus(other Load) Load {
	l.Live += other.Live
	l.Unstarted += other.Unstarted
	l.Unplaced += other.Unplaced
	l.Stuck += other.Stuck
	l.Refused += other.Refused
	return l
}

// Usage is the load of each pool, each component and the whole. The zero value is no load.
type Usage struct {
	pools      map[Pool]Load
	fits       map[fit]Load
	components map[string]Load
	total      Load
}

// Add counts more load in a pool.
func (u *Usage) Add(pool Pool, load Load) {
	if u.pools == nil {
		u.pools = map[Pool]Load{}
		u.fits = map[fit]Load{}
		u.components = map[string]Load{}
	}
	u.pools[pool] = u.pools[pool].plus(load)
	u.fits[pool.fit()] = u.fits[pool.fit()].plus(load)
	u.components[pool.Component] = u.components[pool.Component].plus(load)
	u.total = u.total.plus(load)
}
