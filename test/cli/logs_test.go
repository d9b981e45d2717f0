package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestFollowingABatchMissesNoShortJob(t *testing.T) {
	c := user(t, "short-logs")
	const jobs = 60
	c.ok("run", "-d", "--count", fmt.Sprint(jobs), "--reuse-pods", "--max-parallel", "2", "--", "sh", "-c", `echo "job $BATCHYARD_JOB_INDEX"`)
	printed := c.ok("logs", "@mine", "--follow", "--prefix").stdout
	for i := range jobs {
		if times := strings.Count(printed, fmt.Sprintf(" | job %d\n", i)); times != 1 {
			t.Errorf("the line of job %d was printed %d times", i, times)
		}
	}
	c.exits(2, "logs", "@mine", "--prefix").says("needs --follow")
}
