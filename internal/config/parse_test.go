package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config/yamlfile"
	"github.com/batchyard/batchyard/internal/plan"
)

const minimal = "components:\n- name: compute\n  image: registry.example/compute:1\n"

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	config, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func fullText(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestParseFillsDefaults(t *testing.T) {
	got := mustParse(t, minimal)
	labels := batch.NodeLabels{Architecture: "kubernetes.io/arch", NodeType: "radix-nodetype", GPU: "radix-node-gpu",
		GPUResource: "nvidia.com/gpu"}
	revision := &batch.Revision{Component: "compute", Settings: batch.Settings{Image: "registry.example/compute:1"},
		PayloadPath: "/batchyard/input", NodeLabels: labels}
	want := &Config{
		DefaultComponent: "compute",
		Components: []*Component{{Name: "compute", MaxQueued: 1_000_000, Weight: 1, ShareBy: ShareByBatch, Clusters: []string{"default"}, Revision: revision,
			RevisionName: revision.Name()}},
		Retention: Retention{FinishedFor: 720 * time.Hour, EventsFor: 24 * time.Hour, Attempts: 1000},
		Cluster: Cluster{MaxStarting: 200, LostNodeAfter: 10 * time.Minute, HoldNameFor: 10 * time.Minute,
			Resync: 15 * time.Second, NodeLabels: labels},
		Clusters: []*NamedCluster{{Name: "default"}},
		Logs:     Logs{TailBytes: 256 << 10},
		Files:    Files{MaxFileBytes: 1 << 30, MaxJobBytes: 10 << 30},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLoadReadsEveryKindOfValue(t *testing.T) {
	config, err := Load("testdata/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	compute := config.Component("compute")
	etl := config.Component("etl")
	pod := compute.Revision.PodTemplate.Spec
	midsummer := time.Date(2030, 6, 21, 12, 0, 0, 0, time.UTC)
	for name, pair := range map[string][2]any{
		"text as written": {api.EnvVars{"VERSION": "1.10", "COUNTRY": "NO", "ZIP": "0150", "EMPTY": ""},
			compute.Revision.Settings.Variables},
		"unquoted quantity":     {"2", compute.Revision.Settings.Resources.Limits["cpu"]},
		"merged key":            {int32(2), *compute.Revision.Settings.BackoffLimit},
		"own key over merged":   {int32(0), *etl.Revision.Settings.BackoffLimit},
		"listen ports":          {[]int{8000, 8001}, []int{compute.ListenPort, etl.ListenPort}},
		"octal file mode":       {int32(0o440), *pod.Volumes[0].Secret.DefaultMode},
		"quantity in template":  {"1Gi", pod.Volumes[1].EmptyDir.SizeLimit.String()},
		"port number in probe":  {int32(9000), pod.Containers[0].ReadinessProbe.HTTPGet.Port.IntVal},
		"days":                  {7 * 24 * time.Hour, config.Retention.FinishedFor},
		"untouched default":     {24 * time.Hour, config.Retention.EventsFor},
		"explicit zero":         {0, config.Logs.TailBytes},
		"burst":                 {100, config.RateLimit.Burst},
		"url":                   {"http://batchyard:8080", config.URL},
		"node label":            {"example.com/pool", compute.Revision.NodeLabels.NodeType},
		"restricted":            {true, compute.Revision.Restricted},
		"file beside the file":  {filepath.Join("testdata", "webhook.secret"), compute.Notifications.SecretFile},
		"tick in its time zone": {time.Date(2030, 6, 22, 0, 30, 0, 0, time.UTC), etl.Cron.Parsed[0].Next(midsummer)},
		"name claim":            {"sub", config.Auth.OIDC[0].NameClaim},
		"unknown component":     {(*Component)(nil), config.Component("other")},
	} {
		if diff := cmp.Diff(pair[0], pair[1]); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSpellingsGiveTheSameRevision(t *testing.T) {
	text := fullText(t)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := mustParse(t, text).Components[0].RevisionName
	for name, variant := range map[string]string{
		"byte-order mark": "\ufeff" + text,
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16":          string(wide),
		"key case": strings.NewReplacer("image:", "IMAGE:", "mountPath:", "mountpath:", "payload:",
			"Payload:").Replace(text),
		"quoted numbers": strings.ReplaceAll(text, "9000", `"9000"`),
		"document marks": "---\n" + text + "---\n",
	} {
		if got := mustParse(t, variant).Components[0].RevisionName; got != want {
			t.Errorf("%s: revision %s, want %s", name, got, want)
		}
	}
}

func TestOnlyPerJobKeysChangeTheRevision(t *testing.T) {
	name := func(extra string) string { return mustParse(t, minimal+extra).Components[0].RevisionName }
	if name("  maxParallel: 3\n  weight: 2\n") != name("") {
		t.Error("queue limits changed the revision")
	}
	if name("  args: []\n") == name("") {
		t.Error("clearing args left the revision as it was")
	}
}

func TestProblemsNameTheirLineAndCause(t *testing.T) {
	digest := strings.Repeat("ab", 32)
	container := "  podTemplate:\n    spec:\n      containers:\n      - "
	for _, test := range []struct{ extra, want string }{
		{"  maxParalel: 2", "line 4: components[0].maxParalel: unknown key; did you mean maxParallel?"},
		{container + "name: compute\n        volumeMount: []",
			"line 8: components[0].podTemplate.spec.containers[0].volumeMount: unknown key; did you mean volumeMounts?"},
		{container + "name: main", "line 7: components[0].podTemplate.spec.containers[0].image: is required"},
		{container + "{name: compute, volumeMounts: [{name: data, mountPath: /d}]}", `no volume named "data"`},
		{container + "{name: compute, resources: {limits: {cpu: 1e-999999999}}}", "out of range"},
		{"  podTemplate: {spec: {volumes: [{name: batchyard-token}]}}", "already in use"},
		{"  podTemplate: {spec: {restartPolicy: OnFailure}}", "is always Never"},
		{"  jobLabels: {batchyard.io/job: x}", "line 4: components[0].jobLabels.batchyard.io/job: is set by Batchyard"},
		{"  Image: other", "line 4: components[0].Image: is already set on line 3"},
		{"  command: echo hi", "line 4: components[0].command: must be a list"},
		{"  args: [~]", "is empty"},
		{"  args: [!important x]", "has the tag"},
		{"  weight: lots", `must be a whole number within 64 bits, not "lots"`},
		{"  weight: 0", "must be from 1 to"},
		{"  runAsUser: 01000", "could be octal or decimal"},
		{"  resources:\n    limits:\n      cpu: lots", `line 6: components[0].resources.limits.cpu: "lots" is not a quantity`},
		{"  resources: {limits: {memory: 2Gi}}\n  maxResources: {memory: 1Gi}", "above the component's maxResources"},
		{"  timeLimitSeconds: 20\n  maxTimeLimitSeconds: 10", "line 4: components[0].timeLimitSeconds: 20 is above"},
		{"  forbidOverrides: [comand]", "is not a per-job setting"},
		{"  allowedImages: []", "is empty"},
		{"  payload: {path: input}", "is not a directory"},
		{"  ports: [{name: a, port: 1}, {name: a, port: 2}]", "repeats"},
		{"  openSchedulerPort: true", "schedulerPort: is required"},
		{"  podSecurity: strict", "must be one of restricted"},
		{"  cron: {schedules: ['0 0 30 2 *'], concurrency: Allow}", "no date matches"},
		{"  reusePods: true\n  cron: {schedules: ['@daily'], concurrency: Allow}", "command: is required with cron and reusePods"},
		{"  cron: {schedules: ['TZ=UTC'], concurrency: Allow}", "give the zone as timeZone"},
		{"  cron: {schedules: ['@every 0s'], concurrency: Allow}", "shortest interval"},
		{"  cron: {schedules: ['@daily'], concurrency: Allow, timeZone: Oslo}", "is not a time zone"},
		{"  cron: {schedules: ['@daily']}", "concurrency: is required"},
		{"  batchStatusRules: [{condition: Any, operator: In, jobStatuses: [Done], batchStatus: Failed}]",
			"jobStatuses[0]: must be one of"},
		{"  notifications: {webhook: 'api:8080'}", "must be an address"},
		{"  notifications: {secret: a, secretEnv: B}", "takes only one"},
		{"- {name: b, image: b}", "defaultComponent: is required"},
		{"  schedulerPort: 8000\n- {name: b, image: b, schedulerPort: 8000}\ndefaultComponent: b",
			"line 5: components[1].schedulerPort: compute already listens on 8000"},
		{"- {name: compute, image: b}\ndefaultComponent: compute", "another component"},
		{"defaultComponent: compte", "did you mean compute?"},
		{"removeComponents: [compute]", "still under components"},
		{"retention: {finishedFor: 30}", "must be a time with a unit"},
		{"url: http://a/api/v1", "must not end in /api/v1"},
		{"cors: {allowedOrigins: ['https://a.example/app']}", "is not an origin"},
		{"auth: {}", "lets nobody in"},
		{"auth: {tokens: [{name: a, sha256: hunter2, role: admin}]}", "64 hex digits"},
		{"auth: {tokens: [{name: a, sha256: " + digest + ", role: job}]}", "must be one of viewer, submitter, admin"},
		{"auth: {tokens: [{name: a, sha256: " + digest + ", role: admin, components: []}]}", "is empty"},
		{"auth: {tokens: [{name: a, sha256: " + digest + ", role: admin, scope: mine}]}", "scope: must be one of all, own"},
		{"auth: {tokens: [{name: a, sha256: " + digest + ", role: viewer, maxPriority: 1}]}", "no effect on a viewer"},
		{"auth: {tokens: [{name: a, sha256: " + digest + ", role: admin, maxPriority: 3000000000}]}", "maxPriority: must be"},
		{"auth: {oidc: [{issuer: 'https://id.example', audience: a, roles: [{claim: a, value: b, role: admin, scope: me}]}]}",
			"roles[0].scope: must be one of"},
		{"auth: {disabled: true, tokens: [{name: a, sha256: " + digest + ", role: admin}]}", "cannot be combined"},
		{"auth: {localOnly: true, tokens: [{name: a, sha256: " + digest + ", role: admin}]}", "only with disabled"},
		{"auth: {oidc: [{issuer: 'http://id.example', audience: a, roles: [{claim: a, value: b, role: admin}]}]}",
			"must be an https address"},
		{"---\nmaxParallel: 1", "line 4: a second YAML document"},
		{"\tweight: 1", "not tabs"},
		{"  weight: 1\n maxQueued: 1", "line 5: not valid YAML"},
		{"  weight:\u00a01\n  maxQueued: 1", "no-break space"},
		{"  args: *missing", "line 4: not valid YAML"},
		{"# caf\xe9", "line 4: the text is not UTF-8"},
		{"retention: &loop {<<: *loop}", "refer to themselves"},
	} {
		_, err := Parse([]byte(minimal + test.extra + "\n"))
		problems, _ := errors.AsType[yamlfile.Problems](err)
		if len(problems) != 1 || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\ngot:  %v\nwant one problem with: %s", test.extra, err, test.want)
		}
	}
}

func TestLoadReportsEveryProblemInLineOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bad.yaml")
	if err := os.WriteFile(path, []byte("maxParallel: -1\n"+minimal+"  weight: x\nlog: {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Load(path)
	lines := strings.Split(fmt.Sprint(err), "\n")
	for i, line := range []int{1, 5, 6} {
		if len(lines) != 3 || !strings.HasPrefix(lines[i], fmt.Sprintf("%s, line %d: ", path, line)) {
			t.Fatalf("want problems on lines 1, 5 and 6, got:\n%v", err)
		}
	}
}

func TestAliasesCannotMultiplyWithoutBound(t *testing.T) {
	text := "x-0: &a0 {finishedFor: 1h}\n"
	for i := 1; i < 40; i++ {
		text += fmt.Sprintf("x-%d: &a%d {<<: [*a%d, *a%[3]d, *a%[3]d]}\n", i, i, i-1)
	}
	if _, err := Parse([]byte(text + minimal + "retention: *a39\n")); err == nil ||
		!strings.Contains(err.Error(), "too many values") {
		t.Errorf("got %v", err)
	}
}

func TestTemplateContainerSuppliesImageAndResources(t *testing.T) {
	config := mustParse(t, "components: [{name: a, podTemplate: {spec: {containers: [{name: a, image: localhost/a, resources: {limits: {cpu: 0.5}}}]}}}]")
	got := config.Components[0].Revision.Resolve(batch.Settings{})
	if got.Image != "localhost/a" || got.Resources.Limits["cpu"] != "500m" {
		t.Errorf("resolved to %s with %v", got.Image, got.Resources)
	}
}

func TestSigningKeyComesFromItsSource(t *testing.T) {
	file := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(file, []byte("whsec_a2V5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("WEBHOOK_SECRET", "key")
	for _, n := range []Notifications{{Secret: "key"}, {SecretFile: file}, {SecretEnv: "WEBHOOK_SECRET"}} {
		if key, err := n.SigningKey(); string(key) != "key" || err != nil {
			t.Errorf("%+v gave %q, %v", n, key, err)
		}
	}
	for _, n := range []Notifications{{SecretFile: file + "-missing"}, {SecretEnv: "WEBHOOK_SECRET_UNSET"}} {
		if _, err := n.SigningKey(); err == nil {
			t.Errorf("%+v would send webhooks unsigned", n)
		}
	}
}

func TestDevRunsAnyImageAndCommand(t *testing.T) {
	job := api.JobScheduleDescription{Image: "registry.example/any:1", Command: []string{"true"}}
	if _, problems := plan.Job(Dev().Component("default").Revision, job); problems != nil {
		t.Error(problems)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(minimal)
	f.Add(fullText(f))
	f.Fuzz(func(t *testing.T, text string) {
		config, err := Parse([]byte(text))
		if err != nil {
			if problems, _ := errors.AsType[yamlfile.Problems](err); len(problems) == 0 {
				t.Fatalf("an error with no problems: %v", err)
			}
			return
		}
		for _, component := range config.Components {
			if _, problems := plan.Job(component.Revision, api.JobScheduleDescription{}); problems != nil {
				t.Fatalf("accepted a component that refuses its own default job: %v", problems)
			}
		}
	})
}

func TestTheManualsExamplesAreValid(t *testing.T) {
	manual, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := strings.Split(string(manual), "```yaml\n")[1:]
	if len(examples) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, example := range examples {
		text, _, _ := strings.Cut(example, "```")
		mustParse(t, text)
	}
}
