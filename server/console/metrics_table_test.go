package console

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

func TestOnlyAFlatJSONObjectGivesParameters(t *testing.T) {
	for payload, want := range map[string]map[string]string{
		`{"rate": "0.10", "seed": 9007199254740993, "on": true, "off": null}`: {
			"rate": "0.10", "seed": "9007199254740993", "on": "true", "off": "",
		},
		`{"a": 1, "b": {"c": 2}}`: nil,
		`{"a": [1]}`:              nil,
		`[1]`:                     nil,
		`plain text`:              nil,
		``:                        nil,
		`{"a": "` + strings.Repeat("x", maxParameterBytes) + `"}`: nil,
	} {
		if diff := cmp.Diff(want, parametersOf(payload)); diff != "" {
			t.Errorf("%.80s: %s", payload, diff)
		}
	}
}

func TestColumnsSortNumbersThenTextWithTheMissingLast(t *testing.T) {
	table := newMetricsTable()
	for i, job := range []struct {
		payload string
		metrics api.Metrics
	}{
		{``, nil},
		{`{"size": "10"}`, api.Metrics{"loss": 10}},
		{`{"size": "auto"}`, api.Metrics{"other": 1}},
		{`{"size": 9}`, api.Metrics{"loss": -2}},
		{`{"size": "NaN"}`, api.Metrics{"loss": 9}},
		{`{"size": "1e-3"}`, api.Metrics{"loss": 9}},
	} {
		table.add(metricsRow{Index: int32(i)}, job.metrics, job.payload)
	}
	loss := table.metricColumns()[0]
	size := table.parameterColumns()[0]
	for _, test := range []struct {
		by         column
		descending bool
		want       []int32
	}{
		{loss, false, []int32{3, 4, 5, 1, 0, 2}},
		{loss, true, []int32{1, 4, 5, 3, 0, 2}},
		{size, false, []int32{5, 3, 1, 4, 2, 0}},
		{size, true, []int32{1, 3, 5, 2, 4, 0}},
		{byIndex, true, []int32{5, 4, 3, 2, 1, 0}},
	} {
		var got []int32
		for _, row := range table.sorted(test.by, test.descending) {
			got = append(got, row.Index)
		}
		if !cmp.Equal(got, test.want) {
			t.Errorf("by %s, descending %v: got %v, want %v", test.by.Key, test.descending, got, test.want)
		}
	}
}

func TestACellRoundsOnlyMetricsThatAreNotWhole(t *testing.T) {
	for want, c := range map[string]cell{
		"0.123457":     {number: 0.123456789},
		"123456789012": {number: 123456789012},
		"1.5e-9":       {number: 1.5e-9},
		"0.1234567890": {number: 0.123456789, text: "0.1234567890"},
		"–":            {kind: missingCell},
	} {
		if got := c.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestATableHoldsTheLargestBatchOfAnOrdinarySweep(t *testing.T) {
	metrics := api.Metrics{}
	for i := range 20 {
		metrics[fmt.Sprint("metric", i)] = 1
	}
	table := newMetricsTable()
	row := metricsRow{Name: strings.Repeat("n", 55), JobID: strings.Repeat("i", 30)}
	table.add(row, metrics, `{"rate": "0.001", "depth": "8", "optimiser": "adam", "seed": "12345"}`)
	if 100_000*table.bytes > maxTableBytes {
		t.Errorf("a job takes %d bytes", table.bytes)
	}
}

func TestATableLeavesOutColumnsBeyondItsLimit(t *testing.T) {
	table := newMetricsTable()
	for i := range maxMetricColumns + 1 {
		if table.columnsLeftOut {
			t.Fatalf("columns were left out after %d", i)
		}
		table.add(metricsRow{}, api.Metrics{fmt.Sprint("metric", i): 1}, "")
	}
	if !table.columnsLeftOut || len(table.metricColumns()) != maxMetricColumns {
		t.Errorf("got %d columns, and columnsLeftOut is %v", len(table.metricColumns()), table.columnsLeftOut)
	}
}
