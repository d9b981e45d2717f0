package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

// readFrom reads a table as a submitter. A handler stands in for the API, since these replies are costly or hard to bring about.
func readFrom(handler http.HandlerFunc) (*metricsReader, error) {
	v := newVisit(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil), Backend{API: handler})
	v.name = "a-batch"
	v.Caller = &api.Caller{Roles: map[string]api.Role{v.Component: api.RoleSubmitter}}
	return v.readMetricsTable()
}

func TestReadingMetricsStopsAtTheMemoryLimit(t *testing.T) {
	line := fmt.Appendf(nil, "{\"jobId\": %q}\n", strings.Repeat("x", 1<<20))
	reader, err := readFrom(func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = w.Write(line)
		}
	})
	if err != nil || !reader.cut || len(reader.table.rows) != maxTableBytes>>20 {
		t.Errorf("got %d rows and %v, and cut is %v", len(reader.table.rows), err, reader.cut)
	}
}

func TestMetricsOfJobsWithLargePayloadsComeFromTheListOfJobs(t *testing.T) {
	reader, err := readFrom(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/results") {
			fmt.Fprintf(w, "{\"payload\": %q}\n", strings.Repeat("x", maxParameterBytes+1))
			return
		}
		fmt.Fprint(w, `[{"report": {"metrics": {"loss": 1}}}, {"index": 1}]`)
	})
	if err != nil || len(reader.table.rows) != 2 || len(reader.table.metricColumns()) != 1 {
		t.Errorf("got %+v and %v", reader.table, err)
	}
}

func TestResultsThatBreakOffAreNotTakenForTheWholeBatch(t *testing.T) {
	_, err := readFrom(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, `{"index": 0}`)
		panic(http.ErrAbortHandler)
	})
	if err == nil {
		t.Error("there was no error")
	}
}
