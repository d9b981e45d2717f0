package scenarios_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/test/harness"
)

func want[V comparable](t *testing.T, what string, got, wanted V) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %#v, want %#v", what, got, wanted)
	}
}

func wantSuccess(e *harness.Env, b api.BatchStatus) {
	e.T.Helper()
	b = e.AwaitCompleted(b.Name)
	if b.Outcome != api.OutcomeSucceeded {
		e.T.Fatalf("the batch did not succeed: %.4000s", harness.JSON(b))
	}
}

func createSecret(e *harness.Env, name string, labels, data map[string]string) {
	e.T.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, StringData: data}
	harness.Must(e.Kube.CoreV1().Secrets(e.Namespace).Create(e.T.Context(), secret, metav1.CreateOptions{}))(e.T)
}

// portsUnlessShared is a component's line for ports, which jobs in shared pods cannot have.
func portsUnlessShared(t *testing.T, ports string) string {
	if harness.SharedPods(t) {
		return ""
	}
	return "    ports: [" + ports + "]"
}

func TestProgramGetsItsArgumentsEnvironmentAndUser(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    variables: {FROM_COMPONENT: c, REPLACED: c}
    payload: {path: /input}`, portsUnlessShared(t, "{name: http, port: 9000}, {name: metrics, port: 9090}")))
	b := e.SubmitBatch(harness.Jobs(api.JobScheduleDescription{
		JobID: "first", Payload: "text", RunAsUser: new(int64(1234)),
		Command: []string{"sh", "-c"},
		Args: []string{`echo "$1|$FROM_COMPONENT|$REPLACED|$DOLLARS|${EMPTY-unset}|` + "`id -u`|`cat /input/payload`" + `|$BATCHYARD_PAYLOAD_FILE|` +
			`$BATCHYARD_JOB_NAME|$RADIX_JOB_NAME|$BATCHYARD_BATCH_NAME|$BATCHYARD_JOB_ID|$BATCHYARD_JOB_INDEX|$BATCHYARD_ATTEMPT|` +
			`$RADIX_COMPONENT|$RADIX_PORTS|$RADIX_PORT_NAMES|${BATCHYARD_URL#http://*/}" >$BATCHYARD_REPORT_FILE; test -s $BATCHYARD_TOKEN_FILE`, "sh", "$(REPLACED)"},
		Variables: api.EnvVars{"REPLACED": "j", "DOLLARS": "$(REPLACED) $$ $", "EMPTY": ""},
	}))

	job := e.AwaitStatus(b.JobStatuses[0].Name, api.StateSucceeded)

	ports := "(9000 9090)|(http metrics)"
	if harness.SharedPods(t) {
		ports = "|"
	}
	want(t, "what the program saw", job.PodStatuses[0].StatusMessage,
		"j|c|j|$(REPLACED) $$ $||1234|text|/input/payload|"+job.Name+"|"+job.Name+"|"+b.Name+"|first|0|1|compute|"+ports+"|components/compute")
}

func TestJobsNeverSeeEachOthersVariables(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    variables: {COMPONENT: c}`))
	first := harness.Shell(`test "$COMPONENT,$SHARED,$A,$B" = c,first,a,`)
	second := harness.Shell(`test "$COMPONENT,$SHARED,$A,$B" = c,default,,b`)
	first.Variables = api.EnvVars{"A": "a", "SHARED": "first"}
	second.Variables = api.EnvVars{"B": "b"}
	request := harness.Jobs(first, second)
	request.DefaultRadixJobComponentConfig.Variables = api.EnvVars{"SHARED": "default"}

	wantSuccess(e, e.SubmitBatch(request))
}

func TestSettingsReachThePod(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    resources: {requests: {cpu: 10m}}
    jobLabels: {team: seismic}
    podTemplate: {spec: {schedulingGates: [{name: example.com/test}]}}`))
	podOf := func(request string) corev1.Pod { return e.AwaitPod(e.SubmitJob(request).Name) }
	var extraSeconds int64
	if harness.SharedPods(t) {
		extraSeconds = 900 // a runner keeps each job's time limit itself, and its pod must outlast several jobs
	}

	pod := podOf(`{"image":"localhost/other:1","imageTagName":"2","resources":{"requests":{"memory":"8Mi"},"limits":{"memory":"16Mi"}},
		"runtime":{"architecture":"arm64"},"timeLimitSeconds":77,"safeToRestart":true}`)
	want(t, "image", pod.Spec.Containers[0].Image, "localhost/other:2")
	want(t, "resources", harness.JSON(pod.Spec.Containers[0].Resources), `{"limits":{"memory":"16Mi"},"requests":{"memory":"8Mi"}}`)
	want(t, "node selector", harness.JSON(pod.Spec.NodeSelector), `{"kubernetes.io/arch":"arm64"}`)
	want(t, "time limit", *pod.Spec.ActiveDeadlineSeconds, 77+extraSeconds)
	want(t, "safe to evict", pod.Annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"], "true")
	want(t, "label", pod.Labels["team"], "seismic")

	pod = podOf(`{"runtime":{"nodeType":"memory-optimized"}}`)
	want(t, "node selector", harness.JSON(pod.Spec.NodeSelector), `{"radix-nodetype":"memory-optimized"}`)
	want(t, "toleration", pod.Spec.Tolerations[0].Value, "memory-optimized")
	want(t, "the component's resources", harness.JSON(pod.Spec.Containers[0].Resources), `{"requests":{"cpu":"10m"}}`)
	want(t, "default time limit", *pod.Spec.ActiveDeadlineSeconds, 43200+extraSeconds)

	pod = podOf(`{"node":{"gpu":"nvidia-v100","gpuCount":"2"}}`)
	want(t, "node selector", len(pod.Spec.NodeSelector), 0)
	want(t, "limits", harness.JSON(pod.Spec.Containers[0].Resources.Limits), `{"nvidia.com/gpu":"2"}`)
	want(t, "affinity", harness.JSON(pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms),
		`[{"matchExpressions":[{"key":"radix-node-gpu","operator":"In","values":["nvidia-v100"]}]}]`)
}

