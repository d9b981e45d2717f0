package scenarios_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/harness"
)

// keeping describes a job that runs a script in its output folder, and keeps what it writes there.
func keeping(id, script string) api.JobScheduleDescription {
	job := harness.Shell(`work=$PWD; cd "$BATCHYARD_OUTPUT_DIR"; ` + script)
	job.JobID = id
	job.Outputs = new(true)
	return job
}

func wantOutputs(t *testing.T, env *harness.Env, job string, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, env.Outputs(job)); diff != "" {
		t.Errorf("the outputs of %s: %s", harness.JSON(env.Job(job)), diff)
	}
}

func TestJobReadsItsFilesAndKeepsItsOutputs(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config("    podSecurity: restricted", "    runAsUser: 1234"))
	script := env.Upload("run.sh", []byte(`#!/bin/sh
mkdir "$1/deep"
cat data/in.txt >"$1/deep/a b.txt"
: >"$1/empty"
echo '{"metrics": {"loss": 0.5}}' >$BATCHYARD_REPORT_FILE
echo hello
`))
	script.Executable = true
	large := strings.Repeat("0123456789", 120_000) // several chunks

	request := harness.Jobs(
		api.JobScheduleDescription{},
		api.JobScheduleDescription{Files: []api.InputFile{env.Upload("data/in.txt", []byte("own"))}},
	)
	request.MaxParallel = 1
	request.DefaultRadixJobComponentConfig = api.RadixJobComponentConfig{
		Command: []string{"./run.sh"},
		Args:    []string{"$(BATCHYARD_OUTPUT_DIR)"},
		Files:   []api.InputFile{script, env.Upload("data/in.txt", []byte(large))},
		Outputs: new(true),
	}
	jobs := env.AwaitCompleted(env.SubmitBatch(request).Name).JobStatuses

	for i, contents := range []string{large, "own"} {
		job := env.AwaitEnd(jobs[i].Name, api.StateSucceeded, "")
		wantOutputs(t, env, job.Name, map[string]string{"deep/a b.txt": contents, "empty": ""})
		log := string(env.Get("/jobs/" + job.Name + "/logs").Body)
		if job.OutputError != "" || job.Report == nil || job.Report.Metrics["loss"] != 0.5 || job.Usage.CPUSeconds == nil || log != "hello\n" {
			t.Errorf("the job logged %q and ended as %s", log, harness.JSON(job))
		}
	}
}

func TestJobNeverSucceedsWithOutputsMissing(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config("files: {maxFileBytes: 1000}"))
	jobs := env.AwaitCompleted(env.SubmitBatch(harness.Jobs(
		keeping("missing", `printf ok >small; head -c 1001 /dev/zero >large; ln -s $BATCHYARD_TOKEN_FILE token`),
		keeping("failed", `printf half >partial; exit 3`),
	)).Name).JobStatuses

	missing := env.AwaitEnd(jobs[0].Name, api.StateFailed, batch.ReasonOutputsNotStored, "large", "token")
	if !strings.Contains(missing.OutputError, "large") || *missing.ExitCode != batch.ExitStagingFailed {
		t.Errorf("the job ended as %s", harness.JSON(missing))
	}
	wantOutputs(t, env, missing.Name, map[string]string{"small": "ok"})

	failed := env.AwaitEnd(jobs[1].Name, api.StateFailed, batch.ReasonExitCode, "code 3")
	if failed.OutputError != "" {
		t.Errorf("nothing is missing, and the job says %q", failed.OutputError)
	}
	wantOutputs(t, env, failed.Name, map[string]string{"partial": "half"})
}

func TestStoppedJobKeepsItsOutputsAndARestartHasItsOwn(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())
	job := keeping("", `. $work/step.sh`)
	job.Variables = api.EnvVars{"MODE": "full"}
	job.Files = []api.InputFile{env.Upload("step.sh", []byte(`trap 'printf saved >checkpoint; exit 0' TERM; echo ready; sleep 3600 & wait`))}
	name := env.SubmitJob(job).Name
	readLog := func() string { return string(env.Do(http.MethodGet, "/jobs/"+name+"/logs", nil).Body) }
	harness.Await(t, "the program to start", readLog, func(log string) bool { return strings.Contains(log, "ready") })

	env.Post("/jobs/"+name+"/stop", nil)
	if stopped := env.AwaitEnd(name, api.StateStopped, batch.ReasonStopRequested); stopped.OutputError != "" {
		t.Errorf("nothing is missing, and the job says %q", stopped.OutputError)
	}
	wantOutputs(t, env, name, map[string]string{"checkpoint": "saved"})

	mended := []api.InputFile{env.Upload("step.sh", []byte(`printf done >result`))}
	env.Post("/jobs/"+name+"/restart", api.RadixJobComponentConfig{Files: mended})
	env.AwaitEnd(name, api.StateSucceeded, "")
	wantOutputs(t, env, name, map[string]string{"result": "done"})
	if earlier := env.Get("/jobs/" + name + "/file?path=checkpoint&attempt=1").Body; string(earlier) != "saved" {
		t.Errorf("the first attempt's output is %q", earlier)
	}

	attempts := env.Attempts(name)
	got := []any{attempts[0].Files, attempts[1].Files, attempts[1].Command, attempts[1].Variables}
	if diff := cmp.Diff([]any{job.Files, mended, job.Command, job.Variables}, got); diff != "" {
		t.Errorf("what the attempts ran with: %s", diff)
	}
}

