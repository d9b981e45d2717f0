package plan

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func planRevision() *batch.Revision {
	return &batch.Revision{
		Component:  "compute",
		Settings:   batch.Settings{Image: "registry.example/app:1"},
		NodeLabels: batch.NodeLabels{GPUResource: "nvidia.com/gpu"},
	}
}

func fieldsAtFault(problems batch.Problems) string {
	var fields []string
	for _, problem := range problems {
		fields = append(fields, problem.Field)
	}
	return strings.NewReplacer(descriptionsField, "jobs", defaultsField, "defaults").Replace(strings.Join(fields, " "))
}

func TestPlanJobRefusesWhatCanNeverLaunch(t *testing.T) {
	long := func(n int) string { return strings.Repeat("x", n) }
	rule := func(operator, values string) string {
		return `{'failurePolicy':{'rules':[{'action':'FailJob','onExitCodes':{'operator':'` + operator + `','values':[` + values + `]}}]}}`
	}
	for _, test := range []struct{ job, want string }{
		{`{}`, ""},
		{everySetting, ""},
		{`{'jobId':'a b/c@æ-','variables':{'Logging:Level':'$(X)'}}`, ""},
		{`{'jobId':'a\u0000'}`, "jobId"},
		{`{'jobId':'` + long(1025) + `'}`, "jobId"},
		{`{'payload':' ` + long(batch.MaxPayloadBytes) + `\n'}`, ""},
		{`{'payload':'` + long(batch.MaxPayloadBytes+1) + `'}`, "payload"},
		{`{'payload':'a','payloadBase64':'YQ=='}`, "payloadBase64"},
		{`{'payload':'a','payloadSecretRef':{'name':'A','key':'../k'}}`, "payloadSecretRef payloadSecretRef.name payloadSecretRef.key"},
		{`{'image':'registry.example/App:1'}`, "image"},
		{`{'imageTagName':'x` + anyDigest + `'}`, "imageTagName"},
		{`{'imageTagName':'../y'}`, "imageTagName"},
		{`{'command':['a','\u0000'],'args':['` + long(128<<10) + `']}`, "command[1] args[0]"},
		{`{'variables':{'A':'` + long(128<<10-3) + `'}}`, ""},
		{`{'variables':{'A':'` + long(128<<10-2) + `'}}`, "variables.A"},
		{
			`{'variables':{'A=B':'','BATCHYARD_URL':'','C':'\u0000','':''}}`,
			`variables.A=B variables.BATCHYARD_URL variables.C variables[""]`,
		},
		{`{'args':['` + strings.Repeat(long(100_000)+`','`, 11) + `']}`, "variables"},
		{
			`{'resources':{'requests':{'cpu':'lots','memory':'2Gi'},'limits':{'memory':'1Gi'}}}`,
			"resources.requests.cpu resources.requests.memory",
		},
		{`{'resources':{'limits':{'cpu':'-1','gpu':'1','memory':'1e-999999999','nvidia.com/gpu':'0.5'}}}`,
			"resources.limits.cpu resources.limits.gpu resources.limits.memory resources.limits.nvidia.com/gpu"},
		{`{'resources':{'limits':{'memory':'500m'}}}`, "resources.limits.memory"},
		{`{'resources':{'requests':{'nvidia.com/gpu':'1'}}}`, "resources.requests.nvidia.com/gpu"},
		{`{'resources':{'limits':{'hugepages-2Mi':'2Mi'}}}`, "resources.limits.hugepages-2Mi"},
		{`{'node':{'gpu':'a b','gpuCount':'two'},'runtime':{'architecture':'x86','nodeType':'Big'}}`,
			"node.gpu node.gpuCount runtime.architecture runtime.nodeType"},
		{`{'runAsUser':0,'timeLimitSeconds':2147483648,'backoffLimit':-1,'startTimeoutSeconds':-1}`,
			"runAsUser timeLimitSeconds backoffLimit startTimeoutSeconds"},
		{rule("NotIn", "3,0"), ""},
		{rule("In", "0,2,2"), "failurePolicy.rules[0].onExitCodes.values[0] failurePolicy.rules[0].onExitCodes.values[2]"},
		{rule("Is", ""), "failurePolicy.rules[0].onExitCodes.operator failurePolicy.rules[0].onExitCodes.values"},
		{`{'restartPolicy':{'when':'Often','maxRestarts':-1,'memoryFactor':0.5}}`,
			"restartPolicy.when restartPolicy.maxRestarts restartPolicy.memoryFactor"},
		{`{'labels':{'a':'b c','-':''}}`, "labels.- labels.a"},
		{`{'dependsOn':['a']}`, "dependsOn"},
	} {
		planned, problems := Job(planRevision(), fromJSON[api.JobScheduleDescription](t, test.job))
		if fieldsAtFault(problems) != test.want || (planned == nil) != (problems != nil) {
			t.Errorf("%.200s\ngot:  %v\nwant: %s", test.job, problems, test.want)
		}
	}
}