func TestPodTemplateGivesSecretsVolumesAndASidecar(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    podTemplate:
      spec:
        volumes: [{name: scratch, emptyDir: {}}]
        containers:
          - {name: compute, envFrom: [{secretRef: {name: login}}], volumeMounts: [{name: scratch, mountPath: /scratch}]}
          - name: sidecar
            image: localhost/busybox:1
            command: [sh, -c, "trap 'exit 0' TERM; touch /scratch/ready; sleep 3600 & wait"]
            volumeMounts: [{name: scratch, mountPath: /scratch}]`))
	createSecret(e, "login", nil, map[string]string{"PASSWORD": "open"})

	wantSuccess(e, e.SubmitBatch(harness.Jobs(harness.Shell(`until [ -e /scratch/ready ]; do sleep 0.2; done; test $PASSWORD = open`))))
}

func TestFailurePolicyAndAnExplicitBackoffLimitEndAJobAtOnce(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	byRule := harness.Shell("exit 42")
	byLimit := harness.Shell("exit 3")
	byRule.FailurePolicy = &api.FailurePolicy{Rules: []api.FailurePolicyRule{
		{Action: api.FailureActionFailJob, OnExitCodes: api.FailurePolicyRuleOnExitCodes{Operator: api.OperatorIn, Values: []int32{43, 42}}},
	}}
	byLimit.BackoffLimit = new(int32(0))
	request := harness.Jobs(byRule, byLimit)
	request.DefaultRadixJobComponentConfig.BackoffLimit = new(int32(5))

	b := e.SubmitBatch(request)

	job := e.AwaitEnd(b.JobStatuses[0].Name, api.StateFailed, batch.ReasonExitCode, "code 42", "FailJob")
	want(t, "pods", len(job.PodStatuses), 1)
	job = e.AwaitEnd(b.JobStatuses[1].Name, api.StateFailed, batch.ReasonExitCode, "code 3")
	want(t, "pods, failures and exit code", fmt.Sprint(len(job.PodStatuses), job.Failed, *job.ExitCode), "1 1 3")
}

func TestStatusRulesFollowTheJobs(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config(`    batchStatusRules:
      - {condition: All, operator: In, jobStatuses: [Succeeded], batchStatus: Succeeded}
      - {condition: Any, operator: In, jobStatuses: [Running], batchStatus: Running}`))

	b := e.SubmitBatch(harness.Jobs(harness.Gated("exit 143")))

	want(t, "a new batch", b.Status, api.StateWaiting)
	e.AwaitStatus(b.JobStatuses[0].Name, api.StateRunning)
	want(t, "a running batch", e.Batch(b.Name).Status, api.StateRunning)
	share.Finish()
	want(t, "a finished batch", e.AwaitCompleted(b.Name).Status, api.StateSucceeded)
}

func TestPayloadsArriveIntactUpToTheLimitInAnyPosition(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config())
	largest := func(pattern string) []byte { return bytes.Repeat([]byte(pattern), 1_000_000/len(pattern)) }
	payloads := [][]byte{largest("a\x00\xff\n"), []byte(" \x00\xc3\x28 \n"), nil, largest("z\r\n\xfe")}
	var request api.BatchScheduleDescription
	for _, payload := range payloads {
		job := harness.Shell(`cat $BATCHYARD_PAYLOAD_FILE >/share/$BATCHYARD_JOB_INDEX || test ! -e $BATCHYARD_PAYLOAD_FILE`)
		job.PayloadBase64 = payload
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
	}
	long := harness.Shell(`echo -n "$LONG" >/share/variable`)
	long.Variables = api.EnvVars{"LONG": strings.Repeat("v$", 63<<10)}
	request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, long)

	wantSuccess(e, e.SubmitBatch(request))

	for i, payload := range payloads {
		if got := share.Read(fmt.Sprint(i)); got != string(payload) {
			t.Errorf("payload %d had %d bytes, and arrived as %d: %.40q", i, len(payload), len(got), got)
		}
	}
	want(t, "the variable arrived intact", share.Read("variable") == long.Variables["LONG"], true)
	e.AwaitClean()
}

func TestPayloadSecretIsAwaitedAndMustBeOfferedToTheComponent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	submit := func(secret string) string {
		job := harness.Shell("test `cat $BATCHYARD_PAYLOAD_FILE` = survey")
		job.PayloadSecretRef = &api.PayloadSecretRef{Name: secret, Key: "data"}
		return e.SubmitJob(job).Name
	}
	createSecret(e, "private", nil, map[string]string{"data": "survey"})
	private := submit("private")
	offered := submit("offered")

	e.AwaitEnd(private, api.StateFailed, batch.ReasonRejected, kube.LabelPayloadFor)
	e.AwaitCause(offered, batch.ReasonMissingSecret, `"offered"`)
	createSecret(e, "offered", map[string]string{kube.LabelPayloadFor: "compute"}, map[string]string{"data": "survey"})
	e.AwaitStatus(offered, api.StateSucceeded)
	e.AwaitClean()
	harness.Must(e.Kube.CoreV1().Secrets(e.Namespace).Get(t.Context(), "offered", metav1.GetOptions{}))(t)
}

func TestJobHasAServiceUnderItsNameAcrossARestart(t *testing.T) {
	t.Parallel()
	share := harness.NewShare(t)
	e := harness.New(t, share.Config(`    ports: [{name: http, port: 9000}]`))
	name := e.SubmitJob(harness.Gated("exit 143")).Name
	wantService := func(attempt int) {
		share.AwaitRuns(attempt)
		service := harness.Must(e.Kube.CoreV1().Services(e.Namespace).Get(t.Context(), name, metav1.GetOptions{}))(t)
		selector := metav1.FormatLabelSelector(&metav1.LabelSelector{MatchLabels: service.Spec.Selector})
		pods := harness.Must(e.Kube.CoreV1().Pods(e.Namespace).List(t.Context(), metav1.ListOptions{LabelSelector: selector}))(t).Items
		if service.Spec.Ports[0].Port != 9000 || len(pods) != 1 || pods[0].Labels[kube.LabelAttempt] != fmt.Sprint(attempt) {
			t.Errorf("attempt %d: the Service %s selects %d pods", attempt, harness.JSON(service.Spec), len(pods))
		}
	}

	wantService(1)
	e.Post("/jobs/"+name+"/restart", nil)
	wantService(2)
	share.Finish()
	e.AwaitStatus(name, api.StateSucceeded)
	e.AwaitClean()
}

func TestBatchKeepsItsRevisionAfterAReload(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(`    variables: {VERSION: old}`))
	request := harness.Jobs(harness.Shell(`test $VERSION = old`))
	request.Suspend = true
	before := e.SubmitBatch(request)

	if err := e.App.Reload(t.Context(), harness.Parse(t, harness.Config(`    variables: {VERSION: new}`))); err != nil {
		t.Fatal(err)
	}
	after := e.SubmitBatch(harness.Jobs(harness.Shell(`test $VERSION = new`)))
	e.Post("/batches/"+before.Name+"/resume", nil)

	wantSuccess(e, before)
	wantSuccess(e, after)
	want(t, "the same revision", before.DeploymentName == after.DeploymentName, false)
}

func TestClusterTextIsCleanedAndDelaysNoOtherJob(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(harness.Jobs(
		harness.Shell(`printf 'before\000\377after' >$BATCHYARD_REPORT_FILE; exit 1`),
		harness.Shell(`printf '%s' '{"message":"a\u0000b","result":{"k":"\u0000"}}' >$BATCHYARD_REPORT_FILE`),
		harness.Shell("true"),
	))

	job := e.AwaitEnd(b.JobStatuses[0].Name, api.StateFailed, batch.ReasonExitCode, "before\uFFFD", "after")

	want(t, "a NUL in the message", strings.Contains(job.Message, "\x00"), false)
	want(t, "successes", e.AwaitCompleted(b.Name).Counts.Succeeded, 2)
}
