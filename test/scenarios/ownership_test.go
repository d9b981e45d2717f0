package scenarios_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/test/harness"
)

func deleteByHand(e *harness.Env, name string, propagation metav1.DeletionPropagation) {
	e.T.Helper()
	options := metav1.DeleteOptions{PropagationPolicy: &propagation}
	if err := e.Kube.BatchV1().Jobs(e.Namespace).Delete(e.T.Context(), name, options); err != nil {
		e.T.Fatal(err)
	}
}

// kubeJobNameAt names the Kubernetes Job of a batch's job, or in shared pods of its runner, by its place from 0.
func kubeJobNameAt(t *testing.T, anyJob string, place int32) string {
	if harness.SharedPods(t) {
		return batch.JobName(anyJob[:batch.NameLength], -1-place)
	}
	return batch.JobName(anyJob[:batch.NameLength], place)
}

func TestJobDeletedByHandIsOrphanedAndNeverRerun(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config("    maxParallel: 3"))
	ways := []metav1.DeletionPropagation{
		metav1.DeletePropagationBackground,
		metav1.DeletePropagationForeground,
		metav1.DeletePropagationOrphan,
	}
	b := e.SubmitBatch(harness.Jobs(harness.Gated("exit 0"), harness.Gated("exit 143"), harness.Gated("exit 0"), harness.Shell("true")))
	share.AwaitRuns(3)

	for i, way := range ways {
		deleteByHand(e, e.KubeJobName(b.JobStatuses[i].Name), way)
	}

	for i := range ways {
		e.AwaitEnd(b.JobStatuses[i].Name, api.StateFailed, batch.ReasonOrphaned, "deleted")
	}
	e.AwaitStatus(b.JobStatuses[3].Name, api.StateSucceeded)
	e.AwaitClean()
	share.WantRuns(3)
}

func TestJobThatVanishesWhileWeAreDownIsOrphanedAndNeverRerun(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	endless := harness.Shell(`trap 'exit 143' TERM; ` + harness.NoteRun + `sleep 3600 & wait`)
	deleted := e.SubmitJob(endless).Name
	podLeft := e.SubmitJob(endless).Name
	expired := e.SubmitJob(harness.Gated("")).Name
	kept := e.SubmitJob(harness.Gated("")).Name
	kubeJobOf := map[string]string{}
	for _, name := range []string{deleted, podLeft, expired, kept} {
		e.AwaitStatus(name, api.StateRunning)
		kubeJobOf[name] = e.KubeJobName(name)
	}
	share.AwaitRuns(4)

	e.Stop()
	deleteByHand(e, kubeJobOf[deleted], metav1.DeletePropagationBackground)
	deleteByHand(e, kubeJobOf[podLeft], metav1.DeletePropagationOrphan)
	e.ExpireAtOnce(kubeJobOf[expired])
	share.Finish()
	e.AwaitGone(deleted)
	orphaned := []string{deleted, podLeft}
	succeeded := []string{kept}
	if harness.SharedPods(t) {
		// A runner stays until it has handed its result in, so its Job cannot expire.
		succeeded = append(succeeded, expired)
	} else {
		e.AwaitGone(expired)
		orphaned = append(orphaned, expired)
	}
	e.Start()

	for _, name := range orphaned {
		e.AwaitEnd(name, api.StateFailed, batch.ReasonOrphaned)
	}
	for _, name := range succeeded {
		e.AwaitStatus(name, api.StateSucceeded)
	}
	e.AwaitClean()
	share.WantRuns(4)
}

func TestVerdictOutlivesATTLThatRemovesTheJobAtOnce(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	succeeds := e.SubmitJob(harness.Gated("")).Name
	fails := e.SubmitJob(harness.Shell(harness.NoteRun + harness.UntilFinish + "exit 9")).Name
	share.AwaitRuns(2)
	e.ExpireAtOnce(e.KubeJobName(succeeds))
	e.ExpireAtOnce(e.KubeJobName(fails))

	share.Finish()

	e.AwaitStatus(succeeds, api.StateSucceeded)
	e.AwaitEnd(fails, api.StateFailed, batch.ReasonExitCode, "code 9")
	share.WantRuns(2)
}

