package chaos

import (
	"slices"
	"testing"

	"github.com/batchyard/batchyard/api"
)

// The runs of soundFiles.
var (
	failedRun    = Run{Attempt: Attempt{"producer", 1}, ID: "a", Seed: 1, Wrote: true}
	retriedRun   = Run{Attempt: Attempt{"producer", 1}, ID: "b", Seed: 1, Wrote: true}
	succeededRun = Run{Attempt: Attempt{"producer", 2}, ID: "c", Seed: 1, Wrote: true}
	gatherRun    = Run{Attempt: Attempt{"gather", 1}, ID: "d", Seed: 2, Wrote: true}
)

// stored gives the outputs of an attempt that has kept all that the run wrote.
func stored(run Run, phase api.Phase) Outputs {
	outputs := Outputs{Attempt: run.Attempt, Phase: phase, Files: map[string]File{}}
	for path, contents := range run.outputs() {
		outputs.Files[path] = fileOf(contents)
	}
	return outputs
}

// soundFiles has a job whose first attempt fails in two runs and whose second succeeds, and one that gathers its outputs.
func soundFiles() FileEvidence {
	gather := gatherRun
	gather.Upstream = []Outputs{stored(succeededRun, api.PhaseSucceeded)}
	gather.Upstream[0].Number = 0
	return FileEvidence{
		Needs:     map[string][]string{"gather": {"producer"}},
		Runs:      []Run{failedRun, retriedRun, succeededRun, gather},
		Downloads: []Outputs{stored(retriedRun, api.PhaseFailed), stored(succeededRun, api.PhaseSucceeded)},
		Uploaded:  []string{"digest"},
		Inputs:    map[string]string{"digest": "digest"},
	}
}

func TestFileCheckerFindsEachKindOfViolation(t *testing.T) {
	type evidence = FileEvidence
	failure := func(e *evidence) *Outputs { return &e.Downloads[0] }
	success := func(e *evidence) *Outputs { return &e.Downloads[1] }
	upstream := func(e *evidence) *Outputs { return &e.Runs[3].Upstream[0] }

	lose := func(o *Outputs) { delete(o.Files, "own") }
	explain := func(o *Outputs) { o.OutputError = "The pod ended before all outputs were stored." }
	truncate := func(o *Outputs) { o.Files["own"] = fileOf(retriedRun.outputs()["own"][:50]) }
	flipBit := func(o *Outputs, run Run) {
		contents := run.outputs()["own"]
		contents[50] ^= 1
		o.Files["own"] = fileOf(contents)
	}
	copyFrom := func(o *Outputs, run Run, path string) { o.Files[path] = fileOf(run.outputs()[path]) }
	cutShort := func(e *evidence) { e.Runs[1].Wrote = false }

	for name, c := range map[string]struct {
		spoil func(*evidence)
		want  string
	}{
		"a sound run": {func(*evidence) {}, ""},

		"a success lacks an output":        {func(e *evidence) { lose(success(e)) }, OutputMissing},
		"the same, with an outputError":    {func(e *evidence) { lose(success(e)); explain(success(e)) }, OutputMissing},
		"the same, with a pod to spare":    {func(e *evidence) { lose(success(e)); success(e).Pods = 2 }, OutputMissing},
		"a success has an extra output":    {func(e *evidence) { success(e).Files["extra"] = fileOf(nil) }, WrongBytes},
		"a success differs in one bit":     {func(e *evidence) { flipBit(success(e), succeededRun) }, WrongBytes},
		"a success has another attempt's":  {func(e *evidence) { copyFrom(success(e), retriedRun, "own") }, WrongBytes},
		"a program got another job's file": {func(e *evidence) { e.Runs[1].Seed = 2 }, WrongBytes},

		"a failure lacks an output":         {func(e *evidence) { lose(failure(e)) }, OutputMissing},
		"a failure says what it lacks":      {func(e *evidence) { lose(failure(e)); explain(failure(e)) }, ""},
		"a last pod never ran its program":  {func(e *evidence) { lose(failure(e)); failure(e).Pods = 3 }, ""},
		"an outputError excuses no bytes":   {func(e *evidence) { flipBit(failure(e), retriedRun); explain(failure(e)) }, WrongBytes},
		"a failure lacks the end of a file": {func(e *evidence) { truncate(failure(e)) }, WrongBytes},
		"a program was cut short":           {func(e *evidence) { cutShort(e); truncate(failure(e)) }, ""},
		"before it had begun a file":        {func(e *evidence) { cutShort(e); lose(failure(e)) }, ""},
		"that excuses no bytes":             {func(e *evidence) { cutShort(e); flipBit(failure(e), retriedRun) }, WrongBytes},
		"outputs with no run":               {func(e *evidence) { e.Runs = e.Runs[2:] }, WrongBytes},

		"an earlier run's file stays":           {func(e *evidence) { copyFrom(failure(e), failedRun, "run-a") }, StaleOutput},
		"an earlier run's file replaces a file": {func(e *evidence) { copyFrom(failure(e), failedRun, "own") }, StaleOutput},

		"the upstream lacks a job":        {func(e *evidence) { e.Runs[3].Upstream = nil }, WrongUpstream},
		"the upstream has another job":    {func(e *evidence) { e.Needs["gather"] = nil }, WrongUpstream},
		"the upstream lacks a file":       {func(e *evidence) { lose(upstream(e)) }, WrongUpstream},
		"the upstream differs in one bit": {func(e *evidence) { flipBit(upstream(e), succeededRun) }, WrongUpstream},
		"the upstream mixes two attempts": {func(e *evidence) { copyFrom(upstream(e), retriedRun, "own") }, WrongUpstream},
		"the upstream has not ended":      {func(e *evidence) { upstream(e).Phase = api.PhaseActive }, WrongUpstream},
		"the upstream's folder is empty": {func(e *evidence) {
			cutShort(e)
			upstream(e).Files = nil
		}, WrongUpstream},

		"an upload is gone":       {func(e *evidence) { e.Inputs = nil }, UploadDamaged},
		"an upload lacks a chunk": {func(e *evidence) { e.Inputs["digest"] = "another" }, UploadDamaged},
		"a blob stays":            {func(e *evidence) { e.Leftovers = []string{"the blob b"} }, LeftBehind},
	} {
		spoiled := soundFiles()
		c.spoil(&spoiled)
		findings := CheckFiles(spoiled)
		if (len(findings) == 0) != (c.want == "") || slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind != c.want }) {
			t.Errorf("%s: got %v, want only %q", name, findings, c.want)
		}
	}
}
