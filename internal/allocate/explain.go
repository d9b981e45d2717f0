package allocate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// Explain says which limit keeps a job from starting. It returns the zero Cause if none does.
// The job is given as a lane of which it is the first.
func (l Limits) Explain(usage *Usage, job Lane) batch.Cause {
	l.place(usage, &job, nil)
	shortages := l.shortagesOf(usage, &job)
	if i := slices.IndexFunc(shortages, shortage.neverFits); i >= 0 {
		const advice = " It waits until the budget is raised, or it is restarted with less."
		return batch.Cause{Reason: shortages[i].reason(), Message: "The job " + shortages[i].excessInWords() + "." + advice}
	}

	reason := l.limitReason(usage, job.Pool)
	_, holdsEnoughUnplaced := l.unplacedBudgetCap(usage, &job)
	switch {
	case reason == batch.ReasonComponentMaxParallel:
		limit := l.Components[job.Component].MaxParallel
		return batch.Cause{Reason: reason, Message: fmt.Sprintf("Component %s is at its maxParallel of %d.", job.Component, limit)}
	case reason == batch.ReasonGlobalMaxParallel:
		return batch.Cause{Reason: reason, Message: fmt.Sprintf("All components together are at their maxParallel of %d.", l.MaxParallel)}
	case reason == batch.ReasonClusterMaxParallel:
		message := fmt.Sprintf("Cluster %s is at its maxParallel of %d.", job.Cluster, l.Clusters[job.Cluster].MaxParallel)
		return batch.Cause{Reason: reason, Message: message + l.noOtherClusterInWords(&job)}
	case shortages != nil && shortages[0].Scope == api.BudgetScopeCluster:
		cause := shortages[0].cause()
		cause.Message += l.noOtherClusterInWords(&job)
		return cause
	case shortages != nil:
		return shortages[0].cause()
	case reason == batch.ReasonMaxStarting, holdsEnoughUnplaced:
		return l.maxStartingCause(usage, job.Pool)
	default:
		return batch.Cause{}
	}
}

func (l Limits) noOtherClusterInWords(job *Lane) string {
	if len(l.choicesOf(job)) == 1 {
		return ""
	}
	return " No other cluster of the component can take the job now."
}

// ExplainNoCluster says why no cluster is open to a job. It returns the zero Cause if one is, however full.
func (l Limits) ExplainNoCluster(usage *Usage, job Lane) batch.Cause {
	l.place(usage, &job, nil)
	switch {
	case !l.lists(job.Component, job.Cluster):
		const format = "The job asks for cluster %s, which component %s no longer lists. " +
			"It waits until that is put back, or it is restarted with another cluster."
		return batch.Cause{Reason: batch.ReasonClusterUnavailable, Message: fmt.Sprintf(format, job.Cluster, job.Component)}
	case l.Clusters[job.Cluster].Drain:
		message := fmt.Sprintf("Cluster %s is being drained, and takes no new jobs.", job.Cluster)
		return batch.Cause{Reason: batch.ReasonClusterDraining, Message: message + l.noOtherClusterInWords(&job)}
	case usage.Clusters.Health[job.Cluster].Outage != "":
		return batch.ClusterOutageCause(job.Cluster, usage.Clusters.Health[job.Cluster].Outage)
	default:
		return batch.Cause{}
	}
}

// PossibleReasons lists those that Explain may give for some job of the pool, with Queued in the place of none.
// The pool's cluster plays no part, since each job may ask for another.
func (l Limits) PossibleReasons(usage *Usage, pool Pool) []string {
	var reasons []string
	for _, cluster := range l.choicesOf(&Lane{Pool: pool}) {
		pool.Cluster = cluster
		reasons = append(reasons, l.possibleReasonsInCluster(usage, pool)...)
	}
	return reasons
}

func (l Limits) possibleReasonsInCluster(usage *Usage, pool Pool) []string {
	reasons := []string{cmp.Or(l.limitReason(usage, pool), batch.ReasonQueued)}
	if !l.Budgeted(pool.Component) {
		return reasons
	}
	// Whether a budget is in the way depends on each job's owner and exact demand.
	if usage.pools[pool].Unplaced > 0 {
		reasons = append(reasons, batch.ReasonMaxStarting)
	}
	for _, b := range l.budgetsOf(pool, "") {
		// Where there is any budget, a reservation may keep the last slot under a maxParallel.
		if len(b.most) > 0 || b.maxParallel > 0 {
			reasons = append(reasons, shortage{Account: b.Account}.reason())
		}
	}
	return reasons
}

func (l Limits) maxStartingCause(usage *Usage, pool Pool) batch.Cause {
	const format = "%d jobs %s are waiting for the cluster to start them. Their reasons say why."
	message := fmt.Sprintf(format, usage.pools[pool].Unstarted, "like this one")
	if l.atComponentStartingCap(usage, pool) {
		message = fmt.Sprintf(format, usage.siblings[pool.siblings()].Unstarted, "of this component")
	}
	return batch.Cause{Reason: batch.ReasonMaxStarting, Message: message}
}

// Excess says why a job can never fit the component's budgets, as in "needs 16 of …". It is empty if the job can.
// pin is the cluster that the job asks for, if any.
func (l Limits) Excess(component, pin string, demand batch.Demand) string {
	job := &Lane{Pool: Pool{Component: component}, Pin: pin, Demand: demand}
	choices := l.choicesOf(job)
	var first shortage
	for _, cluster := range slices.Backward(choices) {
		job.Cluster = cluster
		shortages := l.shortagesOf(&Usage{}, job)
		if shortages == nil {
			return ""
		}
		first = shortages[0]
	}
	if first.Scope == api.BudgetScopeCluster && len(choices) > 1 {
		return first.excessInWords() + ", and it fits no other cluster of the component"
	}
	return first.excessInWords()
}

func (s shortage) reason() string {
	switch s.Scope {
	case api.BudgetScopeOwner:
		return batch.ReasonOwnerBudget
	case api.BudgetScopeComponent:
		return batch.ReasonComponentBudget
	case api.BudgetScopeCluster:
		return batch.ReasonClusterBudget
	default:
		return batch.ReasonGlobalBudget
	}
}

func (s shortage) budgetInWords() string {
	switch s.Scope {
	case api.BudgetScopeOwner:
		return "its owner's budget"
	case api.BudgetScopeComponent:
		return "the budget of component " + s.Component
	case api.BudgetScopeCluster:
		return "the budget of cluster " + s.Cluster
	default:
		return "the budget of all components"
	}
}

func (s shortage) text(amount float64) string { return batch.AmountText(s.resource, amount) }

func (s shortage) needInWords() string {
	return fmt.Sprintf("needs %s of the resource %s", s.text(s.need), s.resource)
}

func (s shortage) excessInWords() string {
	return fmt.Sprintf("%s, but %s is only %s", s.needInWords(), s.budgetInWords(), s.text(s.limit))
}

func (s shortage) cause() batch.Cause {
	message := fmt.Sprintf("The job %s, and %s has %s of %s in use.", s.needInWords(), s.budgetInWords(), s.text(s.held), s.text(s.limit))
	if s.stalled > 0 {
		message += fmt.Sprintf(" Jobs that the cluster cannot start hold %s of that; their reasons say why.", s.text(s.stalled))
	}
	if s.dueToReservations() {
		message += fmt.Sprintf(" A job that is ahead of it needs %s, so the free room is kept for that job.", s.text(s.kept))
	}
	return batch.Cause{Reason: s.reason(), Message: message}
}
