package batch_test

import (
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

func init() { batch.PlanBatch = plan.Batch }
