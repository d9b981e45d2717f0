package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// interactive reports whether a person can be asked.
// Some CI systems give their scripts a terminal with nobody at it.
func interactive(cmd *cobra.Command) bool {
	return isTerminal(cmd.InOrStdin()) && isTerminal(cmd.ErrOrStderr()) && os.Getenv("CI") == ""
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// warn tells the user of what looks wrong, and never repeats a warning.
// Every warning about a change must go through here, so that confirm knows of it.
func (c *client) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(c.warnings, warning) {
			c.warnings = append(c.warnings, warning)
			c.say("warning: %s", warning)
		}
	}
}

// caution warns of text that may be meant as it stands, as ${row.name} is in JavaScript.
// It never stops the command, because a script with --strict would have no way round it.
func (c *client) caution(warning string) { c.say("warning: %s", warning) }

func (c *client) refuseIfStrict() error {
	if !c.strict || len(c.warnings) == 0 {
		return nil
	}
	return fmt.Errorf("nothing was done, because of --strict and %s", display.Count(len(c.warnings), "warning"))
}

// heedsWarnings reports whether a warning could keep a change from being made.
func (c *client) heedsWarnings() bool { return c.strict || (c.interactive && !c.yes) }

// confirm returns nil if a change may go on. After a warning it refuses with --strict, and otherwise asks a person
// at a terminal. A script goes on without being asked.
func (c *client) confirm(ctx context.Context, question string) error {
	if err := c.refuseIfStrict(); err != nil {
		return err
	}
	if len(c.warnings) == 0 || c.yes || !c.interactive {
		return nil
	}
	fmt.Fprint(c.err, c.err.Wrap(display.Safe(question)+" [y/N]"), " ")
	answer, err := readLine(ctx, c.keyboard)
	if err != nil {
		c.say("") // after Ctrl-C or Ctrl-D the cursor is still on the question's line
	}
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes":
		return nil
	}
	return errors.New("nothing was done; --yes goes on without asking")
}

// readLine lets Ctrl-C end the wait for a line.
func readLine(ctx context.Context, in io.Reader) (string, error) {
	type result struct {
		line string
		err  error
	}
	read := make(chan result, 1)
	go func() {
		line, err := bufio.NewReader(in).ReadString('\n')
		read <- result{line: line, err: err}
	}()
	select {
	case r := <-read:
		return r.line, r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
