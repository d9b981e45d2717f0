package kube

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	sampleBatch = "batch-computek3v9x2m1q-20260501090000-w7d2k9fa"
	sampleJob   = sampleBatch + "-5xq0c8ne"

	richRevision = `
ports: [{name: http, port: 9000}, {name: metrics, port: 9090}]
jobLabels: {team: geo, batchyard.io/job: other}
podTemplate:
  metadata:
    labels: {team: other, tier: low, batchyard.io/placeholder: "true", job-name: other}
  spec:
    containers:
    - name: proxy
      image: localhost/proxy
      volumeMounts: [{name: batchyard-payload, mountPath: /in}]
    - name: compute
      command: [base]
      args: [base]
      env:
      - {name: OUT, value: /out/$(BATCHYARD_JOB_NAME)}
      - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}`
	richSettings = `
args: []
variables: {PASSWORD: $(OUT)$$, RADIX_JOB_NAME: mine}
resources: {requests: {cpu: 500m, nvidia.com/gpu: "1"}, limits: {memory: 1Gi, nvidia.com/gpu: "1"}}
node: {gpu: "v100, -k80", gpuCount: "2"}
runAsUser: 1000
failurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [9, 3]}}]}`
)

func fromYAML[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func sampleLaunch(t testing.TB, revision, settings string) Launch {
	t.Helper()
	r := fromYAML[batch.Revision](t, revision)
	r.Component = "compute"
	r.PayloadPath = "/batchyard/input"
	r.Settings.Image = "registry.example/app:1"
	r.NodeLabels = batch.NodeLabels{Architecture: "arch", NodeType: "type", GPU: "gpu", GPUResource: "nvidia.com/gpu"}
	return Launch{
		Installation: "here",
		Namespace:    "jobs",
		BatchName:    sampleBatch,
		JobName:      sampleJob,
		JobID:        "a b/$(c)",
		Index:        4,
		Attempt:      2,
		Revision:     &r,
		Settings:     r.Resolve(fromYAML[batch.Settings](t, settings)),
		Secret:       "shared",
		HasPayload:   true,
		URL:          "http://batchyard",
	}
}

func manifestOf(t testing.TB, l Launch) *batchv1.Job {
	t.Helper()
	job, err := Job(l)
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func TestPlainJobManifest(t *testing.T) {
	want := fromYAML[*batchv1.Job](t, strings.NewReplacer("$J", sampleJob, "$B", sampleBatch).Replace(`
metadata:
  name: $J-2
  namespace: jobs
  labels: &labels
    batchyard.io/installation: here
    batchyard.io/component: compute
    batchyard.io/batch: $B
    batchyard.io/job: $J
    batchyard.io/attempt: "2"
    radix-component: compute
    radix-batch-name: $B
    radix-batch-job-name: 5xq0c8ne
spec:
  backoffLimit: 0
  podReplacementPolicy: Failed
  template:
    metadata:
      labels: *labels
      annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false", karpenter.sh/do-not-disrupt: "true"}
    spec:
      restartPolicy: Never
      activeDeadlineSeconds: 43200
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {seccompProfile: {type: RuntimeDefault}}
      volumes:
      - {name: batchyard-payload, secret: {secretName: shared, defaultMode: 0444, items: [{key: $J-2.payload, path: payload}]}}
      - {name: batchyard-token, secret: {secretName: shared, defaultMode: 0444, items: [{key: $J-2.token, path: token}]}}
      containers:
      - name: compute
        image: registry.example/app:1
        imagePullPolicy: Always
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        securityContext: {allowPrivilegeEscalation: false}
        volumeMounts:
        - {name: batchyard-payload, mountPath: /batchyard/input, readOnly: true}
        - {name: batchyard-token, mountPath: /batchyard/auth, readOnly: true}
        env:
        - {name: BATCHYARD_JOB_NAME, value: $J}
        - {name: BATCHYARD_JOB_ID, value: a b/$$(c)}
        - {name: BATCHYARD_JOB_INDEX, value: "4"}
        - {name: BATCHYARD_BATCH_NAME, value: $B}
        - {name: BATCHYARD_ATTEMPT, value: "2"}
        - {name: BATCHYARD_PAYLOAD_FILE, value: /batchyard/input/payload}
        - {name: BATCHYARD_URL, value: "http://batchyard"}
        - {name: BATCHYARD_TOKEN_FILE, value: /batchyard/auth/token}
        - {name: BATCHYARD_REPORT_FILE, value: /dev/termination-log}
        - {name: RADIX_JOB_NAME, value: $J}
        - {name: RADIX_COMPONENT, value: compute}`))
	l := sampleLaunch(t, "", "")
	if diff := cmp.Diff(want, manifestOf(t, l)); diff != "" {
		t.Error(diff)
	}
	if Service(l) != nil {
		t.Error("a component with no ports got a Service")
	}
}

func TestPodTemplateLiesUnderneath(t *testing.T) {
	l := sampleLaunch(t, richRevision, richSettings)
	job := manifestOf(t, l)
	pod := job.Spec.Template.Spec
	labels := job.Spec.Template.Labels
	own := pod.Containers[0]
	sidecar := pod.InitContainers[0]
	rule := job.Spec.PodFailurePolicy.Rules[0].OnExitCodes
	for name, pair := range map[string][2]any{
		"labels": {
			[]string{"geo", "low", sampleJob, "", ""},
			[]string{labels["team"], labels["tier"], labels[LabelJob], labels[LabelPlaceholder], labels["job-name"]},
		},
		"process": {[][]string{{"base"}, {}}, [][]string{own.Command, own.Args}},
		"sidecar": {
			[]any{1, corev1.ContainerRestartPolicyAlways, false},
			[]any{len(pod.Containers), *sidecar.RestartPolicy, *sidecar.SecurityContext.AllowPrivilegeEscalation},
		},
		"rule": {[]any{"compute", []int32{3, 9}}, []any{*rule.ContainerName, rule.Values}},
		"user": {int64(1000), *own.SecurityContext.RunAsUser},
		"variables": {[]corev1.EnvVar{
			{Name: "RADIX_COMPONENT", Value: "compute"},
			{Name: "RADIX_PORTS", Value: "(9000 9090)"},
			{Name: "RADIX_PORT_NAMES", Value: "(http metrics)"},
			{Name: "OUT", Value: "/out/$(BATCHYARD_JOB_NAME)"},
			{Name: "PASSWORD", Value: "$$(OUT)$$$$"},
			{Name: "RADIX_JOB_NAME", Value: "mine"},
		}, own.Env[9:]},
		"service": {
			[]string{sampleJob, "2", sampleJob},
			[]string{Service(l).Name, Service(l).Labels[LabelAttempt], Service(l).Spec.Selector[LabelJob]},
		},
		"untouched input": {sampleLaunch(t, richRevision, richSettings), l},
	} {
		if diff := cmp.Diff(pair[0], pair[1]); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestPayloadIsMountedOnlyWhenThereIsOne(t *testing.T) {
	l := sampleLaunch(t, "", "")
	l.HasPayload = false
	if volumes := manifestOf(t, l).Spec.Template.Spec.Volumes; len(volumes) != 1 || volumes[0].Name != TokenVolume {
		t.Errorf("without a payload the volumes are %v", volumes)
	}
	l.PayloadSecret = &api.PayloadSecretRef{Name: "mine", Key: "input"}
	if secret := manifestOf(t, l).Spec.Template.Spec.Volumes[0].Secret; secret.SecretName != "mine" || secret.Items[0].Key != "input" {
		t.Errorf("the payload comes from %v", secret)
	}
}

func TestTokenStaysOutOfThePayloadDirectory(t *testing.T) {
	for _, payload := range []string{"/input", "/batchyard", "/batchyard/auth", "/batchyard/auth/in", "/batchyard-auth"} {
		l := Launch{Revision: &batch.Revision{PayloadPath: payload}}
		if token := l.tokenDirectory(); strings.HasPrefix(token+"/", payload+"/") || strings.HasPrefix(payload, token+"/") {
			t.Errorf("the token's directory %s overlaps %s", token, payload)
		}
	}
}

func TestImagesArePulledUnlessThatIsPointless(t *testing.T) {
	for _, test := range []struct{ revision, settings, want string }{
		{"", "image: localhost/app:1", "IfNotPresent"},
		{"", "image: app@sha256:abcd", "IfNotPresent"},
		{"", "image: localhost:5000/app:1", "Always"},
		{"podTemplate: {spec: {containers: [{name: compute, imagePullPolicy: Never}]}}", "", "Never"},
	} {
		job := manifestOf(t, sampleLaunch(t, test.revision, test.settings))
		got := job.Spec.Template.Spec.Containers[0].ImagePullPolicy
		if string(got) != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestPlacementTakesNodeTypeThenGPUThenArchitecture(t *testing.T) {
	const gpuTolerations = "tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}, {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]"
	for _, test := range []struct {
		settings, want string
		gpus           int64
	}{
		{"{runtime: {}, node: {}}", "{}", 0},
		{"{runtime: {architecture: arm64}, node: {gpu: v100, gpuCount: '0'}}", "nodeSelector: {arch: arm64}", 0},
		{"{runtime: {architecture: amd64, nodeType: big}, node: {gpu: v100}}",
			"{nodeSelector: {type: big}, tolerations: [{key: type, operator: Equal, value: big, effect: NoSchedule}]}", 0},
		{"{runtime: {architecture: amd64}, node: {gpuCount: '2'}}", gpuTolerations, 2},
		{"node: {gpu: 'v100, -k80'}", gpuTolerations + `
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: In, values: [v100]}, {key: gpu, operator: NotIn, values: [k80]}]}]`, 1},
	} {
		pod := manifestOf(t, sampleLaunch(t, "", test.settings)).Spec.Template.Spec
		got := corev1.PodSpec{NodeSelector: pod.NodeSelector, Tolerations: pod.Tolerations, Affinity: pod.Affinity}
		gpus := pod.Containers[0].Resources.Limits["nvidia.com/gpu"]
		if diff := cmp.Diff(fromYAML[corev1.PodSpec](t, test.want), got); diff != "" || gpus.Value() != test.gpus {
			t.Errorf("%s: %d GPUs\n%s", test.settings, gpus.Value(), diff)
		}
	}
}

func BenchmarkJob(b *testing.B) {
	l := sampleLaunch(b, richRevision, richSettings)
	for b.Loop() {
		manifestOf(b, l)
	}
}

func TestAutoscalerAnnotationsFollowSafeToRestartOrElseTheTemplate(t *testing.T) {
	for _, c := range []struct{ name, annotations, settings, safeToEvict, doNotDisrupt string }{
		{"the default", ``, `{}`, "false", "true"},
		{"the default for a long job", ``, `timeLimitSeconds: 259200`, "true", ""},
		{"a template that allows eviction", batch.AnnotationSafeToEvict + `: "true"`, `{}`, "true", ""},
		{"a template that forbids it", batch.AnnotationSafeToEvict + `: "false"`, `timeLimitSeconds: 259200`, "false", "true"},
		{"a template that tells Karpenter alone", batch.AnnotationDoNotDisrupt + `: 30m`, `{}`, "false", "30m"},
		{"false over a template", batch.AnnotationSafeToEvict + `: "true"`, `safeToRestart: false`, "false", "true"},
		{"true over a template", batch.AnnotationDoNotDisrupt + `: "true"`, `safeToRestart: true`, "true", ""},
	} {
		launch := sampleLaunch(t, `podTemplate: {metadata: {annotations: {`+c.annotations+`}}}`, c.settings)
		got := manifestOf(t, launch).Spec.Template.Annotations
		if got[batch.AnnotationSafeToEvict] != c.safeToEvict || got[batch.AnnotationDoNotDisrupt] != c.doNotDisrupt {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
