package rows

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

const usageColumns = ",usage.seconds,usage.cpuSeconds,usage.peakMemoryBytes"

func TestResultsGiveTheRowsBackWithNoFormula(t *testing.T) {
	var got strings.Builder
	err := WriteResults(&got, []api.JobResult{
		{Name: "j0", JobID: "@a", Payload: `{"z":"007","phase":"=1+1","=h":"-1.5"}`, Phase: "Succeeded",
			ExitCode: new(int32(0)),
			Metrics:  api.Metrics{"n": 12345678, "loss": -0.5}, Result: []byte(`{"ok": true}`)},
		{Name: "j1", Payload: `{"z":"\t+cmd","extra":[1]}`, Phase: "Failed", Reason: "OOMKilled", Result: []byte(`"-2+3"`)},
		{Name: "j2", Payload: "plain text", Phase: "Waiting"},
		{Name: "j3", PayloadBase64: []byte{0xff}, Phase: "Stopped"},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := `z,phase,'=h,extra,payload,payloadBase64,jobId,job.phase,reason,exitCode,metrics.loss,metrics.n,result,jobName` +
		usageColumns + `
007,'=1+1,-1.5,,,,'@a,Succeeded,,0,-0.5,12345678,"{""ok"":true}",j0,,,
'	'+cmd,,,[1],,,,Failed,OOMKilled,,,,'-2+3,j1,,,
,,,,plain text,,,Waiting,,,,,,j2,,,
,,,,,/w==,,Stopped,,,,,,j3,,,
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestFormulasAfterOtherSeparatorsAreEscaped(t *testing.T) {
	for cell, want := range map[string]string{
		"a;=1+1":       "a;'=1+1",
		"a\t@b;\t-c":   "a\t'@b;\t'-c",
		"a\n +b\r＝c":   "a\n '+b\r'＝c",
		`a;"=1"`:       `a;"'=1"`,
		"a=1; b-c, =d": "a=1; b-c, =d",
	} {
		cells := []string{cell}
		writeEscaped(csv.NewWriter(new(strings.Builder)), cells)
		if cells[0] != want {
			t.Errorf("%q: got %q, want %q", cell, cells[0], want)
		}
	}
}

func TestAReportErrorGetsTheColumnAfterTheJobsName(t *testing.T) {
	var got strings.Builder
	err := WriteResults(&got,
		[]api.JobResult{{Name: "j0", Phase: "Succeeded"}, {Name: "j1", Phase: "Succeeded", ReportError: "=x is ignored"}})
	if err != nil {
		t.Fatal(err)
	}
	want := "jobId,phase,reason,exitCode,result,jobName,reportError" + usageColumns + `
,Succeeded,,,,j0,,,,
,Succeeded,,,,j1,'=x is ignored,,,
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestUsageComesLastAndLeavesTheUsersColumnsTheirNames(t *testing.T) {
	var got strings.Builder
	measured := &api.Usage{Seconds: 0.25, CPUSeconds: new(0.0), PeakMemoryBytes: new(int64(1 << 20))}
	err := WriteResults(&got, []api.JobResult{
		{Name: "j0", Payload: `{"usage.seconds":"mine"}`, Metrics: api.Metrics{"seconds": 9}, Usage: measured},
		{Name: "j1", Usage: &api.Usage{}},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := `usage.seconds,jobId,phase,reason,exitCode,metrics.seconds,result,jobName,` +
		`job.usage.seconds,usage.cpuSeconds,usage.peakMemoryBytes
mine,,,,,9,,j0,0.25,0,1048576
,,,,,,,j1,0,,
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}
