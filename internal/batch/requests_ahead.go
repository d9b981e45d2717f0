package batch

import (
	"slices"

	"github.com/batchyard/batchyard/api"
)

// A list finds jobs by their stored phase, which lags behind their batch's
// pending requests. This file tells a list where else it has to look.

// A Move is a phase that a job may come to when it catches up with its batch's requests.
type Move struct {
	Phase  api.Phase
	Reason string // of a stop; a job that is queued again may have any queued job's reason
}

// PendingMoves lists what may become of a job that is stored in the phase, and has not seen all the pending requests.
// It may list too much. A live job keeps its phase, and so has none.
func (b *Batch) PendingMoves(stored api.Phase) []Move {
	var moves []Move
	mayBeQueued := stored == api.PhaseWaiting
	stoppedForDependency := Move{Phase: api.PhaseStopped, Reason: ReasonDependencyFailed}
	mayBeIn := func(phase api.Phase) bool {
		return phase == stored || slices.ContainsFunc(moves, func(m Move) bool { return m.Phase == phase })
	}
	for _, r := range b.Pending {
		var requeues bool
		switch r.Kind {
		case requestStop:
			if mayBeQueued {
				moves = append(moves, Move{Phase: api.PhaseStopped, Reason: r.Cause.Reason})
			}
			continue
		case requestRestart:
			requeues = len(r.Phases) == 0 || slices.ContainsFunc(r.Phases, mayBeIn)
		case requestFollowAfter:
			requeues = mayBeIn(api.PhaseStopped)
		default:
			continue
		}
		if requeues && stored != api.PhaseActive {
			mayBeQueued = true
			moves = append(moves, Move{Phase: api.PhaseWaiting})
		}
		if mayBeQueued && (b.HasDependencies || len(b.After) > 0) {
			moves = append(moves, stoppedForDependency)
		}
	}
	return moves
}

// EndsWithStop reports whether the batch's latest request is a stop that is still pending.
// No job that has yet to see it is then queued, whatever its row says.
func (b *Batch) EndsWithStop() bool {
	_, unknown := b.UnknownRequest()
	return !unknown && len(b.Pending) > 0 && b.Pending[len(b.Pending)-1].Kind == requestStop
}
