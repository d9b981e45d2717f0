package chaos

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func cpus(amount string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
}

// fullBudgets has three Jobs that fill each budget exactly, and a fourth that begins when the first has ended.
func fullBudgets() BudgetEvidence {
	evidence := BudgetEvidence{Budgets: []Budget{
		{Resource: corev1.ResourceCPU, Limit: resource.MustParse("6")},
		{Component: "a", Resource: corev1.ResourceCPU, Limit: resource.MustParse("5")},
		{Component: "a", EachOwner: true, Resource: corev1.ResourceCPU, Limit: resource.MustParse("3")},
	}}
	add := func(name, component, owner, cpu string, from, to uint64) {
		attempt := Attempt{name, 1}
		job := &KubeJob{Attempt: attempt, Component: component, Owner: owner, Requests: cpus(cpu), FirstVersion: from}
		evidence.KubeJobs = append(evidence.KubeJobs, job)
		evidence.Pods = append(evidence.Pods, &Pod{Attempt: attempt, LiveUntil: to})
	}
	add("first", "a", "geo", "3", 10, 20)
	add("beside", "a", "vision", "2", 11, 40)
	add("elsewhere", "b", "geo", "1", 12, 40)
	add("next", "a", "geo", "1", 21, 30)
	return evidence
}

func TestBudgetCheckerFindsEachKindOfViolation(t *testing.T) {
	const fine = ""
	for name, c := range map[string]struct {
		spoil func(*BudgetEvidence)
		want  [3]string // for the global budget, the component's and the owners'
	}{
		"a sound run": {func(*BudgetEvidence) {}, [3]string{}},
		"another component takes a thousandth too much": {
			func(e *BudgetEvidence) { e.KubeJobs[2].Requests = cpus("1001m") },
			[3]string{OverBudget, fine, fine},
		},
		"one component takes all": {
			func(e *BudgetEvidence) { e.KubeJobs[2].Component, e.KubeJobs[2].Owner = "a", "audio" },
			[3]string{fine, OverBudget, fine},
		},
		"one owner takes all": {
			func(e *BudgetEvidence) { e.KubeJobs[1].Owner = "geo" },
			[3]string{fine, fine, OverBudget},
		},
		"a pod is still shutting down": {
			func(e *BudgetEvidence) { e.Pods[0].LiveUntil = 22 },
			[3]string{OverBudget, OverBudget, OverBudget},
		},
		"a Job's second pod runs on": {
			func(e *BudgetEvidence) {
				e.Pods = slices.Insert(e.Pods, 0, &Pod{Attempt: e.Pods[0].Attempt, LiveUntil: 25})
			},
			[3]string{OverBudget, OverBudget, OverBudget},
		},
		"a Job with no pod comes too early": {
			func(e *BudgetEvidence) { e.KubeJobs[3].FirstVersion, e.Pods = 19, e.Pods[:3] },
			[3]string{OverBudget, OverBudget, OverBudget},
		},
		"the owners never run together": {
			func(e *BudgetEvidence) { e.KubeJobs[1].FirstVersion = 31 },
			[3]string{BudgetUnused, BudgetUnused, fine},
		},
		"the watch saw nothing": {
			func(e *BudgetEvidence) { e.KubeJobs = nil },
			[3]string{BudgetUnused, BudgetUnused, BudgetUnused},
		},
	} {
		evidence := fullBudgets()
		c.spoil(&evidence)
		var got [3]string
		for i, budget := range fullBudgets().Budgets {
			evidence.Budgets = []Budget{budget}
			for _, finding := range CheckBudgets(evidence) {
				got[i] += finding.Kind
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBudgetCheckerCountsRequestsAsKubernetesDoes(t *testing.T) {
	type containers = []corev1.Container
	requesting := func(cpu string) corev1.Container {
		return corev1.Container{Resources: corev1.ResourceRequirements{Requests: cpus(cpu), Limits: cpus("100")}}
	}
	limited := corev1.Container{Resources: corev1.ResourceRequirements{Limits: cpus("2")}}
	sidecar := requesting("500m")
	sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)

	for name, c := range map[string]struct {
		inits, mains containers
		want         string
	}{
		"containers add up":                  {nil, containers{requesting("1"), requesting("250m"), {}}, "1250m"},
		"a limit stands in for a request":    {nil, containers{limited}, "2"},
		"a sidecar adds":                     {containers{sidecar}, containers{requesting("1")}, "1500m"},
		"a small init container adds none":   {containers{requesting("1")}, containers{requesting("1")}, "1"},
		"an init container before a sidecar": {containers{requesting("3"), sidecar}, containers{requesting("1")}, "3"},
		"an init container after a sidecar":  {containers{sidecar, requesting("3")}, containers{requesting("1")}, "3500m"},
	} {
		got := RequestsOf(corev1.PodSpec{InitContainers: c.inits, Containers: c.mains})[corev1.ResourceCPU]
		if got.String() != c.want {
			t.Errorf("%s: got %s, want %s", name, &got, c.want)
		}
	}
}

func TestUsageCheckerFindsAttemptsThatAreMissedOrCountedTwice(t *testing.T) {
	for counted, wrong := range map[int64]bool{9: true, 10: false, 12: false, 13: true} {
		if findings := CheckUsage(counted, 10, 12); (findings != nil) != wrong {
			t.Errorf("%d attempts, of 10 to 12: got %v", counted, findings)
		}
	}
}