func TestOnlyAPayloadMayHoldAnyBytes(t *testing.T) {
	const raw = "a\x00\xff"
	planned, problems := Job(planRevision(), api.JobScheduleDescription{Payload: "\n " + raw + "\t"})
	if problems != nil || string(planned.Specs[0].Payload) != raw {
		t.Errorf("got %v, %v", planned, problems)
	}
	_, problems = Job(planRevision(), api.JobScheduleDescription{
		JobID:     "\xff",
		Args:      []string{"\xff"},
		Variables: api.EnvVars{"A": "\xff"},
	})
	if fieldsAtFault(problems) != "jobId args[0] variables.A" {
		t.Errorf("got %v", problems)
	}
}

func TestComponentLimitsHoldForRequestsAndOverrides(t *testing.T) {
	for _, test := range []struct{ revision, settings, want string }{
		{`{'settings':{'image':'busybox:1'}}`, `{'image':'docker.io/library/busybox:2'}`, ""},
		{`{'settings':{'image':'busybox:1'}}`, `{'image':'busybox:5000/other'}`, "image"},
		{`{'allowedImages':['*']}`, `{'image':'any.example/a/b:1'}`, ""},
		{`{'allowedImages':['registry.example/*']}`, `{'image':'registry.example/a/b:1'}`, ""},
		{`{'allowedImages':['registry.example/*']}`, `{'image':'registry.example.other.example/a'}`, "image"},
		{`{'allowedImages':['*.example/a']}`, `{'image':'other.test/b.example/a'}`, "image"},
		{`{'allowedImages':['app:*']}`, `{'image':'app:5000/other'}`, "image"},
		{`{'allowedImages':['app:v*']}`, `{'image':'app:v1','imageTagName':'nightly'}`, "image"},
		{`{'allowedImages':['app:v*'],'settings':{'image':'app:v1'}}`, `{'imageTagName':'nightly'}`, "imageTagName"},
		{`{'forbidOverrides':['image'],'settings':{'image':'app'}}`, `{'imageTagName':'2'}`, "imageTagName"},
		{`{'forbidOverrides':['command','variables']}`, `{'command':[],'args':['a'],'variables':{'A':''}}`, "command variables"},
		{`{'forbidOverrides':['resources']}`,
			`{'resources':{},'node':{'gpuCount':'1'},'restartPolicy':{'memoryFactor':2}}`, "resources restartPolicy.memoryFactor node"},
		{`{'maxResources':{'cpu':'2'}}`, `{'resources':{'requests':{'cpu':'2001m'}}}`, "resources.requests.cpu"},
		{`{'maxResources':{'cpu':'2'}}`, `{'resources':{'limits':{'cpu':'3'}}}`, "resources.limits.cpu"},
		{`{'maxResources':{'a.example/gpu':'0'},'nodeLabels':{'gpuResource':'a.example/gpu'}}`, `{'node':{'gpu':'v100'}}`, "node.gpuCount"},
		{`{'maxResources':{'a.example/gpu':'1'},'nodeLabels':{'gpuResource':'a.example/gpu'}}`,
			`{'node':{'gpuCount':'8'},'runtime':{'nodeType':'big'}}`, "node.gpuCount"},
		{`{'maxTimeLimitSeconds':60}`, `{'timeLimitSeconds':61}`, "timeLimitSeconds"},
	} {
		r := fromJSON[*batch.Revision](t, test.revision)
		settings := fromJSON[batch.Settings](t, test.settings)
		_, ofJob := Job(r, batch.Describe(batch.Spec{Settings: settings}))
		_, ofBatch := Batch(r, api.BatchScheduleDescription{
			DefaultRadixJobComponentConfig: settings,
			JobScheduleDescriptions:        make([]api.JobScheduleDescription, 3),
		})
		for _, problems := range []batch.Problems{ofJob, ofBatch, CheckOverrides(r, settings)} {
			if strings.ReplaceAll(fieldsAtFault(problems), "defaults.", "") != test.want {
				t.Errorf("%s with %s\ngot:  %v\nwant: %s", test.revision, test.settings, problems, test.want)
			}
		}
	}
}

