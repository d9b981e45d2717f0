package server

import (
	"fmt"
	"net/http"
	"reflect"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
	"github.com/batchyard/batchyard/store"
)

// RestartJob asks for a new attempt.
func (s *Server) RestartJob(_ http.ResponseWriter, r *http.Request, jobName string, params api.RestartJobParams) {
	c := callOf(r)
	message := "job " + jobName + " is restarting"
	c.restart(params.IdempotencyKey, params.Strict, message, func(storeCall store.Call, overrides *batch.Settings) error {
		return s.store.RestartJob(c.ctx, storeCall, jobName, overrides)
	})
}

// RestartBatch asks for a new attempt of each job, or of those in some phases.
func (s *Server) RestartBatch(_ http.ResponseWriter, r *http.Request, batchName string, params api.RestartBatchParams) {
	c := callOf(r)
	phases, err := chosenPhases(params.Phase)
	if err != nil {
		c.fail(err)
		return
	}
	message := "batch " + batchName + " is restarting"
	if len(phases) > 0 {
		message = fmt.Sprintf("the %s jobs of batch %s are restarting", batch.PhasesInWords(phases, "and"), batchName)
	}
	c.restart(params.IdempotencyKey, params.Strict, message, func(storeCall store.Call, overrides *batch.Settings) error {
		return s.store.RestartBatch(c.ctx, storeCall, batchName, phases, overrides)
	})
}

// restart reads the settings to override from the body, passes them to commit, and replies with the message.
func (c *call) restart(key *string, strict *bool, message string, commit func(store.Call, *batch.Settings) error) {
	var settings batch.Settings
	c.changeOnce(key, strict, &settings, func(mistyped batch.Problems) (change, error) {
		overrides, err := c.checkOverrides(&settings, mistyped)
		if err != nil {
			return change{}, err
		}
		return change{
			render: func(out *jsonStream) error { return out.item(c.acknowledgement(message)) },
			commit: func(storeCall store.Call) error {
				storeCall.Revision = c.component.Revision
				return commit(storeCall, overrides)
			},
		}, nil
	})
}

// checkOverrides checks the body of a restart or a copy. It gives nil for one that sets nothing.
func (c *call) checkOverrides(settings *batch.Settings, mistyped batch.Problems) (*batch.Settings, error) {
	if reflect.ValueOf(*settings).IsZero() {
		return nil, joinProblems(mistyped, nil)
	}
	if err := joinProblems(mistyped, plan.CheckOverrides(c.component.Revision, *settings)); err != nil {
		return nil, err
	}
	return settings, c.checkRunnersPossible(batch.StagingSetting(settings))
}
