package client

import (
	"io"
	"sync"
	"sync/atomic"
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
	expectServer atomic.Bool
	// serverIsFirstRelease asks the server the first time that it is called.
	serverIsFirstRelease func() bool

	out      display.Screen // for results
	err      display.Screen // for progress, warnings and summaries
	progress *display.Progress
	screenMu sync.Mutex // guards err and progress while several goroutines may write

	openInput   func() io.Reader // opens standard input for a file that is given as "-"
	keyboard    io.Reader        // standard input, for the answer to a question
	interactive bool             // whether a person is there to answer
	warnings    []string         // those given so far

	expectOutputs bool // whether this command has asked for the outputs of every job that it starts

	// What the user has been told already.
	queueReasons  []string // those of sayQueueCause
	saidStartTime time.Time
	saidOpen      string // a batch's name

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
	c.screenMu.Lock()
	defer c.screenMu.Unlock()
	c.progress.Clear()
	c.err.Line(format, args...)
}

func (c *client) clearProgress() {
	c.screenMu.Lock()
	defer c.screenMu.Unlock()
	c.progress.Clear()
}

// sayFirstFew gives the first few of some warnings about jobs, and counts the rest, as in "3 more " + others.
func (c *client) sayFirstFew(warnings []string, others string) {
	for _, warning := range warnings[:min(len(warnings), shownFailures)] {
		c.say("warning: %s", warning)
	}
	if more := len(warnings) - shownFailures; more > 0 {
		c.say("warning: at least %d more %s", more, others)
	}
}

// hint suggests a next step to a person at a terminal. Scripts do not get it.
func (c *client) hint(format string, args ...any) {
	if c.err.IsTerminal() {
		c.say(format, args...)
	}
}
