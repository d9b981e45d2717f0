package allocate

import (
	"fmt"

	"github.com/batchyard/batchyard/internal/batch"
)

// Explain says which limit keeps the pool from starting another attempt. It
// returns the zero Cause if none does.
func (l Limits) Explain(usage *Usage, pool Pool) batch.Cause {
	cause := batch.Cause{Reason: l.limitReason(usage, pool)}
	switch cause.Reason {
	case batch.ReasonComponentMaxParallel:
		limit := l.Components[pool.Component].MaxParallel
		cause.Message = fmt.Sprintf("Component %s is at its maxParallel of %d.", pool.Component, limit)
	case batch.ReasonGlobalMaxParallel:
		cause.Message = fmt.Sprintf("All components together are at their maxParallel of %d.", l.MaxParallel)
	case batch.ReasonMaxStarting:
		const format = "%d jobs %s are waiting for the cluster to start them. Their reasons say why."
		if l.atComponentStartingCap(usage, pool) {
			cause.Message = fmt.Sprintf(format, usage.components[pool.Component].Unstarted, "of this component")
		} else {
			cause.Message = fmt.Sprintf(format, usage.pools[pool].Unstarted, "like this one")
		}
	}
	return cause
}
