package kube

import (
	"fmt"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/batchyard/batchyard/internal/batch"
)

// LabelKueueQueue hands a Job to Kueue. Its value names a LocalQueue.
const LabelKueueQueue = "kueue.x-k8s.io/queue-name"

// WorkloadVersions are the versions of Kueue's Workload that we can read, newest first.
var WorkloadVersions = []schema.GroupVersionResource{
	{Group: "kueue.x-k8s.io", Version: "v1beta2", Resource: "workloads"},
	{Group: "kueue.x-k8s.io", Version: "v1beta1", Resource: "workloads"},
}

// A Workload is what Batchyard needs to know of the object in which Kueue keeps a Job's place in its queue.
type Workload struct {
	metav1.ObjectMeta // name, namespace, UID and resource version only

	JobName string // empty if it is not a Job's
	JobUID  string
	Hold    batch.Hold
}

// workloadFields are those that we read. They are the same in all of WorkloadVersions.
// Kueue's own types would make its whole module a dependency of ours.
type workloadFields struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		QueueName string `json:"queueName"`
		Active    *bool  `json:"active"`
	} `json:"spec"`
	Status struct {
		Conditions      []metav1.Condition `json:"conditions"`
		AdmissionChecks []struct {
			Name    string `json:"name"`
			State   string `json:"state"`
			Message string `json:"message"`
		} `json:"admissionChecks"`
	} `json:"status"`
}

// MayHaveWorkload reports whether a Job shows any sign that Kueue manages it.
// Kueue can be set to manage Jobs that name no queue, and those show only by being held.
func MayHaveWorkload(job *batchv1.Job) bool {
	if job.Labels[LabelPlaceholder] == "true" {
		return false
	}
	return job.Labels[LabelKueueQueue] != "" || isHeldByController(job)
}

// WorkloadOf reads a Workload. One that is not in the expected form counts as no Job's.
func WorkloadOf(object *unstructured.Unstructured) *Workload {
	workload := &Workload{ObjectMeta: metav1.ObjectMeta{
		Name:            object.GetName(),
		Namespace:       object.GetNamespace(),
		UID:             object.GetUID(),
		ResourceVersion: object.GetResourceVersion(),
	}}
	var fields workloadFields
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &fields); err != nil {
		return workload
	}
	owner := metav1.GetControllerOfNoCopy(&fields.Metadata)
	if owner == nil || owner.Kind != "Job" {
		return workload
	}
	workload.JobName = owner.Name
	workload.JobUID = string(owner.UID)
	workload.Hold = fields.hold()
	return workload
}

func (w *workloadFields) hold() batch.Hold {
	hold := batch.Hold{Waiting: batch.CleanText(w.whyWaiting())}
	evicted := w.condition("Evicted")
	if evicted.Type == "" {
		return hold
	}

	// On finding room again, Kueue overwrites the condition's reason and keeps only its message.
	message, readmitted := strings.CutPrefix(evicted.Message, "Previously: ")
	if evicted.Status != metav1.ConditionTrue {
		hold.Readmitted = utc(&evicted.LastTransitionTime)
	}
	preempted := evicted.Reason == "Preempted" || (readmitted && strings.HasPrefix(message, "Preempted"))
	if preempted {
		hold.Eviction = cause(batch.ReasonPreempted, "Kueue preempted the job: "+sentence(message))
	} else {
		hold.Eviction = cause(batch.ReasonHeldByController, "Kueue evicted the job: "+sentence(message))
	}
	return hold
}

// whyWaiting says what stands between the Workload and its Job's start.
func (w *workloadFields) whyWaiting() string {
	quota := w.condition("QuotaReserved")
	evicted := w.condition("Evicted")
	isEvicted := evicted.Status == metav1.ConditionTrue
	holds := "Kueue holds the job"
	if w.Spec.QueueName != "" {
		holds += " in queue " + w.Spec.QueueName
	}

	switch {
	case w.Spec.Active != nil && !*w.Spec.Active:
		return fmt.Sprintf("%s until someone sets spec.active on its Workload %s.", holds, w.Metadata.Name)
	case isEvicted && (quota.Status == metav1.ConditionTrue || quota.Message == evicted.Message):
		// Until it has tried the Workload again, Kueue shows the old admission or repeats the eviction.
		return holds + " until it can be admitted again."
	case w.condition("Admitted").Status == metav1.ConditionTrue:
		return "Kueue has admitted the job, and is about to release it."
	case quota.Status == metav1.ConditionTrue:
		return holds + ", with its quota reserved." + w.pendingChecks()
	case quota.Message != "":
		return holds + ": " + sentence(quota.Message)
	default:
		// Kueue writes no condition on a Workload that it has not tried, as behind the head of a StrictFIFO queue.
		return holds + ", and has not tried to admit it yet."
	}
}

// pendingChecks has a sentence for each admission check that has yet to pass, such as a request for nodes.
func (w *workloadFields) pendingChecks() string {
	var text strings.Builder
	for _, check := range w.Status.AdmissionChecks {
		if check.State == "Ready" {
			continue
		}
		fmt.Fprintf(&text, " Admission check %s is %s.", check.Name, check.State)
		if check.Message != "" {
			text.WriteString(" " + sentence(check.Message))
		}
	}
	return text.String()
}

// condition gives the zero Condition if the Workload has none of that type.
func (w *workloadFields) condition(conditionType string) metav1.Condition {
	if found := meta.FindStatusCondition(w.Status.Conditions, conditionType); found != nil {
		return *found
	}
	return metav1.Condition{}
}

// sentence ends Kueue's words with a full stop, which most of them lack.
func sentence(words string) string { return strings.TrimRight(words, ". ") + "." }
