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

// changing is connected for a command that starts or changes work. run must call confirm before it sends the change.
func changing(cmd *cobra.Command, run func(ctx context.Context, c *client, args []string) error) *cobra.Command {
	c := new(client)
	flags := cmd.Flags()
	flags.BoolVar(&c.strict, "strict", false, "make every warning an error, and do nothing")
	flags.BoolVarP(&c.yes, "yes", "y", false, "go on after a warning without asking, as a script does")
	var given recordedFlags
	c.bind(cmd, usualFormats, run, func() error {
		c.warn(given.warnings())
		return c.refuseIfStrict()
	})
	given = recordFlags(flags)
	return cmd
}

// interactive reports whether a person can be asked. Some CI systems give their scripts a terminal with nobody at it.
func interactive(cmd *cobra.Command) bool {
	return isTerminal(cmd.InOrStdin()) && isTerminal(cmd.ErrOrStderr()) && os.Getenv("CI") == ""
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// warn tells the user of what looks wrong, once. Every warning about a change goes through here, so that confirm knows of it.
func (c *client) warn(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(c.warnings, warning) {
			c.warnings = append(c.warnings, warning)
			c.say("warning: %s", warning)
		}
	}
}

func (c *client) refuseIfStrict() error {
	if !c.strict || len(c.warnings) == 0 {
		return nil
	}
	return fmt.Errorf("nothing was done, because of --strict and %s", display.Count(len(c.warnings), "warning"))
}

// confirm decides whether a change goes on after its warnings: not with --strict, and on a terminal only if the user agrees.
func (c *client) confirm(ctx context.Context, question string) error {
	if err := c.refuseIfStrict(); err != nil {
		return err
	}
	if len(c.warnings) == 0 || c.yes || !c.interactive {
		return nil
	}
	fmt.Fprintf(c.err, "%s [y/N] ", display.Safe(question))
	answer, err := readLine(ctx, c.keyboard)
	if err != nil {
		c.say("")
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
		read <- result{line, err}
	}()
	select {
	case r := <-read:
		return r.line, r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
