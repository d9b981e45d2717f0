package server

import (
	"net/http"
	"net/url"

	"github.com/oapi-codegen/runtime"

	"github.com/batchyard/batchyard/api"
)

// attemptsParams are the query parameters of GetJobAttempts. api/overlay.yaml hides
// them from the generator, so that the route keeps its released signature in Go.
type attemptsParams struct {
	limit  *int
	cursor *string
}

// bindAttemptsParams reads the parameters as the generated code would, and fails with the same errors.
func bindAttemptsParams(query url.Values) (attemptsParams, error) {
	const (
		explode  = true
		required = false
	)
	var options runtime.BindQueryParameterOptions
	var params attemptsParams
	err := runtime.BindQueryParameterWithOptions("form", explode, required, "limit", query, &params.limit, options)
	if err != nil {
		return params, &api.InvalidParamFormatError{ParamName: "limit", Err: err}
	}
	err = runtime.BindQueryParameterWithOptions("form", explode, required, "cursor", query, &params.cursor, options)
	if err != nil {
		return params, &api.InvalidParamFormatError{ParamName: "cursor", Err: err}
	}
	return params, nil
}

// GetJobAttempts lists a job's history: all of it, unless a page is asked for.
func (s *Server) GetJobAttempts(w http.ResponseWriter, r *http.Request, jobName string) {
	c := callOf(r)
	params, err := bindAttemptsParams(r.URL.Query())
	if err != nil {
		badParameter(w, r, err)
		return
	}
	var p parser
	limit := p.limit(params.limit)
	if err := p.err(); err != nil {
		c.fail(err)
		return
	}
	paged := params.limit != nil || params.cursor != nil
	view := c.view()
	view.ShowProcess = c.mayReadPayloads()
	view.ProcessScope = c.scope(api.RoleSubmitter)

	c.replyList(func(out *jsonStream) error {
		send := func(attempt api.Attempt) error { return out.item(&attempt) }
		if !paged {
			return s.store.EachAttempt(c.ctx, view, jobName, send)
		}
		attempts, next, err := s.store.AttemptPage(c.ctx, view, jobName, orElse(params.cursor, ""), limit)
		if err != nil {
			return err
		}
		c.linkNext(next)
		return sendEach(attempts, send)
	})
}
