package faults_test

import (
	"testing"

	"github.com/batchyard/batchyard/internal/batch"
)

func TestJobWithoutItsPayloadSecretLeavesFreeSlotsToOthers(t *testing.T) {
	t.Parallel()
	r := start(t, "    maxParallel: 2")
	r.AwaitCause(r.SubmitJob("payloadSecretRef: {name: absent, key: k}").Name, batch.ReasonMissingSecret)

	wantOneRun(r.Client, r.SubmitJob("{}").Name)
}
