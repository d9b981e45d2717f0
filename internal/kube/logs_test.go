package kube

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestKubeletsErrorsAreNotPartOfALog(t *testing.T) {
	const removed = `rpc error: code = NotFound desc = an error occurred when try to find container "5f": not found`
	long := strings.Repeat("x", 10_000)
	for _, test := range []struct {
		sent, want string
		fails      bool
	}{
		{sent: "one\ntwo", want: "one\ntwo"},
		{sent: "one\nrpc", want: "one\nrpc"},
		{sent: "one\n" + removed, want: "one\n"},
		{sent: removed + "\n", want: removed + "\n"},
		{sent: long + "\n" + removed, want: long + "\n"},
		{sent: removed + long, want: removed + long},
		{sent: "unable to retrieve container logs for containerd://5f", fails: true},
		{sent: `failed to try resolving symlinks in path "/var/log/pods/a/0.log": lstat: no such file or directory`, fails: true},
		{sent: `failed to try resolving symlinks in path "` + strings.Repeat("long/", 150) + `": no such file or directory`, fails: true},
		{sent: `failed to open log file "/var/log/pods/a/0.log": open: no such file or directory`, fails: true},
		{sent: `failed to open log file "/var/log/pods/a/0.log": open: too many open files`, fails: true},
		{sent: `failed to open log file "mine.log"`, want: `failed to open log file "mine.log"`},
		{sent: "one\nfailed to create fsnotify watcher: too many open files", want: "one\n", fails: true},
	} {
		for _, sent := range []io.Reader{strings.NewReader(test.sent), iotest.OneByteReader(strings.NewReader(test.sent))} {
			if got, err := io.ReadAll(withoutKubeletErrors(sent)); string(got) != test.want || (err != nil) != test.fails {
				t.Errorf("%.80q gave %.80q, %v", test.sent, got, err)
			}
		}
	}
}
