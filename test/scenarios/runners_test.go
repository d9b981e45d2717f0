package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// sharing describes a batch whose jobs run in at most so many shared pods.
func sharing(pods int32, jobs ...api.JobScheduleDescription) api.BatchScheduleDescription {
	request := harness.Jobs(jobs...)
	request.ReusePods = new(true)
	request.MaxParallel = pods
	return request
}

func TestAFewPodsRunManyJobsAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	env := harness.New(t, harness.Config())

	const script = `cat $BATCHYARD_PAYLOAD_FILE; echo " $BATCHYARD_JOB_INDEX"; echo '{"message":"done"}' >$BATCHYARD_REPORT_FILE`
	var jobs []api.JobScheduleDescription
	for i := range 60 {
		job := harness.Shell(script)
		job.Payload = fmt.Sprint("payload-", i)
		jobs = append(jobs, job)
	}
	done := env.AwaitCompleted(env.SubmitBatch(sharing(3, jobs...)).Name)
	if done.Outcome != api.OutcomeSucceeded || !done.ReusePods {
		t.Fatalf("the batch ended as %s", harness.JSON(done))
	}

	pods := map[string]bool{}
	for i, job := range done.JobStatuses {
		pods[job.PodStatuses[0].Name] = true
		measured := job.Usage != nil && job.Usage.Seconds > 0 && job.Usage.CPUSeconds != nil && *job.Usage.PeakMemoryBytes > 0
		if !measured || job.Report == nil || job.Report.Message != "done" {
			t.Errorf("job %d lacks its usage or its report: %s", i, harness.JSON(job))
		}
		log := string(env.Get("/jobs/" + job.Name + "/logs").Body)
		if want := fmt.Sprintf("payload-%d %d", i, i); strings.TrimSpace(log) != want {
			t.Errorf("job %d logged %q, want %q", i, log, want)
		}
	}
	if len(pods) > 3 {
		t.Errorf("maxParallel is 3, and the jobs ran in %d pods", len(pods))
	}
	env.AwaitClean()
}
