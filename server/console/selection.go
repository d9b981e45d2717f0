package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// selectionActions are what can be done to all that matches.
var selectionActions = []action{
	{Name: "suspend", Label: "Suspend", Effect: "Their waiting jobs are held until they are resumed. Running jobs go on."},
	{Name: "resume", Label: "Resume", Effect: "Their held jobs may start again."},
	{Name: "stop", Label: "Stop", Effect: "Their unfinished jobs end. Work in progress is lost.", LosesWork: true},
	{Name: "delete", Label: "Delete", Effect: "They are shut down and removed, with all results and logs. It cannot be undone.", LosesWork: true},
}

// A selection is the batches and jobs that match all of its fields.
type selection struct {
	Selector string
	User     string
	Mine     bool
}

func selectionOf(fields url.Values) selection {
	return selection{
		Selector: strings.TrimSpace(fields.Get("selector")),
		User:     strings.TrimSpace(fields.Get("submittedBy")),
		Mine:     fields.Get("mine") == "true",
	}
}

func (s selection) mine() *bool {
	if !s.Mine {
		return nil
	}
	return new(true)
}

// query is understood by the lists, and by the page that changes a selection.
func (s selection) query() string {
	query := url.Values{}
	if s.Selector != "" {
		query.Set("selector", s.Selector)
	}
	if s.User != "" {
		query.Set("submittedBy", s.User)
	}
	if s.Mine {
		query.Set("mine", "true")
	}
	if len(query) == 0 {
		return ""
	}
	return "?" + query.Encode()
}

// SelectionPage leads from a list to the page that changes all that has its labels and submitter.
func (v *visit) SelectionPage() string { return v.Base() + "/selection" + selectionOf(v.Query).query() }

type selectionPage struct {
	selection
	Actions []action
	Chosen  action
	DryRun  *api.Selection // nil until an action is chosen
	Problem *errorReply
}

// Items are the first of those that would change.
func (p selectionPage) Items() []api.SelectedItem {
	return p.DryRun.Items[:min(len(p.DryRun.Items), pageSize)]
}

// Unnamed counts the rest.
func (p selectionPage) Unnamed() int { return p.DryRun.Batches + p.DryRun.Jobs - len(p.Items()) }

// Size gives "2 batches and 1 job", or nothing if nothing would change.
func (p selectionPage) Size() string {
	var parts []string
	if p.DryRun.Batches > 0 {
		parts = append(parts, quantity(p.DryRun.Batches, "batch"))
	}
	if p.DryRun.Jobs > 0 {
		parts = append(parts, quantity(p.DryRun.Jobs, "job"))
	}
	return strings.Join(parts, " and ")
}

// showSelection makes a dry run. Only its result has the form that changes anything.
func showSelection(v *visit) error {
	if err := v.needSubmitter(); err != nil {
		return err
	}
	v.notePause()
	page := selectionPage{selection: selectionOf(v.Query), Actions: selectionActions}
	page.Mine = page.Mine || !v.ChangesOthers()
	chosen := slices.IndexFunc(selectionActions, func(a action) bool { return a.Name == v.Query.Get("do") })
	if chosen < 0 {
		return v.render(http.StatusOK, "selection", page)
	}
	page.Chosen = selectionActions[chosen]
	dryRun, err := v.sendSelection(page.Chosen.Name, page.selection, true)
	if err != nil {
		page.Problem = asErrorReply(err)
		return v.render(page.Problem.Code, "selection", page)
	}
	page.DryRun = &dryRun
	return v.render(http.StatusOK, "selection", page)
}

func changeSelection(v *visit) error {
	if err := v.parseChange(maxActionBytes); err != nil {
		return err
	}
	chosen := selectionOf(v.request.PostForm)
	done, err := v.sendSelection(v.request.PostForm.Get("do"), chosen, false)
	if err != nil {
		return err
	}
	list := "/batches"
	if done.Batches == 0 && done.Jobs > 0 {
		list = "/jobs"
	}
	notices := append([]string{sentence(done.Message)}, done.Warnings...)
	return v.redirect(v.Base()+list+chosen.query(), notices...)
}

func (v *visit) sendSelection(action string, s selection, dryRun bool) (api.Selection, error) {
	if s == (selection{}) {
		return api.Selection{}, refuse(http.StatusUnprocessableEntity, "Give labels or a submitter, or choose only your own.")
	}
	params := api.StopSelectedParams{Selector: optional(s.Selector), SubmittedBy: optional(s.User), Mine: s.mine(), DryRun: &dryRun}
	client := v.api()
	switch action {
	case "stop":
		return read[api.Selection](client.StopSelected(v.ctx, &params))
	case "suspend":
		return read[api.Selection](client.SuspendSelected(v.ctx, new(api.SuspendSelectedParams(params))))
	case "resume":
		return read[api.Selection](client.ResumeSelected(v.ctx, new(api.ResumeSelectedParams(params))))
	case "delete":
		return read[api.Selection](client.DeleteSelected(v.ctx, new(api.DeleteSelectedParams(params))))
	default:
		return api.Selection{}, errNoSuchAction
	}
}
