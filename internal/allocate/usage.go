package allocate

import (
	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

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

// A Load counts live attempts. batch.StartDelayOf says what counts as which.
type Load struct {
	Live      int
	Unstarted int // no container has started
	Unplaced  int // no pod has a node, and others of its shape may fare the same
	Stuck     int // and the cluster has said why, as with Unschedulable
	Refused   int // and the reason is a quota, throttling or a missing permission

	Stalled int // no container has started, and something is known to be in the way, if only a missing image
}

func (l Load) plus(other Load) Load {
	l.Live += other.Live
	l.Unstarted += other.Unstarted
	l.Unplaced += other.Unplaced
	l.Stuck += other.Stuck
	l.Refused += other.Refused
	l.Stalled += other.Stalled
	return l
}

// An Account is what one budget is counted over: everything, one component, or one owner within a component.
type Account struct {
	Scope     api.BudgetScope
	Component string
	Owner     string
}

// accountsOf lists the accounts that a job counts in, from the narrowest to the widest.
func accountsOf(component, owner string) [3]Account {
	return [3]Account{ownerAccount(component, owner), componentAccount(component), globalAccount}
}

func ownerAccount(component, owner string) Account {
	return Account{Scope: api.BudgetScopeOwner, Component: component, Owner: owner}
}

func componentAccount(component string) Account {
	return Account{Scope: api.BudgetScopeComponent, Component: component}
}

var globalAccount = Account{Scope: api.BudgetScopeGlobal}

// holdings are what the live attempts of one account request.
type holdings struct {
	live int
	held batch.Demand

	// These are parts of held. See Load.
	unplaced  batch.Demand
	stalled   batch.Demand
	ofParents batch.Demand // see AddParent

	unplacedAttempts map[Pool]int
}

// Usage is the load of each pool, each component and the whole, and what each account holds. The zero value is no load.
type Usage struct {
	reservations reservations
	accounts     map[Account]holdings
	pools        map[Pool]Load
	fits         map[fit]Load
	components   map[string]Load
	total        Load
}

// Add counts more of an owner's attempts in a pool, which each request the same. A negative load takes them away.
// The owner and the demand may be left empty where no budget or share depends on them.
func (u *Usage) Add(pool Pool, owner string, each batch.Demand, load Load) {
	if u.pools == nil {
		u.accounts = map[Account]holdings{}
		u.pools = map[Pool]Load{}
		u.fits = map[fit]Load{}
		u.components = map[string]Load{}
	}
	u.pools[pool] = u.pools[pool].plus(load)
	u.fits[pool.fit()] = u.fits[pool.fit()].plus(load)
	u.components[pool.Component] = u.components[pool.Component].plus(load)
	u.total = u.total.plus(load)
	for _, account := range accountsOf(pool.Component, owner) {
		u.accounts[account] = u.accounts[account].plus(pool, each, load)
	}
}

// AddParent notes that a live job, which has been added, has children in the queue. It may not end before they have.
func (u *Usage) AddParent(component, owner string, demand batch.Demand) {
	for _, account := range accountsOf(component, owner) {
		if h, known := u.accounts[account]; known {
			h.ofParents.Add(demand, 1)
			u.accounts[account] = h
		}
	}
}

func (h holdings) plus(pool Pool, each batch.Demand, load Load) holdings {
	h.live += load.Live
	if len(each) == 0 {
		return h
	}
	h.held.Add(each, load.Live)
	if load.Stalled != 0 {
		h.stalled.Add(each, load.Stalled)
	}
	if load.Unplaced != 0 {
		h.unplaced.Add(each, load.Unplaced)
		if h.unplacedAttempts == nil {
			h.unplacedAttempts = map[Pool]int{}
		}
		h.unplacedAttempts[pool] += load.Unplaced
	}
	return h
}
