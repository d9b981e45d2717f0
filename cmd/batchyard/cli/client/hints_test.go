package client

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

func TestAFailedRunGetsOneHintForItsMistake(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"plain.sh": "#!/bin/sh\n",
		"dos.sh":   "echo\r\n",
		"dos.py":   "#!/usr/bin/python3\r\n",
		"out.sh":   "echo >$BATCHYARD_OUTPUT_DIR/a\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	here, _ := os.Getwd()
	for _, c := range []struct {
		command, sent, log string
		staged             bool
		want               string
	}{
		{command: "sh plain.sh", sent: "plain.sh"},
		{command: "diff plain.sh ./plain.sh", want: "Send it with --file plain.sh"},
		{command: "cat " + here + "/plain.sh", want: "call it plain.sh in the command"},
		{command: "cat " + here + "/plain.sh", sent: "plain.sh", want: "as plain.sh"},
		{command: "plain.sh", sent: "plain.sh", want: "write ./plain.sh"},
		{command: "./plain.sh", sent: "plain.sh", want: "chmod +x"},
		{command: "sh dos.sh", sent: "dos.sh", want: "CRLF"},
		{command: "./dos.py", sent: "dos.py", want: "CRLF"},
		{command: "python3 dos.py", sent: "dos.py"},
		{command: "sh out.sh", sent: "out.sh", want: "only with --outputs"},
		{command: "sh out.sh", sent: "out.sh", staged: true},
		{command: "ls $BATCHYARD_UPSTREAM_DIR", want: "only with --upstream"},
		{command: "train", log: "KeyError: 'BATCHYARD_OUTPUT_DIR'", want: "only with --outputs"},
	} {
		sent, err := new(localfiles.Finder).Collect(t.Context(), strings.Fields(c.sent))
		if err != nil {
			t.Fatal(err)
		}
		hints := failedRun{command: strings.Fields(c.command), sent: sent, logEnd: c.log, outputs: c.staged}.hints()
		if len(hints) != min(len(c.want), 1) || !strings.Contains(strings.Join(hints, ""), c.want) {
			t.Errorf("%+v gives %q", c, hints)
		}
	}
}

func TestAnAddedFileWithTheNameOfOneThatStaysIsWarnedOf(t *testing.T) {
	changes := compareFiles(
		[]api.InputFile{{Path: "src/s.sh"}, {Path: "a/init.py"}},
		[]*localfiles.File{{Path: "s.sh"}, {Path: "a/init.py"}, {Path: "b/init.py"}},
	)
	if !slices.Equal(changes.replaced, []string{"a/init.py"}) || !slices.Equal(changes.added, []string{"s.sh", "b/init.py"}) {
		t.Errorf("got %+v", changes)
	}
	if len(changes.warnings) != 1 || !strings.Contains(changes.warnings[0], "s.sh does not replace src/s.sh") {
		t.Errorf("the warnings are %q", changes.warnings)
	}
}
