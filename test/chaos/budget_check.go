package chaos

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The kinds of finding about budgets and usage.
const (
	OverBudget   = "budget exceeded"
	BudgetUnused = "budget never came near its limit"
	WrongUsage   = "usage does not add up"
)

// nearLimit is the share of a budget that must have been in use at some moment, for its check to mean anything.
const nearLimit = 0.7

// A Budget is the limit on one resource that the run's configuration sets.
type Budget struct {
	Component string // empty for the global budget
	EachOwner bool   // it holds for each owner in the component
	Resource  corev1.ResourceName
	Limit     resource.Quantity
}

func (b Budget) String() string {
	switch {
	case b.EachOwner:
		return fmt.Sprintf("the ownerBudget of %s for %s", b.Component, b.Resource)
	case b.Component != "":
		return fmt.Sprintf("the budget of %s for %s", b.Component, b.Resource)
	default:
		return fmt.Sprintf("the global budget for %s", b.Resource)
	}
}

func (b Budget) isNear(used resource.Quantity) bool {
	return used.AsApproximateFloat64() >= nearLimit*b.Limit.AsApproximateFloat64()
}

// BudgetEvidence is what the watch on the cluster saw of all components. Nothing in it comes from Batchyard's API.
type BudgetEvidence struct {
	Budgets  []Budget
	KubeJobs []*KubeJob
	Pods     []*Pod
}

// A Peak is the most of a budget that was in use at once.
type Peak struct {
	Owner   string // who used it, if the budget holds for each owner
	Used    resource.Quantity
	Version uint64
}

// CheckBudgets returns all that is wrong with a run's use of its budgets.
func CheckBudgets(evidence BudgetEvidence) (findings []Finding) {
	for _, budget := range evidence.Budgets {
		peak := evidence.PeakOf(budget)
		detail := fmt.Sprintf("%s is %s, and the most in use was %s, at version %d", budget, &budget.Limit, &peak.Used, peak.Version)
		if budget.EachOwner {
			detail += fmt.Sprintf(", by %q", peak.Owner)
		}
		switch {
		case peak.Used.Cmp(budget.Limit) > 0:
			findings = append(findings, Finding{Kind: OverBudget, Detail: detail})
		case !budget.isNear(peak.Used):
			findings = append(findings, Finding{Kind: BudgetUnused, Detail: detail})
		}
	}
	return findings
}

// PeakOf replays the run in the order of the cluster's resourceVersions.
func (e BudgetEvidence) PeakOf(budget Budget) (peak Peak) {
	used := map[string]resource.Quantity{}
	for _, step := range e.stepsOf(budget) {
		sum := used[step.owner].DeepCopy()
		if step.release {
			sum.Sub(step.amount)
		} else {
			sum.Add(step.amount)
		}
		used[step.owner] = sum
		if sum.Cmp(peak.Used) > 0 {
			peak = Peak{Owner: step.owner, Used: sum, Version: step.version}
		}
	}
	return peak
}

// A budgetStep is a moment at which a Job takes its part of a budget, or gives it back.
type budgetStep struct {
	version uint64
	release bool
	owner   string
	amount  resource.Quantity
}

// stepsOf has each Job hold its requests from its creation to the end of its last pod, even if the Job is deleted first.
func (e BudgetEvidence) stepsOf(budget Budget) (steps []budgetStep) {
	liveUntil := map[Attempt]uint64{}
	for _, pod := range e.Pods {
		liveUntil[pod.Attempt] = max(liveUntil[pod.Attempt], pod.LiveUntil)
	}
	for _, job := range e.KubeJobs {
		if budget.Component != "" && job.Component != budget.Component {
			continue
		}
		take := budgetStep{version: job.FirstVersion, amount: job.Requests[budget.Resource]}
		if budget.EachOwner {
			take.owner = job.Owner
		}
		release := take
		release.release = true
		release.version = max(job.FirstVersion, liveUntil[job.Attempt])
		steps = append(steps, take, release)
	}
	// The sort is stable, so a Job that had no pod takes before it releases.
	slices.SortStableFunc(steps, func(x, y budgetStep) int { return cmp.Compare(x.version, y.version) })
	return steps
}

// RequestsOf gives what Kubernetes reserves for a pod. It uses none of the code by which Batchyard works that out.
//
// Sidecars run beside all that starts after them. Any other init container runs before the ordinary containers do.
func RequestsOf(pod corev1.PodSpec) corev1.ResourceList {
	most := corev1.ResourceList{}
	running := corev1.ResourceList{}
	for i, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		withThis := plusRequests(running, container.Resources)
		for name, amount := range withThis {
			if amount.Cmp(most[name]) > 0 {
				most[name] = amount
			}
		}
		isSidecar := container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
		if isSidecar || i >= len(pod.InitContainers) {
			running = withThis
		}
	}
	return most
}

// plusRequests adds a container's requests to a copy of the list. A limit with no request is the request too.
func plusRequests(list corev1.ResourceList, container corev1.ResourceRequirements) corev1.ResourceList {
	sum := list.DeepCopy()
	add := func(name corev1.ResourceName, amount resource.Quantity) {
		total := sum[name]
		total.Add(amount)
		sum[name] = total
	}
	for name, request := range container.Requests {
		add(name, request)
	}
	for name, limit := range container.Limits {
		if _, requested := container.Requests[name]; !requested {
			add(name, limit)
		}
	}
	return sum
}

// CheckUsage judges the number of attempts that GET /usage says have started. Each whose program ran to its end must
// be among them. One that a fault cut short may be or not, since its start may never have been seen.
func CheckUsage(counted int64, finished, made int) []Finding {
	if counted >= int64(finished) && counted <= int64(made) {
		return nil
	}
	detail := fmt.Sprintf("it counts %d attempts, but %d ran to their end and %d were made", counted, finished, made)
	return []Finding{{Kind: WrongUsage, Detail: detail}}
}
