package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/batchyard/batchyard/api"
)

// An errorReply is a failure to show to the visitor. It is an error reply of the API, or one that the console made.
type errorReply struct {
	api.Status
	Advice string // shown after the API's words
}

func (e *errorReply) Error() string { return e.Message }

// refuse makes an error reply of the console's own.
func refuse(code int, format string, args ...any) *errorReply {
	return &errorReply{Status: api.Status{Code: code, Message: fmt.Sprintf(format, args...)}}
}

// asErrorReply gives any error a status. One that has none arose while reading the API's reply.
func asErrorReply(err error) *errorReply {
	if reply, ok := errors.AsType[*errorReply](err); ok {
		return reply
	}
	return refuse(http.StatusBadGateway, "The API's reply could not be read: %v", err)
}

// checkOK, read and readListing take both results of a call to the generated client, so that they can wrap the call.

// checkOK passes on a 200, whose body the caller must close, and turns any other reply into an *errorReply.
func checkOK(response *http.Response, err error) (*http.Response, error) {
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	reply := new(errorReply)
	if err := json.NewDecoder(response.Body).Decode(&reply.Status); err != nil {
		return nil, err
	}
	return nil, reply
}

// read decodes the JSON of a 200.
func read[V any](response *http.Response, err error) (V, error) {
	var value V
	response, err = checkOK(response, err)
	if err != nil {
		return value, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&value)
	return value, err
}

// A listing is one page of a list.
type listing[V any] struct {
	Rows    []V
	Next    string      // the next page's cursor
	Problem *errorReply // why the API refused the filter
}

// readListing decodes a page of a list. A filter that the API refuses is not an
// error here, because it is shown on the list's own page, where it can be corrected.
func readListing[V any](response *http.Response, err error) (listing[V], error) {
	rows, err := read[[]V](response, err)
	if err != nil {
		problem := asErrorReply(err)
		if problem.Code == http.StatusUnprocessableEntity {
			return listing[V]{Problem: problem}, nil
		}
		return listing[V]{}, err
	}
	return listing[V]{Rows: rows, Next: response.Header.Get("X-Next-Cursor")}, nil
}
