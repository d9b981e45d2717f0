package plan

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

var anyDigest = "@sha256:" + strings.Repeat("ab", 32)

// fromJSON reads a value from JSON with ' for ", which keeps tables legible.
func fromJSON[T any](t testing.TB, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(text, "'", `"`)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func drawSettings(t *rapid.T, label string) batch.Settings {
	amounts := rapid.MapOf(rapid.SampledFrom([]string{"cpu", "memory"}), rapid.SampledFrom([]string{"", "0", "2M", "3M", "5M"}))
	s := batch.Settings{
		Image:            rapid.SampledFrom([]string{"", "", "", "app:2", "app" + anyDigest, "other:1"}).Draw(t, label+" image"),
		ImageTagName:     rapid.SampledFrom([]string{"", "", "3"}).Draw(t, label+" tag"),
		TimeLimitSeconds: rapid.Ptr(rapid.Int64Range(1, 110), true).Draw(t, label+" time"),
	}
	if rapid.Bool().Draw(t, label+" has resources") {
		s.Resources = &api.Resources{Requests: amounts.Draw(t, label+" requests"), Limits: amounts.Draw(t, label+" limits")}
	}
	return s
}

func TestAcceptedJobsStayWithinTheComponentsLimits(t *testing.T) {
	r := fromJSON[*batch.Revision](t, `{'settings':{'image':'app:1','resources':{'requests':{'cpu':'1'},'limits':{'memory':'2M'}}},
		'maxResources':{'cpu':'4M','memory':'4M'},'maxTimeLimitSeconds':100}`)
	rapid.Check(t, func(t *rapid.T) {
		defaults := drawSettings(t, "default")
		own := drawSettings(t, "own")
		planned, problems := Batch(r, api.BatchScheduleDescription{
			DefaultRadixJobComponentConfig: defaults,
			JobScheduleDescriptions:        []api.JobScheduleDescription{batch.Describe(batch.Spec{Settings: own})},
		})
		if problems != nil {
			return
		}
		got := r.Resolve(batch.Merge(planned.Specs[0].Settings, planned.Defaults))
		if batch.RepositoryOf(got.Image) != "app" || *got.TimeLimitSeconds > 100 || planned.Specs[0].Shape != batch.ShapeOf(got) {
			t.Fatalf("accepted %+v", got)
		}
		for name, ceiling := range r.MaxResources {
			limit := got.Resources.Limits[name]
			if !batch.AmountExceeds(limit, "0") || batch.AmountExceeds(limit, ceiling) ||
				batch.AmountExceeds(got.Resources.Requests[name], limit) {
				t.Fatalf("accepted %+v", got.Resources)
			}
		}
	})
}
