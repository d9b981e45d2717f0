package client

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestTheServersAddressMayBeGivenInAnyForm(t *testing.T) {
	for _, c := range []struct{ server, component, want string }{
		{"localhost:8080", "", "http://localhost:8080/api/v1/"},
		{"https://jobs.example/under/api/v1/", "", "https://jobs.example/under/api/v1/"},
		{"http://jobs.example/components/a", "", "http://jobs.example/components/a/api/v1/"},
		{"http://jobs.example/components/a/", "b", "http://jobs.example/components/b/api/v1/"},
		{"postgres://db.example", "", ""},
	} {
		if got, err := baseURL(c.server, c.component); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("baseURL(%q, %q) = %q, %v; want %q", c.server, c.component, got, err, c.want)
		}
	}
}

func TestOnlyWhatCannotHappenTwiceIsSentAgain(t *testing.T) {
	reply := func(code int) error { return &errorReply{Status: api.Status{Code: code}} }
	for name, c := range map[string]struct {
		err              error
		repeatable, once bool
	}{
		"success":         {nil, false, false},
		"no connection":   {&connectionError{cause: &net.OpError{Op: "dial", Err: errors.New("refused")}}, true, true},
		"a lost reply":    {&connectionError{cause: io.EOF}, true, false},
		"bad certificate": {&connectionError{cause: &tls.CertificateVerificationError{}}, false, false},
		"429":             {reply(429), true, true},
		"503":             {reply(503), true, false},
		"500":             {reply(500), false, false},
		"422":             {reply(422), false, false},
	} {
		if mayRetry(c.err, repeatable) != c.repeatable || mayRetry(c.err, onlyOnce) != c.once {
			t.Errorf("%s: want %v for a repeatable request and %v for another", name, c.repeatable, c.once)
		}
	}
}

func TestABatchWithAMistakeIsNotTakenForAJob(t *testing.T) {
	for body, want := range map[string]bool{
		`{}`: false,
		`{"command": ["a"], "labels": {"a": "b"}, "priority": 1}`: false,
		"command: [a]\nreusePods: true":                           false,
		`{"reusePods": false}`:                                    false,
		`{"reusePods": "maybe"}`:                                  false,
		`{"count": 5}`:                                            true,
		"count: five":                                             true,
		"command: [a]":                                            false,
		"JOBSCHEDULEDESCRIPTIONS: [{}]":                           true,
		`{"jobScheduleDescriptions": []}`:                         true,
		`{"jobScheduleDescriptions": {}}`:                         true,
		`{"jobScheduleDescription": [{}]}`:                        true,
		`{"jobs": [{}]}`:                                          true,
	} {
		if got, err := inspectRequest([]byte(body)); got.isBatch != want || err != nil {
			t.Errorf("inspectRequest(%s) = %v, %v", body, got, err)
		}
	}
}

func TestAFileThatIsNoRequestNeverRunsTheDefaults(t *testing.T) {
	for _, body := range []string{
		"", "\ufeff\n", "jobScheduleDescription: [{}]", `{"tasks": [{}]}`, `{"command": `,
		`{"suspend": true, "jobScheduleDescriptions": [` + strings.Repeat("{},", 100_000) + `{}]}`,
	} {
		if _, err := inspectRequest([]byte(body)); err == nil {
			t.Errorf("%.50q was accepted", body)
		}
	}
}

func TestAJobWithAFieldOfABatchIsABatchOfThatJob(t *testing.T) {
	for body, want := range map[string]string{
		`{"command": ["a"], "COUNT": 5}`:  `{"count":5,"jobScheduleDescriptions":[{"command":["a"]}]}`,
		`{"reusePods": true, "count": 5}`: `{"count":5,"jobScheduleDescriptions":[{}],"reusePods":true}`,
		"command: [a]\nmaxParallel: 0":    `{"jobScheduleDescriptions":[{"command":["a"]}]}`,
		"command: [a]\nbatchId: 007\nafter: [c]\nupstream: true\ndependencyRule: Ended": `{"after":["c"],"batchId":"007",` +
			`"defaultRadixJobComponentConfig":{"upstream":true},"dependencyRule":"Ended","jobScheduleDescriptions":[{"command":["a"]}]}`,
	} {
		found, err := inspectRequest([]byte(body))
		if err != nil || len(found.warnings) > 0 || len(found.problems) > 0 {
			t.Fatalf("%s: %v, %v, %v", body, err, found.warnings, found.problems)
		}
		if got, _ := found.encode(); string(got) != want {
			t.Errorf("%s is sent as %s, want %s", body, got, want)
		}
	}
}

func TestWhatADraftWouldLoseOfItsFileIsAProblem(t *testing.T) {
	for body, want := range map[string]string{
		`{"command": ["a"], "count": "five"}`:     "count: must be",
		`{"command": {}, "count": 5}`:             "command: must be",
		"{\"command\": [\"\xf8\"], \"count\": 5}": "UTF-8",
	} {
		found, err := inspectRequest([]byte(body))
		if err == nil && !strings.Contains(listProblems(found.problems), want) {
			t.Errorf("%q has the problems %v, want %q", body, found.problems, want)
		}
	}
}