func TestLastStepGathersItsUpstreamHoweverThatEnded(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())
	earlier := env.SubmitBatch(harness.Jobs(keeping("", `printf zero >value; exit 1`)))

	good := keeping("good", `printf one >value; echo '{"metrics": {"loss": 2}}' >$BATCHYARD_REPORT_FILE`)
	bad := keeping("../bad", `printf two >value; exit 1`)
	strict := api.JobScheduleDescription{DependsOn: []string{"../bad"}, DependencyRule: api.DependencyRuleSucceeded}
	gather := keeping("gather", `cp -R $BATCHYARD_UPSTREAM_DIR/* .`)
	gather.DependsOn = []string{"good", "../bad"}
	gather.Upstream = new(true)
	request := harness.Jobs(good, bad, strict, gather)
	request.After = []string{earlier.Name}
	request.DependencyRule = api.DependencyRuleEnded
	jobs := env.AwaitCompleted(env.SubmitBatch(request).Name).JobStatuses

	env.AwaitEnd(jobs[2].Name, api.StateStopped, batch.ReasonDependencyFailed)
	env.AwaitEnd(jobs[3].Name, api.StateSucceeded, "")
	outputs := env.Outputs(jobs[3].Name)
	var got [][]any
	for line := range strings.Lines(outputs["results.jsonl"]) {
		var result struct {
			api.JobResult
			Folder string
		}
		if err := json.Unmarshal([]byte(line), &result); err != nil {
			t.Fatal(err)
		}
		got = append(got, []any{result.Name, result.Phase, result.Metrics["loss"], result.Folder, outputs[result.Folder+"/value"]})
	}
	want := [][]any{
		{jobs[0].Name, api.PhaseSucceeded, 2.0, "good", "one"},
		{jobs[1].Name, api.PhaseFailed, 0.0, "1", "two"},
		{earlier.JobStatuses[0].Name, api.PhaseFailed, 0.0, "0", "zero"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the upstream: %s", diff)
	}

	// Its results go with a batch, and a job that needs them must not run without.
	env.Expect(http.StatusOK, http.MethodDelete, "/batches/"+earlier.Name, nil)
	env.Post("/jobs/"+jobs[3].Name+"/restart", nil)
	again := env.AwaitEnd(jobs[3].Name, api.StateFailed, batch.ReasonInputsNotFetched, earlier.Name, "deleted")
	if again.OutputError != "" {
		t.Errorf("the program never ran, and the job says %q", again.OutputError)
	}
}

func TestRestartedDependencyIsGatheredAsItLastEnded(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())
	earlier := env.AwaitCompleted(env.SubmitBatch(harness.Jobs(keeping("a", `printf first >value`))).Name)
	request := harness.Jobs(harness.Shell(`test "$(cat $BATCHYARD_UPSTREAM_DIR/a/value)" = first && ` +
		`grep -q '"phase":"Succeeded"' $BATCHYARD_UPSTREAM_DIR/results.jsonl`))
	request.DefaultRadixJobComponentConfig.Upstream = new(true)
	request.After = []string{earlier.Name}
	request.Suspend = true
	gather := env.SubmitBatch(request)

	env.Post("/batches/"+earlier.Name+"/suspend", nil)
	env.Post("/batches/"+earlier.Name+"/restart", nil)
	env.Post("/batches/"+gather.Name+"/resume", nil)
	env.AwaitEnd(gather.JobStatuses[0].Name, api.StateSucceeded, "")

	// Once it has ended again, its earlier success must not hide that.
	env.Post("/batches/"+earlier.Name+"/stop", nil)
	env.Post("/batches/"+gather.Name+"/restart", api.RadixJobComponentConfig{Command: []string{"sh", "-c",
		`test ! -e $BATCHYARD_UPSTREAM_DIR/a/value && grep -q '"phase":"Stopped"' $BATCHYARD_UPSTREAM_DIR/results.jsonl`}})
	env.AwaitEnd(gather.JobStatuses[0].Name, api.StateSucceeded, "")
}