func TestForeignJobsAreLeftAloneAndOurLeftoversAreSwept(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config("cluster: {resync: 500ms}"))
	ctx := t.Context()
	jobs := e.Kube.BatchV1().Jobs(e.Namespace)
	ours := e.SubmitJob(harness.Gated("")).Name
	squatted := e.SubmitJob(`{"suspend":true}`).Name
	owned := e.SubmitJob(`{"suspend":true}`).Name
	share.AwaitRuns(1)
	labelsOf := func(name string) map[string]string {
		labels := maps.Clone(e.KubeJobs(ours)[0].Labels)
		labels[kube.LabelJob] = name
		return labels
	}
	cron := harness.Must(e.Kube.BatchV1().CronJobs(e.Namespace).Create(ctx, &batchv1.CronJob{
		ObjectMeta: metav1.ObjectMeta{Name: "nightly"},
		Spec: batchv1.CronJobSpec{
			Schedule:    "@yearly",
			Suspend:     new(true),
			JobTemplate: batchv1.JobTemplateSpec{Spec: plainJob("").Spec},
		},
	}, metav1.CreateOptions{}))(t)
	byCron := []metav1.OwnerReference{*metav1.NewControllerRef(cron, batchv1.SchemeGroupVersion.WithKind("CronJob"))}

	// Three Jobs are not Batchyard's. One belongs to a CronJob, has a copy of our labels, and fails.
	// The other two have taken the names of our held jobs.
	copied := plainJob("nightly-1")
	squatter := plainJob(kubeJobNameAt(t, squatted, 0))
	lookalike := plainJob(kubeJobNameAt(t, owned, 0))
	copied.Labels = labelsOf(e.KubeJobName(ours))
	copied.Spec.Template.Labels = copied.Labels
	copied.OwnerReferences = byCron
	copied.Spec.Suspend = nil
	copied.Spec.BackoffLimit = new(int32(0))
	copied.Spec.Template.Spec.Containers[0].Command = []string{"false"}
	lookalike.Labels = labelsOf(lookalike.Name)
	lookalike.OwnerReferences = byCron
	foreign := []*batchv1.Job{copied, squatter, lookalike}

	// This is what a create leaves behind if it lands after its job was deleted.
	gone := kubeJobNameAt(t, ours, 7)
	leftover := plainJob(gone)
	leftover.Labels = labelsOf(gone)
	secret := "batchyard-" + strings.Repeat("a", 26)
	createSecret(e, secret, map[string]string{kube.LabelInstallation: leftover.Labels[kube.LabelInstallation]}, nil)
	service := &corev1.Service{ObjectMeta: leftover.ObjectMeta, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 9000}}}}
	harness.Must(e.Kube.CoreV1().Services(e.Namespace).Create(ctx, service, metav1.CreateOptions{}))(t)
	for _, job := range append(foreign, leftover) {
		harness.Must(jobs.Create(ctx, job, metav1.CreateOptions{}))(t)
	}

	for _, name := range []string{squatted, owned} {
		e.Post("/jobs/"+name+"/resume", nil)
		e.AwaitEnd(name, api.StateFailed, batch.ReasonRejected, "is taken")
	}
	harness.Await(t, "the copy to fail", func() *batchv1.Job { return harness.Must(jobs.Get(ctx, copied.Name, metav1.GetOptions{}))(t) },
		func(job *batchv1.Job) bool { return job.Status.Failed > 0 })
	share.Finish()
	if job := e.AwaitStatus(ours, api.StateSucceeded); job.Failed != 0 || len(job.PodStatuses) != 1 {
		t.Errorf("the copy was counted: %s", harness.JSON(job))
	}
	harness.Await(t, "only the foreign Jobs and their pod to be left", func() [4]int {
		return [4]int{
			len(e.KubeJobs("")), len(e.Pods("")),
			len(harness.Must(e.Kube.CoreV1().Secrets(e.Namespace).List(ctx, metav1.ListOptions{}))(t).Items),
			len(harness.Must(e.Kube.CoreV1().Services(e.Namespace).List(ctx, metav1.ListOptions{}))(t).Items),
		}
	}, func(left [4]int) bool { return left == [4]int{len(foreign), 1, 0, 0} })
	for _, job := range foreign {
		harness.Must(jobs.Get(ctx, job.Name, metav1.GetOptions{}))(t)
	}
}

func TestJobThatAnotherControllerTakesOverIsNoLongerTouched(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config("cluster: {resync: 500ms}"))
	name := e.AwaitStatus(e.SubmitJob(harness.Gated("exit 143")).Name, api.StateRunning).Name
	owner := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "owner"}}
	owner = harness.Must(e.Kube.CoreV1().ConfigMaps(e.Namespace).Create(t.Context(), owner, metav1.CreateOptions{}))(t)

	reference := metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	e.PatchKubeJob(e.KubeJobName(name), `{"metadata":{"ownerReferences":[`+harness.JSON(reference)+`]}}`)

	e.AwaitEnd(name, api.StateFailed, batch.ReasonOrphaned, "taken over")
	e.Expect(200, "DELETE", "/jobs/"+name, nil)
	e.AwaitReaped()
	share.Finish()
	if harness.SharedPods(t) {
		// The runner is refused from then on, and so fails. Its Job is still left alone.
		list := func() []batchv1.Job { return e.KubeJobs(name) }
		harness.Await(t, "the Job to fail", list, func(jobs []batchv1.Job) bool { return len(jobs) == 1 && jobs[0].Status.Failed > 0 })
		return
	}
	e.AwaitKubeComplete(name)
}

func TestPodThatTheGarbageCollectorMissesIsSwept(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("cluster: {resync: 500ms, keepFinishedFor: 1h}"))
	name := e.AwaitStatus(e.SubmitJob("{}").Name, api.StateSucceeded).Name
	labels := e.AwaitPod(name).Labels
	e.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+name, nil)
	e.AwaitReaped()
	e.AwaitClean()

	// The collector never gets to a pod whose owner is of a kind that it does not know.
	owner := metav1.OwnerReference{
		APIVersion: "example.com/v1",
		Kind:       "Job",
		Name:       labels[batchv1.JobNameLabel],
		UID:        types.UID(labels[batchv1.ControllerUidLabel]),
		Controller: new(true),
	}
	missed := &corev1.Pod{Spec: plainJob("").Spec.Template.Spec}
	missed.ObjectMeta = metav1.ObjectMeta{Name: "missed", Labels: labels, OwnerReferences: []metav1.OwnerReference{owner}}
	harness.Must(e.Kube.CoreV1().Pods(e.Namespace).Create(t.Context(), missed, metav1.CreateOptions{}))(t)

	e.AwaitClean()
}
