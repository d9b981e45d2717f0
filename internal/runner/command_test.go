//go:build unix

package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

func TestJobGetsTheRunnersEnvironmentAndItsOwnVariables(t *testing.T) {
	p := newPod(t)
	p.setVariables("IMAGE=image", "REPLACED=old", "SECRET=$(A)")
	p.start()
	job := jobOf("env")
	job.LogBytes = protocol.MaxLogBytes
	job.Variables = []protocol.Variable{
		{Name: "A", Value: "a"},
		{Name: "B", Value: "$(A) $$(A) $(SECRET) $(IMAGE)"},
		{Name: "SECRET", Inherited: true},
		{Name: "OPTIONAL", Inherited: true},
		{Name: protocol.VariableTokenFile, Inherited: true},
		{Name: "REPLACED", Value: "$(SECRET)"},
	}
	environmentOf := func(job protocol.Job) []string {
		entries := slices.Sorted(strings.Lines(p.output(job)))
		return slices.DeleteFunc(entries, func(entry string) bool {
			return strings.HasPrefix(entry, "PATH=") || strings.HasPrefix(entry, "GORACE=")
		})
	}
	equal(t, "the environment", environmentOf(job),
		[]string{"A=a\n", "B=a $(A) $(SECRET) $(IMAGE)\n", "IMAGE=image\n", "REPLACED=$(A)\n", "SECRET=$(A)\n"})

	job.Variables = nil
	equal(t, "the next job's", environmentOf(job), []string{"IMAGE=image\n", "REPLACED=old\n", "SECRET=$(A)\n"})
}

func TestCommandIsExpanded(t *testing.T) {
	p := newPod(t)
	p.setVariables("IMAGE=image")
	p.start()
	job := jobOf("$(PROGRAM)", "$(IMAGE)", "$$(PROGRAM)")
	job.Variables = []protocol.Variable{{Name: "PROGRAM", Value: "echo"}}
	equal(t, "the output", p.output(job), "$(IMAGE) $(PROGRAM)\n")
	job.ExpandInherited = true
	equal(t, "the output with the runner's variables", p.output(job), "image $(PROGRAM)\n")
}

func TestProgramIsFoundOnTheJobsPath(t *testing.T) {
	p := startPod(t)
	for _, dir := range []string{"a-directory/tool", "not-executable", "right"} {
		check(t, os.MkdirAll(p.path(dir), 0o755))
	}
	check(t, os.WriteFile(p.path("not-executable/tool"), nil, 0o644))
	check(t, os.Symlink("/bin/sh", p.path("right/tool")))
	job := jobOf("tool", "-c", "echo found")
	searchPath := p.path("a-directory") + ":" + p.path("not-executable") + ":" + p.path("right")
	job.Variables = []protocol.Variable{{Name: "PATH", Value: searchPath}}
	equal(t, "the output", p.output(job), "found\n")

	job.Command = []string{"true"} // only the runner's PATH has it
	wantEnd(t, p.run(job), protocol.StartError, 128)
}

func TestJobStartsInTheRunnersDirectoryWithNoInput(t *testing.T) {
	p := newPod(t)
	p.cmd.Stdin = strings.NewReader("the runner's input")
	p.start()
	dir, err := filepath.EvalSymlinks(p.dir)
	check(t, err)
	equal(t, "the output", p.output(shell("cat; pwd -P")), dir+"\n")
}
