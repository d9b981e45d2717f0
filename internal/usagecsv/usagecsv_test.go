package usagecsv

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestEachResourceHasAColumn(t *testing.T) {
	rows := []api.UsageRow{
		{Day: "2026-05-01", Key: "=geo, north", Jobs: 2, ResourceSeconds: map[string]float64{"memory": 4e15, "jobs": 0.5}},
		{Day: "2026-05-02", Jobs: 1, ResourceSeconds: map[string]float64{"nvidia.com/gpu": 8, "jobs": 1}},
	}
	const want = `day,key,jobs,jobs_seconds,memory_seconds,nvidia.com/gpu_seconds
2026-05-01,"'=geo, north",2,0.5,4000000000000000,0
2026-05-02,,1,1,0,8
`
	var got strings.Builder
	err := Write(&got, rows, Columns{Day: true})
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, &got)
	}
}

func TestNoNameBecomesAFormula(t *testing.T) {
	for name, want := range map[string]string{
		"geo-north":       "geo-north",
		"geo@example.com": "geo@example.com",
		"=1+1":            "'=1+1",
		"+1":              "'+1",
		"-1":              "'-1",
		"@SUM(A1)":        "'@SUM(A1)",
		"＝1":              "'＝1",
		" =1":             " '=1",
		"\t=1":            "\t'=1",
		"geo\r\n=1":       "geo\r\n'=1",
		`geo;"=1`:         `geo;"'=1`,
	} {
		if got := asText(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}
