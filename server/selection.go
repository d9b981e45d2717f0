package server

import (
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/store"
)

// StopSelected stops the jobs that match.
func (s *Server) StopSelected(_ http.ResponseWriter, r *http.Request, params api.StopSelectedParams) {
	callOf(r).changeSelected(store.VerbStop, params)
}

// SuspendSelected holds the jobs that match.
func (s *Server) SuspendSelected(_ http.ResponseWriter, r *http.Request, params api.SuspendSelectedParams) {
	callOf(r).changeSelected(store.VerbSuspend, api.StopSelectedParams(params))
}

// ResumeSelected lifts the holds of the jobs that match.
func (s *Server) ResumeSelected(_ http.ResponseWriter, r *http.Request, params api.ResumeSelectedParams) {
	callOf(r).changeSelected(store.VerbResume, api.StopSelectedParams(params))
}

// DeleteSelected deletes the batches and single jobs that match.
func (s *Server) DeleteSelected(_ http.ResponseWriter, r *http.Request, params api.DeleteSelectedParams) {
	callOf(r).changeSelected(store.VerbDelete, api.StopSelectedParams(params))
}

func (c *call) changeSelected(verb store.Verb, params api.StopSelectedParams) {
	chosen, err := c.parseSelection(params)
	if err != nil {
		c.fail(err)
		return
	}
	dryRun := orElse(params.DryRun, false)
	result, err := c.server.store.ChangeSelected(c.ctx, c.storeCall(), verb, chosen, dryRun)
	c.answer(describeSelected(verb, chosen, result, dryRun), err)
}

// parseSelection refuses a blank filter, which a list would ignore. It is most likely a script's empty variable.
func (c *call) parseSelection(params api.StopSelectedParams) (store.Selection, error) {
	var p parser
	chosen := store.Selection{
		Selector:    p.selector(params.Selector),
		SubmittedBy: orElse(params.SubmittedBy, ""),
		Owner:       c.ownerScope(api.RoleSubmitter),
	}
	mine := orElse(params.Mine, false)
	if mine {
		chosen.Owner = c.owner()
	}

	if params.Selector == nil && params.SubmittedBy == nil && !mine {
		p.refuse("selector", "is required unless submittedBy or mine is given, so nothing was done")
	}
	if isBlank(params.Selector) {
		p.refuse("selector", "is blank, so nothing was done")
	}
	if isBlank(params.SubmittedBy) {
		p.refuse("submittedBy", "is blank, so nothing was done")
	}
	if key := keyThatExcludesBlank(chosen.Selector); key != "" {
		p.refuse("selector",
			"excludes a blank value of %s, as when a variable is not set. That would match nearly everything, so nothing was done", key)
	}
	return chosen, p.err()
}

func isBlank(text *string) bool { return text != nil && strings.TrimSpace(*text) == "" }

// keyThatExcludesBlank finds what team!=$TEAM or team notin ($TEAM) becomes when the variable is empty.
func keyThatExcludesBlank(selector labels.Selector) string {
	if selector == nil {
		return ""
	}
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		excludes := r.Operator() == selection.NotEquals || r.Operator() == selection.NotIn
		if excludes && slices.Contains(r.ValuesUnsorted(), "") {
			return r.Key()
		}
	}
	return ""
}
