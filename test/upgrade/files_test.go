//go:build upgrade

package upgrade_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// A newUse is a request that 1.0.0 would carry out wrongly. It leaves one batch that has the feature.
type newUse struct {
	feature string
	path    string
	body    any
	batch   string // that it changes; empty for a submit
}

// newUses gives each way to ask for a feature. The batches are suspended, so that no pod is needed.
func newUses(in *installation, earlier string) []newUse {
	suspended := func(jobs ...api.JobScheduleDescription) api.BatchScheduleDescription {
		request := harness.Jobs(jobs...)
		request.Suspend = true
		return request
	}
	first := api.JobScheduleDescription{JobID: "first"}
	afterAnyEnd := suspended(first)
	afterAnyEnd.After = []string{earlier}
	afterAnyEnd.DependencyRule = api.DependencyRuleEnded
	dependsOnAnyEnd := api.JobScheduleDescription{DependsOn: []string{"first"}, DependencyRule: api.DependencyRuleEnded}
	gather := api.JobScheduleDescription{DependsOn: []string{"first"}, Upstream: new(true)}

	one := in.SubmitBatch(suspended(first))
	other := in.SubmitBatch(suspended(first))
	return []newUse{
		{"outputs", "/jobs/" + one.JobStatuses[0].Name + "/restart", api.RadixJobComponentConfig{Outputs: new(true)}, one.Name},
		{"upstream", "/batches/" + other.Name + "/restart", api.RadixJobComponentConfig{Upstream: new(true)}, other.Name},
		{"outputs", "/batches", suspended(api.JobScheduleDescription{Outputs: new(true)}), ""},
		{"upstream", "/batches", suspended(first, gather), ""},
		{"dependencyRule", "/batches", suspended(first, dependsOnAnyEnd), ""},
		{"dependencyRule", "/batches", afterAnyEnd, ""},
	}
}

func TestFilesAndPipelinesWaitUntilNoOldReplicaIsLeft(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, "")
	old := in.serve(*oldBinary)
	in.awaitLeader(old)
	earlier := old.SubmitBatch(harness.Jobs(harness.Shell("exit 1"))).Name
	in.Start()

	uses := newUses(in, earlier)
	script := []byte(`cp $BATCHYARD_UPSTREAM_DIR/results.jsonl $BATCHYARD_OUTPUT_DIR`)
	in.wantRefusal("files", "/files", script)
	in.wantRefusal("outputs", "/jobs", api.JobScheduleDescription{Outputs: new(true)})
	for _, use := range uses {
		in.wantRefusal(use.feature, use.path, use.body)
	}
	if !in.oldReplicaCouldLead() {
		t.Error("a request that was refused keeps 1.0.0 from the lease")
	}

	failed := old.AwaitCompleted(earlier).JobStatuses[0]
	old.terminate()
	upload := func() int { return in.Do(http.MethodPost, "/files", script).Code }
	harness.Await(t, "the old sessions to end", upload, func(code int) bool { return code == http.StatusOK })

	for _, use := range uses {
		reply := in.Post(use.path, use.body)
		if in.oldReplicaCouldLead() {
			t.Errorf("1.0.0 could take the lease after POST %s with %s", use.path, use.feature)
		}
		if use.batch == "" {
			use.batch = harness.Decode[api.BatchStatus](t, reply).Name
		}
		in.Expect(http.StatusOK, http.MethodDelete, "/batches/"+use.batch, nil)
		harness.Await(t, "the lease to be open to 1.0.0 again", in.oldReplicaCouldLead, func(could bool) bool { return could })
	}

	// One job uses all of it, on a batch that 1.0.0 ran.
	gather := harness.Shell(". ./gather.sh")
	gather.Files = []api.InputFile{in.Upload("gather.sh", script)}
	gather.Outputs = new(true)
	gather.Upstream = new(true)
	request := harness.Jobs(gather)
	request.After = []string{earlier}
	request.DependencyRule = api.DependencyRuleEnded
	name := in.SubmitBatch(request).JobStatuses[0].Name
	in.AwaitEnd(name, api.StateSucceeded, "")
	if results := in.Outputs(name)["results.jsonl"]; !strings.Contains(results, failed.Name) {
		t.Errorf("the upstream of the last step is %q", results)
	}
}

// wantRefusal checks that the new replica refuses a request, and names the feature and the cause.
func (in *installation) wantRefusal(feature, path string, body any) {
	in.t.Helper()
	refusal := string(in.Expect(http.StatusServiceUnavailable, http.MethodPost, path, body).Body)
	if !strings.Contains(refusal, feature) || !strings.Contains(refusal, "1.0.0") {
		in.t.Errorf("the refusal of %s is %s", feature, refusal)
	}
}

// oldReplicaCouldLead changes the lease as 1.0.0 does when it takes it, and undoes that.
// The binary itself cannot be used: it does not start on the new schema, and while one runs these requests are refused.
func (in *installation) oldReplicaCouldLead() bool {
	t := in.t
	t.Helper()
	conn := harness.Must(pgx.Connect(t.Context(), in.DatabaseURL))(t)
	defer conn.Close(t.Context()) // this rolls the transaction back
	tx := harness.Must(conn.Begin(t.Context()))(t)
	taken := harness.Must(tx.Exec(t.Context(), `UPDATE lease SET epoch = epoch + 1, holder = 'old'`))(t)
	return taken.RowsAffected() == 1
}