func TestRestartAnswersToTheBatchsRevisionWhereItsPodsDiffer(t *testing.T) {
	const (
		current = `{'settings':{'image':'app:2'}}`
		strict  = `'settings':{'image':'app:1'},'forbidOverrides':['image','command']`
	)
	for _, test := range []struct{ own, settings, want string }{
		{`{` + strict + `}`, `{'command':['sh'],'imageTagName':'3'}`, ""},
		{`{` + strict + `,'podTemplate':{'spec':{'serviceAccountName':'a'}}}`, `{'command':['sh']}`, "command"},
		{`{` + strict + `,'podTemplate':{'spec':{'serviceAccountName':'a'}}}`, `{'args':['a']}`, ""},
		{`{` + strict + `,'jobLabels':{'identity':'a'}}`, `{'imageTagName':'3'}`, "imageTagName"},
		{`{'allowedImages':['*'],'jobLabels':{'identity':'a'}}`, `{'image':'other'}`, "image"},
		{`{'settings':{'image':'retired:1'}}`, `{'imageTagName':'3'}`, "image"},
	} {
		problems := CheckRestart(
			fromJSON[*batch.Revision](t, current),
			fromJSON[*batch.Revision](t, test.own),
			fromJSON[batch.Settings](t, test.settings),
		)
		if fieldsAtFault(problems) != test.want {
			t.Errorf("%s with %s\ngot:  %v\nwant: %s", test.own, test.settings, problems, test.want)
		}
	}
}

func TestPlanBatchBlamesTheRightPlace(t *testing.T) {
	const tight = `'defaults':{'resources':{'requests':{'cpu':'2'},'limits':{'cpu':'1'}}}`
	for _, test := range []struct{ batch, want string }{
		{`{'jobs':[]}`, "jobs"},
		{`{'defaults':{'backoffLimit':-1},'jobs':[{},{'backoffLimit':-2},{}]}`, "defaults.backoffLimit jobs[1].backoffLimit"},
		{`{` + tight + `,'jobs':[{},{'imageTagName':'2'},{}]}`, "defaults.resources.requests.cpu"},
		{`{` + tight + `,'jobs':[{'resources':{'limits':{'cpu':'2'}}}]}`, ""},
		{
			`{'defaults':{'resources':{'limits':{'cpu':'1'}}},'jobs':[{},{'resources':{'requests':{'cpu':'2'}}}]}`,
			"jobs[1].resources.requests.cpu",
		},
		{`{'defaults':{'timeLimitSeconds':5},'jobs':[{'timeLimitSeconds':0,'runAsUser':0}]}`, "jobs[0].runAsUser"},
		{`{'jobs':[{'priority':1}]}`, "jobs[0].priority"},
		{`{'maxParallel':-1,'tolerateFailures':'many','until':'1','count':100001,'after':['nightly'],'jobs':[{}]}`,
			"maxParallel tolerateFailures until count after[0]"},
		{
			`{'jobs':[{'jobId':'a'},{'jobId':'a'},{'dependsOn':['a','b','']}]}`,
			"jobs[2].dependsOn[0] jobs[2].dependsOn[1] jobs[2].dependsOn[2]",
		},
		{`{'jobs':[{'jobId':'a','dependsOn':['a']}]}`, "jobs[0].dependsOn"},
		{`{'jobs':[{'dependsOn':['a']},{'jobId':'a','dependsOn':['b']},{'jobId':'b','dependsOn':['a']}]}`, "jobs[2].dependsOn"},
		{`{'count':3,'jobs':[{'jobId':'a'},{'dependsOn':['a']}]}`, "jobs[1].dependsOn"},
		{`{'count':2,'until':'failed > 0','jobs':[{'jobId':'a'},{'dependsOn':['a']}]}`, "jobs[1].dependsOn"},
	} {
		text := strings.NewReplacer("'jobs'", "'"+descriptionsField+"'", "'defaults'", "'"+defaultsField+"'").Replace(test.batch)
		if _, problems := Batch(planRevision(), fromJSON[api.BatchScheduleDescription](t, text)); fieldsAtFault(problems) != test.want {
			t.Errorf("%s\ngot:  %v\nwant: %s", test.batch, problems, test.want)
		}
	}
}

