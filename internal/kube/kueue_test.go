package kube

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/batchyard/batchyard/internal/batch"
)

const ownedByOurJob = `metadata: {name: job-j-2, ownerReferences: [{kind: Job, name: j-2, uid: job, controller: true}]}`

func readWorkload(t *testing.T, text string) *Workload {
	t.Helper()
	return WorkloadOf(&unstructured.Unstructured{Object: fromYAML[map[string]any](t, text)})
}

func TestWorkloadGivesKueuesOwnWords(t *testing.T) {
	const (
		reserved  = `{type: QuotaReserved, status: "True", message: Quota reserved}`
		admitted  = `{type: Admitted, status: "True"}`
		noQuota   = `{type: QuotaReserved, status: "False", message: "insufficient quota"}`
		preempted = `{type: Evicted, status: "True", reason: Preempted, message: Preempted for another}`
		awaiting  = "Kueue holds the job in queue q until it can be admitted again."
	)
	preemption := batch.Cause{Reason: batch.ReasonPreempted, Message: "Kueue preempted the job: Preempted for another."}

	for _, c := range []struct {
		name, spec, conditions string
		want                   batch.Hold
	}{
		{name: "not tried", want: batch.Hold{Waiting: "Kueue holds the job in queue q, and has not tried to admit it yet."}},
		{name: "no quota", conditions: noQuota, want: batch.Hold{Waiting: "Kueue holds the job in queue q: insufficient quota."}},
		{
			name: "a check", conditions: reserved,
			want: batch.Hold{
				Waiting: "Kueue holds the job in queue q, with its quota reserved. Admission check nodes is Pending. Ordered.",
			},
		},
		{
			name: "admitted", conditions: reserved + "," + admitted,
			want: batch.Hold{Waiting: "Kueue has admitted the job, and is about to release it."},
		},
		{
			name: "just preempted", conditions: reserved + "," + admitted + "," + preempted,
			want: batch.Hold{Waiting: awaiting, Eviction: preemption},
		},
		{
			name: "queued again", conditions: `{type: QuotaReserved, status: "False", message: Preempted for another},` + preempted,
			want: batch.Hold{Waiting: awaiting, Eviction: preemption},
		},
		{
			name: "tried again", conditions: noQuota + "," + preempted,
			want: batch.Hold{Waiting: "Kueue holds the job in queue q: insufficient quota.", Eviction: preemption},
		},
		{
			name: "admitted again",
			conditions: admitted + `, {type: Evicted, status: "False", reason: QuotaReserved,
				message: "Previously: Preempted for another", lastTransitionTime: "2030-01-01T00:00:00Z"}`,
			want: batch.Hold{
				Waiting:    "Kueue has admitted the job, and is about to release it.",
				Eviction:   preemption,
				Readmitted: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
			},
		},
		{
			name: "deactivated", spec: ", active: false",
			conditions: `{type: Evicted, status: "True", reason: Deactivated, message: The workload is deactivated}`,
			want: batch.Hold{
				Waiting: "Kueue holds the job in queue q until someone sets spec.active on its Workload job-j-2.",
				Eviction: batch.Cause{
					Reason:  batch.ReasonHeldByController,
					Message: "Kueue evicted the job: The workload is deactivated.",
				},
			},
		},
	} {
		got := readWorkload(t, `{`+ownedByOurJob+`, spec: {queueName: q`+c.spec+`}, status: {conditions: [`+c.conditions+`],
			admissionChecks: [{name: budget, state: Ready}, {name: nodes, state: Pending, message: Ordered}]}}`)
		if got.Hold != c.want || got.JobName != "j-2" || got.JobUID != "job" {
			t.Errorf("%s: got %+v of the Job %s with UID %s", c.name, got.Hold, got.JobName, got.JobUID)
		}
	}
}

func TestWorkloadOfAnotherKindOrFormIsNoJobs(t *testing.T) {
	for _, text := range []string{
		`metadata: {name: alone}`,
		`metadata: {ownerReferences: [{kind: RayJob, name: j-2, controller: true}]}`,
		`{` + ownedByOurJob + `, status: {conditions: many}}`,
	} {
		if got := readWorkload(t, text); got.JobName != "" {
			t.Errorf("%s is taken for that of the Job %s", text, got.JobName)
		}
	}
}

func TestOnlyAQueueOrAHoldIsASignOfKueue(t *testing.T) {
	for text, want := range map[string]bool{
		`spec: {suspend: false}`:                             false,
		`spec: {suspend: true}`:                              true,
		`metadata: {labels: {kueue.x-k8s.io/queue-name: q}}`: true,
		`{metadata: {labels: {batchyard.io/placeholder: "true"}}, spec: {suspend: true}}`: false,
	} {
		job := fromYAML[batchv1.Job](t, text)
		if got := MayHaveWorkload(&job); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
