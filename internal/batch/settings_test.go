package batch

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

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

var anyDigest = "@sha256:" + strings.Repeat("ab", 32)

func TestMergeFollowsRadix(t *testing.T) {
	for _, test := range []struct{ name, over, under, want string }{
		{"variables by key, empty counts",
			`{'variables':{'A':'','B':'2'}}`, `{'variables':{'A':'1','C':'3'}}`, `{'variables':{'A':'','B':'2','C':'3'}}`},
		{"resources by key",
			`{'resources':{'limits':{'cpu':'2'}}}`,
			`{'resources':{'limits':{'cpu':'1','memory':'1Gi'}}}`,
			`{'resources':{'limits':{'cpu':'2','memory':'1Gi'}}}`},
		{"an empty list clears only itself", `{'command':[]}`, `{'command':['a'],'args':['b']}`, `{'command':[],'args':['b']}`},
		{"node by field", `{'node':{'gpuCount':'2'}}`, `{'node':{'gpu':'v100','gpuCount':'1'}}`, `{'node':{'gpu':'v100','gpuCount':'2'}}`},
		{"empty runtime clears", `{'runtime':{}}`, `{'runtime':{'nodeType':'big'}}`, `{'runtime':{}}`},
		{"explicit zero and false win",
			`{'backoffLimit':0,'safeToRestart':false}`, `{'backoffLimit':3,'safeToRestart':true}`, `{'backoffLimit':0,'safeToRestart':false}`},
		{
			"a default tag reaches the job's image",
			`{'image':'b:1'}`,
			`{'image':'a','imageTagName':'2'}`,
			`{'image':'b:1','imageTagName':'2'}`,
		},
		{"but not a pinned one", `{'image':'b` + anyDigest + `'}`, `{'imageTagName':'2'}`, `{'image':'b` + anyDigest + `'}`},
	} {
		want := fromJSON[Settings](t, test.want)
		got := Merge(fromJSON[Settings](t, test.over), fromJSON[Settings](t, test.under))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", test.name, diff)
		}
	}
}

func TestOverrideRunsTheImageThatItNames(t *testing.T) {
	earlier := Settings{Image: "app", ImageTagName: "broken"}
	if got := (&Revision{}).Resolve(Override(Settings{Image: "app:fixed"}, earlier)).Image; got != "app:fixed" {
		t.Errorf("image is %s", got)
	}
}

func TestJobsNeverSeeEachOthersValues(t *testing.T) {
	const shared = `{'variables':{'A':'1'},'resources':{'limits':{'cpu':'1'},'requests':{'cpu':'1'}}}`
	defaults := fromJSON[Settings](t, shared)
	for _, s := range []Settings{
		Merge(Settings{}, defaults),
		Merge(defaults, Settings{}),
		(&Revision{Settings: defaults}).Resolve(Settings{}),
	} {
		s.Variables["A"] = "2"
		s.Resources.Limits["cpu"] = "2"
		s.Resources.Requests["cpu"] = "2"
	}
	if diff := cmp.Diff(fromJSON[Settings](t, shared), defaults); diff != "" {
		t.Error(diff)
	}
}

