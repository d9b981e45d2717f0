package server

import (
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// An eventFilter is what a stream is narrowed to. Its zero value lets everything through.
type eventFilter struct {
	owner            string
	batchName        string
	jobName          string
	selector         labels.Selector
	includeGenerated bool
}

// parseEventFilter takes an empty filter as none, as lists do.
func parseEventFilter(params api.GetEventsParams) (eventFilter, error) {
	var p parser
	filter := eventFilter{
		batchName:        strings.ToLower(orElse(params.Batch, "")),
		jobName:          strings.ToLower(orElse(params.Job, "")),
		selector:         p.selector(params.Selector),
		includeGenerated: orElse(params.IncludeGenerated, false),
	}
	if err := p.err(); err != nil {
		return filter, err
	}
	if filter.jobName == "" {
		return filter, nil
	}

	batchOfJob, _, valid := batch.ParseJobName(filter.jobName)
	if !valid {
		return filter, refuse(http.StatusNotFound, "%.100q is not the name of a job", *params.Job)
	}
	if filter.batchName != "" && filter.batchName != batchOfJob {
		return filter, refuse(http.StatusNotFound, "job %.100q not found in batch %.100q", *params.Job, *params.Batch)
	}
	filter.batchName = batchOfJob
	return filter, nil
}

// passes reports whether a message belongs in the stream. The store has already filtered by batchName.
// A job's stream has the events of its batch as a whole, since these hold, stop and remove the job too.
func (f eventFilter) passes(message store.Message) bool {
	if f.owner != "" && message.Owner != f.owner {
		return false
	}
	if f.jobName != "" && message.JobName != "" && message.JobName != f.jobName {
		return false
	}
	if f.selector == nil {
		return true
	}
	if message.Generated && !f.includeGenerated {
		return false
	}
	return f.selector.Matches(labels.Set(message.Labels))
}
