package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/client"
)

const (
	imageBuildTag = "nolocalstack"
	mainPackage   = "github.com/batchyard/batchyard/cmd/batchyard"
)

func runGo(t *testing.T, args ...string) string {
	t.Helper()
	// Go's test cache does not see what a child process reads. Reading the directory here
	// makes a change to dev_absent.go, which is not compiled into this test, run the test again.
	if _, err := os.ReadDir("."); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

func TestOnlyTheImagesBinaryLacksTheLocalStack(t *testing.T) {
	for tags, want := range map[string]bool{"": true, imageBuildTag: false} {
		dependencies := strings.Fields(runGo(t, "list", "-deps", "-tags="+tags, mainPackage))
		got := slices.Contains(dependencies, "github.com/batchyard/batchyard/internal/localstack")
		if got != want {
			t.Errorf("with the tags %q, depending on the local stack is %v, want %v", tags, got, want)
		}
	}
}

func TestDevInTheImagesBinarySaysWhereToGetIt(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "batchyard.exe") // Windows needs the extension
	runGo(t, "build", "-tags="+imageBuildTag, "-ldflags=-s -w", "-o", binary, mainPackage)

	for _, args := range [][]string{{"dev"}, {"dev", "--node", "instant"}, {"dev", "--help"}} {
		output, err := exec.CommandContext(t.Context(), binary, args...).CombinedOutput()
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok || exit.ExitCode() != client.ExitFailed {
			t.Errorf("%v: got %v, want exit code %d", args, err, client.ExitFailed)
		}
		for _, want := range []string{"built for the container image", "`make install`", "`make dist`"} {
			if !strings.Contains(string(output), want) {
				t.Errorf("%v: got %q, want it to say %q", args, output, want)
			}
		}
	}
}

func TestBothWaysToBuildTheImageUseItsTag(t *testing.T) {
	for path, want := range map[string]string{
		"../../../Dockerfile":        "go build -tags " + imageBuildTag + " ",
		"../../../deploy/package.mk": "IMAGE_BUILD_FLAGS = -tags " + imageBuildTag + "\n",
	} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(text), want) {
			t.Errorf("%s does not have %q", path, want)
		}
	}
}
