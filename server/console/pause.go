package console

import (
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// readComponent describes the visit's component, and notes a pause for the page to show.
func (v *visit) readComponent() (api.Component, error) {
	components, err := read[[]api.Component](v.api().GetComponents(v.ctx))
	if err != nil {
		return api.Component{}, err
	}
	for _, component := range components {
		if component.Name == v.Component {
			v.Paused = component.Paused
			return component, nil
		}
	}
	return api.Component{}, refuse(http.StatusNotFound, "You have no role in a component %s at this address.", v.Component)
}

// notePause is for pages that need nothing else of the component. They are still of use without the notice.
func (v *visit) notePause() { _, _ = v.readComponent() }

func pause(v *visit) error {
	if err := v.parseChange(maxActionBytes); err != nil {
		return err
	}
	request := api.PauseRequest{Reason: strings.TrimSpace(v.request.PostForm.Get("reason"))}
	if _, err := read[api.Status](v.api().Pause(v.ctx, request)); err != nil {
		return err
	}
	return v.redirect("/", "You paused "+v.Component+".")
}

func unpause(v *visit) error {
	if err := v.parseChange(maxActionBytes); err != nil {
		return err
	}
	if _, err := read[api.Status](v.api().Unpause(v.ctx)); err != nil {
		return err
	}
	return v.redirect(pageOrHome(v.request.PostForm.Get("next")), "You unpaused "+v.Component+".")
}
