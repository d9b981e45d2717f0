package batch

import (
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestTheFirstMatchingStatusRuleWins(t *testing.T) {
	rules := fromJSON[[]StatusRule](t, `[
		{'condition':'Any','operator':'In','jobStatuses':['Failed'],'batchStatus':'Failed'},
		{'condition':'All','operator':'NotIn','jobStatuses':['Waiting','Active','Running'],'batchStatus':'Succeeded'},
		{'condition':'Any','operator':'In','jobStatuses':['Active'],'batchStatus':'Active'},
		{'condition':'All','operator':'In','jobStatuses':['Running','Succeeded'],'batchStatus':'Running'}]`)
	const fallback = api.StateWaiting
	for _, test := range []struct {
		counts api.Counts
		want   api.State
	}{
		{api.Counts{Failed: 1, Succeeded: 1}, api.StateFailed},
		{api.Counts{Stopped: 1, Succeeded: 1}, api.StateSucceeded},
		{api.Counts{Active: 2, Running: 1}, api.StateActive},
		{api.Counts{Active: 2, Running: 2, Succeeded: 1}, api.StateRunning},
		{api.Counts{Waiting: 2}, fallback},
		{api.Counts{}, fallback},
	} {
		if got := ApplyRules(rules, test.counts, fallback); got != test.want {
			t.Errorf("%+v is %s, want %s", test.counts, got, test.want)
		}
	}
}
