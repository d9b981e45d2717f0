package decode_test

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/decode"
)

func TestSetFieldLeavesTheOtherFieldsAsTheyAre(t *testing.T) {
	for name, test := range map[string]struct{ request, want string }{
		"no bytes":      {"", `{"reusePods":true}`},
		"null":          {"null", `{"reusePods":true}`},
		"no fields":     {" { } ", `{"reusePods":true}`},
		"YAML":          {"jobId: 007\nargs: []", `{"jobId":"007","args":[],"reusePods":true}`},
		"UTF-16":        {"\xff\xfe{\x00}\x00", `{"reusePods":true}`},
		"already set":   {`{"REUSEPODS": false, "jobId": "a"}`, `{"jobId":"a","reusePods":true}`},
		"set deeper":    {`{"labels": {"reusePods": "no"}}`, `{"labels":{"reusePods": "no"},"reusePods":true}`},
		"unknown field": {`{"newer": [1]}`, `{"newer":[1],"reusePods":true}`},
		"invalid UTF-8": {"{\"payload\": \"Troms\xf8\"}", "{\"payload\":\"Troms\xf8\",\"reusePods\":true}"},
	} {
		got, err := decode.SetField([]byte(test.request), new(api.JobScheduleDescription), "reusePods", "true")
		if err != nil || string(got) != test.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}
}

func TestSetFieldRefusesWhatIsNoObject(t *testing.T) {
	for _, request := range []string{"[]", "words", `{"jobId": `} {
		got, err := decode.SetField([]byte(request), new(api.JobScheduleDescription), "reusePods", "true")
		if err == nil {
			t.Errorf("%q became %q", request, got)
		}
	}
}