func TestResolveMeetsTheComponent(t *testing.T) {
	const (
		sized  = `{'settings':{'resources':{'requests':{'cpu':'1'},'limits':{'memory':'1Gi'}}}}`
		capped = `{'maxResources':{'memory':'4Gi','nvidia.com/gpu':'1'}}`
	)
	for _, test := range []struct{ name, revision, requested, want string }{
		{"fallbacks", `{}`, `{}`, `{}`},
		{"tag keeps a registry's port", `{'settings':{'image':'host:5000/app'}}`, `{'imageTagName':'2'}`, `{'image':'host:5000/app:2'}`},
		{"tag replaces tag and digest", `{'settings':{'image':'app:1` + anyDigest + `'}}`, `{'imageTagName':'2'}`, `{'image':'app:2'}`},
		{
			"the component's tag is for its own image",
			`{'settings':{'image':'app','imageTagName':'1'}}`,
			`{'image':'other:2'}`,
			`{'image':'other:2'}`,
		},
		{"node is replaced", `{'settings':{'node':{'gpu':'v100'}}}`, `{'node':{'gpuCount':'1'}}`, `{'node':{'gpuCount':'1'}}`},
		{"empty resources replace", sized, `{'resources':{}}`, `{'resources':{}}`},
		{"empty amounts go", sized, `{'resources':{'limits':{'cpu':''}}}`, `{'resources':{}}`},
		{"a large request lifts the limit",
			sized, `{'resources':{'requests':{'memory':'2Gi'}}}`, `{'resources':{'requests':{'memory':'2Gi'},'limits':{'memory':'2Gi'}}}`},
		{"a ceiling is a limit, not a reservation",
			capped, `{'resources':{}}`, `{'resources':{'requests':{'memory':'0'},'limits':{'memory':'4Gi'}}}`},
		{"a zero limit is none",
			capped,
			`{'resources':{'requests':{'memory':'1Gi'},'limits':{'memory':'0'}}}`,
			`{'resources':{'requests':{'memory':'1Gi'},'limits':{'memory':'4Gi'}}}`},
		{"the time ceiling lowers the fallback", `{'maxTimeLimitSeconds':60}`, `{}`, `{'timeLimitSeconds':60}`},
		{"three days may be evicted", `{}`, `{'timeLimitSeconds':259200}`, `{'timeLimitSeconds':259200,'safeToRestart':true}`},
	} {
		builtIn := fromJSON[Settings](t, `{'timeLimitSeconds':43200,'backoffLimit':0,'safeToRestart':false}`)
		want := Merge(fromJSON[Settings](t, test.want), builtIn)
		if diff := cmp.Diff(want, fromJSON[*Revision](t, test.revision).Resolve(fromJSON[Settings](t, test.requested))); diff != "" {
			t.Errorf("%s: %s", test.name, diff)
		}
	}
}

func TestRaiseMemoryStopsAtTheCeiling(t *testing.T) {
	for _, test := range []struct {
		before        string
		factor        float64
		ceiling, want string
	}{
		{`{'requests':{'memory':'1Gi','cpu':'1'},'limits':{'memory':'2Gi'}}`,
			1.5, "", `{'requests':{'memory':'1536Mi','cpu':'1'},'limits':{'memory':'3Gi'}}`},
		{`{'requests':{'memory':'100M'},'limits':{'memory':'2Gi'}}`, 2, "3Gi", `{'requests':{'memory':'200M'},'limits':{'memory':'3Gi'}}`},
		{`{'limits':{'memory':'1Gi'}}`, 1e300, "", `{'limits':{'memory':'1Ei'}}`},
		{`{'limits':{'memory':'4Gi'}}`, 2, "3Gi", `null`},
		{`{'limits':{'memory':'1Gi'}}`, 1, "", `null`},
		{`{'limits':{'cpu':'1'}}`, 2, "", `null`},
		{`null`, 2, "", `null`},
	} {
		before := fromJSON[*api.Resources](t, test.before)
		got := RaiseMemory(before, test.factor, api.ResourceList{"memory": test.ceiling})
		resultDiff := cmp.Diff(fromJSON[*api.Resources](t, test.want), got)
		inputDiff := cmp.Diff(fromJSON[*api.Resources](t, test.before), before)
		if diff := resultDiff + inputDiff; diff != "" {
			t.Errorf("%s: %s", test.before, diff)
		}
	}
}

func TestShapeIgnoresWhatCannotBlockAStart(t *testing.T) {
	shape := func(text string) int64 { return ShapeOf(fromJSON[Settings](t, text)) }
	const memory = `'resources':{'requests':{'memory':'1Gi'}}`
	for text, same := range map[string]bool{
		`{'resources':{'requests':{'memory':'1000Mi'}},'args':['a'],'variables':{'A':'1'},'runtime':{}}`: true,
		`{'resources':{'requests':{'memory':'1025Mi'}}}`:                                                 false,
		`{` + memory + `,'image':'other'}`:                                                               false,
		`{` + memory + `,'node':{'gpuCount':'1'}}`:                                                       false,
		`{` + memory + `,'runtime':{'nodeType':'big'}}`:                                                  false,
	} {
		if (shape(text) == shape(`{`+memory+`}`)) != same {
			t.Errorf("%s: want the same shape to be %v", text, same)
		}
	}
}