func TestPlanFillsInTheSubmission(t *testing.T) {
	r := planRevision()
	shape := batch.ShapeOf(r.Resolve(batch.Settings{}))
	earlier := "batch-computek3v9x2m1q-20260501090000-w7d2k9fa"
	single, _ := Job(r, api.JobScheduleDescription{JobID: "a", Payload: " ", Suspend: true, Priority: 3})
	search, _ := Batch(r, api.BatchScheduleDescription{
		Until: " succeeded > 1 ", After: []string{strings.ToUpper(earlier), earlier},
		JobScheduleDescriptions: []api.JobScheduleDescription{{PayloadBase64: []byte(" "), Suspend: true}},
	})
	want := []*batch.Submission{
		{Type: api.BatchTypeJob, Count: 1, Suspend: true, Priority: 3, Specs: []batch.Spec{{JobID: "a", Shape: shape}}},
		{Type: api.BatchTypeBatch, Count: batch.MaxJobs, MaxParallel: 1, Until: "succeeded > 1", After: []string{earlier},
			Specs: []batch.Spec{{Payload: []byte(" "), Suspend: true, Shape: shape}}},
	}
	if diff := cmp.Diff(want, []*batch.Submission{single, search}); diff != "" {
		t.Error(diff)
	}
}

func TestAChainAsLongAsABatchIsChecked(t *testing.T) {
	jobs := make([]api.JobScheduleDescription, batch.MaxJobs)
	for i := range jobs {
		next := strconv.Itoa((i + 1) % batch.MaxJobs)
		jobs[i] = api.JobScheduleDescription{JobID: strconv.Itoa(i), DependsOn: []string{next, next}}
	}
	if _, problems := Batch(planRevision(), api.BatchScheduleDescription{JobScheduleDescriptions: jobs}); len(problems) != 1 {
		t.Errorf("a ring gave %v", problems)
	}
	jobs[batch.MaxJobs-1].DependsOn = nil
	planned, problems := Batch(planRevision(), api.BatchScheduleDescription{JobScheduleDescriptions: jobs})
	if problems != nil || !cmp.Equal(planned.Specs[7].DependsOn, []int32{8}) {
		t.Errorf("a chain gave %v", problems)
	}
}

func TestDependenciesAreAcceptedExactlyWhenEveryJobCanRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 5
		needs := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]string{"0", "1", "2", "3", "4"}), 0, 2), size, size).Draw(t, "needs")
		jobs := make([]api.JobScheduleDescription, size)
		done := map[string]bool{}
		for visit := range size * size {
			i := visit % size
			ready := true
			jobs[i] = api.JobScheduleDescription{JobID: strconv.Itoa(i), DependsOn: needs[i]}
			for _, id := range needs[i] {
				ready = ready && done[id]
			}
			if ready {
				done[jobs[i].JobID] = true
			}
		}
		_, problems := Batch(planRevision(), api.BatchScheduleDescription{JobScheduleDescriptions: jobs})
		if (problems == nil) != (len(done) == size) {
			t.Fatalf("%d jobs can run, but the problems are %v", len(done), problems)
		}
	})
}

func TestProblemsAreBounded(t *testing.T) {
	jobs := make([]api.JobScheduleDescription, 2*batch.MaxProblems)
	for i := range jobs {
		jobs[i].Image = strings.Repeat("X", 2000)
	}
	_, problems := Batch(planRevision(), api.BatchScheduleDescription{JobScheduleDescriptions: jobs})
	if len(problems) != batch.MaxProblems || len(problems.Error()) > 2000 {
		t.Errorf("%d problems in %d bytes", len(problems), len(problems.Error()))
	}
}

func BenchmarkPlanBatch(b *testing.B) {
	defaults := batch.Settings{Variables: api.EnvVars{}}
	for i := range 5000 {
		defaults.Variables[fmt.Sprint("V", i)] = "value"
	}
	for name, own := range map[string]string{
		"payloads":  `{'jobId':'a','payload':'text'}`,
		"variables": `{'variables':{'A':'1'},'args':['a']}`,
		"placement": `{'image':'registry.example/app:2','resources':{'limits':{'cpu':'1','memory':'1Gi'}}}`,
	} {
		jobs := make([]api.JobScheduleDescription, batch.MaxJobs)
		job := fromJSON[api.JobScheduleDescription](b, own)
		for i := range jobs {
			jobs[i] = job
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				request := api.BatchScheduleDescription{DefaultRadixJobComponentConfig: defaults, JobScheduleDescriptions: jobs}
				if _, problems := Batch(planRevision(), request); problems != nil {
					b.Fatal(problems)
				}
			}
		})
	}
}

func TestABatchHasBoundedShapes(t *testing.T) {
	specs := make([]batch.Spec, 1000)
	shapes := map[int64]bool{}
	for i := range specs {
		specs[i].Shape = int64(i) * 7919
	}
	limitShapes(specs, nil)
	for _, spec := range specs {
		shapes[spec.Shape] = true
	}
	if len(shapes) > 2*maxShapes || specs[1].Shape != 7919 {
		t.Errorf("got %d shapes, the second being %d", len(shapes), specs[1].Shape)
	}
}
