package batch

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

func TestRunTimeIsSplitOverTheDaysOnWhichItRan(t *testing.T) {
	midnight := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	at := func(hour int) time.Time { return midnight.Add(time.Duration(hour) * time.Hour) }
	now := at(60)
	for name, c := range map[string]struct {
		pods  []Pod
		ended time.Time
		hours map[int]float64 // by day of the month
	}{
		"never started":       {pods: []Pod{{Created: at(1)}}, ended: at(5), hours: map[int]float64{}},
		"within a day":        {pods: []Pod{{Started: at(2), Ended: at(5)}}, ended: at(6), hours: map[int]float64{1: 3}},
		"in no time":          {pods: []Pod{{Started: at(2), Ended: at(2)}}, ended: at(2), hours: map[int]float64{1: 0}},
		"until midnight":      {pods: []Pod{{Started: at(22), Ended: at(24)}}, ended: at(24), hours: map[int]float64{1: 2}},
		"still running":       {pods: []Pod{{Started: at(22)}}, hours: map[int]float64{1: 2, 2: 24, 3: 12}},
		"its end went unseen": {pods: []Pod{{Started: at(2)}}, ended: at(7), hours: map[int]float64{1: 5}},
		"deleted unseen":      {pods: []Pod{{Started: at(2), Gone: true, DeleteBy: at(3)}}, hours: map[int]float64{1: 1}},
		"retried after a wait": {
			pods:  []Pod{{Started: at(1), Ended: at(2)}, {Started: at(23), Ended: at(26)}},
			ended: at(26),
			hours: map[int]float64{1: 2, 2: 2},
		},
		"replaced unseen": {
			pods:  []Pod{{Started: at(1)}, {Created: at(3), Started: at(10), Ended: at(11)}},
			ended: at(11),
			hours: map[int]float64{1: 3},
		},
		"ended before it started": {pods: []Pod{{Started: at(5), Ended: at(4)}}, ended: at(5), hours: map[int]float64{1: 0}},
		"measured in a shared pod whose node's clock is behind": {
			pods:  []Pod{{Started: at(23), Ended: at(23), Shared: SharedRun{Seconds: 7200}}},
			ended: at(23),
			hours: map[int]float64{1: 1, 2: 1},
		},
		"a node's clock is years behind": {
			pods:  []Pod{{Started: time.Unix(1, 0), Ended: at(3)}},
			ended: at(3),
			hours: map[int]float64{1: 3},
		},
		"a node's clock is years ahead": {
			pods:  []Pod{{Started: at(59), Ended: at(100_000)}},
			ended: at(60),
			hours: map[int]float64{3: 2},
		},
	} {
		a := Attempt{Demand: Demand{ResourceJobs: 1, "cpu": 500}, Created: at(1), Pods: c.pods, Ended: c.ended}
		want := map[time.Time]Consumption{}
		first := true
		for day := 1; day <= 3; day++ {
			hours, ran := c.hours[day]
			if !ran {
				continue
			}
			consumed := Consumption{Seconds: map[string]float64{ResourceJobs: hours * 3600, "cpu": hours * 1800}}
			if first {
				consumed.Attempts = 1
				first = false
			}
			want[at(24*(day-1))] = consumed
		}
		if diff := cmp.Diff(want, a.ConsumptionByDay(now)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAnAttemptWithNoDemandCountsItsContainersRequests(t *testing.T) {
	start := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	end := start.Add(10 * time.Second)
	a := Attempt{Created: start, Ended: end, Pods: []Pod{{Started: start, Ended: end}}}
	a.Policy.Resources = &api.Resources{
		Requests: api.ResourceList{"cpu": "250m", "memory": "0"},
		Limits:   api.ResourceList{"cpu": "4", "memory": "1Gi", "nvidia.com/gpu": "2"},
	}
	want := map[string]float64{ResourceJobs: 10, "cpu": 2.5, "nvidia.com/gpu": 20}
	if diff := cmp.Diff(want, a.ConsumptionByDay(end)[start].Seconds); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
