package client

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// A client is one command's connection to the server and to the user.
type client struct {
	// The flags that the commands share.
	server    string
	token     string
	component string
	caFile    string
	retryFor  time.Duration
	format    string
	strict    bool
	yes       bool

	api *api.Client
	// expectServer is set once a connection has been accepted, or if --retry-for was given.
	// Only then is a server that refuses connections waited for.
	expectServer bool

	out      display.Screen // for results
	err      display.Screen // for progress, warnings and summaries
	progress *display.Progress

	openInput   func() io.Reader // opens standard input for a file that is given as "-"
	keyboard    io.Reader        // standard input, for the answer to a question
	interactive bool             // whether a person is there to answer
	warnings    []string         // those given so far

	lastSampled      string // the batch whose jobs were last read to see if they are short
	reuseHintSettled bool   // whether --reuse-pods has been suggested, or found to be refused
}

func (c *client) openStreams(cmd *cobra.Command) {
	c.keyboard = cmd.InOrStdin()
	c.interactive = interactive(cmd)
	c.openInput = func() io.Reader { return interruptible(cmd.Context(), cmd.InOrStdin()) }
	c.out = display.NewScreen(cmd.OutOrStdout())
	c.err = display.NewScreen(cmd.ErrOrStderr())
	c.progress = &display.Progress{Screen: c.err}
}

// say tells the user something, above the progress bar.
func (c *client) say(format string, args ...any) {
	c.progress.Clear()
	c.err.Line(format, args...)
}

// hint suggests a next step to a person at a terminal. Scripts do not get it.
func (c *client) hint(format string, args ...any) {
	if c.err.Width != nil {
		c.say(format, args...)
	}
}
