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
		if got, err := inspectRequest([]byte(body), false); got.isBatch != want || err != nil {
			t.Errorf("inspectRequest(%s) = %v, %v", body, got, err)
		}
	}
}

func TestAFileThatIsNoRequestNeverRunsTheDefaults(t *testing.T) {
	for _, body := range []string{
		"", "\ufeff\n", "jobScheduleDescription: [{}]", `{"tasks": [{}]}`, `{"command": `,
		`{"suspend": true, "jobScheduleDescriptions": [` + strings.Repeat("{},", 100_000) + `{}]}`,
	} {
		if _, err := inspectRequest([]byte(body), false); err == nil {
			t.Errorf("%.50q was accepted", body)
		}
	}
}

func TestAJobWithAFieldOfABatchIsRefusedByThatFieldsName(t *testing.T) {
	for _, c := range []struct {
		body       string
		isTemplate bool
		want       string
	}{
		{`{"command": ["a"], "count": 5}`, false, "count"},
		{`{"command": ["a"], "count": "five"}`, false, "count"},
		{`{"reusePods": true, "count": 5}`, false, "count"},
		{"command: [a]\nmaxParallel: 2", false, "maxParallel"},
		{"command: [a]\nmaxParallel: 2\nbatchId: b\nafter: [c]", true, "after and batchId"},
	} {
		_, err := inspectRequest([]byte(c.body), c.isTemplate)
		want := "only a batch has " + c.want + ", so this file is a batch, and its job belongs under jobScheduleDescriptions"
		if err == nil || err.Error() != want {
			t.Errorf("inspectRequest(%q, %v) = %v; want %s", c.body, c.isTemplate, err, want)
		}
	}
}
