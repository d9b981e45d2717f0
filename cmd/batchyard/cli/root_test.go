package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
)

func TestEveryCommandHasHelpThatFitsWithExamplesThatParseAndIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "\\\n", "")) {
			_, example, isCommand := strings.Cut(line, "batchyard ")
			if !isCommand {
				continue
			}
			example, _, _ = strings.Cut(example, "$(")
			shown, args, err := newRoot().Find(strings.Fields(example))
			if err == nil {
				err = shown.ParseFlags(args)
			}
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
		for line := range strings.Lines(help.Text(cmd, 80)) {
			if len(line) > 80+len("\n") {
				t.Errorf("the help of %s wraps at 80 columns: %s", cmd.CommandPath(), line)
			}
		}
		if cmd.Name() == "completion" {
			return // cobra writes the help of its shells
		}
		name := strings.TrimPrefix(cmd.CommandPath(), "batchyard ")
		if cmd.HasParent() && !strings.Contains(string(manual), "`"+name) {
			t.Errorf("docs/cli.md does not mention %s", name)
		}
		for _, child := range cmd.Commands() {
			check(child)
		}
	}
	check(newRoot())
}
