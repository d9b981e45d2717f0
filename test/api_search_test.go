package test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

func TestSearchFindsWhatAPersonWouldType(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("  - {name: other, image: localhost/other}"))
	lower := e.SubmitBatch(`{"batchId": "tromsø-1", "suspend": true, "jobScheduleDescriptions": [{"jobId": "North"}, {"jobId": "50%_"}]}`)
	upper := e.SubmitBatch(`{"batchId": "TROMSØ-2", "suspend": true, "jobScheduleDescriptions": [{"jobId": "nORTHern"}]}`)
	single := e.SubmitJob(heldJob).Name
	elsewhere := e.Component("other").SubmitBatch(`{"batchId": "Tromsø", "suspend": true, "jobScheduleDescriptions": [{}]}`)
	north := lower.JobStatuses[0].Name
	odd := lower.JobStatuses[1].Name
	northern := upper.JobStatuses[0].Name
	members := "/batches/" + lower.Name + "/jobs"

	for _, c := range []struct {
		list, text string
		want       []string
	}{
		{"/batches", " Tromsø\t", []string{upper.Name, lower.Name}},
		{"/batches", "tromsø-2", []string{upper.Name}},
		{"/batches", strings.ToUpper(lower.Name) + " ", []string{lower.Name}},
		{"/batches", strings.ToUpper(suffixOf(lower.Name)) + " ", []string{lower.Name}},
		{"/batches", suffixOf(upper.Name)[:6], []string{upper.Name}},
		{"/batches", suffixOf(elsewhere.Name), nil},
		{"/batches", " ", []string{upper.Name, lower.Name}},
		{"/batches", "%", nil},
		{"/jobs", "north", []string{northern, north}},
		{"/jobs", "50%_", []string{odd}},
		{"/jobs", suffixOf(single), []string{single}},
		{"/jobs", suffixOf(odd), []string{odd}},
		{"/jobs", suffixOf(lower.Name), []string{north, odd}},
		{"/jobs", odd + " ", []string{odd}},
		{members, "NORTH", []string{north}},
		{members, suffixOf(odd)[:6], []string{odd}},
		{members, suffixOf(northern), nil},
	} {
		got := listedNames(t, e.Get(c.list+"?search="+url.QueryEscape(c.text)))
		wantSame(t, c.list+" with "+c.text, strings.Join(got, " "), strings.Join(c.want, " "))
	}

	// Commands that delete find their targets with q, so q must not match as loosely as search does.
	for _, text := range []string{"Tromsø", "tromsø ", suffixOf(lower.Name)} {
		wantSame(t, "q="+text, string(e.Get("/batches?q="+url.QueryEscape(text)).Body), "[]")
	}
}

func TestListsFindWhatIsSuspended(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	held := e.SubmitBatch(heldBatch(1))
	stopped := e.SubmitBatch(heldBatch(1))
	e.Post("/batches/"+stopped.Name+"/stop", nil)
	partly := e.SubmitBatch(`{"jobScheduleDescriptions": [{"jobId": "a", "suspend": true}, {"dependsOn": ["a"]}]}`)

	for path, want := range map[string][]string{
		"/batches?suspended":       {held.Name},
		"/batches?suspended=false": {partly.Name, stopped.Name},
		"/jobs?suspended=true":     {partly.JobStatuses[0].Name, held.JobStatuses[0].Name},
		"/jobs?suspended=false":    {partly.JobStatuses[1].Name, stopped.JobStatuses[0].Name},
	} {
		wantSame(t, path, listedNames(t, e.Get(path)), want)
	}
}

func TestAPayloadInASecretIsNamedInAHeader(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := e.SubmitJob(`{"suspend": true, "payloadSecretRef": {"name": "inputs", "key": "a.csv"}}`)
	wantSame(t, "the header", e.Get("/jobs/"+job.Name+"/payload").Header.Get("X-Payload-Secret"), "inputs/a.csv")
}
